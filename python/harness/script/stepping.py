"""A script as an ordinary body: each call lets it take so many steps, and then it waits."""

import sys
import time
from collections.abc import Callable

from .. import abi
from ..errors import MistakeError
from ..gpu.overlap import steps_in_a_sample
from ..state import State
from .diagnosis.attribution import Attribution
from .diagnosis.flame import profile_for_culprits
from .messages import FETCH
from .problems import Patience, check_exit
from .reporting import experiment_data, name_gpus, report_parts, report_timeline
from .running import Script
from .sizing import workers_of
from .startup import empty_queues, pass_first_steps
from .steps import TimedStep, timed
from .wording import counted

# What using up the workers' lead may take. The steps go several at once, or pauses would renew it.
LEAD_STEPS, LEAD_SECONDS, AT_ONCE = 48, 2, 4


def has_waited(step: TimedStep) -> bool:
    """For the loader's workers."""
    return step.phases[FETCH] - step.step.loading_cpu_seconds > 0.1 * step.seconds


class Stepper:
    """A script that ends before it has been measured enough is started again."""

    def __init__(self, state: State, start: Callable[[], Script], patience: float | None) -> None:
        self.state, self.start, self.patience_limit = state, start, patience
        # compile-log is to judge for itself what was compiled after the first step.
        self.most_startup_steps = 1 if state.host.wants(abi.COMPILER) else sys.maxsize
        self.timed: list[TimedStep] = []
        self.is_loader_bound: bool | None = None
        self.short_pause_ends = 0.0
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

        Unless they have shown that they stay ahead, it takes untimed steps until it waits for them.
        """
        if self.is_loader_bound is False or not workers_of(self.script.ranks[0].facts):
            return
        if self.is_loader_bound and time.monotonic() < self.short_pause_ends:
            return
        deadline = time.monotonic() + LEAD_SECONDS
        taken: list[TimedStep] = []
        while not any(map(has_waited, taken)) and len(taken) < LEAD_STEPS:
            if time.monotonic() > deadline and len(taken) >= 2 * AT_ONCE:
                break
            taken += self.take(AT_ONCE)
        self.is_loader_bound = any(map(has_waited, taken))

    def count_pause(self, steps: list[TimedStep]) -> None:
        """The workers go on loading in the short pause before a sample too. A script that
        waits for them would have waited that much longer."""
        seconds, known = sum(step.seconds for step in steps), self.script.steps
        if len(known) <= len(steps) or not self.is_loader_bound:
            return
        last = known[-len(steps) - 1].spans[-1]
        pause = steps[0].step.spans[0].start - last.start - last.host_seconds
        if 0 < pause < seconds / len(steps):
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
            if self.is_loader_bound != any(map(has_waited, steps)):
                self.is_loader_bound = None
            self.short_pause_ends = time.monotonic() + steps[-1].seconds / 2
        for step in steps:
            report_parts(self.state.host, step, step.parts())
        self.state.report_time(sum(step.seconds for step in steps))

    def measure(self) -> None:
        # Workers hand their batches over in rounds, so a sample takes a whole one.
        cycle = max(1, workers_of(self.script.ranks[0].facts))
        cycle = steps_in_a_sample(cycle) if self.is_on_gpu() else cycle
        name_gpus(self.state, self.script)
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
