"""The csv reporter."""

import csv
import json
import re
from pathlib import Path

import pytest
from driver import RESULTS, read_comparison, write

FORMULAS = ["=1+1", "+a", "-a", "@SUM(A1)", "\t=1", " =1", "\n=1", '"=1', "＝1", "a;=1", "a\n-b"]  # noqa: RUF001


def rows(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        header, *lines = csv.reader(file, strict=True)
    return [dict(zip(header, line, strict=True)) for line in lines]


def stored(harness, cases):
    write("r.json", json.dumps({"schema": "harness.results/1", "cases": cases}))
    harness("report", "r.json", "--report", "csv=r.csv")
    return rows("r.csv")


def test_a_run_has_the_numbers_of_its_json(harness):
    suite = """
        benchmarks:
          - {name: p, use: probe/phased, matrix: {backward: [0.25, 1e-7]}}
          - {name: 名前, use: probe/chatty, params: {text: 'a, "b"'}}
          - {name: broken, use: probe/chatty, params: {fail: true}}
    """
    run = harness.run(suite, "--report", "csv", status=3)
    path = Path("harness-results/suite.csv")
    assert path.read_bytes().startswith(b"\xef\xbb\xbfid,use,status,median,")
    first, second, facts, broken = rows(path)
    time = run.cases["p/backward=1e-7"]["time"]
    for name in ("median", "mean", "stddev", "min", "max", "p10", "p90", "p99"):
        assert float(second[name]) == time[name]
    assert [float(second[end]) for end in ("ci95_low", "ci95_high")] == time["ci95"]
    assert {first[f"{group}.backward"] for group in ("matrix", "params", "ranges")} == {"0.25"}
    assert (facts["id"], facts["params.text"]) == ("名前", 'a, "b"')
    assert (facts["counters.bytes_moved"], first["counters.bytes_moved"]) == ("2048", "")
    assert 'warning [chatty]: a, "b"' in facts["findings"]
    assert (broken["status"], broken["median"], broken["message"]) == ("failed", "", "hello")


def test_a_row_for_each_sample(harness):
    suite = """
        benchmarks: [{name: =a, use: probe/scripted, params: {log: log, spread: 0.001}}]
        reporters: [json, {use: csv, params: {rows: samples, bom: false}}]
    """
    run = harness.run(suite, "--measure", "processes=2")
    path = Path("harness-results/suite.csv")
    assert path.read_bytes().startswith(b"id,process,sample,iterations,time\r\n'=a,1,1,1,")
    assert [(int(row["process"]), float(row["time"])) for row in rows(path)] == [
        (number, sample)
        for number, process in enumerate(run.case["processes"], 1)
        for sample in process["samples"]
    ]


def test_a_comparison(harness):
    suite = "benchmarks: [{name: a, use: probe/scripted}]"
    harness.run(suite, "--json", "base.json")
    harness.run(suite, "--set", "seconds=0.002")
    harness("compare", "base.json", RESULTS, "--report", "csv", "--json", "c.json", status=1)
    (row,) = rows("harness-results/comparison.csv")
    (compared,) = read_comparison("c.json")["cases"]
    assert (row["id"], row["verdict"], row["fails"]) == ("a", "slower", "true")
    assert float(row["ratio"]) == compared["ratio"] == pytest.approx(2)
    assert [float(row["ci_low"]), float(row["ci_high"])] == compared["ci"]
    assert float(row["mean_new"]) == compared["mean"]["new"]


def test_no_cell_is_a_formula(harness):
    cases = [
        {"id": text, "status": "ok", "message": text, "params": {text: text}, "counters": {text: 1}}
        for text in FORMULAS
    ]
    found = stored(harness, cases)
    assert [row["id"].replace("'", "") for row in found] == [
        text.replace("\t", " ") for text in FORMULAS
    ]
    for separator in ",;\t":  # whichever the spreadsheet's locale splits at
        with Path("r.csv").open(encoding="utf-8-sig", newline="") as file:
            cells = [cell for line in csv.reader(file, delimiter=separator) for cell in line]
        assert [cell for cell in cells if re.match(r'[\s"]*[=+\-@\uff1d]', cell)] == []


def test_negative_numbers_stay_numbers(harness):
    case = {
        "id": "a/shift=-3/file=x/y.onnx",
        "status": "ok",
        "params": {"args": {"bias": -2}, "flag": "-n"},
        "counters": {"loss": -1.5e-9},
    }
    (row,) = stored(harness, [case])
    assert (row["matrix.shift"], row["params.args.bias"]) == ("-3", "-2")
    assert float(row["counters.loss"]) == -1.5e-9
    assert (row["params.flag"], row["matrix.file"]) == ("'-n", "x/y.onnx")


def test_merged_shards_have_their_hosts(harness):
    cases = [{"id": host, "status": "ok", "machine": {"host": host}} for host in ("n1", "n2")]
    assert [row["host"] for row in stored(harness, cases)] == ["n1", "n2"]
