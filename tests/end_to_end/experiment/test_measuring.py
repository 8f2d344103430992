"""The measure rules, seen from inside a plugin. A sleep gives lower bounds only, never upper."""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

import pytest
from driver import TEST_PLUGINS, items, messages, script, write


def calls(harness, params, measure):
    """What one process did: r for a reset, s for a sync and b for a call of the body."""
    entry = f"use: probe/scripted, params: {{log: log, {params}}}"
    harness.one(f"{entry}, measure: {{processes: 1, {measure}}}")
    return Path("log").read_text().strip(":\n")


@pytest.mark.parametrize(
    ("params", "measure", "expected"),
    [
        ("", "warmup: 3, samples: 2, iterations: 4", "b" * 11),
        ("", "warmup: 0, samples: 2, iterations: auto", "bb"),
        ("reset: yes", "warmup: 1, samples: 2, iterations: auto", "rb" * 3),
        ("device: yes", "warmup: 0, samples: 2, iterations: 2", "sbbs" * 2),
        ("device: yes", "warmup: 0, samples: 1, iterations: 2, sync: iteration", "sbsbs"),
        ("device: yes, reset: yes", "warmup: 1, samples: 1", "rsbs" * 2),
    ],
)
def test_the_order_of_calls(harness, params, measure, expected):
    assert calls(harness, params, measure) == expected


def test_the_processes_of_all_cases_run_in_rounds(harness):
    harness.run("""
        defaults: {params: {log: log}}
        benchmarks:
          - {use: probe/scripted, matrix: {tag: [a, b]}, measure: {processes: 3}}
          - {use: probe/scripted, params: {tag: c}, measure: {processes: 1}}
    """)
    assert "".join(line[0] for line in Path("log").read_text().split()) == "abcabab"


def test_statistics_are_over_processes(harness):
    entry = "use: probe/scripted, params: {log: log, seconds: 1, spread: 1}"
    case = harness.one(entry + ", measure: {processes: 5}").case
    assert [process["samples"] for process in case["processes"]] == [[n] * 3 for n in range(1, 6)]
    time = case["time"]
    assert [time[key] for key in ("min", "p10", "median", "mean", "p90", "max")] == [
        1,
        1,
        3,
        3,
        5,
        5,
    ]
    assert time["ci95"][0] <= 1 < 5 <= time["ci95"][1]
    assert case["counters"]["items"] == pytest.approx(10 / 3)
    assert case["counter_info"]["items"] == {"unit": "1/s", "better": "higher"}
    assert case["timing"] == "reported"
    assert messages(case, "noise")
    assert messages(case, "drift")


def test_the_stopping_rule(harness):
    assert len(harness.one("use: probe/scripted").case["processes"]) == 5
    entry = "use: probe/scripted, params: {log: log, seconds: 1, spread: 1}"
    assert len(harness.one(entry, "--measure", "max_time=0s").case["processes"]) == 5
    assert len(harness.one(entry, "--measure", "max_time=1s").case["processes"]) > 5


def test_later_rules_win(harness):
    suite = """
        defaults: {measure: {samples: 4, processes: 2, precision: 1%}}
        benchmarks: [{use: probe/scripted, measure: {processes: 3}}]
    """

    def rules(*arguments):
        case = harness.run(suite, *arguments).case
        first = case["processes"][0]
        return first["warmup_calls"], len(first["samples"]), len(case["processes"])

    assert rules() == (1, 4, 3)
    assert rules("--quick") == (2, 6, 1)
    assert rules("--measure", "samples=2", "--quick") == (2, 2, 1)


def test_automatic_rules(harness):
    (process,) = harness.one("use: sum/sum, measure: {processes: 1}").case["processes"]
    assert process["iterations"] > 1
    assert len(process["samples"]) >= 3
    assert "settled" in process


@pytest.mark.parametrize(
    ("sync", "timing", "overlapped"),
    [("sample", "wall", 4), ("iteration", "wall", 0), ("none", "enqueue", 4)],
)
def test_sync_on_an_asynchronous_device(harness, sync, timing, overlapped):
    measure = f"{{sync: {sync}, processes: 1, warmup: 2, samples: 2, iterations: 3}}"
    run = harness.one(f"use: device/launch, measure: {measure}")
    # Only the second and third call of a sample may find the device busy. The first never does.
    assert (run.case["timing"], run.case["counters"]["overlapped"]) == (timing, overlapped)
    assert ("(enqueue time)" in run.out) == (sync == "none")
    if sync != "none":
        assert run.case["time"]["min"] >= 0.02


def test_ranges_nest_and_wait_for_the_device(harness):
    case = harness.one("use: device/phases, measure: {processes: 2, warmup: 0, samples: 3}").case
    ranges = {one["name"]: one for one in case["ranges"]}
    assert [(name, one["calls"]) for name, one in ranges.items()] == [
        ("step", 1),
        ("step/forward", 2),
        ("step/backward", 1),
    ]
    assert ranges["step/forward"]["median"] >= 0.01
    assert ranges["step/backward"]["median"] >= 0.02
    assert ranges["step/forward"]["share"] + ranges["step/backward"]["share"] <= 1
    assert ranges["step"]["ci95"] is not None


def test_a_body_may_report_its_own_time_and_count(harness):
    case = harness.one("use: probe/reports_counts", "--quick").case
    assert case["time"]["median"] == pytest.approx(1e-3)
    assert case["ranges"][0]["median"] == pytest.approx(0.5e-3)
    assert case["ranges"][0]["share"] == pytest.approx(0.5)


def test_compilations_are_counted_without_a_checker(harness):
    (process,) = harness.one("use: probe/compiles, measure: {iterations: 1}", "--quick").case[
        "processes"
    ]
    assert (process["compilations"], process["late_compilations"]) == (8, 6)


def test_set_up_first_call_and_memory(harness):
    case = harness.one("use: probe/hungry", "--quick").case
    assert case["setup_time"] >= 0.05
    assert case["first_call_time"] >= 0.03
    assert 200 << 20 <= case["peak_memory"] < 300 << 20
    assert 0 < case["cpu_time"] < case["time"]["mean"] / 2  # it sleeps


def test_child_processes_count(harness):
    write(
        "burn.py", "import time\nheld = b'x' * (150 << 20)\nwhile time.process_time() < 0.2: pass"
    )
    entry = f"use: command/run, params: {{cmd: ['{sys.executable}', burn.py]}}"
    case = harness.one(entry + ", measure: {processes: 1, warmup: 0, samples: 2}").case
    assert case["cpu_time"] >= 0.19
    assert case["peak_memory"] >= 150 << 20


def test_a_case_that_only_reports_facts_has_no_time(harness):
    case = harness.one("use: probe/chatty").case
    assert (case["status"], case["counters"]) == ("ok", {"bytes_moved": 2048})
    assert "time" not in case
    assert "'broken' was nan" in messages(case, "counter")[0]


def test_skipping(harness):
    case = harness.one("use: probe/skips").case
    assert (case["status"], case["message"]) == ("skipped", "there is no such device")


def test_env_and_threads(harness):
    seen = harness.run("""
        env: {A: top, B: top}
        defaults: {env: {B: default, C: default}}
        benchmarks:
          - use: probe/surroundings
            params: {variables: [A, B, C, OMP_NUM_THREADS, MKL_NUM_THREADS]}
            env: {C: 007, MKL_NUM_THREADS: 1}
            measure: {threads: 3}
    """).case
    assert list(items(seen).values())[:5] == ["top", "default", "007", "3", "1"]
    assert items(seen)["threads"] == 3


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can pin")
def test_pinning(harness):
    cpu = max(os.sched_getaffinity(0))
    seen = items(harness.one(f"use: probe/surroundings, measure: {{cpus: [{cpu}]}}").case)
    assert (seen["cpus"], seen["threads"]) == (1, 1)


def test_google_benchmarks_variables_change_nothing(harness):
    env = {"BENCHMARK_REPETITIONS": "3", "BENCHMARK_FILTER": "x", "BENCHMARK_OUT": "stray"}
    assert len(harness.one("use: sum/sum", "--quick", env=env).case["processes"][0]["samples"]) == 6
    assert not Path("stray").exists()


def test_wrap(harness):
    entry = "use: probe/surroundings, params: {variables: [WRAPPED]}"
    assert items(harness.one(entry, "--wrap", "env 'WRAPPED=a b'").case)["WRAPPED"] == "a b"


def test_a_removed_body_is_noticed(harness):
    assert "harness::keep" in messages(harness.one("use: probe/empty").case, "optimized-away")[0]


def test_the_run_records_where_it_was_made(harness):
    git = ["git", "-c", "user.name=t", "-c", "user.email=t@example.com"]
    subprocess.run([*git, "init", "-q"], check=True)
    subprocess.run([*git, "commit", "-qm", "first", "--allow-empty"], check=True)
    commit = subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()
    results = harness.one("use: probe/skips", env={"OMP_NUM_THREADS": "3"}).results
    assert results["git"] == {"commit": commit, "dirty": False}
    assert results["machine"]["cpus"] == os.cpu_count()
    assert results["machine"]["env"]["OMP_NUM_THREADS"] == "3"
    assert all(results["machine"]["libraries"].values())
    (probe,) = (plugin for plugin in results["plugins"] if plugin["name"] == "probe")
    assert probe["sha256"] == hashlib.sha256((TEST_PLUGINS / "probe.so").read_bytes()).hexdigest()
    assert (probe["version"], probe["libraries"]) == ("1.2", {"probelib": "3.4"})


def test_nvidia_smi_names_the_gpus_where_nvml_is_out_of_reach(harness):
    mock = script("bin/nvidia-smi", "echo 'Mock GPU, 555.42, 81559'")
    hidden = write("lib/libnvidia-ml.so.1", "no library").resolve().parent
    env = {"PATH": f"{mock.parent}:{os.environ['PATH']}", "LD_LIBRARY_PATH": str(hidden)}
    gpu = {"name": "Mock GPU", "driver": "nvidia 555.42", "memory": 81559 << 20}
    assert harness.one("use: probe/skips", env=env).results["machine"]["gpus"][0] == gpu


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can tell")
def test_a_busy_machine_is_reported(harness):
    spin = "import time\nwhile time.process_time() < 20: pass"
    hogs = [subprocess.Popen([sys.executable, "-c", spin]) for _ in range(1 + os.cpu_count() // 2)]
    try:
        run = harness.one("use: command/run, params: {cmd: sleep 0.1}", "--quick")
    finally:
        for hog in hogs:
            hog.kill()
            hog.wait()
    assert messages(run.results, "busy-machine")


@pytest.mark.parametrize(
    ("total", "measure", "shares"),
    [
        (12, "", [3, 3, 2, 2, 2]),
        (2, "", [1, 1]),
        (9, "processes: 2", [5, 4]),
        (9, "processes: 2, samples: 3", [3, 3]),
    ],
)
def test_a_total_of_samples_is_shared_out(harness, total, measure, shares):
    entry = f"name: x, use: probe/draws, params: {{log: log, total: {total}}}"
    case = harness.one(f"{entry}, measure: {{{measure}}}").case
    assert [len(process["samples"]) for process in case["processes"]] == shares
    drawn = Path("log").read_text().split()
    assert [item for item in drawn if item != "-"] == [f"x{i}" for i in range(sum(shares))]
    assert drawn.count("-") == sum(shares)  # for the ranges


@pytest.mark.parametrize("varies", [False, True])
def test_work_that_varies_is_not_noise(harness, varies):
    case = harness.one(f"use: probe/draws, params: {{log: log, total: 10, varies: {varies}}}").case
    assert bool(messages(case, "noise")) != varies
