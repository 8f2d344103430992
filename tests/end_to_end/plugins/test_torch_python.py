"""Python models in torch-train's stages."""

from pathlib import Path

import pytest
from driver import ROOT, brief, messages, needs_python, table, write

PLANTED = ROOT / "tests/fixtures/planted.py"
ONE_PROCESS = ("--measure", "processes=1", "--measure", "warmup=1", "--measure", "samples=5")

pytestmark = needs_python


def planted(harness, stage, params):
    entry = f"use: torch-train/{stage}, params: {{model: '{PLANTED}:build', threads: 1, {params}}}"
    return harness.one(entry, *ONE_PROCESS).case


def model(body, signature=""):
    write("train.py", f"import torch\n\n\ndef build({signature}):\n    {body}")
    return "model: 'train.py:build'"


def linear(more=""):
    return f"return dict(model=torch.nn.Linear(2, 2), batch=[torch.ones(3, 2)], {more})"


def test_the_ranges_of_an_iteration(harness):
    case = planted(harness, "iteration", "workers: 0, args: {item: 0.005, forward: 0.01}")
    ranges = {one["name"]: one for one in case["ranges"]}
    assert list(ranges) == ["data wait", "transfer", "forward", "loss", "backward", "optimizer"]
    assert ranges["data wait"]["median"] >= 0.02
    assert ranges["forward"]["median"] >= 0.01
    case = planted(harness, "iteration", "workers: 0, args: {step: 0.01}")
    assert [one["name"] for one in case["ranges"]] == ["data wait", "transfer", "step"]


def test_deterministic_mode_lists_what_it_cannot_make_so_and_the_loss_falls(harness):
    case = planted(harness, "loss", "deterministic: true, profile: true")
    assert messages(case, "determinism")[0].endswith(": put_")
    assert case["counters"]["last_loss"] < case["counters"]["first_loss"]
    assert any(row["Costliest in"].startswith("body.") for row in table(case, "Top ops"))


@pytest.mark.parametrize(
    ("also", "is_strict"), [("0", True), ("b[0].put_(index, torch.ones(1))", False)]
)
def test_attention_gets_its_deterministic_kernel_if_no_op_lacks_one(harness, also, is_strict):
    """PyTorch's attention warns so, on CUDA, and keeps its other kernel."""
    write(
        "train.py",
        f"""
        import torch, warnings

        def forward(model, b, index=torch.tensor([0])):
            only_warns = torch.is_deterministic_algorithms_warn_only_enabled()
            print(only_warns, file=open("log", "w"))
            if only_warns:
                warnings.warn("Flash Attention defaults to a non-deterministic algorithm.")
            {also}
            return model(b[0])

        def build():
            parts = dict(model=torch.nn.Linear(2, 2), batch=[torch.ones(3, 2)])
            return dict(parts, forward=forward, loss=lambda y, b: y.sum())
        """,
    )
    case = brief(harness, "torch-train/loss", "model: train.py, deterministic: true")
    assert Path("log").read_text() == f"{not is_strict}\n"
    said = [one.rpartition(": ")[2] for one in messages(case, "determinism")]
    assert said == ([] if is_strict else ["put_", "Flash Attention"])


def test_the_profile_keeps_a_checkpoints_backward_pass_from_the_loss(harness):
    forward = "lambda m, b: checkpoint(m, b[0].requires_grad_(), use_reentrant=True)"
    source = model(
        "from torch.utils.checkpoint import checkpoint; "
        "return dict(model=torch.nn.Sequential(torch.nn.Linear(512, 512)), "
        f"batch=[torch.ones(512, 512)], forward={forward}, loss=lambda output, b: output.sum())"
    )
    rows = table(brief(harness, "torch-train/loss", f"{source}, profile: true"), "Top ops")
    products = [(row["Phase"], row["Costliest in"]) for row in rows if row["Op"] == "aten::mm"]
    assert products == [("backward", "0")]


def test_infer_is_per_image_in_eval_mode_and_mixed_precision(harness):
    forward = "lambda m, b: print(m.training, m(b[0]).dtype, m(b[0]).requires_grad, file=log)"
    source = model("log = open('log', 'w'); " + linear(f"forward={forward}"))
    case = brief(harness, "torch-train/infer", f"{source}, amp: true, device: cpu")
    assert case["processes"][0]["iterations"] % 3 == 0
    assert set(Path("log").read_text().splitlines()) == {"False torch.bfloat16 False"}


def test_the_function_gets_what_it_accepts(harness):
    write("helper.py", "NAME = 'beside it'")
    body = "import helper; print(helper.NAME, a, batch_size, imgsz, device, file=open('log', 'w'))"
    source = model(f"{body}; {linear()}", "a, device, batch_size=3, imgsz=640")
    params = f"{source}, args: {{a: [1, x]}}, imgsz: 32, data: helper.py, device: cpu"
    case = brief(harness, "torch-train/compute", params)
    assert Path("log").read_text() == "beside it [1, 'x'] 3 32 cpu\n"
    assert "'data'" in messages(case, "unread-parameter")[0]


def test_nested_batches_are_prepared_and_the_users_optimizer_steps(harness):
    write(
        "train.py",
        """
        import dataclasses, torch

        @dataclasses.dataclass(frozen=True)
        class Box:
            inside: object

        class Stream(torch.utils.data.IterableDataset):
            def __iter__(self):
                return iter([torch.ones(2, dtype=torch.uint8)] * 4)

        def build():
            model = torch.nn.Linear(2, 2).requires_grad_(False)
            collate = lambda items: {"a": [Box(torch.stack(items))]}
            return {
                "model": model,
                "batch": collate(list(Stream())[:3]),
                "prepare": lambda batch: batch["a"][0].inside.float(),
                "forward": lambda model, x: {"deep": (Box(model(x)), x.argmax())},
                "optimizer": torch.optim.SGD(model.parameters(), lr=0.01),
                "dataset": Stream,
                "collate": collate,
            }
        """,
    )
    case = brief(harness, "torch-train/iteration", "model: train.py, workers: 1")
    assert case["counters"]["batch"] == 3
    assert case["counters"]["last_loss"] < case["counters"]["first_loss"]
    assert messages(case, "frozen-parameters") == ["2 frozen parameter tensors were unfrozen"]


@pytest.mark.parametrize(
    ("body", "more", "said"),
    [
        ("1 / 0", "", 'train.py", line 5, in build'),
        (linear("loss=lambda output, batch: batch[7]"), "", "IndexError"),
        (linear("loss=torch.nn.MSELoss()"), "", "the whole batch"),
        (linear("los=print"), "", "did you mean 'loss'?"),
        (linear(), ", args: {widht: 1}", "did you mean 'width'?"),
    ],
)
def test_mistakes(harness, body, more, said):
    message = brief(harness, "torch-train/loss", model(body, "width=1") + more, status=3)["message"]
    assert said in message
    assert "_harness" not in message


def test_the_pytorch_that_python_finds_is_the_one_that_runs(harness):
    write("other/torch/__init__.py", "raise ImportError('the other PyTorch')")
    entry = f"use: torch-train/compute, params: {{{model(linear())}}}, env: {{PYTHONPATH: other}}"
    assert "the other PyTorch" in harness.one(entry, status=3).case["message"]


def test_a_missing_file_is_a_mistake_in_the_suite(harness):
    model(linear())
    suite = "benchmarks: [{use: torch-train/compute, params: {model: 'trian.py:build'}}]"
    assert "did you mean 'train.py'" in harness.mistakes(suite)[0]
