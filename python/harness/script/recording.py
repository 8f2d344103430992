"""Records one unbroken stretch of a script's steps, as `harness profile` does."""

import statistics
import sys
import time
from collections.abc import Callable
from typing import NamedTuple

from ..errors import MistakeError
from .messages import Step
from .problems import Patience, check_exit
from .running import Script
from .startup import empty_queues, pass_first_steps
from .steps import timed
from .wording import counted, duration

SECONDS, OVERTIME = 30, 8
FEWEST_STEPS = 3
# It stops sooner once it has had the time and the steps to meet a rare stall, and is steady.
SHORTEST, ENOUGH_STEPS, STEADY_WITHIN = 10, 1100, 0.02
MOST_STEPS = 20_000
AHEAD = 1  # seconds of steps that the script is allowed before they are needed
INSPECTED_SECONDS, MOST_INSPECTED = 0.4, 5


class Recording(NamedTuple):
    measured: range
    startup_seconds: float
    has_ended: bool  # by itself
    includes_startup: bool  # for want of other steps


def wall(step: Step) -> float:
    return sum(span.host_seconds for span in step.spans)


def is_steady(times: list[float]) -> bool:
    """By the means of ten stretches, since neighbouring steps are alike."""
    length = len(times) // 10
    means = [statistics.fmean(times[i * length : (i + 1) * length]) for i in range(10)]
    return 2.26 * statistics.stdev(means) / 10**0.5 <= STEADY_WITHIN * statistics.fmean(means)


def slow_first_steps(times: list[float]) -> int:
    """How many, at the start, are well above nearly all of the later half."""
    later = sorted(times[len(times) // 2 :])
    if len(later) < 3:
        return 0
    high = 1.5 * later[int(0.9 * len(later))]
    return next((i for i, seconds in enumerate(times[: len(times) // 2]) if seconds <= high), 0)


class Recorder:
    def __init__(self, script: Script, patience: Patience, wanted: int | None) -> None:
        self.script, self.patience, self.wanted = script, patience, wanted
        self.first = 0
        self.began = 0.0
        self.walls: list[float] = []

    def times(self) -> list[float]:
        self.walls += map(wall, self.script.steps[len(self.walls) :])
        return self.walls[self.first :]

    def inspect(self) -> bool:
        steps = self.script.steps
        count = min(MOST_INSPECTED, 1 + int(INSPECTED_SECONDS / wall(steps[-1])))
        return self.script.run_to(len(steps) + count, self.patience, inspects=True)

    def allow_more(self) -> bool:
        """Keeps the limit ahead of the script, so that it never waits until it has done enough."""
        times, elapsed = self.times(), time.monotonic() - self.began
        is_enough = elapsed > SHORTEST and len(times) > ENOUGH_STEPS and is_steady(times)
        if elapsed > SECONDS or is_enough or len(times) > MOST_STEPS:
            return False
        ahead = int(min(AHEAD, SECONDS - elapsed) / statistics.fmean(self.walls[1:][-20:]))
        self.script.allow(max(self.script.limit, len(self.walls) + max(2, ahead)))
        return True

    def watch(self, script: Script) -> bool:
        """Returns True to end it in the middle of something long, such as a validation."""
        self.patience(script)
        if len(script.steps) > len(self.walls):
            self.allow_more()
        is_late = time.monotonic() - self.began > SECONDS + OVERTIME
        return is_late and len(self.walls) - self.first >= FEWEST_STEPS and script.halt()

    def measure(self, meanwhile: Callable[[], None]) -> bool:
        def watch(script: Script) -> bool:
            meanwhile()
            if not self.wanted:
                return self.watch(script)
            self.patience(script)
            return False

        script = self.script
        self.first, self.began = len(script.steps), time.monotonic()
        if self.wanted:
            is_alive = script.run_to(self.first + self.wanted, watch)
            self.first += slow_first_steps(self.times())
            return is_alive and script.run_to(self.first + self.wanted, watch)
        is_alive = script.run_to(self.first + FEWEST_STEPS, watch)
        while is_alive and self.allow_more():
            is_alive = script.run_to(script.limit, watch)
        self.first += slow_first_steps(self.times())
        return is_alive

    def record(self, inspects: bool, meanwhile: Callable[[], None]) -> Recording:
        """`meanwhile` is called a few times a second while the measured steps run."""
        script = self.script
        is_alive = pass_first_steps(script, self.patience, sys.maxsize)
        settled = self.first = len(script.steps)
        # The profiler leaves CUDA's launches slower, so there it comes last. Otherwise it comes
        # first, since the script may end.
        is_last = is_alive and script.ranks[0].facts.device == "cuda"
        if is_alive and inspects and not is_last:
            is_alive = self.inspect()
        is_alive = is_alive and empty_queues(script, self.patience, sys.maxsize)
        self.first = len(script.steps)
        is_alive = is_alive and self.measure(meanwhile)
        measured = range(self.first, len(script.steps))
        if is_alive and inspects and is_last:
            self.inspect()
        has_ended = not is_alive and script.has_ended()
        if has_ended:
            check_exit(script)
        includes_startup = len(measured) < min(FEWEST_STEPS, self.wanted or FEWEST_STEPS)
        if includes_startup:
            settled = max(1, min(settled, len(script.steps) - FEWEST_STEPS))
            measured = range(settled, len(script.steps))
            self.require_enough(measured)
        first_end = script.steps[0].spans[-1]
        startup = first_end.start + first_end.host_seconds - script.launch.started
        startup += sum(map(wall, script.steps[1:settled]))
        return Recording(measured, startup, has_ended, includes_startup)

    def require_enough(self, measured: range) -> None:
        if len(measured) >= FEWEST_STEPS:
            return
        steps = self.script.steps
        seen = ", ".join(duration(one.seconds) for one in timed(steps, range(len(steps))))
        raise MistakeError(
            f"the script ended early, after {counted(len(steps), 'optimizer step')} ({seen}; the "
            f"first has the start-up). It takes {FEWEST_STEPS + 1} to say anything, so let it run "
            "longer"
        )
