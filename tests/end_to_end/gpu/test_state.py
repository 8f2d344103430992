"""A GPU's state in the results, and sharing a node's GPUs, against a stand-in for NVML."""

import json
import os
from pathlib import Path

import pytest
from driver import items, messages, read_comparison, read_results, wait_until, write
from gpus import needs_stand_in, node, uuid

pytestmark = needs_stand_in

KERNEL = "use: kernels/timed, measure: {warmup: 1, iterations: 2, samples: 4}"
TWO = ("--measure", "processes=2")
POWER_CAP, THERMAL, IDLE = 0x4, 0x40, 0x1


def occupy(gpu):
    Path(f"node/context-{gpu}-{os.getpid()}").touch()


def test_the_state_of_the_gpu_in_use(harness):
    run = harness.one(KERNEL, *TWO, "--details", env=node(count=2) | {"CUDA_VISIBLE_DEVICES": "1"})
    kind = {"name": "Simulated A100", "driver": "nvidia 580.65", "memory": 40 << 30}
    assert run.results["machine"]["gpus"][:2] == [kind | {"uuid": uuid(n)} for n in (0, 1)]
    assert run.case["processes"][1]["gpus"] == [
        {
            "id": uuid(1),
            "name": "Simulated A100",
            "clock_mhz": 1400,
            "lowest_clock_mhz": 1400,
            "max_clock_mhz": 1410,
            "memory_clock_mhz": 1215,
            "watts": 250.5,
            "celsius": 61,
            "peak_memory": 1 << 30,
            "peak_memory_of_all": 1 << 30,
            "throttled_samples": 0,
            "throttled_by": [],
            "other_processes": [],
        }
    ]
    assert items(run.case, "GPU")["highest temperature"] == 61
    assert "1400 MHz" in run.out.replace(",", "")
    assert not messages(run.results, "busy-gpu")


def test_a_case_on_the_cpu_has_none(harness):
    run = harness.one("use: probe/scripted, params: {seconds: 1}", *TWO, env=node())
    assert "gpus" not in run.case["processes"][0]


@pytest.mark.parametrize(
    ("slowdowns", "clock", "cause"),
    [
        (THERMAL, 1300, "heat"),
        (POWER_CAP, 900, "its power limit"),
        (POWER_CAP, 1300, None),
        (IDLE | POWER_CAP, 200, None),
    ],
)
def test_throttled_samples_are_counted(harness, slowdowns, clock, cause):
    case = harness.one(KERNEL, *TWO, env=node(slowdowns=slowdowns, clock=clock, slow_for=1)).case
    said = [one.partition(";")[0] for one in messages(case, "throttled")]
    wanted = f"4 of 8 samples were taken while {cause} slowed the GPU, to {clock} MHz"
    assert said == ([wanted] if cause else [])


def compared(harness, env):
    (row,) = harness.ab(KERNEL, "--new-env", "A=1", "--measure", "processes=6", env=env)
    return row


def test_ab_repeats_a_pair_that_was_throttled(harness):
    # The two dry runs, and the first two pairs.
    row = compared(harness, node(slowdowns=THERMAL, slow_for=6))
    assert messages(row, "throttled") == ["the GPU throttled, so 2 of the pairs were repeated"]
    assert (row["verdict"], row["pairs"]) == ("same", 6)


def test_ab_ends_on_a_gpu_that_always_throttles_and_says_so(harness):
    row = compared(harness, node(slowdowns=THERMAL))
    assert any("while heat slowed" in one for one in messages(row, "throttled"))
    assert any("3 of the pairs" in one for one in messages(row, "throttled"))


def test_ab_keeps_the_pairs_if_it_is_one_side_that_makes_the_gpu_throttle(harness):
    node()
    Path("node").rename("hot")
    write("hot/slowdowns", str(THERMAL))
    hot = f"SIMULATED_GPUS={Path('hot').resolve()}"
    (row,) = harness.ab(KERNEL, "--new-env", hot, "--measure", "processes=6", env=node())
    assert any("2 of the pairs" in one for one in messages(row, "throttled"))
    assert any(one.startswith("24 of 24 samples") for one in messages(row, "throttled"))


def test_the_other_side_is_no_other_process(harness):
    assert not messages(compared(harness, node()), "busy-gpu")
    assert not messages(read_comparison(), "busy-gpu")


def test_the_sides_take_an_exclusive_gpu_in_turn(harness):
    row = compared(harness, node(exclusive=1))
    assert row["verdict"] == "same"
    (said,) = messages(row, "one-at-a-time")
    assert "exclusive-process mode" in said


@pytest.mark.parametrize("pid_offset", [0, 5_000_000])
def test_only_the_gpu_in_use_is_busy(harness, pid_offset):
    env = node(count=2, busy_1=97, pid_offset=pid_offset)
    occupy(1)
    run = harness.one(KERNEL, *TWO, env=env)
    assert not messages(run.results, "busy-gpu") + messages(run.case, "busy-gpu")
    assert ("peak_memory" in run.case["processes"][0]["gpus"][0]) == (pid_offset == 0)

    run = harness.one(KERNEL, *TWO, env=env | {"CUDA_VISIBLE_DEVICES": uuid(1)})
    other = f"python (pid {os.getpid() + pid_offset})"
    assert f"Simulated A100 is 97% busy, {other};" in messages(run.results, "busy-gpu")[0]
    assert [other in one for one in messages(run.case, "busy-gpu")] == [True] * (pid_offset == 0)


def test_a_command_may_or_may_not_use_a_busy_gpu(harness):
    run = harness.one("use: command/run, params: {cmd: 'true'}", "--quick", env=node(busy_0=97))
    (finding,) = [one for one in run.results["findings"] if one["check"] == "busy-gpu"]
    assert finding["severity"] == "info"


@pytest.mark.parametrize("fault", [{"init_error": 18}, {"is_lost": 1}])
def test_it_measures_without_nvml(harness, fault):
    case = harness.one(KERNEL, *TWO, env=node(**fault)).case
    assert case["time"]["median"] == pytest.approx(1e-3, rel=0.01)
    assert items(case, "GPU") == {"id": uuid(0)}
    assert "isn't known" in messages(case, "throttled")[0]


def test_a_run_resumes_on_another_gpu_of_its_kind(harness):
    harness.one(KERNEL, *TWO, "--own-gpu", env=node(count=2))
    occupy(0)
    assert "has 2 of" in harness.one(KERNEL, *TWO, "--own-gpu", "--resume", env=node()).err


def test_shards_take_a_gpu_each_and_wait_for_one(harness):
    env = node(count=3) | {"CUDA_VISIBLE_DEVICES": "2,0"}
    hold = "echo $CUDA_VISIBLE_DEVICES >> took; while [ ! -e go ]; do sleep 0.01; done"
    entry = {"use": "command/run", "params": {"cmd": hold}}
    entries = [entry | {"name": name} for name in "abc"]
    rules = {"measure": {"processes": 1, "warmup": 0, "samples": 1}}
    suite = write("suite.yaml", json.dumps({"defaults": rules, "benchmarks": entries}))
    took = write("took", "")

    def start(number):
        return harness.start("run", suite, "--shard", f"{number}/3", "--own-gpu", env=env)

    shards = [start(1), start(2)]
    wait_until(lambda: len(took.read_text().split()) == 2)
    assert set(took.read_text().split()) == {uuid(0), uuid(2)}
    shards.append(start(3))
    assert "waiting for another run" in shards[-1].stderr.readline()
    Path("go").touch()
    assert [shard.wait() for shard in shards] == [0, 0, 0]
    harness("merge", *sorted(Path("harness-results").glob("suite.shard-*.json")))
    assert not messages(read_results(), "machine")


def test_own_gpu_prefers_a_free_one_and_needs_one(harness):
    env = node(count=2)
    occupy(0)
    case = harness.one(KERNEL + ", env: {CUDA_VISIBLE_DEVICES: 0}", *TWO, "--own-gpu", env=env).case
    assert items(case, "GPU")["id"] == uuid(1)
    assert "CUDA finds no GPU" in harness.one(KERNEL, "--own-gpu", env=node(count=0), status=2).err
