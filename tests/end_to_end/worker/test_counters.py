"""The kernel's and the CPU's counters."""

import os
import sys
from pathlib import Path

import pytest
from driver import BUILD, messages, read_comparison, write

KERNEL = ("--measure", "counters=[page_faults, context_switches]")
FEW = ("--measure", "processes=1")

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the counts are Linux's")


def counters(harness, params, *arguments):
    return harness.one(f"use: system/touches, params: {{{params}}}", *FEW, *arguments).case[
        "counters"
    ]


def test_they_are_counted_only_on_request(harness):
    assert counters(harness, "pages: 1") == {}


@pytest.mark.parametrize("pages", [0, 50])
def test_only_the_timed_calls_page_faults_count(harness, pages):
    found = counters(harness, f"pages: {pages}, reset_pages: 100", *KERNEL)
    assert found["page_faults"] == pytest.approx(pages, abs=0.1)


def test_each_sleep_is_a_context_switch(harness):
    assert counters(harness, "sleeps: 5", *KERNEL)["context_switches"] == pytest.approx(5, abs=1)


def test_a_child_that_is_still_running_counts(harness):
    found = counters(harness, "pages: 50, sleeps: 5, in_child: true", *KERNEL)
    assert found["page_faults"] == pytest.approx(50, abs=3)
    assert 5 <= found["context_switches"] <= 12


def test_a_child_that_has_ended_counts(harness):
    def faults(mib):
        code = f"bytearray(b'x') * ({mib} << 20)"
        entry = f'use: command/run, params: {{cmd: [{sys.executable}, -Sc, "{code}"]}}'
        return harness.one(entry, *FEW, *KERNEL).case["counters"]["page_faults"]

    assert faults(64) > faults(0) + 30 > 130  # 32 more even with huge pages


def test_they_can_be_gated_on(harness):
    entry = "use: system/touches, measure: {counters: page_faults, processes: 5}, threshold: 20%"
    out = harness.one(
        f"{entry}, params: {{pages: 9}}, budgets: {{counters.page_faults: 8}}", status=1
    ).out
    assert "page_faults" in next(line for line in out.splitlines() if line.startswith("Case"))
    suite = write("suite.yaml", f"benchmarks: [{{{entry}}}]")
    sides = ("--base-set", "pages=10", "--new-set", "pages=15", "--metric", "counters.page_faults")
    harness("ab", suite, *sides, status=1)
    row = read_comparison()["cases"][1]
    assert (row["verdict"], row["ratio"]) == ("slower", pytest.approx(1.5, abs=0.01))


def with_cpu(harness, behaviour, params=""):
    if "-fsanitize=" in (BUILD / "compile_commands.json").read_text():
        pytest.skip("a sanitizer's runtime must be loaded first")
    env = f"{{LD_PRELOAD: {BUILD}/tests/libpretend_counters.so, CPU_COUNTERS: {behaviour}}}"
    entry = f"use: system/touches, params: {{{params}}}, env: {env}, measure: {{counters: all}}"
    return harness.one(entry, *FEW).case


def test_the_cpus_counters_are_read_for_the_timed_calls_and_for_threads(harness):
    if int(Path("/proc/sys/kernel/perf_event_paranoid").read_text()) > 2 and os.getuid() != 0:
        pytest.skip("perf events aren't allowed")
    case = with_cpu(harness, "page-faults", "pages: 40, reset_pages: 100, in_thread: true")
    if any("doesn't allow" in said for said in messages(case, "counters")):
        pytest.skip("perf events aren't allowed")
    for name in ("instructions", "cycles", "cache_misses", "branch_misses"):
        assert case["counters"][name] == pytest.approx(40, abs=3)
        assert case["counter_info"][name]["better"] == "lower"


@pytest.mark.parametrize(
    ("behaviour", "said"),
    [("absent", "no such hardware counter"), ("denied", "perf_event_paranoid")],
)
def test_a_machine_without_them_says_so(harness, behaviour, said):
    case = with_cpu(harness, behaviour)
    assert set(case["counters"]) == {"page_faults", "context_switches"}
    (message,) = messages(case, "counters")
    assert message.startswith("can't count instructions, cycles, cache_misses, branch_misses: ")
    assert said in message


def test_an_unknown_counter_is_a_mistake(harness):
    (line,) = harness.mistakes("benchmarks: [{use: probe/echo, measure: {counters: [cycels]}}]")
    assert "some of page_faults, context_switches, instructions, cycles" in line
