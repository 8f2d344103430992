"""The answer, in at most ten lines."""

import math
import statistics
from typing import NamedTuple

from ..steps import COMMUNICATION, PARTS
from ..wording import at, counted, duration
from .causes import CAUSES, Cause
from .split import AREAS, RankSplit, Split
from .wastes import Waste, sentence, wastes_of

MOST_LINES = 10
CLOSE = 1.15  # the largest area over the next, below which neither is the answer
LARGE = 1 / 3
SECOND_FROM = 0.2  # of the time, for another area to be worth a line
APART_FROM = 0.01
SUBJECTS = {
    "input": "waiting for data takes",
    "compute": "the forward and backward passes take",
    "launch": "the GPU's waiting for the host to give it kernels takes",
    "optimizer": "the optimizer takes",
    "communication": "communication between the ranks takes",
    "host": "the script's own code takes",
}


class Verdict(NamedTuple):
    text: str
    experiments: list[str]  # those that it calls for


def times_of(rank: RankSplit, area: str) -> list[float]:
    """Validation is no part of a step, but it is the script's to ask for."""
    return [
        sum(parts[part] for part in AREAS[area])
        + (step.validation_seconds if area == "host" else 0)
        for parts, step in zip(rank.series, rank.steps, strict=True)
    ]


def is_clearly_larger(larger: list[float], smaller: list[float], period: int) -> bool:
    """Over up to six stretches, each of whole periods, since a cause may be a stall."""
    gaps = [one - other for one, other in zip(larger, smaller, strict=True)]
    if sum(larger) < CLOSE * sum(smaller):
        return False
    length = period * max(1, len(gaps) // period // 6)
    starts = range(0, len(gaps) - length + 1, length)
    means = [statistics.fmean(gaps[start : start + length]) for start in starts]
    error = statistics.stdev(means) / len(means) ** 0.5 if len(means) > 1 else math.inf
    return statistics.fmean(gaps) > 2 * error or sum(larger) > 2 * sum(smaller)


def split_line(rank: RankSplit) -> str:
    shares = [(part, rank.parts[part] / rank.seconds) for part in PARTS]
    listed = ", ".join(f"{part} {share:.0%}" for part, share in shares if share >= 0.005)
    busy = (
        "" if (share := rank.busy_share()) is None else f" The GPU is busy for {share:.0%} of it."
    )
    return f"The mean of {counted(len(rank.steps), 'step')}: {listed}.{busy}"


def apart_line(split: Split) -> str:
    rank = split.blamed
    items = [f"start-up took {duration(split.recording.startup_seconds)}"]
    if rank.validation:
        items.append(
            f"validation is {rank.validation / (rank.seconds + rank.validation):.0%} of the time"
        )
    for name, seconds in (
        ("epoch boundaries are", rank.epochs),
        ("garbage collection is", rank.collecting),
    ):
        if seconds >= APART_FROM * rank.seconds:
            items.append(f"{name} {seconds / rank.seconds:.0%} of the step")
    if (stalls := rank.stalls) and stalls.seconds >= 3 * APART_FROM * rank.seconds:
        name = (
            f"a stall every {stalls.period} steps"
            if stalls.period
            else counted(stalls.count_seen, "stall")
        )
        place = stalls.spot.line.place if stalls.spot and stalls.spot.line else ""
        verb = "is" if stalls.period or stalls.count_seen == 1 else "are"
        share = stalls.seconds / rank.seconds
        items.append(f"{name} in {stalls.part}{at(place)} {verb} {share:.0%} of the step")
    return f"Apart: {'; '.join(items)}."


def ranks_line(split: Split) -> str:
    if len(split.ranks) < 2:
        return ""
    own = {rank.facts.rank: rank.seconds - rank.parts[COMMUNICATION] for rank in split.ranks}
    ends = sorted({min(own, key=own.__getitem__), max(own, key=own.__getitem__)})
    work = ", ".join(f"rank {one} {duration(own[one])}" for one in (own if len(own) <= 4 else ends))
    if not split.straggler:
        return f"The ranks keep pace with each other. Without communication: {work}."
    last = split.straggler.facts.rank
    return f"The straggler is rank {last}, which this describes. Without communication: {work}."


def with_waste(cause: Cause, wastes: list[Waste], area: str) -> Cause:
    """A known waste in the area says more than its largest line, and is taken off the list."""
    waste = next((one for one in wastes if one.area == area), None)
    if waste is None:
        return cause
    wastes.remove(waste)
    what = sentence(waste)
    kept = cause.experiments if area == "input" else ()
    return Cause(
        what if waste.is_outside_ops else f"{what}. {capital(cause.what)}",
        waste.place or cause.place,
        waste.remedy,
        (*waste.experiments, *kept),
    )


def capital(text: str) -> str:
    """Of a plain word, and not of a name such as torch.compile."""
    word = text.partition(" ")[0]
    return (
        text[:1].upper() + text[1:]
        if word in ("another", "autograd's", "library", "memory", "passes", "the")
        else text
    )


def how_to_see_the_gpu(split: Split) -> str:
    if split.blamed.rank.inspection:
        return "PyTorch's profiler saw no kernel, so profile again where no other tool has CUPTI"
    if split.recording.has_ended:
        steps = max(1, len(split.blamed.steps) // 2)
        return f"the kernels are traced after the measured steps, so give --steps {steps}"
    return "turn the script's own profiler off, or give --steps, so that its kernels can be traced"


class Judge:
    def __init__(self, split: Split) -> None:
        self.split, self.rank = split, split.blamed
        self.wastes = wastes_of(split)
        self.whole = self.rank.seconds + self.rank.validation
        self.times = {area: times_of(self.rank, area) for area in AREAS}
        self.taken = split.taken_by_workers()
        moved = self.taken / max(self.rank.area("compute"), 1e-9)
        pairs = zip(self.times["input"], self.times["compute"], strict=True)
        self.times["input"] = [waiting + moved * computing for waiting, computing in pairs]
        self.times["compute"] = [(1 - moved) * computing for computing in self.times["compute"]]
        idle = self.rank.gpu_idle_in_compute() / max(self.rank.area("compute"), 1e-9)
        self.times["launch"] = [idle * computing for computing in self.times["compute"]]
        self.times["compute"] = [(1 - idle) * computing for computing in self.times["compute"]]
        self.shares = {area: statistics.fmean(one) / self.whole for area, one in self.times.items()}

    def leading_areas(self) -> tuple[str, str, bool]:
        """The answer, the next largest area, and whether the answer is clear.

        Compute is what a script is for, so another area that is large comes before it.
        """
        first, second, third = sorted(self.shares, key=lambda area: -self.shares[area])[:3]
        is_wasteful = any(waste.area == "compute" for waste in self.wastes)
        if first == "compute" and self.shares[second] >= LARGE and not is_wasteful:
            first, second = second, first
        rival = third if second == "compute" and self.shares[first] >= LARGE else second
        period = self.rank.stalls.period if self.rank.stalls else None
        is_clear = is_clearly_larger(self.times[first], self.times[rival], period or 1)
        return first, second if is_clear else rival, is_clear

    def cause_of(self, area: str) -> Cause:
        if area == "launch":  # what slows the host in the passes leaves the GPU waiting
            self.wastes = [
                one._replace(area=area) if one.area == "compute" and one.is_outside_ops else one
                for one in self.wastes
            ]
        return with_waste(CAUSES[area](self.split, self.rank), self.wastes, area)

    def share_of(self, area: str) -> str:
        subject, step = SUBJECTS[area], f"the {duration(self.rank.seconds)} step"
        if area == "input" and self.taken > self.rank.area("input") / 4:
            subject = "waiting for data, and for the CPUs that load it, takes"
        if area == "host" and self.rank.validation > self.rank.area("host"):
            subject = "validation, with the script's own code, takes"
        if self.rank.validation >= APART_FROM * self.whole:
            step = f"the time, which is {duration(self.whole)} a step with validation"
        on_rank = f" on rank {self.rank.facts.rank}" if self.split.straggler else ""
        return f"{subject} {self.shares[area]:.0%} of {step}{on_rank}"

    def verdict(self) -> Verdict:
        first, second, is_clear = self.leading_areas()
        # A thread that keeps the GIL slows whichever area has the most ops.
        thread = next((one for one in self.wastes if one.area == "host"), None)
        if thread:
            self.wastes.remove(thread)
        cause = self.cause_of(first)
        other = (
            self.cause_of(second) if self.shares[second] >= SECOND_FROM or not is_clear else None
        )
        if thread:
            headline = f"unclear: {self.share_of(first)}, but {sentence(thread)}."
            cause = cause._replace(remedy=f"{thread.remedy}, and profile again", experiments=())
        elif first == "compute" and self.rank.facts.device == "cuda" and not self.rank.gpu_use():
            headline = f"unclear: {self.share_of(first)}, but the GPU may be computing or waiting."
            cause = cause._replace(remedy=how_to_see_the_gpu(self.split), experiments=())
        elif is_clear:
            place = f", at {cause.place}" if cause.place else ""
            headline = f"{first}: {self.share_of(first)}{place}."
        else:
            rival = f"{second} {self.shares[second]:.0%}"
            headline = f"unclear: no one part stands out; {self.share_of(first)}, and {rival}."
        lines = [
            headline,
            cause.what and f"{capital(cause.what)}.",
            f"Next: {cause.remedy}.",
            ranks_line(self.split),
        ]
        lines = list(filter(None, lines))
        also = [f"Also: {sentence(waste)}; {waste.remedy}." for waste in self.wastes]
        if other and other.what:
            also.insert(
                0, f"Also {second}, {self.shares[second]:.0%}: {other.what}; {other.remedy}."
            )
        ending = [split_line(self.rank), apart_line(self.split)]
        lines += [*also[: MOST_LINES - len(lines) - len(ending)], *ending]
        called_for = [
            *cause.experiments,
            *(name for waste in self.wastes for name in waste.experiments),
        ]
        called_for += other.experiments if other and (second != "compute" or not is_clear) else ()
        return Verdict("\n".join(lines), list(dict.fromkeys(called_for)))
