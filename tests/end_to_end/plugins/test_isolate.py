"""Finding what makes a Python model's iteration slow."""

import json
import shutil
import subprocess

import pytest
from driver import ROOT, messages, needs_python, read_results, table, write
from test_torch_python import PLANTED, planted

pytestmark = needs_python


@pytest.mark.parametrize(
    ("args", "cause", "culprit"),
    [
        ({"item": 0.03}, "input", "time.sleep, called by Slow.__getitem__ (planted.py:"),
        ({"sort": 600_000}, "loss", "aten::sort (loss, shapes [600000])"),
        ({"deterministic_sort": 600_000}, "determinism", "aten::sort"),
        ({"width": 1024}, "compute", "such as in body.1"),
    ],
)
def test_the_diagnosis_names_a_planted_bottleneck(harness, args, cause, culprit):
    shutil.copy(PLANTED, "planted.py")
    variables = ["model=planted.py:build", f"args={json.dumps(args)}", "deterministic=true"]
    arguments = [word for one in variables for word in ("--var", one)]
    out = harness("run", "isolate", "--quick", "--set", "threads=1", "--details", *arguments).out
    results = read_results("harness-results/isolate.json")
    (message,) = messages(results, "bottleneck")
    assert message.startswith(cause), out
    assert culprit in message
    assert "Inference predicts" in message
    assert "Where the time goes" in out
    assert not any(messages(case, "unread-parameter") for case in results["cases"])


def test_the_example_is_not_what_was_observed(harness):
    example = ROOT / "plugins/torch-train/examples/classifier.py"
    arguments = ["--var", f"model={example}", "--var", "observed=85 s"]
    run = harness("run", "isolate", "--quick", "--filter", "compute|iteration", *arguments)
    assert "not reproduced. You observed 85.0 s" in run.out


@pytest.mark.parametrize("workers", [0, 4])
def test_dataload_gives_the_steady_rate(harness, workers):
    case = planted(harness, "dataload", f"batch: 2, workers: {workers}, args: {{item: 0.04}}")
    assert case["processes"][0]["iterations"] == max(1, workers)
    assert case["time"]["median"] >= 0.8 * 0.08 / max(1, workers), "it timed a full queue"
    assert case["counters"]["first_batch"] >= 0.08


def test_a_stall_every_25_steps_is_found_at_its_line_in_the_users_commit(harness):
    write(
        "project/train.py",
        """
        import itertools, time, torch

        def build():
            steps = itertools.count(1)

            def step(batch):
                time.sleep(0.005)
                if next(steps) % 25 == 0:
                    time.sleep(0.5)

            return {"model": torch.nn.Linear(2, 1), "dataset": [torch.ones(2)] * 8, "step": step}
        """,
    )
    git = [
        "git",
        "-C",
        "project",
        "-c",
        "user.name=example",
        "-c",
        "user.email=example@example.org",
    ]
    for command in (["init", "-q"], ["commit", "-q", "--allow-empty", "-m", "Start"]):
        subprocess.run([*git, *command], check=True)
    variables = ("--var", "model=project/train.py", "--var", "workers=0")
    rules = ("--measure", "processes=1", "--set", "threads=1", "--filter", "compute|iteration")
    harness("run", "isolate", *variables, *rules)

    results = read_results("harness-results/isolate.json")
    (message,) = messages(results, "bottleneck")
    assert message.startswith("host is the bottleneck: a stall of "), message
    assert "every 25 steps" in message
    assert "It is in train.py:9." in message
    parts = {row["Part"]: row for row in table(results, results["sections"][0]["title"])}
    assert parts["stalls"]["Time"] == pytest.approx(0.5 / 25, rel=0.1)
    assert all(0 <= row["Share"] <= 1 for row in parts.values())
    assert (
        results["git"]["commit"]
        == subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()
    )
