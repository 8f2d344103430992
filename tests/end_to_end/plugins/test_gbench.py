"""Google Benchmark's benchmarks, from a program and from the same source built as a plugin."""

import json
from pathlib import Path

import pytest
from driver import BUILD, TEST_PLUGINS, brief, items, messages, script, write

ONCE = ("--measure", "processes=1")
needs_linked = pytest.mark.skipif(
    not (TEST_PLUGINS / "gbench_main.so").exists(), reason="Google Benchmark is older than 1.8"
)
either_way = pytest.mark.parametrize(
    "entry",
    [
        f"name: g, use: gbench, params: {{executable: {BUILD}/tests/gbench_main}}",
        pytest.param("name: g, use: gbench_main/run", marks=needs_linked),
    ],
    ids=["program", "plugin"],
)


@either_way
def test_banners_variables_and_duplicates(harness, entry):
    mine = write("mine.json", "my results")
    flags = {"OUT": str(mine.resolve()), "FILTER": "none", "LIST_TESTS": "true", "DRY_RUN": "true"}
    flags |= {"REPETITIONS": "3", "REPORT_AGGREGATES_ONLY": "true", "FORMAT": "text", "SLOW": "1"}
    cases = harness.one(entry, *ONCE, env={f"BENCHMARK_{k}": v for k, v in flags.items()}).cases
    assert {id: one["time"]["median"] for id, one in cases.items()} == {
        **{f"g/squares/{n}/manual_time": pytest.approx(n * n * 1e-5) for n in (4, 8, 16)},
        "g/copy/manual_time": pytest.approx(1e-3),
        "g/copy/manual_time#2": pytest.approx(18e-3),
    }
    assert cases["g/copy/manual_time"]["processes"][0]["iterations"] >= 100
    assert mine.read_text() == "my results"


@either_way
def test_labels_fits_rates_and_cpu_time(harness, entry):
    cases = harness.one(entry, *ONCE, "--report", "gbench-json=g.json").cases
    copy = cases["g/copy/manual_time"]
    assert items(copy) == {"Label": "the <fast> path"}
    assert {name: info["better"] for name, info in copy["counter_info"].items()} == {
        "hits": "higher",
        "latency": "lower",
        "size": "neither",
        "cpu_time": "lower",
    }
    assert copy["cpu_time"] == pytest.approx(copy["counters"]["cpu_time"])
    fit = items(cases["g/squares/16/manual_time"])
    assert (fit["Complexity of squares/manual_time"], fit["Coefficient"]) == (
        "N^2",
        pytest.approx(1e-5),
    )

    rows = {row["name"]: row for row in json.loads(Path("g.json").read_text())["benchmarks"]}
    assert rows["g/copy/manual_time"]["label"] == "the <fast> path"
    assert rows["g/copy/manual_time"]["cpu_time"] == pytest.approx(copy["cpu_time"] * 1e9)
    assert rows["g/squares/manual_time_BigO"]["real_coefficient"] == pytest.approx(1e4)
    assert rows["g/squares/manual_time_RMS"]["rms"] == fit["RMS error"] > 0


@either_way
def test_the_gate(harness, entry):
    arguments = ("--filter", "copy", "--new-env", "BENCHMARK_SLOW=1", "--no-profile")
    first, second = harness.ab(entry, *arguments, "--metric", "counters.hits", status=1)[::2]
    assert (first["verdict"], second["ratio"]) == ("same", pytest.approx(2))
    assert first["calls"] >= 1000


@either_way
def test_a_stall_that_no_short_turn_reaches(harness, entry):
    arguments = ("--filter", "flushes", "--new-env", "FLUSH=1", "--no-profile")
    (row,) = harness.ab(entry + ", env: {MORE: 1}", *arguments, status=1)
    assert row["mean"]["ratio"] == pytest.approx(3, rel=0.05)


@either_way
def test_a_faster_side_makes_no_more_iterations(harness, entry):
    arguments = ("--filter", "keeps", "--new-env", "QUICK=1", "--metric", "peak_memory")
    time, memory = harness.ab(entry + ", env: {MORE: 1}", *arguments, "--threshold", "10%")
    assert (time["verdict"], memory["verdict"]) == ("faster", "same")


@either_way
def test_run_has_a_long_process_and_leaves_a_broken_sibling_alone(harness, entry):
    case = harness.one(entry + ", env: {MORE: 1}", "--filter", "family/2").case
    assert [one["iterations"] for one in case["processes"] if one.get("long")] == [1100]
    assert not messages(case, "complexity")


@needs_linked
def test_sources_with_no_main(harness):
    cases = harness.one("name: g, use: gbench_program", *ONCE, status=3).cases
    assert cases["g/fails"]["message"] == "no input file"
    assert cases["g/summary/3/repeats:2/manual_time"]["time"]["median"] == pytest.approx(0.003)


@either_way
def test_system_counters_are_refused_with_the_reason(harness, entry):
    case = harness.one(entry, *ONCE, "--filter", "#2", "--measure", "counters=page_faults").case
    assert "page_faults" not in case["counters"]
    assert "calibration" in messages(case, "counters")[0]


def test_a_counter_that_is_not_finite_is_not_dropped_in_silence(harness):
    row = '{"name": "a", "real_time": 1, "cpu_time": 1, "time_unit": "ms", "odd": NaN, "fine": 2}'
    report = write("report.json", f'{{"context": {{}}, "benchmarks": [{row}]}}')
    assert "'odd' was NaN or infinite" in harness("compare", report, report).out
    program = """
    for word; do case $word in
      --benchmark_filter=^$) exit;;
      --benchmark_list_tests=true) echo a; exit;;
      --benchmark_out=?*) cat report.json > "${word#*=}";;
    esac; done
    """
    script("program", program)
    case = brief(harness, "gbench/run", "executable: program")
    assert case["counters"]["fine"] == 2
    assert "'odd' was nan" in messages(case, "counter")[0]
