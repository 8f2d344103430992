"""The whole loop. It times its own waits for data, as ranges cover only a few steps."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch

from .. import abi
from .pipeline import Pipeline
from .trainer import Trainer


class HostClock:
    def now(self) -> Any:
        return time.perf_counter()

    def between(self, earlier: Any, later: Any) -> float:
        return float(later - earlier)


class EventClock(HostClock):
    """Its moments are those at which the GPU gets there, so a wait counts only if the GPU waits."""

    def now(self) -> Any:
        event = torch.cuda.Event(enable_timing=True)
        event.record()
        return event

    def between(self, earlier: Any, later: Any) -> float:
        later.synchronize()
        return float(earlier.elapsed_time(later)) / 1e3


class Loop:
    def __init__(self, trainer: Trainer, pipeline: Pipeline, take: Callable[[Any], None]) -> None:
        self.trainer, self.pipeline, self.take = trainer, pipeline, take
        self.optimizes = take != trainer.own_step
        self.fetch = pipeline.next_noted
        self.is_on_cuda = trainer.device.type == "cuda"
        self.clock = EventClock() if self.is_on_cuda else HostClock()
        self.fetches: list[tuple[Any, Any]] = []  # when each of the last step's began and ended
        self.waits: dict[int, list[float]] = {}  # of the steps of each timed sample
        self.busy: list[float] = []  # the rest of each timed step

    def step(self, around: Callable[[], AbstractContextManager[None]] = nullcontext) -> None:
        trainer, now = self.trainer, self.clock.now
        self.fetches = []
        for _ in range(self.pipeline.batches_a_step):
            began = now()
            batch = trainer.phase("data wait", self.fetch)
            self.fetches.append((began, now()))
            with around():
                self.take(trainer.phase("transfer", trainer.parts.transfer, batch))
        if self.optimizes:
            with around():
                trainer.optimize()

    def run(self, count: int) -> None:
        state, clock = self.trainer.state, self.clock
        if self.is_on_cuda and state.host.current_stage() != abi.UNTIMED:
            self.step()  # for the first timed step to overlap with
        first = began = clock.now()
        steps = []
        for _ in range(count):
            self.step()
            steps.append((began, began := clock.now(), self.fetches))
        if self.is_on_cuda:
            state.report_time(clock.between(first, began))
        if not state.host.is_timing():
            return
        for start, end, fetches in steps:
            waited = sum(clock.between(*fetch) for fetch in fetches)
            self.waits.setdefault(state.host.sample.value, []).append(waited)
            self.busy.append(clock.between(start, end) - waited)
