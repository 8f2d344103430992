"""How a script's mean step divides, on each rank, and what stands apart from it."""

import statistics
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from ..messages import (
    BACKWARD,
    COLLECTING,
    EPOCH,
    FORWARD,
    OPTIMIZER,
    SCRIPT,
    GpuUse,
    Loading,
    Stack,
)
from ..recording import Recording
from ..running import Rank, Script
from ..steps import COMMUNICATION, DATA_WAIT, PARTS, TRANSFER, TimedStep, part_of, timed
from .attribution import VALIDATION, Attribution
from .hot_spots import HotSpot, hot_spots

# The words that a verdict begins with.
AREAS = {
    "input": (DATA_WAIT, TRANSFER),
    "compute": (FORWARD, BACKWARD),
    "optimizer": (OPTIMIZER,),
    "communication": (COMMUNICATION,),
    "host": (SCRIPT,),
}
STALL = 2.5  # times the median step
STRAGGLES_FROM = 0.1  # of the step
STRAGGLES_IN = 0.7  # of the ranks' waiting for each other
GROWS_FROM = 8 << 20  # bytes, over the run


class Stalls(NamedTuple):
    count_seen: int
    period: int | None  # in steps, if they come regularly
    seconds: float  # beyond a usual step's, per step of the run
    part: str
    spot: HotSpot | None


class RankSplit:
    """Times are per step."""

    def __init__(self, rank: Rank, measured: range) -> None:
        self.rank, self.facts = rank, rank.facts
        self.steps = timed(rank.steps, measured)
        if rank.unfinished:
            self.steps[-1].add_validation_of(TimedStep(rank.unfinished, self.steps[-1].step))
        self.attribution = Attribution(rank, self.steps)
        self.series = [step.parts(self.attribution.moves) for step in self.steps]
        self.parts = {part: statistics.fmean(one[part] for one in self.series) for part in PARTS}
        self.seconds = sum(self.parts.values())
        self.validation = statistics.fmean(step.validation_seconds for step in self.steps)
        self.epochs = statistics.fmean(step.phases[EPOCH] for step in self.steps)
        self.collecting = statistics.fmean(step.collecting for step in self.steps)
        self.stalls = self.find_stalls()
        frames = Counter(
            one.file for stack in rank.stacks.values() for one in stack if one.is_users
        )
        self.files = [file for file, _ in frames.most_common()]

    def area(self, name: str) -> float:
        return sum(self.parts[part] for part in AREAS[name])

    def gpu_use(self) -> GpuUse | None:
        """None if the profiler saw no kernel, as when another tool has CUPTI."""
        use = self.rank.inspection.gpu_use if self.rank.inspection else None
        return use if use and use.kernels else None

    def busy_share(self) -> float | None:
        use = self.gpu_use()
        return min(1, max(use.busy_seconds / self.seconds, use.share_in_trace)) if use else None

    def gpu_idle_in_compute(self) -> float:
        """The time in the forward and backward passes in which the GPU has nothing to run.

        The script's own kernels are taken off too, as they may be those of a loss. The inspected
        steps may have had smaller batches than the rest, so their own idle share is the limit.
        """
        if not (use := self.gpu_use()):
            return 0
        busy = sum(use.by_phase.get(phase, 0) for phase in (FORWARD, BACKWARD, SCRIPT))
        return max(0, min(self.area("compute") - busy, (1 - use.share_in_trace) * self.seconds))

    def spots(self, *parts: str) -> list[HotSpot]:
        return hot_spots((cost.stack, cost.seconds) for cost in self.attribution.of(*parts))

    def find_stalls(self) -> Stalls | None:
        """Epoch boundaries and garbage collections are shown on their own."""
        times = [step.seconds - step.phases[EPOCH] - step.collecting for step in self.steps]
        usual = statistics.median(times)
        slow = [index for index, seconds in enumerate(times) if seconds > STALL * usual + 0.005]
        if not slow:
            return None
        parts = [self.steps[index].parts() for index in slow]
        medians = {part: statistics.median(one[part] for one in self.series) for part in PARTS}
        part = max(PARTS, key=lambda name: sum(one[name] - medians[name] for one in parts))
        stacks = [
            (self.rank.stacks.get(sample.stack, ()), sample.seconds)
            for index in slow
            for phase, sample in Attribution.samples_of(self.steps[index])
            if phase not in (COLLECTING, EPOCH) and part_of(phase) == part
        ]
        gaps = Counter(later - earlier for earlier, later in pairwise(slow)).most_common(1)
        period = gaps[0][0] if gaps and gaps[0][1] >= 0.6 * (len(slow) - 1) else None
        excess = sum(times[index] - usual for index in slow) / len(times)
        return Stalls(len(slow), period, excess, part, next(iter(hot_spots(stacks)), None))

    def validation_spot(self) -> HotSpot | None:
        """By the outermost line that only validation passes through, which is what starts it."""
        costs = self.attribution.costs
        shared = {frame for cost in costs if cost.part != VALIDATION for frame in cost.stack}

        def cut(stack: Stack) -> Stack:
            own = (i for i, frame in enumerate(stack) if frame.is_users and frame not in shared)
            return stack[: next(own, len(stack)) + 1]

        stacks = ((cut(cost.stack), cost.seconds) for cost in self.attribution.of(VALIDATION))
        return next(iter(hot_spots(stacks)), None)

    def growth(self) -> dict[str, float]:
        """Bytes a step, of each kind of memory whose floor rose in every quarter of the run."""
        found = {}
        for kind in ("memory", "GPU memory"):
            points = [
                (index, one.step.memory[kind])
                for index, one in enumerate(self.steps)
                if kind in (one.step.memory or {}) and one.step.memory
            ]
            length = len(points) // 4
            if length < 2:
                continue
            quarters = [points[i * length : (i + 1) * length] for i in range(4)]
            floors = [min(quarter, key=lambda point: point[1]) for quarter in quarters]
            rates = [(b[1] - a[1]) / (b[0] - a[0]) for a, b in pairwise(floors)]
            if min(rates) > max(rates) / 4 > 0 and floors[-1][1] - floors[0][1] > GROWS_FROM:
                found[kind] = statistics.median(rates)
        return found


def straggler_of(ranks: Sequence[RankSplit]) -> RankSplit | None:
    """The rank that the others wait for, which is the one that waits least itself."""
    if len(ranks) < 2:
        return None
    last = min(ranks, key=lambda rank: rank.parts[COMMUNICATION])
    others = [rank for rank in ranks if rank is not last]
    lead = (
        statistics.median(rank.parts[COMMUNICATION] for rank in others) - last.parts[COMMUNICATION]
    )
    waits = [
        statistics.median(rank.series[index][COMMUNICATION] for rank in others) - own[COMMUNICATION]
        for index, own in enumerate(last.series)
    ]
    # By time, since a rank that stalls now and then holds the others up in those steps only.
    is_consistent = sum(waits) >= STRAGGLES_IN * sum(map(abs, waits))
    return last if lead >= STRAGGLES_FROM * last.seconds and is_consistent else None


class Split:
    def __init__(self, script: Script, recording: Recording) -> None:
        self.recording = recording
        measured = recording.measured
        self.ranks = [
            RankSplit(rank, measured) for rank in script.ranks if len(rank.steps) >= measured.stop
        ]
        self.first = self.ranks[0]
        self.straggler = straggler_of(self.ranks)
        self.blamed = self.straggler or self.first
        steps: Sequence[TimedStep] = self.first.steps
        last = steps[-1].step.spans[-1]
        self.began, self.ended = steps[0].step.spans[0].start, last.start + last.host_seconds
        self.worker_stacks = {
            key: stack for one in script.loading for key, stack in one.stacks.items()
        }
        self.loading: list[Loading] = [
            one for one in script.loading if self.began <= one.ended <= self.ended
        ]
        used = sum(step.step.cpu_seconds for rank in self.ranks for step in rank.steps)
        self.cpu_seconds = (used + sum(one.cpu_seconds for one in self.loading)) / len(steps)

    def taken_by_workers(self) -> float:
        """Of a step's compute, the time that the loader's workers kept its threads off the CPUs.

        An op's threads wait for the slowest, so one that is displaced holds them all up.
        """
        rank = self.blamed
        points = [
            (index, step.step.displaced_seconds)
            for index, step in enumerate(rank.steps)
            if step.step.displaced_seconds is not None
        ]
        if len(points) < 2:
            return 0
        displaced = (points[-1][1] - points[0][1]) / (points[-1][0] - points[0][0])
        loading = sum(one.cpu_seconds for one in self.loading) / len(rank.steps) / len(self.ranks)
        return max(0, min(displaced, loading, 0.9 * rank.area("compute")))

    def loaded(self, dataset: str | None = None) -> list[tuple[Stack, float]]:
        """The stacks of the loaders' workers, with their time per step."""
        return [
            (self.worker_stacks.get(sample.stack, ()), sample.seconds / len(self.first.steps))
            for one in self.loading
            if dataset in (None, one.dataset)
            for sample in one.samples
        ]
