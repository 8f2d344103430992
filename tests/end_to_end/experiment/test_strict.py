"""run --strict."""

from pathlib import Path

from driver import BRIEF, messages

SUITE = "benchmarks: [{name: absent, use: probe/skips}, {name: fine, use: probe/empty}]"


def test_a_skipped_case_fails_the_gate(harness):
    harness.run(SUITE, *BRIEF)
    harness.run(SUITE, *BRIEF, "--strict", "--filter", "fine")
    run = harness.run(SUITE, *BRIEF, "--strict", "--report", "junit", status=1)
    assert run.cases["absent"]["status"] == "skipped"
    assert messages(run.cases["absent"], "strict")
    assert "there is no such device" in run.out
    assert 'failures="1"' in Path("harness-results/suite.xml").read_text()
