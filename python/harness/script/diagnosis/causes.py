"""For each area of a step: what in it takes the time, where that is, and what to do about it."""

import re
import statistics
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from ..messages import BACKWARD, COLLECTING, EPOCH, FORWARD, OPTIMIZER, SCRIPT, Loader, Op, Stack
from ..sizing import workers_for
from ..steps import COMMUNICATION, DATA_WAIT, LOADING, TRANSFER
from ..wording import at, counted, duration, size
from .attribution import COLLECTIVES, text_of, under_loader, users_line
from .hot_spots import HotSpot, describe, hot_spots, quoted
from .split import RankSplit, Split

SMALL_OP = 40e-6
SLOWEST_LAUNCH = 100e-6  # of the host's time for a kernel, with its op and the Python around that
# The backward pass of each of these fills a tensor as large as the one that was indexed.
INDEXING = re.compile(r"::(select|slice|narrow|index)$")
LOOP = 16  # calls of one op on one line, in a step
WORTH_NAMING = 0.1  # of its area


class Cause(NamedTuple):
    what: str  # a sentence, without its full stop
    place: str
    remedy: str
    experiments: tuple[str, ...] = ()


def naming(
    spots: list[HotSpot], whole: float, of: str, rank: RankSplit, nearest: str = ""
) -> tuple[str, str]:
    """The largest one or two, and the place of the first."""
    shown: list[tuple[tuple[str, str], float]] = []
    for spot in spots[:2]:
        if not shown or spot.seconds >= WORTH_NAMING * whole:
            is_passage = not spot.line or rank.attribution.is_entry(spot.line)
            shown.append(
                (describe(spot, rank.files, is_passage, nearest), min(1, spot.seconds / whole))
            )
    if not shown:
        return "", ""
    ((what, place), share), *rest = shown
    more = "".join(f", and {other}{at(where)} {part:.0%}" for (other, where), part in rest)
    return f"{what}{at(place)} takes {share:.0%} of {of}{more}", place


def inside_loader(stacks: Iterable[tuple[Stack, float]]) -> list[HotSpot]:
    return hot_spots((under_loader(stack), seconds) for stack, seconds in stacks)


def main_loader(rank: RankSplit) -> Loader | None:
    waits: defaultdict[int, float] = defaultdict(float)
    for step in rank.steps:
        for span in step.training:
            if span.phase in LOADING:
                waits[span.loader] += span.seconds
    return rank.facts.loaders.get(max(waits, key=waits.__getitem__, default=0))


def loading_remedy(spot: HotSpot | None, loader: Loader, rank: RankSplit, is_idle: bool) -> str:
    facts = rank.facts
    count = workers_for(facts.cpus, facts.local_ranks, loader.workers)
    if is_idle:
        count = max(count, 2 * loader.workers)
        return (
            "loading mostly waits, as for a disk or a network, so overlap more of it with "
            f"num_workers={count}{at(loader.place)}, or keep the data nearer"
        )
    cheaper = "do that work once, ahead of the training, and store the result"
    if spot and spot.owner and not spot.mentions("Collator|Tokenizer"):
        cheaper = (
            f"crop or resize before {spot.owner}, so that it has less to do, or run it on the GPU"
        )
    elif spot and spot.mentions(r"PIL/|pil_loader|imread|decode_(image|jpeg)"):
        cheaper = "store the images at the size that is trained on, or keep them decoded"
    if count <= loader.workers:
        return f"{cheaper}. More workers won't help on {counted(facts.cpus, 'CPU')}"
    return f"{cheaper}. Or load in parallel, with num_workers={count}{at(loader.place)}"


def restarts_in_every_step(rank: RankSplit) -> Cause | None:
    """As `next(iter(loader))` does, which shuffles the whole dataset for one batch."""
    costs = rank.attribution.of(DATA_WAIT)
    shuffling = [
        one for one in costs if one.stack and one.stack[-1].file.endswith("data/sampler.py")
    ]
    if sum(one.seconds for one in shuffling) <= rank.parts[DATA_WAIT] / 2:
        return None
    if not all(step.phases[EPOCH] for step in rank.steps):
        return None
    line = users_line(max(shuffling, key=lambda one: one.seconds).stack)
    place = line.place if line else ""
    what = f"Every step starts the loader again{at(place)}, and so shuffles the whole dataset"
    return Cause(what, place, "make one iterator, and take batches from it", ("input",))


def input_cause(split: Split, rank: RankSplit) -> Cause:
    loader = main_loader(rank)
    if rank.parts[TRANSFER] > rank.parts[DATA_WAIT]:
        what, place = naming(rank.spots(TRANSFER), rank.parts[TRANSFER], "the transfer", rank)
        remedy = (
            "give the loader pin_memory=True, copy with non_blocking=True, and send "
            "bytes, not floats"
        )
        return Cause(what, place, remedy)
    if loader is None:
        what, place = naming(rank.spots(DATA_WAIT), rank.parts[DATA_WAIT], "the loading", rank)
        remedy = "make that cheaper, or make the batches ahead, in a DataLoader's workers"
        return Cause(
            f"{what}. It has no DataLoader, so loading was told by its functions' names",
            place,
            remedy,
        )
    if restart := restarts_in_every_step(rank):
        return restart
    both = "input", "workers"
    if loader.workers and not loader.is_persistent and rank.epochs > rank.parts[DATA_WAIT] / 2:
        what = f"The loader{at(loader.place)} starts its workers again for every epoch"
        return Cause(
            what, loader.place, "give it persistent_workers=True, or make the epochs longer", both
        )
    if loader.workers:
        reports = [one for one in split.loading if one.dataset == loader.dataset]
        busy, used = sum(one.seconds for one in reports), sum(one.cpu_seconds for one in reports)
        workers = loader.workers * len(split.ranks)
        spots = inside_loader(split.loaded(loader.dataset))
        if not spots or busy < 0.3 * min(workers, rank.facts.cpus) * (split.ended - split.began):
            what = (
                f"The workers of the loader{at(loader.place)} hardly load, so the wait is "
                "for handing batches over"
            )
            remedy = (
                "collate each batch into a few tensors, use larger batches, or give num_workers=0"
            )
            return Cause(what, loader.place, remedy, ("input",))
        # Workers that have to share a CPU aren't waiting for anything else.
        is_idle = used < 0.3 * busy * min(1, rank.facts.cpus / (workers + rank.facts.threads))
        whole, of = sum(spot.seconds for spot in spots), "the workers' loading"
    else:
        used = statistics.fmean(step.step.loading_cpu_seconds for step in rank.steps)
        spots = inside_loader((cost.stack, cost.seconds) for cost in rank.attribution.of(DATA_WAIT))
        whole, of = rank.parts[DATA_WAIT], "the loading"
        is_idle = used < 0.3 * whole
    what, place = naming(spots, whole, of, rank, loader.place)
    remedy = loading_remedy(spots[0] if spots else None, loader, rank, is_idle)
    # The experiment goes by the CPUs, so it can't try more waiting workers than those allow.
    has_enough = is_idle and loader.workers >= rank.facts.cpus // rank.facts.local_ranks
    return Cause(what, place or loader.place, remedy, ("input",) if has_enough else both)


def op_text(op: Op, total: float) -> str:
    shapes = f" on {op.shapes}" if op.shapes else ""
    passes = "with its backward pass " if 0 < op.backward_seconds < op.seconds else ""
    place = op.line.place if op.line else ""
    return f"{op.name}{shapes}{at(place)} {passes}takes {op.seconds / total:.0%}"


def compute_cause(_split: Split, rank: RankSplit) -> Cause:
    facts, inspection = rank.facts, rank.rank.inspection
    ops = [op for op in inspection.ops if op.seconds > 0] if inspection else []
    in_ops = sum(op.seconds for op in ops)
    whole = max(in_ops, inspection.compute_seconds if inspection else 0)
    calls = sum(op.calls for op in ops)
    spots = rank.spots(FORWARD, BACKWARD)
    # What only calls the backward pass says nothing of it. Hooks and custom functions have lines.
    own = [spot for spot in spots if not spot.line or spot.line.place != facts.backward_place]
    what, place = naming(own or spots, rank.area("compute"), "it", rank)
    if calls > 200 and in_ops / calls < SMALL_OP and not rank.gpu_use():
        remedy = (
            "replace the Python loop with one op on whole tensors, use a larger batch, "
            "or call torch.compile"
        )
        return Cause(f"It runs {calls:,.0f} small ops a step. {what}", place, remedy, ("compile",))
    if ops and in_ops < 0.4 * whole and facts.device == "cpu":
        what = f"Only {in_ops / whole:.0%} of it is in PyTorch's ops. {what}"
        return Cause(what, place, "make that line cheaper, or take it out of the model")
    if ops:
        what, place = (
            f"{op_text(ops[0], whole)} of it",
            ops[0].line.place if ops[0].line else facts.forward_place,
        )
    if ops and INDEXING.search(ops[0].name) and ops[0].calls >= LOOP:
        remedy = "replace the Python loop with one op on whole tensors"
        return Cause(f"{what}, in {ops[0].calls:,.0f} calls a step", place, remedy, ("compile",))
    gains_from_amp = not facts.uses_autocast and (facts.device != "cpu" or facts.cpu_has_bfloat16)
    changes = {
        "amp": "mixed precision" if gains_from_amp else "",
        "compile": "" if any(step.compilations for step in rank.rank.steps) else "torch.compile",
    }
    tried = tuple(name for name, text in changes.items() if text)
    others = f", or try {' or '.join(changes[name] for name in tried)}" if tried else ""
    return Cause(
        what, place, f"give that op less to do, with a smaller layer or input{others}", tried
    )


def launch_cause(_split: Split, rank: RankSplit) -> Cause:
    use, idle = rank.gpu_use(), rank.gpu_idle_in_compute()
    kernels = sum(use.kernels.get(phase, 0) for phase in (FORWARD, BACKWARD)) if use else 0
    spots = rank.spots(FORWARD, BACKWARD)
    own = [spot for spot in spots if not spot.line or spot.line.place != rank.facts.backward_place]
    what, place = naming(own or spots, rank.area("compute"), "the passes", rank)
    place = place or rank.facts.forward_place
    if kernels * SLOWEST_LAUNCH < idle:
        what = f"With only {kernels:,.0f} kernels a step, the host has other work. {what}"
        return Cause(what.strip(". "), place, "make that line cheaper, or take it out of the model")
    each = duration((rank.area("compute") - idle) / max(1, kernels))
    what = f"The passes launch {kernels:,.0f} kernels a step, of {each} each. {what}"
    remedy = (
        "launch fewer and larger kernels: use a larger batch, "
        'torch.compile(mode="reduce-overhead") '
        "or a CUDA graph. Mixed precision and smaller layers won't help"
    )
    is_compiled = any(step.compilations for step in rank.rank.steps)
    return Cause(what.strip(". "), place, remedy, () if is_compiled else ("compile",))


def optimizer_cause(_split: Split, rank: RankSplit) -> Cause:
    spots = rank.spots(OPTIMIZER)
    what, place = naming(spots, rank.parts[OPTIMIZER], "it", rank)
    if spots and spots[0].mentions("clip_grad"):
        return Cause(
            what, place, "clip once for all the parameters, with foreach=True, or less often"
        )
    names = " and ".join(dict.fromkeys(one.name for one in rank.facts.optimizers))
    remedy = (
        "take fewer steps for the same data, with larger or accumulated batches, or "
        "train fewer parameters"
    )
    return Cause(
        what
        if spots
        and spots[0].line
        and ".step(" not in text_of(spots[0].line)
        and not rank.attribution.is_entry(spots[0].line)
        else f"{names}.step(){at(place)} takes that time",
        place,
        remedy,
    )


def communication_cause(split: Split, rank: RankSplit) -> Cause:
    spots, gradients = rank.spots(COMMUNICATION), rank.facts.gradients
    what, place = naming(spots, rank.parts[COMMUNICATION], "it", rank)
    stacks = spots[0].stacks if spots else []
    called = [one.function for stack, _ in stacks for one in stack if COLLECTIVES.search(one.file)]
    if called or not gradients:
        name = statistics.mode(called) if called else "A collective"
        remedy = "call it less often, on fewer bytes, or with async_op=True"
        return Cause(f"{name} is called by the script. {what}", place, remedy)
    least = statistics.fmean(
        min(one.series[index][COMMUNICATION] for one in split.ranks)
        for index in range(len(rank.steps))
    )
    if least < rank.parts[COMMUNICATION] / 3:
        what = (
            f"In the all-reduce{at(place)}, each rank waits for whichever is slowest in that step"
        )
        return Cause(what, place, "give the ranks batches of equal work, and enough CPUs")
    what = (
        f"DDP's {gradients.backend} all_reduce{at(place)} averages {size(gradients.size)} of "
        f"gradients, {gradients.largest_size / gradients.size:.0%} of it for {gradients.largest}"
    )
    remedy = (
        "accumulate batches under no_sync(), compress the gradients with a DDP hook, or "
        "make an embedding sparse"
    )
    return Cause(what, place, remedy)


HOST_REMEDIES = (
    (r"gc\.collect|\bcollect\(", "remove that gc.collect(), or call it once an epoch"),
    (
        r"\.save|serialization|save_|Checkpoint|\.(dumps?|write|to_csv)\(",
        "save less often, or from another thread",
    ),
    (r"empty_cache", "remove it: the allocator reuses its cache"),
    (r"\bsleep\(", "remove the sleep, or wait in another thread"),
    (
        r"\.(item|tolist|cpu|numpy)\(",
        "work on whole tensors, and bring their values into Python only every so many steps",
    ),
    (r"deepcopy|EMA", "update in place, with torch._foreach_lerp_, or every so many steps"),
)


def host_cause(_split: Split, rank: RankSplit) -> Cause:
    if rank.validation > rank.parts[SCRIPT]:
        spot = rank.validation_spot()
        place = spot.line.place if spot and spot.line else ""
        runs = sum(bool(step.validation) for step in rank.steps)
        what = (
            f"Validation{at(place)} ran {counted(runs, 'time')} in {len(rank.steps):,} steps, "
            f"for {duration(rank.validation * len(rank.steps))} in all"
        )
        return Cause(what, place, "validate less often, or on fewer batches")
    collections = [cost for cost in rank.attribution.of(SCRIPT) if cost.phase == COLLECTING]
    called = hot_spots((cost.stack, cost.seconds) for cost in collections)
    is_called = bool(called and called[0].line and "collect" in text_of(called[0].line))
    if rank.collecting > rank.parts[SCRIPT] / 2 and not is_called:
        line = called[0].line if called else None
        what = "Python's automatic garbage collection takes most of it"
        what += f", set off mostly by {quoted(line)} at {line.place}" if line else ""
        remedy = "call gc.freeze() after the set-up, or make fewer Python objects in each step"
        return Cause(what, line.place if line else "", remedy)
    spots = rank.spots(SCRIPT)
    what, place = naming(spots, rank.parts[SCRIPT], "it", rank)
    if (
        spots
        and not spots[0].owner
        and (not spots[0].line or rank.attribution.is_entry(spots[0].line))
    ):
        remedy = (
            "that is the framework's own work in each step, so use larger batches, or "
            "log less often"
        )
        return Cause(what, place, remedy)
    fitting = (remedy for pattern, remedy in HOST_REMEDIES if spots and spots[0].mentions(pattern))
    return Cause(what, place, next(fitting, "do that every so many steps, or outside the loop"))


CAUSES: dict[str, Callable[[Split, RankSplit], Cause]] = {
    "input": input_cause,
    "compute": compute_cause,
    "launch": launch_cause,
    "optimizer": optimizer_cause,
    "communication": communication_cause,
    "host": host_cause,
}
