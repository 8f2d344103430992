"""Cases that are compared with a baseline within one run."""

import csv
import json
import re
import signal
from pathlib import Path

import pytest
from driver import BUILD, messages, read_results, wait_until, write

KERNELS = """
    benchmarks:
      - name: sum
        use: probe/scripted
        params: {seconds: "${seconds}"}
        matrix: {seconds: [1, 0.5, 2], tag: [x, y]}
        baseline: {seconds: 1.0}
"""
TURNS = "use: sides/turns, matrix: {letter: [a, b, c]}, baseline: [letter]"
GBENCH = f"use: gbench/run, params: {{executable: {BUILD}/tests/gbench_program, filter: takes/}}"


def ratios(run):
    return {
        id: (case["relative"]["to"], pytest.approx(case["relative"]["ratio"]))
        for id, case in run.cases.items()
        if "relative" in case
    }


def turns():
    return Path("turns").read_text()


def test_each_case_is_set_against_the_one_with_that_value(harness):
    run = harness.run(KERNELS)
    assert ratios(run) == {
        f"sum/seconds={seconds}/tag={tag}": (f"sum/seconds=1/tag={tag}", seconds)
        for seconds in (0.5, 2)
        for tag in "xy"
    }
    relative = run.cases["sum/seconds=2/tag=x"]["relative"]
    assert relative["ci"] == pytest.approx([2, 2])
    assert relative["ratios"] == pytest.approx([2] * 5)


def test_a_baseline_may_be_an_id_with_the_cases_axes_in_it(harness):
    run = harness.run("""
        benchmarks:
          - name: new
            use: probe/scripted
            params: {seconds: 1}
            matrix: {tag: [x, y]}
            baseline: old/tag=${tag}
          - {name: old, use: probe/scripted, params: {seconds: 4}, matrix: {tag: [x, y]}}
    """)
    assert ratios(run) == {"new/tag=x": ("old/tag=x", 0.25), "new/tag=y": ("old/tag=y", 0.25)}
    assert list(run.cases) == ["new/tag=x", "new/tag=y", "old/tag=x", "old/tag=y"]


def test_cases_that_a_benchmark_lists_are_set_against_their_namesakes_or_one_of_them(harness):
    suite = f"benchmarks: [{{name: a, {GBENCH}}}, {{name: b, {GBENCH}, baseline: BASE}}]"
    first, second, *others = harness.ids(suite.replace("BASE", "a"))
    once = ("--measure", "processes=1")
    found = ratios(harness.run(suite.replace("BASE", "a"), *once))
    assert found == {others[0]: (first, 1), others[1]: (second, 1)}
    found = ratios(harness.run(suite.replace("BASE", first), *once))
    assert [to for to, _ in found.values()] == [first, first]
    said = harness.run(suite.replace("BASE", "a/nothing"), status=2).err
    assert f"'a/nothing', which isn't one of the cases that 'a' gives, such as '{first}'" in said


def test_any_number_of_arms_are_alive_together_and_take_turns(harness):
    harness.one(f"{TURNS}, measure: {{processes: 5, samples: 8}}")
    replicates = re.findall(r"(?:\([abc]+){3}([^()]+)(?:[abc]\)){3}", turns())
    assert len(replicates) == 5
    for replicate in replicates:
        blocks = re.sub("[abc]", "", replicate)[::2]
        assert [sorted(blocks[i : i + 3]) for i in range(0, 12, 3)] == [["A", "B", "C"]] * 4


@pytest.mark.parametrize("how", [("--one-at-a-time",), ("--measure", "one_at_a_time=true")])
def test_one_at_a_time(harness, how):
    run = harness.one(TURNS, *how)
    assert re.fullmatch(r"(\([aA]+\)|\([bB]+\)|\([cC]+\)){15}", turns())
    assert [ratio for _, ratio in ratios(run).values()] == [1, 1]


def test_each_arm_keeps_its_own_rules(harness):
    run = harness.run("""
        defaults: {measure: {processes: 2}}
        benchmarks:
          - {name: a, use: sides/turns, measure: {samples: 5}}
          - {name: b, use: sides/turns, measure: {span: 400ms}, params: {letter: b}, baseline: a}
          - {name: c, use: sides/turns, measure: {processes: 3}, params: {letter: c}, baseline: a}
    """)
    counts = {
        id: [len(one["samples"]) for one in case["processes"]] for id, case in run.cases.items()
    }
    assert (counts["a"], len(counts["c"])) == ([5, 5], 3)
    assert min(counts["b"]) > 50
    assert turns().count("b") == 2 * 3, "no untimed call may break a span"
    assert len(run.cases["c"]["relative"]["ratios"]) == 2


def test_a_budget_bounds_the_ratio(harness):
    run = harness.run(KERNELS + "        budgets: {relative: 0.9}\n", status=1)
    broken = {id: said for id, case in run.cases.items() if (said := messages(case, "budget"))}
    message = "relative is 2, above its budget of 0.90"
    assert broken == {"sum/seconds=2/tag=x": [message], "sum/seconds=2/tag=y": [message]}


def test_a_filter_keeps_a_baseline_only_for_a_budget(harness):
    wanted = ("--filter", "seconds=2/tag=x")
    assert ratios(harness.run(KERNELS, *wanted)) == {}
    run = harness.run(KERNELS + "        budgets: {relative: 1.1}\n", *wanted, status=1)
    assert list(run.cases) == ["sum/seconds=1/tag=x", "sum/seconds=2/tag=x"]


def test_a_budget_fails_if_the_command_line_took_its_baseline_away(harness):
    assert ratios(harness.run(KERNELS, "--set", "seconds=3")) == {}
    run = harness.run(KERNELS + "        budgets: {relative: 9}\n", "--set", "seconds=3", status=1)
    assert "has left it none" in messages(run.cases["sum/seconds=3/tag=x"], "budget")[0]
    by_first = "use: probe/scripted, matrix: {seconds: [1, 2]}, baseline: [seconds]"
    harness.one(by_first + ", budgets: {relative: 9}", "--set", "seconds=2", status=1)


def test_a_budget_or_baseline_that_reaches_nothing_is_a_mistake(harness):
    entry = "name: a, use: probe/scripted, matrix: {seconds: [1, 2]}"
    suite = f"defaults: {{budgets: {{relative: 2}}}}\nbenchmarks: [{{{entry}}}]"
    assert "needs an entry with a 'baseline'" in harness.mistakes(suite)[0]
    suite = f"benchmarks: [{{{entry}, baseline: a/seconds=10}}]"
    assert "no case's id" in harness.mistakes(suite, "--set", "tag=x")[0]


def test_a_baseline_that_crashes_costs_only_the_ratio(harness):
    suite = """
        benchmarks:
          - {name: a, use: faulty/bad, params: {fault: segfault}}
          - {name: b, use: probe/scripted, baseline: a}
    """
    a, b = harness.run(suite, status=3).cases.values()
    assert (a["status"], b["status"], len(b["processes"])) == ("crashed", "ok", 5)
    assert messages(b, "baseline") == ["it has no ratio to its baseline 'a', which has no time"]


def test_stalls_that_the_typical_time_misses_are_pointed_out(harness):
    run = harness.one("use: sides/turns, matrix: {tenth: [1, 11]}, baseline: [tenth]")
    case = run.cases["sides/turns/tenth=11"]
    assert case["relative"]["ratio"] == 1
    assert re.search(r"its mean is [12]\.\d+ times", messages(case, "relative")[0])


@pytest.mark.parametrize(
    ("more", "said"),
    [
        ("baseline: {tga: x}", "the matrix has no axis 'tga'; did you mean 'tag'?"),
        ("baseline: {tag: z}", "the axis 'tag' has no value 'z'"),
        ("baseline: [size]", "the matrix has no axis 'size'"),
        ("baseline: a/tag=z", "the baseline 'a/tag=z' is no case's id; did you mean 'a/tag=x'?"),
        ("baseline: {}", "'baseline' must be a case's id"),
        ("budgets: {relative: 1.1}", "a relative budget needs a 'baseline'"),
        ("baseline: [tag], budgets: {relative: 10%}", "a multiple of the baseline's time"),
    ],
)
def test_mistakes(harness, more, said):
    entry = f"name: a, use: probe/scripted, matrix: {{tag: [x, y]}}, {more}"
    (line,) = harness.mistakes(f"benchmarks: [{{{entry}}}]")
    assert re.match(r"suite.yaml:1:\d+: ", line)
    assert said in line


def test_shards_keep_a_group_together(harness):
    whole = ratios(harness.run(KERNELS))
    for index, tag in ((1, "x"), (2, "y")):
        ids = harness.ids(KERNELS, "--shard", f"{index}/2")
        assert ids == [f"sum/seconds={seconds}/tag={tag}" for seconds in (1, 0.5, 2)]
        harness.run(KERNELS, "--shard", f"{index}/2", "--seed", index)
    merged = harness("merge", *Path("harness-results").glob("*.shard-*.json"))
    assert ratios(merged) == whole
    assert [case["seed"] for case in merged.cases.values()] == [1, 2] * 3


def test_a_group_resumes(harness):
    suite = write("suite.yaml", f"benchmarks: [{{{TURNS}, measure: {{processes: 20}}}}]")
    process = harness.start("run", suite)
    journal = Path("harness-results/suite.journal")
    wait_until(lambda: journal.exists() and journal.read_text().count("\n") > 2)
    process.send_signal(signal.SIGINT)
    assert process.wait() == 130
    seed, done = read_results()["seed"], journal.read_text().count("\n") - 1
    Path("turns").unlink()
    run = harness("run", suite, "--resume")
    assert turns().count("(") == 3 * (20 - done)
    assert len(run.cases["sides/turns/letter=c"]["relative"]["ratios"]) == 20
    assert run.results["seed"] == seed


def test_ab_says_that_it_leaves_a_relative_budget_unchecked(harness):
    suite = write("suite.yaml", KERNELS + "        budgets: {relative: 1.1}\n")
    out = harness("ab", suite, "--new-env", "A=1", "--filter", "seconds=2/tag=x").out
    assert "the relative budget of 'sum/seconds=2/tag=x' wasn't checked" in out


def test_every_reporter_shows_it(harness):
    reports = [f"--report={name}={name}" for name in ("html", "junit", "csv", "gbench-json")]
    out = harness.run(KERNELS, *reports).out
    for text in (
        out,
        *(Path(name).read_text() for name in ("harness-results/suite.md", "html", "junit")),
    ):
        assert "2.00× faster, ±0" in text
        assert "2.00× slower, ±0" in text
    assert re.search(r"sum/seconds=2/tag=x .* slower, \S+ +seconds=1 ", out)
    row = list(csv.DictReader(Path("csv").read_text("utf-8-sig").splitlines()))[-1]
    assert (float(row["relative"]), row["relative_to"]) == (2, "sum/seconds=1/tag=y")
    assert float(row["relative_ci_low"]) == pytest.approx(2)
    assert json.loads(Path("gbench-json").read_text())["benchmarks"][-1]["relative"] == 2
