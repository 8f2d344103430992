"""The answer, in at most ten lines."""

import statistics
from typing import NamedTuple

from ..steps import COMMUNICATION, PARTS
from ..wording import at, counted, duration
from .causes import CAUSES, Cause
from .split import AREAS, RankSplit, Split
from .wastes import Waste, sentence, wastes_of

MOST_LINES = 10
CLOSE = 1.15  # the largest area over the next, below which neither is the answer
SECOND_FROM = 0.2  # of the time, for another area to be worth a line
APART_FROM = 0.01
SUBJECTS = {
    "input": "waiting for data takes",
    "compute": "the forward and backward passes take",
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
        sum(parts[part] for part in AREAS[area]) + (step.validation_seconds if area == "host" else 0)
        for parts, step in zip(rank.series, rank.steps, strict=True)
    ]


def is_clearly_larger(larger: list[float], smaller: list[float]) -> bool:
    """Over up to six stretches of steps, since a cause may come only every so many."""
    gaps = [one - other for one, other in zip(larger, smaller, strict=True)]
    if sum(larger) < CLOSE * sum(smaller):
        return False
    count = min(6, len(gaps))
    ends = [len(gaps) * index // count for index in range(count + 1)]
    means = [statistics.fmean(gaps[ends[index] : ends[index + 1]]) for index in range(count)]
    is_steady = count > 1 and statistics.fmean(means) > 2 * statistics.stdev(means) / count**0.5
    return is_steady or sum(larger) > 2 * sum(smaller)


def split_line(rank: RankSplit) -> str:
    shares = [(part, rank.parts[part] / rank.seconds) for part in PARTS]
    listed = ", ".join(f"{part} {share:.0%}" for part, share in shares if share >= 0.005)
    return f"The mean of {counted(len(rank.steps), 'step')}: {listed}."


def apart_line(split: Split) -> str:
    rank = split.blamed
    items = [f"start-up took {duration(split.recording.startup_seconds)}"]
    if rank.validation:
        items.append(f"validation is {rank.validation / (rank.seconds + rank.validation):.0%} of the time")
    for name, seconds in (("epoch boundaries are", rank.epochs), ("garbage collection is", rank.collecting)):
        if seconds >= APART_FROM * rank.seconds:
            items.append(f"{name} {seconds / rank.seconds:.0%} of the step")
    if (stalls := rank.stalls) and stalls.seconds >= 3 * APART_FROM * rank.seconds:
        name = f"a stall every {stalls.period} steps" if stalls.period else counted(stalls.count_seen, "stall")
        place = stalls.spot.line.place if stalls.spot and stalls.spot.line else ""
        verb = "is" if stalls.period or stalls.count_seen == 1 else "are"
        items.append(f"{name} in {stalls.part}{at(place)} {verb} {stalls.seconds / rank.seconds:.0%} of the step")
    return f"Apart: {'; '.join(items)}."


def ranks_line(split: Split) -> str:
    if len(split.ranks) < 2:
        return ""
    own = {rank.facts.rank: rank.seconds - rank.parts[COMMUNICATION] for rank in split.ranks}
    ends = sorted({min(own, key=own.__getitem__), max(own, key=own.__getitem__)})
    work = ", ".join(f"rank {one} {duration(own[one])}" for one in (own if len(own) <= 4 else ends))
    if not split.straggler:
        return f"The ranks keep pace with each other. Without communication: {work}."
    return f"The straggler is rank {split.straggler.facts.rank}, which this describes. Without communication: {work}."


def with_waste(cause: Cause, wastes: list[Waste], area: str) -> Cause:
    """A known waste in the area says more than its largest line, and is taken off the list."""
    waste = next((one for one in wastes if one.area == area), None)
    if waste is None:
        return cause
    wastes.remove(waste)
    what = sentence(waste)
    kept = cause.experiments if area == "input" else ()
    return Cause(f"{what}. {capital(cause.what)}", waste.place or cause.place, waste.remedy, (*waste.experiments, *kept))


def capital(text: str) -> str:
    """Of a plain word, and not of a name such as torch.compile."""
    word = text.partition(" ")[0]
    return text[:1].upper() + text[1:] if word in ("another", "library", "memory") else text


def verdict_of(split: Split) -> Verdict:
    rank, wastes = split.blamed, wastes_of(split)
    times = {area: times_of(rank, area) for area in AREAS}
    means = {area: statistics.fmean(series) for area, series in times.items()}
    first, second = sorted(means, key=lambda area: -means[area])[:2]
    whole = rank.seconds + rank.validation
    step = f"the {duration(rank.seconds)} step"
    if rank.validation >= APART_FROM * whole:
        step = f"the {duration(whole)} that a step and its share of validation take"

    def cause_of(area: str) -> Cause:
        return with_waste(CAUSES[area](split, rank), wastes, area)

    # A thread that keeps the GIL slows whichever phase has the most ops.
    thread = next((one for one in wastes if one.area == "host"), None)
    cause, other = cause_of(first), None
    if thread and first != "host":
        wastes.remove(thread)
        lines = [f"unclear: {SUBJECTS[first]} {means[first] / whole:.0%} of {step}, but {sentence(thread)}."]
        cause = cause._replace(remedy=f"{thread.remedy}, and profile again", experiments=())
    elif is_clearly_larger(times[first], times[second]):
        on_rank = f" on rank {rank.facts.rank}" if split.straggler else ""
        lines = [f"{first}: {SUBJECTS[first]} {means[first] / whole:.0%} of {step}{on_rank}{', most' + at(cause.place) if cause.place else ''}."]
        other = cause_of(second) if means[second] >= SECOND_FROM * whole else None
    else:
        shares = " and ".join(f"{area} {means[area] / whole:.0%}" for area in (first, second))
        lines = [f"unclear: no one part stands out in {step}, with {shares}."]
        other = cause_of(second)
    lines += [f"{capital(cause.what)}."] if cause.what else []
    lines.append(f"Next: {cause.remedy}.")
    lines += filter(None, [ranks_line(split)])
    also = [f"Also: {sentence(waste)}; {waste.remedy}." for waste in wastes]
    if other and other.what:
        also.insert(0, f"Also {second}, {means[second] / whole:.0%}: {other.what}; {other.remedy}.")
    ending = [split_line(rank), apart_line(split)]
    lines += [*also[: MOST_LINES - len(lines) - len(ending)], *ending]
    is_unclear = lines[0].startswith("unclear")
    called_for = [*cause.experiments, *(other.experiments if other and is_unclear else ())]
    called_for += [name for waste in wastes for name in waste.experiments]
    called_for += ["fused"] if other and second == "optimizer" and "fused" in other.experiments else []
    return Verdict("\n".join(lines), list(dict.fromkeys(called_for)))
