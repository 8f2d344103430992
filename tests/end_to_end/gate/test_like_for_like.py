"""The gate can't be switched off by accident."""

import json
import shutil
from pathlib import Path

import pytest
from driver import BUILD, TEST_PLUGINS, read_comparison, script, write

BRIEF = ("--measure", "samples=1", "--no-profile", "--allow-shared-files")
SCRIPTED = "use: probe/scripted"


def ab(harness, base, new, *arguments, **options):
    files = [
        write(f"{side}/suite.yaml", f"plugin_path: [.]\nbenchmarks: [{{name: a, {entry}}}]")
        for side, entry in (("base", base), ("new", new))
    ]
    last_line = harness("ab", *files, *BRIEF, *arguments, **options).out.splitlines()[-1]
    return read_comparison()["cases"], last_line


@pytest.mark.parametrize(
    "entry",
    [
        "use: mine/scripted",
        "use: command/run, params: {cmd: [./program, --benchmark_list_tests]}",
        "use: gbench/run, params: {executable: program, filter: takes/20}",
    ],
)
def test_an_unbuilt_base_is_alike_for_every_plugin(harness, entry):
    Path("new").mkdir()
    shutil.copy(TEST_PLUGINS / "probe.so", "new/mine.so")
    shutil.copy(BUILD / "tests/gbench_program", "new/program")
    (row,), line = ab(harness, entry, entry, "--strict")
    assert (row["verdict"], row["uncompared"]) == ("added", "its base is broken")
    assert line.endswith("nothing was compared: 1 added; 1 case was not compared like for like")
    (row,), line = ab(harness, entry, entry, "--require-compared", status=1)
    assert row["fails"]


def test_what_the_new_side_lacks_is_still_a_mistake(harness):
    files = [
        write(f"{name}.yaml", f"benchmarks: [{{use: {name}/scripted}}]")
        for name in ("probe", "nil")
    ]
    assert "unknown plugin 'nil'" in harness("ab", *files, status=2).err


@pytest.mark.parametrize(
    ("new", "said"),
    [
        ("params: {tag: small}", "tag was"),
        ("measure: {iterations: 3}", "iterations was 1 and is 3"),
    ],
)
def test_suites_that_ask_for_different_work(harness, new, said):
    base = f"{SCRIPTED}, measure: {{iterations: 1}}"
    changed = f"{base}, {new}" if new.startswith("params") else f"{SCRIPTED}, {new}"
    (row,), line = ab(harness, base, changed, "--strict")
    assert said in row["uncompared"]
    assert line.startswith("The gate passes, but not for every case")
    ab(harness, base, changed, "--require-compared", status=1)


def test_what_an_option_changes_on_one_side_is_meant(harness):
    ab(harness, SCRIPTED, SCRIPTED, "--new-set", "tag=b", "--require-compared")
    suite = "vars: {t: a}\nbenchmarks: [{use: probe/scripted, params: {tag: '${t}', seconds: S}}]"
    files = [write(f"{time}.yaml", suite.replace("S", time)) for time in ("1", "0.99")]
    arguments = ("--new-var", "t=b", "--require-compared", *BRIEF)
    harness("ab", files[0], *arguments)
    harness("ab", *files, *arguments, status=1)
    assert read_comparison()["cases"][0]["uncompared"].endswith("work: seconds was 1 and is 0.99")


def test_a_new_case_has_nothing_to_be_compared_with(harness):
    entries = [f"{{name: {name}, {SCRIPTED}}}" for name in "ab"]
    files = [write(f"{n}.yaml", f"benchmarks: [{', '.join(entries[:n])}]") for n in (1, 2)]
    harness("ab", *files, *BRIEF, "--require-compared")


@pytest.mark.parametrize("wanted", ["kept", "some_benchmark"])
def test_a_filter_never_hides_what_could_not_be_listed(harness, wanted):
    suite = f"""
        benchmarks:
          - {{name: kept, {SCRIPTED}}}
          - {{name: crashes, use: gbench, params: {{executable: {script("broken", "exit 7")}}}}}
    """
    cases = harness.run(suite, "--filter", wanted, status=3).cases
    assert "status 7" in cases["crashes"]["message"]
    assert ("kept" in cases) == (wanted == "kept")


def stored(name, *rows):
    rows = [{"name": "a", "run_name": "a", "time_unit": "ms", **row} for row in rows]
    return write(name, json.dumps({"context": {}, "benchmarks": rows}))


@pytest.mark.parametrize(
    ("mean", "stddev", "verdict"), [(11, 0.1, "slower"), (10, 0.1, "same"), (11, 2, "inconclusive")]
)
def test_compare_goes_by_aggregates(harness, mean, stddev, verdict):
    def aggregates(name, **figures):
        rows = (
            {"aggregate_name": key, "real_time": time, "repetitions": 9}
            for key, time in figures.items()
        )
        return stored(name, *rows)

    files = (
        aggregates("a.json", mean=10, stddev=0.1),
        aggregates("b.json", mean=mean, stddev=stddev),
    )
    harness("compare", *files, "--json", "c.json", status=int(verdict == "slower"))
    assert read_comparison("c.json")["cases"][0]["verdict"] == verdict


def test_single_runs_several_times_apart_are_no_pass(harness):
    files = stored("a.json", {"real_time": 1}), stored("b.json", {"real_time": 3})
    assert "which noise seldom does" in harness("compare", *files, status=1).out
