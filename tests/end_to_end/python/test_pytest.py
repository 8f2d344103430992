"""python/pytest, and pytest-benchmark's JSON."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from driver import BRIEF, needs_package, read_comparison, write

pytestmark = needs_package("pytest")
has_the_plugin = needs_package("pytest_benchmark")
ENTRY = "name: unit, use: python/pytest, params: {tests: bench}"

TESTS = """
    import time
    import pytest

    @pytest.fixture
    def numbers():
        yield [3, 1, 2]
        print("torn down", file=open("log", "a"))

    @pytest.mark.parametrize("seconds", [0.01, 0.02], ids=["a b", "c/d"])
    def test_sleep(benchmark, seconds):
        benchmark.extra_info["asked"] = seconds
        benchmark(time.sleep, seconds)
        assert benchmark.stats["min"] >= seconds

    class TestSort:
        @pytest.mark.benchmark(group="sort")
        def test_result(self, benchmark, numbers):
            assert benchmark(sorted, numbers, reverse=True) == [3, 2, 1]

    def test_plain():
        raise AssertionError("it has no benchmark, so it mustn't run")

    @pytest.mark.skip(reason="not today")
    def test_skipped(benchmark):
        pass

    def test_wrong(benchmark):
        assert benchmark(int) == 1

    def test_raises(benchmark):
        benchmark(lambda: 1 / 0)

    def test_idle(benchmark):
        pass
    """

PEDANTIC = """
    import os, time

    def test_counted(benchmark):
        log = []

        def setup():
            time.sleep(0.02)
            log.append("setup")
            return ([1],), {}

        def target(items):
            time.sleep(float(os.environ.get("SECONDS_EACH", 0.001)))
            log.append("call")
            return items.pop()

        result = benchmark.pedantic(
            target, setup=setup, teardown=lambda _: log.append("end"), rounds=4, warmup_rounds=1
        )
        assert (result, log) == (1, ["setup", "call", "end"] * 5)
    """


def test_each_test_is_a_case(harness):
    write("bench/test_a.py", TESTS)
    write("bench/deep/test_broken.py", "import not_installed")
    write("bench/test_optional.py", "import pytest\npytest.importorskip('not_installed')")
    cases = {
        name.removeprefix("unit/"): case
        for name, case in harness.one(ENTRY, *BRIEF, status=3).cases.items()
    }
    assert {name: case["status"] for name, case in cases.items()} == {
        "deep/test_broken.py": "failed",
        "test_a.py::test_sleep[a b]": "ok",
        "test_a.py::test_sleep[c/d]": "ok",
        "test_a.py::TestSort::test_result": "ok",
        "test_a.py::test_skipped": "skipped",
        "test_a.py::test_wrong": "failed",
        "test_a.py::test_raises": "failed",
        "test_a.py::test_idle": "skipped",
        "test_optional.py": "skipped",
    }
    slower = cases["test_a.py::test_sleep[c/d]"]
    assert slower["time"]["min"] >= slower["counters"]["asked"] == 0.02
    assert cases["test_a.py::test_skipped"]["message"] == "not today"
    assert cases["test_a.py::test_wrong"]["message"].startswith("the test failed: assert 0 == 1")
    assert "ZeroDivisionError" in cases["test_a.py::test_raises"]["message"]
    assert "not_installed" in cases["deep/test_broken.py"]["message"].splitlines()[0]
    assert Path("log").read_text() == "torn down\n"
    assert not list(Path().rglob(".pytest_cache"))


def test_pedantic_keeps_its_counts_under_run_and_ab(harness):
    write("bench/test_a.py", PEDANTIC)
    (process,) = harness.one(ENTRY, "--quick", "--check", "debug-nans").case["processes"]
    assert (len(process["samples"]), process["warmup_calls"]) == (4, 1)
    assert min(process["samples"]) < 0.02, "the setup was timed"
    harness(
        "ab", "suite.yaml", "--new-env", "SECONDS_EACH=0.01", "--measure", "processes=5", status=1
    )
    assert [row["verdict"] for row in read_comparison()["cases"]] == ["slower"]


@pytest.mark.parametrize(
    ("args", "said"),
    [("[-k, nothing]", "no test in"), ("[--wrong]", "unrecognized arguments: --wrong")],
)
def test_mistakes(harness, args, said):
    write("bench/test_a.py", PEDANTIC)
    entry = f"use: python/pytest, params: {{tests: bench, args: {args}}}"
    assert said in harness.one(entry, status=3).case["message"]


def test_a_generator_and_a_coroutine_with_warnings_as_errors(harness):
    write("pytest.ini", "[pytest]\nfilterwarnings = error")
    source = """
        def test_generator(benchmark):
            assert list(benchmark.pedantic(lambda: (n for n in range(3)))) == [0, 1, 2]

        def test_coroutine(benchmark):
            async def work():
                return 1

            assert benchmark.pedantic(work) == 1
        """
    write("bench/test_a.py", source)
    assert [case["status"] for case in harness.one(ENTRY, *BRIEF).results["cases"]] == ["ok", "ok"]


def test_it_needs_no_pytest_benchmark(harness):
    write("bench/test_a.py", PEDANTIC)
    case = harness.one(ENTRY, *BRIEF, env={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}).case
    assert case["status"] == "ok"


@has_the_plugin
def test_a_projects_own_settings_for_pytest_benchmark(harness):
    write(
        "pytest.ini", "[pytest]\naddopts = --benchmark-skip --benchmark-autosave --strict-markers"
    )
    write("conftest.py", "def pytest_benchmark_update_json(output_json): pass")
    write("bench/test_a.py", PEDANTIC)
    assert harness.one(ENTRY, *BRIEF).case["status"] == "ok"
    assert not Path(".benchmarks").exists()


@has_the_plugin
def test_compare_reads_its_json_with_or_without_the_rounds(harness):
    write("test_a.py", "def test_it(benchmark): benchmark.pedantic(sum, (range(1000),), rounds=30)")
    subprocess.run([sys.executable, "-m", "pytest", "-q", "--benchmark-json=real.json"], check=True)
    document = json.loads(Path("real.json").read_text())
    stats = document["benchmarks"][0]["stats"]

    def store(name, usual, mean, keeps_rounds):
        stats.update(q1=0.99 * usual, median=usual, q3=1.01 * usual, mean=mean)
        stats["data"] = [0.99 * usual, usual, 3 * mean - 1.99 * usual] * 10
        if not keeps_rounds:
            del stats["data"]
        return write(name, json.dumps(document))

    harness("compare", "real.json", "real.json")
    for keeps_rounds in (True, False):
        for usual, mean in ((2, 2), (1, 2)):
            files = (
                store("base.json", 1, 1, keeps_rounds),
                store("new.json", usual, mean, keeps_rounds),
            )
            out = harness("compare", *files, "--json", "both.json", status=1).out
            (row,) = read_comparison("both.json")["cases"]
            assert (row["id"], row["verdict"]) == ("test_a.py::test_it", "slower")
            assert row["ratio"] == pytest.approx(usual, rel=0.02)
            assert row["mean"]["ratio"] == pytest.approx(mean, rel=0.02)
            assert "pytest-benchmark's" in out

    # One hiccup in a thousand rounds, and a parameter that Python writes as a bare word.
    document["benchmarks"][0]["params"] = {"p": float("inf")}
    stats.update(rounds=1000, stddev=0.01)
    base = store("base.json", 1, 1, False)
    stats.update(stddev=9.5)
    harness("compare", base, store("new.json", 1, 1.3, False), "--json", "both.json")
    assert read_comparison("both.json")["cases"][0]["verdict"] in ("same", "inconclusive")
