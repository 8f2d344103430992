"""Results don't depend on the locale, even where a plugin takes it up."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from driver import items, needs, write

# The first swaps the point and the comma. In the second, I is not the capital of i.
LOCALES = ["de_DE", "tr_TR"]
SUITE = """
    benchmarks:
      - use: localized/numbers
        params: {rate: 2345.75, count: 1_234_567, anything: 1.5e3}
        measure: {processes: 2, samples: 1001, iterations: 1, warmup: 1.5 MS, sync: ITERATION}
        budgets: {median: 2.5ms, peak_memory: 64.5 GIB}
        threshold: 2.5%
    analyzers: [localized/median]
"""
REPORTERS = ["console", "markdown", "html", "csv", "junit", "gbench-json", "json"]


@pytest.fixture(scope="module", params=LOCALES)
def local(request, tmp_path_factory):
    """The environment of someone with that locale."""
    folder, name = tmp_path_factory.mktemp("locales"), f"{request.param}.UTF-8"
    if not shutil.which("localedef") or not Path("/usr/share/i18n/locales", request.param).exists():
        pytest.skip("making a locale needs localedef and its sources, which apt's `locales` has")
    # Without its collation, which takes seconds to compile.
    source = Path("/usr/share/i18n/locales", request.param).read_text()
    start, end = source.index("\nLC_COLLATE"), source.index("\nEND LC_COLLATE")
    brief = write(folder / "source", f'{source[:start]}\nLC_COLLATE\ncopy "POSIX"{source[end:]}')
    subprocess.run(["localedef", "-i", brief, "-f", "UTF-8", folder / name], check=True)
    return {"LOCPATH": str(folder), "LC_ALL": name}


def test_a_suite_and_its_results(harness, local):
    run = harness.run(SUITE, env=local)
    assert "the decimal point is ," in run.err
    case = run.case
    assert items(case) == {
        "rate": 2345.75,
        "count": 1234567,
        "as text": "1.5e3",
        "as a number": 1500,
        "parsed": 1234.5,
        "written": "[1234.5]",
    }
    assert case["counters"] == pytest.approx({"large": 1234567.25, "items": 1e6})
    assert (case["time"]["median"], case["threshold"]) == pytest.approx((0.0015, 0.025))
    assert items(run.results) == pytest.approx({"median": 0.0015})
    plain = harness.run(SUITE, env={"LC_ALL": "C"}).case
    assert (case["params"], case["measure"]) == (plain["params"], plain["measure"])


def test_every_report(harness, local):
    harness.run(SUITE, "--json", "run.json", env=local)
    for folder, env in (("local", local), ("plain", {"LC_ALL": "C"})):
        reports = [f"--report={name}={folder}/{name}" for name in REPORTERS]
        harness("report", "run.json", *reports, env=env)
    for name in REPORTERS:
        assert Path("local", name).read_text() == Path("plain", name).read_text(), name
    assert "1.50 ms" in Path("local/console").read_text()


def test_a_timeline_which_is_recorded_in_the_plugins_process(harness, local):
    tracing = "    reporters: [{use: trace, params: {stage_events: 10}}]"
    harness.run(SUITE + tracing, env=local)
    timeline = json.loads(Path("harness-results/suite.trace.json").read_text())
    assert "step" in {event["name"] for event in timeline["traceEvents"]}
    # Each of two processes had 1,001 timed samples with a step in each.
    assert timeline["otherData"]["dropped_events"] >= 2 * (2 * 1001 - 10)


@needs("python")
def test_python_that_sets_the_locale(harness, local):
    write(
        "local.py",
        """
        import locale

        def setup(rate):
            locale.setlocale(locale.LC_ALL, "")
            assert locale.str(rate) == "1234,5"
            return lambda: None
        """,
    )
    entry = "use: python/call, params: {setup: 'local.py:setup', args: {rate: 1234.5}}"
    case = harness.one(entry, "--quick", env=local).case
    assert case["params"]["args"] == {"rate": 1234.5}
    assert 0 < case["time"]["median"] < 1
