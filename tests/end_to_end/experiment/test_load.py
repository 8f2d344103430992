"""Latency under a rate of arrivals, and percentiles that have the samples to support them."""

import time
from pathlib import Path

import pytest
from driver import BUILD, messages


def served(harness, more, *arguments, **options):
    return harness.one(f"name: a, use: served, {more}", *arguments, **options)


def test_the_queue_counts_and_the_calls_are_paced(harness):
    began = time.monotonic()
    run = served(harness, "params: {items: 4}, measure: {rate: 35000/s, span: 1s, processes: 2}")
    assert time.monotonic() - began > 2 * 0.3, "it is idle for that long"
    case = run.case
    assert case["time"]["mean"] == pytest.approx(4.33e-5, rel=0.08)  # M/D/1 at 70%
    assert case["time"]["min"] == pytest.approx(2e-5)
    assert case["counters"] == pytest.approx({"utilization": 0.7, "items": 4 / 2e-5})
    assert (case["measure"]["rate"], case["findings"]) == (35000, [])
    first, second = (process["samples"] for process in case["processes"])
    assert len(first) == 35000
    assert first != second
    assert {"P99", "utilization"} <= set(run.out.split())


def test_a_list_of_rates_is_a_curve_and_one_that_is_too_high_is_said_to_be(harness):
    rules = "measure: {rate: [600/min, 5/ms, 1e6/s], samples: 20, processes: 1}"
    run = served(harness, f"params: {{seconds: 1e-4}}, {rules}", "--report", "html")
    assert [(name, case["measure"]["rate"]) for name, case in run.cases.items()] == [
        ("a/rate=600/min", 10),
        ("a/rate=5/ms", 5000),
        ("a/rate=1e6/s", 1e6),
    ]
    said = [messages(case, "overloaded") for case in run.cases.values()]
    assert said[:2] == [[], []]
    assert "can't sustain 1.00M/s, but at most 10.0k/s" in said[2][0].replace(" k", "k").replace(
        " M", "M"
    )
    page = Path("harness-results/suite.html").read_text()
    assert "a by rate" in page
    assert page.count(": P99 ") == 3


def test_an_overloaded_case_ends_soon_and_keeps_no_budget(harness):
    entry = "params: {seconds: 0.5}, measure: {rate: 1000/s, processes: 1}, budgets: {p99: 1h}"
    case = served(harness, entry, status=1).case
    assert len(case["processes"][0]["samples"]) == 20
    assert "grows for as long as that rate lasts" in messages(case, "budget")[0]


def test_a_queue_that_has_not_settled_is_said_to_understate(harness):
    case = served(harness, "measure: {rate: 45000/s, samples: 100, processes: 1}").case
    assert "A process made 100, which understates" in messages(case, "overloaded")[0]


def test_two_overloaded_sides_are_not_the_same_for_having_run_as_long(harness):
    entry = "use: served, params: {seconds: 0.003}, measure: {rate: 1000/s, processes: 6}"
    (row,) = harness.ab(entry, "--new-set", "seconds=0.006", "--no-profile", status=1)
    assert (row["verdict"], row["ratio"]) == ("slower", pytest.approx(2))
    assert "a call's own time" in row["reason"]


def test_the_search_finds_the_rate_that_keeps_the_budget(harness):
    # In M/D/1, 1% of the calls wait for over 3.3 calls' time at a load of 50%.
    rules = "measure: {rate: max, samples: 5000, processes: 3}"
    case = served(harness, f"{rules}, budgets: {{p99: 87us}}").case
    assert case["counters"]["max_rate"] == pytest.approx(0.5 / 2e-5, rel=0.12)
    assert 7e-5 < case["time"]["p99"] <= 8.7e-5
    case = served(harness, f"{rules}, budgets: {{p99: 10us}}", status=1).case
    assert case["counters"]["max_rate"] == 0


@pytest.mark.parametrize(
    ("more", "said"),
    [
        ("measure: {rate: 200}", "such as 200/s"),
        ("measure: {rate: 0/s}", "such as 200/s"),
        ("measure: {rate: [1/s, fast]}", "such as 200/s"),
        ("measure: {rate: max}", "give one on p99 or p90"),
        ("measure: {rate: 1/h}", "20 calls take longer than its 'timeout'"),
        ("measure: {rate: 1/s, sync: none}", "'sync' can't be none"),
        ("measure: {rate: [1/s]}, matrix: {rate: [1]}", "which the matrix has already"),
    ],
)
def test_mistakes(harness, more, said):
    assert said in harness.mistakes(f"benchmarks: [{{use: served, {more}}}]")[0]


def test_the_command_line_replaces_a_list(harness):
    suite = (
        "benchmarks: [{name: a, use: served, measure: {rate: [1/s, 2/s]}, matrix: {items: [3]}}]"
    )
    assert harness.ids(suite) == ["a/items=3/rate=1/s", "a/items=3/rate=2/s"]
    assert harness.ids(suite, "--measure", "rate=none") == ["a/items=3"]
    assert harness.ids(suite, "--measure", "rate=[5/s]") == ["a/items=3/rate=5/s"]


def test_a_body_that_repeats_its_own_work_has_no_rate(harness):
    entry = (
        f"use: gbench/run, params: {{executable: {BUILD}/tests/gbench_program, filter: takes/20}}"
    )
    case = harness.one(entry, "--measure", "rate=10/s", status=3).case
    assert "one call at a time" in case["message"]


@pytest.mark.parametrize(
    ("rules", "has_enough"), [("processes: 5", True), ("processes: 5, max_time: 0.5s", False)]
)
def test_a_percentiles_budget_gets_its_samples_or_says_so(harness, rules, has_enough):
    entry = f"params: {{seconds: 0.008, sleeps: true}}, measure: {{{rules}}}, budgets: {{p99: 1s}}"
    case = served(harness, entry).case
    assert (sum(len(one["samples"]) for one in case["processes"]) >= 459) == has_enough
    assert ["it takes 459" in one for one in messages(case, "few-samples")] == [True] * (
        not has_enough
    )


def test_ab_gates_on_a_percentile_that_the_median_does_not_show(harness):
    options = ("--metric", "p99", "--threshold", "20%", "--no-profile", "--new-set")
    rows = harness.ab("use: served", *options, "stall=2e-5", status=1)
    assert [(row["metric"], row["verdict"]) for row in rows] == [
        ("time", "same"),
        ("p99", "slower"),
    ]
    assert rows[1]["ratio"] == pytest.approx(2)
    rows = harness.ab("use: served, measure: {samples: 10}", *options, "stall=2e-5")
    assert rows[1]["verdict"] == "inconclusive"
    assert "only 10 samples" in rows[1]["reason"]


@pytest.mark.parametrize("rules", ["warmup: 0", "span: 0.1s"])
def test_a_gated_percentile_gets_its_samples_under_other_rules(harness, rules):
    options = ("--metric", "p99", "--threshold", "20%", "--new-env", "A=1")
    rows = harness.ab(f"use: served, measure: {{{rules}}}", *options)
    assert [row["verdict"] for row in rows] == ["same", "same"]


def test_ab_skips_a_search_for_the_rate_and_compares_the_rest(harness):
    entry = "use: served, measure: {rate: [max, 5000/s], samples: 50}, budgets: {p90: 1s}"
    search, fixed = harness.ab(entry, "--new-env", "A=1")
    assert (search["verdict"], fixed["verdict"]) == ("skipped", "same")
    assert "counters.max_rate" in search["reason"]


def test_the_sides_get_the_same_arrivals_and_a_queue_magnifies_a_change(harness):
    entry = "use: served, measure: {rate: 35000/s, samples: 1000}"
    (row,) = harness.ab(entry, "--new-env", "A=1")
    assert (row["verdict"], row["ratio"]) == ("same", pytest.approx(1))
    (row,) = harness.ab(entry, "--new-set", "seconds=2.2e-5", "--no-profile", status=1)
    assert row["ratio"] > 1.2
