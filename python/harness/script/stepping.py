"""A script as an ordinary body: each call lets it take so many steps, and then it waits."""

import math
import sys
import time
from collections import deque
from collections.abc import Callable

from .. import abi
from ..errors import MistakeError
from ..state import State
from .diagnosis.attribution import Attribution
from .diagnosis.flame import profile_for_culprits
from .messages import FETCH
from .problems import Patience, check_exit
from .reporting import experiment_data, report_parts, report_timeline
from .running import Script
from .sizing import workers_of
from .startup import empty_queues, pass_first_steps
from .steps import TimedStep, timed
from .wording import counted

STEPS_ON_A_GPU = 4  # in a sample, at least
RECENT_STEPS = 32
WAITING = 0.1  # of a step, for the loader's workers


def wait_in(step: TimedStep) -> float:
    return step.phases[FETCH] - step.step.loading_cpu_seconds


class Stepper:
    """A script that ends before it has been measured enough is started again."""

    def __init__(self, state: State, start: Callable[[], Script], patience: float | None) -> None:
        self.state, self.start, self.patience_limit = state, start, patience
        # compile-log is to judge for itself what was compiled after the first step.
        self.most_startup_steps = 1 if state.host.wants(abi.COMPILER) else sys.maxsize
        self.timed: list[TimedStep] = []
        self.recent: deque[TimedStep] = deque(maxlen=RECENT_STEPS)
        self.paused_at = math.inf
        self.replayed = 0
        self.profiled: list[Attribution] = []
        self.data: dict[str, object] = {}
        self.script: Script
        self.launch()

    def launch(self) -> None:
        while True:
            self.script, self.patience = self.start(), Patience(self.patience_limit)
            self.first_timed = len(self.timed)
            arguments = self.script, self.patience, self.most_startup_steps
            is_alive = pass_first_steps(*arguments) and empty_queues(*arguments)
            if self.script.ranks and (refusal := self.script.ranks[0].facts.refusal):
                self.state.skip(refusal)
            if is_alive:
                self.startup_steps = len(self.script.steps)
                return
            self.after_its_end(was_measured=False)

    def after_its_end(self, was_measured: bool) -> None:
        check_exit(self.script)
        count = len(self.script.steps)
        if not was_measured:
            if count < 2 or self.most_startup_steps <= count // 2:
                steps = counted(count, "optimizer step")
                raise MistakeError(f"the script ended early, after {steps} of start-up")
            self.most_startup_steps = count // 2
        self.state.note(
            f"the script ends after {counted(count, 'step')}, so it was started again for more",
            "restarted",
        )
        self.keep_what_it_showed()
        self.script.end()

    def keep_what_it_showed(self) -> None:
        self.data = self.data or experiment_data(self.script)
        if self.state.is_profiled() and (steps := self.timed[self.first_timed :]):
            self.profiled.append(Attribution(self.script.ranks[0], steps))

    def take(self, count: int) -> list[TimedStep]:
        steps: list[TimedStep] = []
        while len(steps) < count:
            script, first = self.script, len(self.script.steps)
            is_alive = script.run_to(first + count - len(steps), self.patience)
            numbers = range(first, len(script.steps))
            steps += timed(script.steps, numbers)
            for number in numbers:
                report_timeline(self.state.host, script, number)
            if not is_alive:
                self.after_its_end(was_measured=len(script.steps) > self.startup_steps)
                self.launch()
        return steps

    def is_on_gpu(self) -> bool:
        return self.script.ranks[0].facts.device == "cuda"

    def use_up_lead(self) -> None:
        """A disk or a network goes on while the script waits, so its workers get ahead.

        If it was waiting for them before, it takes untimed steps until it does so again.
        """
        seconds = sum(step.seconds for step in self.recent)
        if (
            not workers_of(self.script.ranks[0].facts)
            or sum(map(wait_in, self.recent)) <= WAITING * seconds
            or time.monotonic() - self.paused_at < seconds / len(self.recent) / 2
        ):
            return
        for _ in range(RECENT_STEPS):
            (step,) = self.take(1)
            if wait_in(step) > WAITING * step.seconds:
                return

    def count_pause(self, steps: list[TimedStep]) -> None:
        """The workers go on loading in the short pause before a sample too. If the sample then
        waits for them, it would have waited that much longer."""
        seconds, known = sum(step.seconds for step in steps), self.script.steps
        if len(known) <= len(steps) or not workers_of(self.script.ranks[0].facts):
            return
        last = known[-len(steps) - 1].spans[-1]
        pause = steps[0].step.spans[0].start - last.start - last.host_seconds
        if sum(map(wait_in, steps)) > WAITING * seconds and 0 < pause < seconds / len(steps) / 2:
            steps[0].seconds += pause
            steps[0].phases[FETCH] += pause

    def run(self, count: int) -> None:
        stage = self.state.host.current_stage()
        if stage == abi.UNTIMED and self.timed:  # for the ranges, which the timed steps have
            places = range(self.replayed, self.replayed + count)
            steps = [self.timed[place % len(self.timed)] for place in places]
            self.replayed += count
        else:
            self.use_up_lead()
            # The GPU has run dry while the script waited, so the first step overlaps with nothing.
            lead_in = self.is_on_gpu() and stage == abi.TIMED
            steps = self.take(lead_in + count)[lead_in:]
            self.count_pause(steps)
            self.timed += steps if stage == abi.TIMED else []
            self.recent += steps
            self.paused_at = time.monotonic()
        for step in steps:
            report_parts(self.state.host, step, step.parts())
        self.state.report_time(sum(step.seconds for step in steps))

    def measure(self) -> None:
        # Workers hand their batches over in rounds, so a sample takes a whole one.
        cycle = max(1, workers_of(self.script.ranks[0].facts))
        cycle *= math.ceil(STEPS_ON_A_GPU / cycle) if self.is_on_gpu() else 1
        self.state.measure(
            self.run, cycle=cycle if cycle > 1 else 0, varies=True, is_elsewhere=True
        )
        self.keep_what_it_showed()
        self.state.data("script", self.data)
        if validation := sum(step.validation_seconds for step in self.timed):
            self.state.counter("validation", validation / len(self.timed), "s", abi.LOWER)
        if self.profiled:
            longest = max(self.profiled, key=lambda one: len(one.steps))
            self.state.data("python-profile", profile_for_culprits(longest))
