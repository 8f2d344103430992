"""Comparing stored runs, and the formats that CI reads."""

import json
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from driver import BUILD, RESULTS, messages, read_comparison, without_files, write

GBENCH_PROGRAM = BUILD / "tests/gbench_program"


def case(id, time=1.0, count=5, status="ok", process=None, **more):
    processes = [
        {"iterations": 1, "samples": [time * (1 + n / 1000)] * 3, **(process or {})}
        for n in range(count if status == "ok" else 0)
    ]
    return {"id": id, "status": status, "processes": processes, **more}


def store(name, cases, **more):
    return write(name, json.dumps({"schema": "harness.results/1", "cases": cases, **more}))


def compare_files(harness, base, new, *arguments, status=0):
    harness("compare", base, new, "--json", "c.json", *arguments, status=status)
    return read_comparison("c.json")


def compare(harness, base, new, *arguments, status=0):
    files = store("base.json", base), store("new.json", new)
    return compare_files(harness, *files, *arguments, status=status)


@pytest.mark.parametrize(
    ("base", "new", "arguments", "verdict", "status"),
    [
        ({}, {"time": 1.1}, [], "slower", 1),
        ({}, {"time": 1.1}, ["--threshold", "15%"], "same", 0),
        ({}, {"time": 0.9}, [], "faster", 0),
        ({}, {"time": 1.01}, ["--strict"], "same", 0),
        ({}, {"time": 1.03}, [], "inconclusive", 0),
        ({}, {"time": 1.03}, ["--strict"], "inconclusive", 1),
        ({}, {"time": 2, "count": 1}, [], "inconclusive", 0),
        ({"threshold": 0.2}, {"time": 1.1}, [], "same", 0),
        ({}, {"time": 1.1, "threshold": 0.2}, [], "slower", 1),
        ({}, {"status": "crashed"}, [], "failed", 3),
        ({"status": "crashed"}, {"status": "timeout"}, [], "failed", 3),
        ({"status": "crashed"}, {}, ["--strict"], "added", 0),
        ({}, {"status": "skipped"}, [], "skipped", 0),
        ({}, {"status": "skipped"}, ["--strict"], "skipped", 1),
        ({}, {"count": 0}, [], "missing", 1),
        ({"count": 0}, {"count": 0}, ["--strict"], "skipped", 0),
    ],
)
def test_verdicts(harness, base, new, arguments, verdict, status):
    (row,) = compare(harness, [case("a", **base)], [case("a", **new)], *arguments, status=status)[
        "cases"
    ]
    assert (row["verdict"], row["fails"]) == (verdict, status != 0)
    measured = verdict in ("slower", "faster", "same", "inconclusive")
    assert row["ratio"] == (pytest.approx(new["time"], rel=0.005) if measured else None)
    assert row["reason"] or verdict != "inconclusive"


def test_a_rename(harness):
    base, new = [case("kept"), case("old")], [case("kept"), case("new")]
    rows = compare(harness, base, new, status=1)["cases"]
    assert [(row["id"], row["verdict"]) for row in rows] == [
        ("kept", "same"),
        ("new", "added"),
        ("old", "missing"),
    ]
    compare(harness, base, new, "--allow-missing")


def test_real_runs_and_the_ranges_that_moved(harness):
    for side, backward in (("base", 0.5), ("new", 0.59)):
        harness.one(
            f"name: step, use: probe/phased, params: {{backward: {backward}}}",
            "--json",
            f"{side}.json",
        )
    out = harness(
        "compare", "base.json", "new.json", "--markdown", "c.md", "--json", "c.json", status=1
    ).out
    for text in (out, Path("c.md").read_text()):
        assert "step: backward +18.0%\n" in text
        assert "+9.0%" in text
        assert "The gate fails: 1 slower" in text
        assert "can't cancel drift" in text
        assert "backward was 0.5 and is 0.59, for step" in text
    assert harness("report", "c.json").out == without_files(out)


def test_counters_and_memory(harness):
    def side(fps, misses, memory):
        counters = {"fps": fps, "misses": misses}
        figures = {"counters": counters, "peak_memory": memory}
        return [
            case("a", process=figures, counter_info={"fps": {"better": "higher"}}, **figures),
            case("b"),
        ]

    metrics = [
        "--metric",
        "counters.fps",
        "--metric",
        "counters.misses:lower",
        "--metric",
        "peak_memory",
    ]
    rows = compare(harness, side(100, 0, 2000), side(80, 3, 1000), *metrics, status=1)["cases"]
    assert [(row["id"], row["metric"], row["verdict"]) for row in rows] == [
        ("a", "time", "same"),
        ("a", "counters.fps", "slower"),
        ("a", "counters.misses", "slower"),
        ("a", "peak_memory", "faster"),
        ("b", "time", "same"),
    ]
    for metric, said in (("counters.misses", "which way is better"), ("counters.fsp", "no case")):
        assert said in harness("compare", "base.json", "new.json", "--metric", metric, status=2).err


def test_differences_are_named_and_unlike_machines_refused(harness):
    def side(name, cpu, version, **more):
        plugins = [{"name": "p", "libraries": {"libtorch": version}}]
        return store(
            name, [case("a", **more), case("b", **more)], machine={"cpu": cpu}, plugins=plugins
        )

    base = side("base.json", "Old CPU", "2.9")
    new = side("new.json", "New CPU", "2.10", measure={"sync": "none"}, threshold=0.5)
    assert "the CPU was Old CPU and is New CPU" in harness("compare", base, new, status=2).err
    comparison = compare_files(harness, base, new, "--allow-unlike-machines")
    assert messages(comparison, "machine") == ["the CPU was Old CPU and is New CPU"]
    assert messages(comparison, "versions") == ["libtorch was 2.9 and is 2.10"]
    assert messages(comparison, "measure") == ["sync was sample and is none, for a and 1 more"]
    assert "was not set and is 50.0%" in messages(comparison, "threshold")[0]


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda text: "", "it is empty"),
        (lambda text: text[:-20], "new.json"),
        (lambda text: text.replace("results/1", "results/2"), "use a newer harness"),
        (lambda text: text.replace('"cases"', '"complete": false, "cases"'), "incomplete"),
        (lambda text: text.replace('"a"', '"b"'), "no case in common"),
        (lambda text: text.replace("[1.0, 1.0, 1.0]", "[]"), "lost its samples"),
        (lambda text: '{"schema": "harness.comparison/1", "cases": []}', "is a comparison"),
        (lambda text: '{"benchmarks": []}', "no case in common"),
    ],
)
def test_a_bad_file_is_never_a_green_gate(harness, spoil, said):
    base = store("base.json", [case("a")])
    assert (
        said
        in harness(
            "compare", base, write("new.json", spoil(base.read_text())), "--allow-missing", status=2
        ).err
    )


def test_a_long_comparison_fits_a_comment_and_keeps_what_matters(harness):
    base = [case(f"case/{n}") for n in range(2000)]
    compare(harness, base, [*base[:-1], case("case/1999", 2)], "--markdown", "c.md", status=1)
    page = Path("c.md").read_text()
    assert len(page) < 65536
    assert page.index("case/1999") < page.index("case/0")
    assert "1900 more rows" in page


def outcomes(file):
    tests = ElementTree.parse(file).iter("testcase")
    return {test.get("name"): test[0].tag for test in tests}


def test_junit(harness):
    harness.run(
        """
        benchmarks:
          - {name: "a <&\\"\\e>", use: probe/scripted}
          - {name: over, use: probe/scripted, budgets: {median: 1ns}}
          - {name: crash, use: faulty/bad, params: {fault: abort}}
          - {name: skip, use: probe/skips}
        """,
        *("--report", "junit"),
        status=3,
    )
    assert outcomes("harness-results/suite.xml") == {
        'a <&"\\x1b>': "system-out",
        "over": "failure",
        "crash": "error",
        "skip": "skipped",
    }
    base = [case("a"), case("b"), case("c")]
    compare(
        harness,
        base,
        [case("a"), case("b", 2), case("c", 1.03)],
        "--report",
        "junit=c.xml",
        status=1,
    )
    assert outcomes("c.xml") == {"a": "system-out", "b": "failure", "c": "skipped"}


def test_gbench_json(harness):
    harness.run(
        """
        benchmarks: [{name: a, use: probe/scripted}, {use: probe/skips}]
        reporters: [json, gbench-json, {use: gbench-json, params: {rows: cases, path: few.json}}]
        """
    )
    many = json.loads(Path("harness-results/suite.gbench.json").read_text())
    assert isinstance(many["context"]["caches"], list)
    seen = [
        (row["name"], row["real_time"], row["time_unit"], row["items"])
        for row in many["benchmarks"]
    ]
    assert seen == [("a", 1e6, "ns", 1e4)] * 5
    assert len(json.loads(Path("few.json").read_text())["benchmarks"]) == 1
    rows = compare_files(harness, "harness-results/suite.gbench.json", RESULTS)["cases"]
    assert (rows[0]["verdict"], rows[0]["ratio"]) == ("same", pytest.approx(1))


def test_compare_reads_google_benchmarks_own_files(harness):
    flags = ["--benchmark_repetitions=3", "--benchmark_min_time=0.01", "--benchmark_out=g.json"]
    subprocess.run([GBENCH_PROGRAM, *flags], check=True, capture_output=True)
    assert "NaN" in Path("g.json").read_text()
    comparison = compare_files(harness, "g.json", "g.json", status=3)
    assert [row["verdict"] for row in comparison["cases"]] == ["same"] * 4 + ["failed"]
    assert comparison["cases"][1]["base"] == pytest.approx(0.02)
    assert "share one process" in messages(comparison, "repetitions")[0]


def test_the_gbench_plugin_runs_each_benchmark_as_a_case(harness):
    cases = harness.one(
        f"name: g, use: gbench, params: {{executable: {GBENCH_PROGRAM}}}", status=3
    ).cases
    assert cases.pop("g/fails")["message"] == "no input file"
    assert {id: one["time"]["median"] for id, one in cases.items()} == {
        "g/takes/2/manual_time": pytest.approx(0.002),
        "g/takes/20/manual_time": pytest.approx(0.02),
        "g/odd<a[1], b*>(^.$|{x}+?)/5/manual_time": pytest.approx(0.005),
        "g/summary/3/repeats:2/manual_time": pytest.approx(0.003),
    }
    first = cases["g/takes/2/manual_time"]
    assert (len(first["processes"]), first["counters"]["hits"]) == (5, 7)
    assert first["counter_info"]["bytes_per_second"] == {"unit": "B/s", "better": "higher"}


@pytest.mark.parametrize(
    ("params", "said"),
    [("filter: nothing", "lists no benchmark"), ("benchmark: nothing", "no benchmark 'nothing'")],
)
def test_the_gbench_plugin_with_nothing_to_run(harness, params, said):
    entry = f"use: gbench, params: {{executable: {GBENCH_PROGRAM}, {params}}}"
    assert said in harness.one(entry, status=3).case["message"]


def test_a_comment_fits_github_however_much_went_wrong(harness):
    base = [case(f"é{number}_" * 200) for number in range(300)]
    new = [case(one["id"], status="failed", message="<é>\n" * 3000) for one in base]
    compare(harness, base, new, "--markdown", "c.md", "--title", "t" * 70_000, status=3)
    page = Path("c.md").read_text()
    assert 20_000 < len(page) <= 65_536
    assert "300 failed" in page


def test_a_comment_mentions_and_links_nothing(harness):
    risky = [
        "@octocat",
        "#12",
        "us/it#3",
        "GH-4",
        "!5",
        "https://example.com/a_b",
        "www.example.com",
    ]
    risky += ["a@example.com", "deadbeef1", ":fire:"]
    ids = [*risky, "x|@team`@other"]
    compare(
        harness,
        [case(id) for id in ids],
        [case(id, 2) for id in ids],
        "--markdown",
        "c.md",
        status=1,
    )
    page = Path("c.md").read_text()
    assert [
        word for word in risky if page.count(word) != page.count(f"`{word}`") or word not in page
    ] == []
    assert r"x\|`@team`\``@other`" in page
