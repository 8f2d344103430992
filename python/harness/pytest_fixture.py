"""The `benchmark` fixture, with pytest-benchmark's interface and the harness's measuring."""

import gc
import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from .bodies import Body
from .errors import MistakeError
from .state import Exact, State


class Stats:
    """What a test may assert on afterwards, as `stats["mean"]` or `stats.stats.mean`."""

    def __init__(self, times: list[float], iterations: int) -> None:
        self.data = self.sorted_data = sorted(times)
        self.rounds, self.iterations, self.total = len(times), iterations, sum(times)
        self.min, self.max = min(times), max(times)
        self.mean, self.median = statistics.fmean(times), statistics.median(times)
        self.stddev = statistics.stdev(times) if len(times) > 1 else 0
        self.q1, _, self.q3 = statistics.quantiles(times) if len(times) > 1 else times * 3
        self.iqr, self.ops = self.q3 - self.q1, 1 / self.mean
        self.stats = self

    def __getitem__(self, key: str) -> Any:
        return vars(self)[key]

    def get(self, key: str, default: Any = None) -> Any:
        return vars(self).get(key, default)


class Benchmark:
    enabled, disabled = True, False

    def __init__(self, state: State, test: Any) -> None:
        self.state = state
        marker = test.get_closest_marker("benchmark")
        options = marker.kwargs if marker else {}
        self.disables_gc = options.get("disable_gc", False)
        self.is_used = False
        callspec = getattr(test, "callspec", None)
        self.name, self.fullname, self.group = test.name, test.nodeid, options.get("group")
        self.param: str | None = getattr(callspec, "id", None)
        self.params: dict[str, Any] | None = getattr(callspec, "params", None)
        self.extra_info: dict[str, Any] = {}
        self.stats: Stats | None = None

    def __call__(self, function_to_benchmark: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        function = function_to_benchmark
        self.measure(
            Body(self.state, partial(function, *args, **kwargs) if args or kwargs else function)
        )
        return function(*args, **kwargs)

    def pedantic(
        self,
        target: Callable[..., Any],
        args: Any = (),
        kwargs: dict[str, Any] | None = None,
        setup: Callable[[], Any] | None = None,
        teardown: Callable[..., Any] | None = None,
        rounds: int = 1,
        warmup_rounds: int = 0,
        iterations: int = 1,
    ) -> Any:
        """The target is called just as often as pytest-benchmark would, in each process."""
        counts = {
            "rounds": rounds,
            "iterations": iterations,
            "warmup_rounds + 1": warmup_rounds + 1,
        }
        for name, count in counts.items():
            if not isinstance(count, int) or count < 1:
                raise ValueError(f"pedantic's {name} must be a whole number from 1")
        if setup and iterations > 1:
            raise ValueError("pedantic can't have both a setup and more than 1 iteration")
        arguments: list[Any] = []  # of the round that is under way

        def end_round() -> None:
            if arguments and teardown:
                teardown(*arguments[0], **arguments[1])
            arguments.clear()

        def begin_round() -> None:
            end_round()
            made = setup() if setup else None
            if made and (args or kwargs):
                raise TypeError("pedantic can't take args or kwargs when its setup returns them")
            arguments[:] = made or (args, kwargs or {})

        def call() -> Any:
            return target(*arguments[0], **arguments[1])

        body = Body(self.state, call)
        self.measure(body, begin_round, Exact(warmup_rounds * iterations, rounds, iterations))
        end_round()
        if iterations == 1:
            return body.last_result
        begin_round()
        result = call()
        end_round()
        return result

    def weave(self, *_: Any, **__: Any) -> None:
        self.state.skip("python/pytest has no benchmark.weave; pass the function to benchmark()")

    patch = weave

    def measure(
        self,
        body: Body,
        before_sample: Callable[[], None] | None = None,
        exact: Exact | None = None,
    ) -> None:
        if self.is_used:
            raise MistakeError("a test can use its `benchmark` fixture only once")
        self.is_used = True
        calls: list[tuple[float, int]] = []

        def run(count: int) -> None:
            began = time.perf_counter()
            body.run(count)
            calls.append(((time.perf_counter() - began) / count, count))

        had_gc = gc.isenabled()
        if self.disables_gc:
            gc.disable()
        try:
            body.measure(run, before_sample, exact)
        finally:
            if had_gc:
                gc.enable()
        # The later calls, which leave out the warm-up without a look at the stage in every sample.
        timed = calls[-exact.samples :] if exact else calls[len(calls) // 2 :]
        self.stats = Stats([seconds for seconds, _ in timed], timed[-1][1])
