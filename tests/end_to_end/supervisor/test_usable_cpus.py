"""A run that may use only some of the machine's CPUs."""

import os
import subprocess
import sys

import pytest
from driver import BRIEF, messages, read_comparison, read_results, write

CPUS = sorted(os.sched_getaffinity(0))
pytestmark = pytest.mark.skipif(len(CPUS) < 2, reason="it needs two CPUs")


def on(cpu):
    return {"preexec_fn": lambda: os.sched_setaffinity(0, [cpu])}


def test_they_are_recorded_and_a_difference_is_named_but_not_refused(harness):
    suite = write("suite.yaml", "benchmarks: [{use: served}]")
    harness("run", suite, *BRIEF, "--json", "all.json")
    run = harness("run", suite, *BRIEF, "--json", "one.json", "--resume", **on(CPUS[0]))
    whole, one = (read_results(name)["machine"] for name in ("all.json", "one.json"))
    assert (one["usable_cpus"], one["cpus"]) == (1, whole["cpus"])
    assert f"1 of {whole['cpus']} CPUs" in run.out
    assert "runs again" in run.err
    harness("compare", "all.json", "one.json", "--json", "both.json")
    assert messages(read_comparison("both.json"), "machine") == [
        f"the number of usable CPUs was {whole['usable_cpus']} and is 1"
    ]


def test_only_work_on_its_own_cpus_makes_the_machine_busy(harness):
    with subprocess.Popen([sys.executable, "-c", "while True: pass"], **on(CPUS[0])) as neighbour:
        try:
            entry = "use: command/run, params: {cmd: [sleep, 0.5]}"
            runs = (harness.one(entry, *BRIEF, **on(cpu)).results for cpu in CPUS[:2])
            beside, apart = (messages(results, "busy-machine") for results in runs)
        finally:
            neighbour.kill()
    assert "of the 1 CPUs that the run may use" in beside[0]
    assert apart == []
