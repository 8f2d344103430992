"""Changes that a typical time doesn't show, and noise that mustn't read as a change."""

import os
import resource
import subprocess
import sys
from pathlib import Path

import pytest
from driver import TEST_PLUGINS, capped, messages, script

SCRIPTED = "use: gated/scripted"
BRISK = SCRIPTED + ", measure: {span: 100ms}"


@pytest.mark.parametrize(("change", "ratio"), [("every=200", 1.8), ("after=150", 1.45)])
def test_a_rare_stall_or_a_late_decay_is_slower(harness, change, ratio):
    (row,) = harness.ab(BRISK, "--new-set", change, "--no-profile", status=1)
    assert (row["verdict"], row["by_mean"], row["ratio"]) == ("slower", True, pytest.approx(1))
    assert row["mean"]["ratio"] == pytest.approx(ratio, abs=0.25)
    assert "in a long run" in row["reason"]


def test_same_says_how_many_calls_it_covers(harness):
    (row,) = harness.ab(SCRIPTED, "--base-set", "every=500", "--new-set", "every=500", "--strict")
    assert (row["verdict"], row["long_run"]["ratio"]) == ("same", pytest.approx(1))
    assert row["calls"] >= 1100
    assert f"holds for {row['calls']} calls in a row" in harness.last.out


@pytest.mark.parametrize(
    ("params", "check"),
    [("every: 1000", "outliers"), ("after: 500", "decay"), ("leak: 9000", "leak")],
)
def test_run_has_one_long_process(harness, params, check):
    case = harness.one(f"{SCRIPTED}, params: {{{params}}}").case
    assert [len(one["samples"]) for one in case["processes"] if one.get("long")] == [1100]
    assert case["time"]["median"] == pytest.approx(1e-3)
    assert messages(case, check)


def test_a_leak_is_reported_per_call(harness):
    _, row = harness.ab(BRISK, "--new-set", "leak=100000", "--metric", "peak_memory", status=1)
    assert (row["verdict"], row["growth"]["base"]) == ("slower", 0)
    assert row["growth"]["new"] == pytest.approx(100_000, rel=0.1)
    assert "KiB a call" in harness.last.out


def test_a_side_that_makes_more_calls_is_not_blamed_for_a_leak_that_both_have(harness):
    entry = SCRIPTED + ", params: {leak: 100000}, measure: {warmup: 50ms, samples: 8}"
    _, row = harness.ab(
        entry, "--base-set", "sleep=0.003", "--metric", "peak_memory", "--threshold", "10%"
    )
    assert row["verdict"] == "same"


def test_a_commands_memory_is_its_own(harness):
    if not capped(1):
        pytest.skip("a sanitizer's memory is copied with the worker's")
    peak = harness.one("use: command/run, params: {cmd: ['true']}").case["peak_memory"]
    assert 100_000 < peak < 3 << 20
    hungry = f"cmd: [{sys.executable}, -c, 'bytearray(b\"x\") * 50_000_000']"
    case = harness.one(f"use: command/run, params: {{{hungry}}}", "--quick").case
    assert 50e6 < case["peak_memory"] < 70e6


@pytest.mark.parametrize(
    ("metric", "change"), [("setup_time", "set_up=0.03"), ("first_call_time", "first=0.02")]
)
def test_start_up_times(harness, metric, change):
    time, row = harness.ab(BRISK, "--new-set", change, "--metric", metric, status=1)
    assert (time["verdict"], row["metric"], row["verdict"]) == ("same", metric, "slower")


def test_cpu_time(harness):
    entry = "use: gated/computes, params: {sleep: 0.01}, threshold: 30%, measure: {samples: 4}"
    arguments = ("--new-set", "solving=1200000", "--metric", "cpu_time", "--measure", "processes=8")
    time, row = harness.ab(entry, *arguments, status=1)
    assert (time["fails"], row["verdict"]) == (False, "slower")


def test_wrong_but_fast_fails(harness):
    arguments = ("--metric", "counters.checksum:equal", "--measure", "samples=2")
    _, row = harness.ab(SCRIPTED, "--new-set", "checksum=1.0001", *arguments, status=1)
    assert (row["verdict"], row["base"], row["new"]) == ("slower", 1, 1.0001)
    assert "1 differs, 1 same" in harness.last.out
    _, row = harness.ab(SCRIPTED, "--new-set", "sleep=0", *arguments)
    assert row["verdict"] == "same"


def test_no_side_keeps_a_place_in_the_heap(harness):
    harness.ab("use: gated/placed, measure: {processes: 20, samples: 1}", "--new-env", "A=1")
    places = [int(place) for place in Path("places").read_text().split()]
    assert len({place % 64 for place in places}) == 4
    assert len(set(places)) > 25


def test_a_sides_own_files_are_read_afresh_for_each_pair(harness):
    if "tmpfs" in subprocess.check_output(["stat", "-f", "-c", "%T", "."], text=True):
        pytest.skip("this folder is in memory")
    for side in ("base", "new"):
        Path(side).mkdir()
        Path(side, "gated.so").write_bytes(
            (TEST_PLUGINS / "gated.so").read_bytes() + bytes(4 << 20)
        )
    paths = ("--base-plugin-path", "base", "--new-plugin-path", "new")
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_inblock
    harness.ab("use: gated/placed, measure: {processes: 5, samples: 1}", *paths)
    blocks = resource.getrusage(resource.RUSAGE_CHILDREN).ru_inblock - before
    assert blocks * 512 >= 2 * 5 * (4 << 20)


@pytest.fixture
def busy_cpu():
    cpu = min(os.sched_getaffinity(0))
    loop = subprocess.Popen([script("loop", "while :; do :; done")])
    os.sched_setaffinity(loop.pid, {cpu})
    yield cpu
    loop.kill()
    loop.wait()


def test_a_large_change_on_a_contended_cpu(harness, busy_cpu):
    entry = f"use: gated/computes, params: {{parsing: 0}}, measure: {{cpus: {busy_cpu}}}"
    arguments = ("--base-set", "solving=500000", "--new-set", "solving=10000000", "--no-profile")
    (row,) = harness.ab(entry, *arguments, status=1)
    assert row["ratio"] == pytest.approx(20, rel=0.1)
    assert not messages(row, "contention")
    (row,) = harness.ab(entry, *arguments, "--set", "sleep=1e-5", status=1)
    assert "overstated" in messages(row, "contention")[0]
