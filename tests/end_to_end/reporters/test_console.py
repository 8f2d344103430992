"""The console's first screen."""

import json
import re

from driver import write


def case(id, findings=(), **more):
    time = dict.fromkeys(("median", "mean", "p10", "p90", "min", "max", "stddev"), 1.0)
    found = [{"severity": "warning", "check": check, "message": said} for check, said in findings]
    return {"id": id, "status": "ok", "time": time | {"p99": 7.0}, "findings": found, **more}


def shown(harness, cases, *arguments, schema="results", **more):
    write("r.json", json.dumps({"schema": f"harness.{schema}/1", "cases": cases, **more}))
    return harness("report", "r.json", *arguments).out


def test_it_has_one_table_and_says_where_the_files_are(harness):
    run = harness.one("use: probe/phased, matrix: {backward: [1, 2, 3]}")
    lines = [line for line in run.out.splitlines() if line]
    assert len(lines) <= 12
    assert "Ranges" not in run.out
    assert "--details" in lines[-3]
    assert lines[-2] == "Reports: harness-results/suite.json, harness-results/suite.md"
    assert run.err == ""
    details = harness("run", "suite.yaml", "--details").out
    assert (details.count("Ranges:"), details.count("/3] probe/phased")) == (3, 3)


def test_the_log_says_where_the_files_are_if_the_console_does_not(harness):
    run = harness.run("""
        benchmarks: [{use: probe/scripted}]
        reporters: [json, {use: console, params: {files: no}}]
    """)
    assert ("Reports" in run.out, run.err) == (False, "harness: wrote harness-results/suite.json\n")


def test_a_noisy_machine_is_one_statement(harness):
    noisy = [("noise", "wide"), ("outliers", "some")]
    cases = [case(name, noisy) for name in "abc"] + [case("d", [("drift", "samples get slower")])]
    busy = [{"severity": "warning", "check": "busy-machine", "message": "the machine is busy"}]
    for findings in ([], busy):
        out = shown(harness, cases, findings=findings)
        own, statement = sorted(re.findall("^warning.*", out, re.M), reverse=True)
        assert own == "warning: d [drift]: samples get slower"
        assert (
            "3 of 4 cases had noisy times: 3 with a wide interval, 3 with slow outliers"
            in statement
        )
    assert "warning: a [noise]: wide" in shown(harness, cases, "--details")
    assert "warning: a [noise]: wide" in shown(harness, cases[:1])


def test_the_same_traceback_is_shown_once(harness):
    failed = {"status": "failed", "stderr": "Traceback\n  line 3\nKeyError"}
    cases = [{"id": name, "message": "it raised", **failed} for name in "abcde"]
    out = shown(harness, [*cases, {"id": "f", "message": "it exited", **failed}])
    assert out.count("KeyError") == 1
    assert "failed: a, b, c and 2 more: it raised" in out
    assert "failed: f: it exited\n    (with the same standard error as a)" in out

    rows = [
        {"id": name, "verdict": "failed", "fails": True, "reason": "Traceback"} for name in "ab"
    ]
    assert "failed: a, b: Traceback" in shown(harness, rows, schema="comparison")


def test_p99_is_shown_where_a_budget_or_a_warning_speaks_of_it(harness):
    assert "P99" not in harness.one("use: probe/scripted, budgets: {median: 1s}").out
    assert "P99" in harness.one("use: probe/scripted, budgets: {p99: 1s}").out
    assert re.search(r"P99.*\n.* 7.00 s", shown(harness, [case("a", [("outliers", "see P99")])]))


def test_a_ratio_within_noise_or_with_no_interval_claims_no_winner(harness):
    def text(ratio, ci):
        cases = [case("a"), case("b", relative={"to": "a", "ratio": ratio, "ci": ci})]
        return re.search(r"^b +1.00 s +(.*?)  ", shown(harness, cases), re.M)[1]

    assert text(1 / 1.31, [0.7542, 0.7725]) == "1.31× faster, ±1.2%"
    assert text(1.02, [0.99, 1.05]) == "1.02× within noise, ±2.9%"
    assert text(25, None) == "about 25.0× slower"


def test_worse_memory_is_not_called_slower(harness):
    row = {"id": "a", "metric": "peak_memory", "unit": "B", "verdict": "slower", "fails": True}
    rows = [row | {"base": 1e6, "new": 2e6, "ratio": 2, "ci": [1.9, 2.1]}]
    reports = [f"--report={name}=-" for name in ("console", "markdown", "html", "junit")]
    for report in reports:
        out = shown(harness, rows, report, schema="comparison")
        assert ("worse" in out, "slower" in out) == (True, False), report
