"""python/call."""

from pathlib import Path

import pytest
from driver import BRIEF, brief, messages, needs, needs_package, needs_python, table, write

pytestmark = needs("python")


def test_it_times_what_the_function_returns(harness):
    write("a.py", "import time\ndef make(seconds): return lambda: time.sleep(seconds)")
    case = brief(harness, "python/call", "setup: 'a.py:make', args: {seconds: 0.01}")
    assert case["time"]["median"] >= 0.01


def test_it_waits_for_pytorchs_devices(harness):
    write(
        "a.py",
        """
        import sys
        from unittest.mock import Mock

        def make():
            torch = sys.modules["torch"] = Mock()
            torch.cuda.device_count.return_value = 3
            torch._C._cuda_hasPrimaryContext = lambda index: index == 1
            torch.cuda.synchronize = lambda index: print(index, file=open("log", "a"))
            return int
        """,
    )
    brief(harness, "python/call", "setup: 'a.py:make'")
    assert set(Path("log").read_text().split()) == {"1"}


@pytest.mark.parametrize(
    ("name", "said"),
    [("fails", "ZeroDivisionError"), ("forgets", "must return"), ("fail", "mean 'fails'")],
)
def test_mistakes(harness, name, said):
    write("a.py", "def fails(): return lambda: 1 / 0\ndef forgets(): pass")
    assert said in brief(harness, "python/call", f"setup: 'a.py:{name}'", status=3)["message"]


@pytest.mark.parametrize(
    ("script", "said"),
    [
        ("def main(): pass", "(it has main). The harness doesn't run a script"),
        ("import not_installed", "--python PATH chooses one"),
        ("import sys; sys.exit(2)", 'under `if __name__ == "__main__":`'),
    ],
)
def test_a_script_given_as_it_is(harness, script, said):
    write("a.py", script)
    assert said in brief(harness, "python/call", "setup: a.py", status=3)["message"]


def call(harness, source, more="", status=0):
    entry = f"use: python, params: {{setup: '{write('bodies.py', source)}'}}, {more}"
    return harness.one(entry, *BRIEF, status=status).case


@pytest.mark.parametrize(
    "source",
    [
        "async def work(): await asyncio.sleep(0.05)\ndef build(): return work",
        "async def build(): return lambda: asyncio.sleep(0.05)",
        "def work():\n  for _ in range(5): yield time.sleep(0.01)\ndef build(): return work",
        "async def work():\n  yield 1\n  await asyncio.sleep(0.05)\ndef build(): return work",
        "def build(pool=futures.ThreadPoolExecutor()):\n"
        "    return lambda: pool.submit(time.sleep, 0.05)",
        "def build(pool=futures.ThreadPoolExecutor()):\n"
        "    return lambda: [pool.submit(time.sleep, seconds) for seconds in (0, 0.05)]",
        "async def work(): return (time.sleep(0.05) for _ in [1])\ndef build(): return work",
    ],
    ids=["coroutine", "async set-up", "generator", "async generator", "future", "futures", "both"],
)
def test_work_that_comes_after_the_call_is_timed(harness, source):
    case = call(harness, f"import asyncio, time\nfrom concurrent import futures\n{source}")
    assert case["time"]["min"] >= 0.05
    assert not messages(case, "left-running")


@pytest.mark.parametrize("kind", ["threading.Thread", "multiprocessing.Process"])
def test_what_is_left_running_is_named_and_not_waited_for(harness, kind):
    source = f"""
        import atexit, multiprocessing, pathlib, threading, time

        def build():
            {kind}(target=time.sleep, args=(1000,), name="server").start()
            atexit.register(pathlib.Path("ended").touch)
            return int
        """
    case = call(harness, source, "measure: {timeout: 30s}")
    assert "'server' was left running" in messages(case, "left-running")[0]
    assert Path("ended").exists()


@pytest.mark.parametrize("has_init", [True, False])
def test_a_file_inside_a_package(harness, has_init):
    for folder in ("top", "top/inner") * has_init:
        write(f"{folder}/__init__.py", "")
    write("top/sizes.py", "SIZE = 3")
    write("top/inner/types.py", "raise ImportError('it hid the standard one')")
    write("top/inner/beside.py", "")
    write(
        "top/inner/b.py",
        "import beside, types\nfrom ..sizes import SIZE\nbuild = lambda: lambda: SIZE",
    )
    assert brief(harness, "python/call", "setup: top/inner/b.py")["status"] == "ok"


def test_a_file_with_no_relative_import_is_imported_as_a_script(harness):
    write("top/__init__.py", "")
    write("top/config.py", "")
    write("config.py", "raise ImportError('the one beside the file comes first')")
    write("top/b.py", "import config, top\ndef build(): return int")
    assert brief(harness, "python/call", "setup: top/b.py")["status"] == "ok"


def test_an_iterator_that_nothing_takes_from_is_warned_of(harness):
    case = call(harness, "def build(): return lambda: map(str, [1])")
    assert "returns a map" in messages(case, "unwaited")[0]


def test_a_span_outlasts_the_usual_number_of_samples(harness):
    write("b.py", "import time\ndef build(): return lambda: time.sleep(0.0002)")
    entry = "use: python, params: {setup: b.py}, measure: {span: 2s, processes: 1}"
    run = harness.one(entry)
    assert run.results["duration"] >= 2
    assert len(run.case["processes"][0]["samples"]) > 200


def test_a_module_of_the_users_may_be_called_harness(harness):
    write("harness.py", "OWN = int")
    assert call(harness, "from harness import OWN\ndef build(): return OWN")["status"] == "ok"


def test_a_relative_pythonpath_starts_at_the_suite(harness):
    write("project/source/mine.py", "")
    write("project/bench/b.py", "import mine\ndef build(): return int")
    entry = "use: python/call, params: {setup: b.py}, env: {PYTHONPATH: ../source}"
    harness("run", write("project/bench/suite.yaml", f"benchmarks: [{{{entry}}}]"), *BRIEF)


CHECKED = "checks: [debug-nans, compile-log, rank-promotion]"


@needs_package("numpy")
class TestNumpy:
    def check(self, harness, body, status):
        source = (
            f"import numpy as np\nx = np.arange(-1.0, 3)\ndef build():\n  return lambda: {body}"
        )
        return call(harness, source, CHECKED, status)

    def test_the_op_and_its_line_are_named(self, harness):
        case = self.check(harness, "np.nansum(np.sqrt(x))", 1)
        assert messages(case, "debug-nans") == [
            "numpy.sqrt in bodies.py:4 (warm-up step 0) gave NaN"
        ]
        assert messages(case, "rank-promotion")[0].startswith("checked nothing")

    def test_a_nan_that_no_op_warned_of(self, harness):
        case = self.check(harness, "{'y': [x + np.nan]}", 1)
        assert messages(case, "debug-nans")[0].startswith(
            "the callable (warm-up step 0) gave NaN in 4 of 4"
        )

    def test_a_plain_float_with_the_warnings_off(self, harness):
        case = self.check(harness, "np.seterr(all='ignore') and float(np.sqrt(x).sum())", 1)
        assert "gave NaN" in messages(case, "debug-nans")[0]

    def test_an_infinity_is_no_alarm(self, harness):
        assert not messages(self.check(harness, "1 / x", 0), "debug-nans")


@needs_python
def test_the_checkers_see_pytorch(harness):
    source = """
        import torch

        def build():
            layer, x = torch.nn.Linear(2, 1), torch.ones(4, 2)
            root = torch.jit.script(Root())
            return lambda: root(-torch.nn.functional.mse_loss(layer(x), x[:, 0]))

        class Root(torch.nn.Module):
            def forward(self, x):
                return x.sqrt()
        """
    case = call(harness, source, CHECKED, 1)
    assert messages(case, "debug-nans")[0].startswith("aten::sqrt in bodies.py:6 (forward, ")
    (broadcast,) = messages(case, "rank-promotion")
    assert broadcast.startswith(
        "aten::mse_loss in bodies.py:6 (forward, warm-up step 0) broadcasts [4, 1] against [4]"
    )
    assert "TorchScript graph (bodies.py:10)" in [
        row["What"] for row in table(case, "Compilations")
    ]


@needs_package("jax")
class TestJax:
    def test_results_are_waited_for(self, harness):
        source = """
            import dataclasses, time, jax

            @dataclasses.dataclass
            class Result:
                value: object

            def build():
                x = jax.numpy.ones((700, 700))
                power = jax.jit(lambda x: x @ x @ x @ x)

                def body():
                    global last
                    assert last is None or last.is_ready(), "the harness didn't wait"
                    last = power(x)
                    return Result(last)

                return body

            last = None
            """
        case = call(harness, source, "measure: {iterations: 5}")
        assert not messages(case, "unwaited")
        assert "jax" in case["libraries"]

    def test_the_checkers_and_a_dropped_result(self, harness):
        source = """
            import itertools, jax, numpy

            @jax.jit
            def score(x):
                return jax.numpy.log(x[:, None] - x)

            def build():
                sizes = itertools.count(2)
                return lambda: score(numpy.arange(next(sizes), dtype="f")) is None
            """
        case = call(harness, source, CHECKED, 1)
        assert messages(case, "debug-nans")[0].startswith("jax::log in bodies.py:")
        assert "jax::subtract in bodies.py:5" in messages(case, "rank-promotion")[0]
        assert any(
            "after the warm-up" in one and "score" in one for one in messages(case, "compile-log")
        )
        assert "return that result" in messages(case, "unwaited")[0]
