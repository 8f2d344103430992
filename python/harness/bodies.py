"""Times a callable to the end of its work, though it may return before that is done."""

import functools
import inspect
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from itertools import repeat
from typing import Any

from . import abi, events
from .arrays import arrays_in, types_of
from .gpu.devices import drain_torch, name_other_makers_gpus, why_none_is_used
from .state import Exact, State


@functools.cache
def event_loop() -> Any:
    """One for the set-up and every call, since what they share may be bound to it."""
    import asyncio

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DeprecationWarning)  # of there being none yet
            loop = asyncio.get_event_loop()  # the user's own, if the set-up made one
    except RuntimeError:
        loop = None
    if loop is None or loop.is_closed():
        loop = asyncio.new_event_loop()
        asyncio.set_event_loop(loop)
    return loop


def is_async(result: Any) -> bool:
    return inspect.isawaitable(result) or inspect.isasyncgen(result)


def futures_in(result: Any) -> list[Any]:
    """One, or a list of them."""
    future = getattr(sys.modules.get("concurrent.futures"), "Future", ())
    items = result if isinstance(result, list | tuple) and result else [result]
    return [one for one in items if isinstance(one, future)] if isinstance(items[0], future) else []


def is_unfinished(result: Any) -> bool:
    has_jax_arrays = any(True for _ in arrays_in(result, types_of("jax")))
    return inspect.isgenerator(result) or bool(futures_in(result)) or has_jax_arrays


class Body:
    """The first call's result shows the kind of callable, so that a plain one gets a bare loop."""

    def __init__(self, state: State, function: Callable[[], Any]) -> None:
        self.state = state
        self.function = events.watched(state.host, function)
        self.loop: Callable[[int], None] = self.start
        self.jax_types = types_of("jax")
        self.has_waited_for_jax = False
        self.is_checked = state.host.wants(abi.NUMBERS | abi.OP)
        self.last_result: Any = None  # of an exact body
        self.keeps_result = False

    def measure(
        self,
        run: Callable[[int], None] | None = None,
        before_sample: Callable[[], object] | None = None,
        exact: Exact | None = None,
    ) -> None:
        """`run` stands in for run(), which it must call."""
        self.keeps_result = exact is not None
        name_other_makers_gpus(self.state)
        self.state.measure(
            run or self.run, sync=self.sync, before_sample=before_sample, exact=exact
        )
        name_other_makers_gpus(self.state)  # the calls may have been the first to use one
        if unused := why_none_is_used():
            unused.report(self.state)
        for name in ("jax", "numpy", "torch"):
            if isinstance(version := getattr(sys.modules.get(name), "__version__", None), str):
                self.state.library(name, version)
        if events.has_used_jax() and not self.has_waited_for_jax:
            self.state.warn(
                "JAX is in use, but the callable returns no JAX array. JAX work whose result it "
                "drops isn't waited for, so return that result",
                "unwaited",
            )

    def run(self, count: int) -> None:
        ranges = sys.modules.get(f"{__package__}.ranges")  # only if the user's code has some
        if ranges is None:
            self.loop(count)
        else:
            ranges.poll()
            self.loop(count)
            ranges.poll()

    def sync(self) -> None:
        drain_torch()
        if not self.has_waited_for_jax and events.has_used_jax():
            for array in sys.modules["jax"].live_arrays():  # such as state that the calls update
                array.block_until_ready()

    def start(self, count: int) -> None:
        began = time.perf_counter()
        result = self.function()
        self.jax_types = types_of("jax")
        if is_async(result):
            self.loop = self.await_each
            event_loop().run_until_complete(self.finish_async(result))
            self.state.report_time(time.perf_counter() - began)
        else:
            is_plain = not (is_unfinished(result) or self.is_checked or self.keeps_result)
            self.loop = self.call_each if is_plain else self.finish_each
            self.finish(result)
        if isinstance(result, Iterator) and not inspect.isgenerator(result):
            self.state.warn(
                f"the callable returns a {type(result).__name__}, whose items nothing takes. If "
                "making them is the work, return list(...) of it",
                "unwaited",
            )
        del result
        if count > 1:
            self.loop(count - 1)

    def call_each(self, count: int) -> None:
        function = self.function
        for _ in repeat(None, count):
            function()

    def finish_each(self, count: int) -> None:
        function, finish = self.function, self.finish
        for _ in repeat(None, count):
            finish(function())

    def await_each(self, count: int) -> None:
        """It keeps its own time, which leaves out starting and stopping the event loop."""

        async def all_calls() -> float:
            began = time.perf_counter()
            for _ in repeat(None, count):
                await self.finish_async(self.function())
            drain_torch()
            return time.perf_counter() - began

        self.state.report_time(event_loop().run_until_complete(all_calls()))

    async def finish_async(self, result: Any) -> None:
        if inspect.isasyncgen(result):
            async for item in result:
                self.receive(item)
        else:
            self.finish(await result if inspect.isawaitable(result) else result)

    def finish(self, result: Any) -> None:
        if inspect.isgenerator(result):
            kept = []
            for item in result:
                self.receive(item)
                if self.keeps_result:
                    kept.append(item)
            result = (item for item in kept)
        elif futures := futures_in(result):
            self.receive([future.result() for future in futures])
        else:
            self.receive(result)
        if self.keeps_result:
            self.last_result = result

    def receive(self, value: Any) -> None:
        if self.jax_types:
            is_array = isinstance(value, self.jax_types)
            for array in (value,) if is_array else arrays_in(value, self.jax_types):
                self.has_waited_for_jax = True
                if not array.is_deleted():
                    array.block_until_ready()
        if self.is_checked:
            events.publish_result(self.state.host, value)
