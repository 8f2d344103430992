"""The usual wastes, which the split alone doesn't show."""

import statistics
from collections import defaultdict
from typing import NamedTuple

from ..messages import BACKWARD, EVAL, FORWARD, OPTIMIZER, Compilation
from ..sizing import threads_for, workers_for, workers_of
from ..startup import USUAL_COMPILATIONS
from ..steps import COMMUNICATION
from ..wording import counted, duration, size
from .attribution import users_line
from .split import RankSplit, Split

ROUND_TRIP = 20e-6  # of a value from the GPU


class Waste(NamedTuple):
    area: str  # the one that it explains, if any
    what: str
    place: str
    remedy: str
    experiments: tuple[str, ...] = ()
    is_outside_ops: bool = False  # so the area's costliest op says nothing of it


def padding(rank: RankSplit) -> Waste | None:
    batches = [one for step in rank.steps for one in step.step.padding]
    share = sum(padded for padded, _ in batches) / max(1, sum(whole for _, whole in batches))
    if share < 0.3:
        return None
    place = next(
        (loader.collate_place or loader.place for loader in rank.facts.loaders.values()), ""
    )
    return Waste(
        "compute",
        f"{share:.0%} of the positions in its batches are padding",
        place or rank.facts.forward_place,
        "group the sequences by length, as Trainer's group_by_length or a sorting batch sampler "
        "does, and pad each batch only to its longest, or pack them",
    )


def anomaly_detection(rank: RankSplit) -> Waste | None:
    if rank.facts.anomaly_place is None:
        return None
    return Waste(
        "compute",
        "autograd's anomaly detection is on, which records a traceback for every op",
        rank.facts.anomaly_place,
        "turn that off, unless you are looking for a NaN",
        is_outside_ops=True,
    )


def evaluation(rank: RankSplit) -> Waste | None:
    """In every step it can't be told from pseudo-labelling, so it isn't set apart as validation."""
    passes = [(step, span) for step in rank.steps for span in step.training if span.mode == EVAL]
    share = sum(span.seconds for _, span in passes) / len(rank.steps) / rank.seconds
    if share < 0.4:
        return None
    lines = [
        users_line(
            stack[: next((i for i, one in enumerate(stack) if "/torch/nn/" in one.file), None)]
        )
        for step, span in passes
        for sample in step.step.samples
        if 0 <= sample.time - span.start <= span.host_seconds
        for stack in [rank.rank.stacks.get(sample.stack, ())]
    ]
    return Waste(
        "compute",
        f"passes of the model in eval mode take {share:.0%} of every step",
        statistics.mode([line.place for line in lines if line] or [""]),
        "if that is validation, run it less often, or on less data",
        is_outside_ops=True,
    )


def repeated_all_reduce(rank: RankSplit) -> Waste | None:
    count = statistics.median(step.step.all_reduces for step in rank.steps)
    needed = statistics.median(step.step.optimizer_steps for step in rank.steps)
    if count <= needed or not rank.facts.gradients:
        return None
    saving = rank.parts[COMMUNICATION] * (1 - needed / count)
    return Waste(
        "communication",
        f"DDP runs its all-reduce on every micro-batch, {count:.0f} times a step",
        rank.facts.backward_place,
        "put all but the last micro-batch's forward and backward passes under `with "
        f"model.no_sync():`, which would save an estimated {duration(saving)} a step",
    )


def recompilation(rank: RankSplit) -> Waste | None:
    by_place: defaultdict[str, list[Compilation]] = defaultdict(list)
    for step in rank.rank.steps:
        for one in step.compilations:
            if one.cause != "its first use":  # the backward pass of what was counted already
                by_place[one.place].append(one)
    place, all_of_it = max(by_place.items(), key=lambda item: len(item[1]), default=("", []))
    if len(all_of_it) <= USUAL_COMPILATIONS + 1:
        return None
    function, _, line = place.rpartition(", ")
    measured = sum(one.seconds for step in rank.steps for one in step.step.compilations)
    matters = (
        measured / len(rank.steps) > 0.2 * rank.area("compute") or "limit" in all_of_it[-1].cause
    )
    seconds = sum(one.seconds for one in all_of_it[1:])
    return Waste(
        "compute" if matters else "",
        f"torch.compile recompiled {function} {counted(len(all_of_it) - 1, 'time')}, in "
        f"{duration(seconds)}, last because {all_of_it[-1].cause}",
        line,
        "keep what changes out of its guards: pass numbers as tensors, and pad to a few shapes or "
        "give dynamic=True",
        is_outside_ops=True,
    )


def unfused_optimizer(rank: RankSplit) -> Waste | None:
    unfused = [one for one in rank.facts.optimizers if one.could_be_fused]
    share = rank.parts[OPTIMIZER] / (rank.seconds + rank.validation)
    if not unfused or share < 0.15:
        return None
    name, place, _ = unfused[0]
    is_clipping = any(spot.mentions("clip_grad") for spot in rank.spots(OPTIMIZER)[:1])
    area = "optimizer" if unfused == rank.facts.optimizers and not is_clipping else ""
    return Waste(area, f"{name} isn't fused", place, f"give {name} fused=True", ("fused",))


def too_many_threads(split: Split) -> Waste | None:
    facts = split.blamed.facts
    threads, workers = facts.threads * facts.local_ranks, workers_of(facts) * facts.local_ranks
    cpus = counted(facts.cpus, "CPU")
    if threads > facts.cpus and facts.threads > 1 and facts.device == "cpu":
        return Waste(
            "compute",
            f"{threads} threads share {cpus}",
            facts.threads_place or facts.forward_place,
            f"call torch.set_num_threads({threads_for(facts)})",
            ("threads",),
        )
    # Workers that wait for a disk or a network need no CPU.
    used = sum(one.cpu_seconds for one in split.loading) / (split.ended - split.began)
    if workers > 2 * facts.cpus and used > facts.cpus / 2:
        place = max(facts.loaders.values(), key=lambda loader: loader.workers).place
        count = workers_for(facts.cpus, facts.local_ranks, workers_of(facts))
        what = f"{workers} loader workers share {cpus}"
        return Waste("input", what, place, f"give num_workers={count}", ("workers",))
    return None


def workers_take_cpus(split: Split) -> Waste | None:
    facts = split.blamed.facts
    threads = facts.threads * facts.local_ranks
    workers = counted(workers_of(facts) * facts.local_ranks, "busy loader worker")
    if facts.threads == 1 or split.taken_by_workers() < 0.1 * split.blamed.seconds:
        return None
    return Waste(
        "",
        f"{threads} threads and {workers} share {counted(facts.cpus, 'CPU')}",
        facts.threads_place,
        f"call torch.set_num_threads({threads_for(facts)})",
        ("threads",),
    )


def busy_thread(rank: RankSplit) -> Waste | None:
    key, share = rank.facts.busy_thread or (0, 0)
    line = users_line(rank.rank.stacks.get(key, ()))
    if not line or share < 0.3:
        return None
    return Waste(
        "host",
        f"another thread keeps {min(share, 1):.0%} of a CPU busy in {line.function}, and Python "
        "code there makes every op wait for the GIL",
        line.place,
        "move that thread's work to another process, or have it sleep",
    )


def forced_syncs(rank: RankSplit) -> Waste | None:
    """They cost nothing while the GPU stays busy. A few in the model don't explain its idling."""
    use = rank.gpu_use()
    if not use or not use.syncs or use.busy_seconds > 0.9 * rank.seconds:
        return None
    passes = FORWARD, BACKWARD
    in_model = [one for one in use.syncs if one.phase in passes]
    kernels = sum(use.kernels.get(phase, 0) for phase in passes)
    calls = sum(one.calls for one in in_model)
    # Without them the host would launch while the GPU works, and be spared each one's round trip.
    saving = sum(use.by_phase.get(phase, 0) for phase in passes) + calls * ROUND_TRIP
    explains = bool(in_model) and calls >= kernels / 50 and saving >= rank.gpu_idle_in_compute() / 2
    first, *others = in_model if explains else use.syncs
    more = f", as do {', '.join(one.place for one in others[:3])}" if others else ""
    return Waste(
        "launch" if explains else "",
        f"the host waits for the GPU {counted(max(1, round(first.calls)), 'time')} a step at "
        f"{first.place}{more}, and then the GPU has nothing queued",
        first.place if explains else "",
        "keep values on the GPU: call .item(), .cpu() or `if tensor` only every so many steps, use "
        "torch.where for masks, and copy from pinned memory with non_blocking=True",
        is_outside_ops=True,
    )


def growing_memory(split: Split) -> list[Waste]:
    rates: defaultdict[str, float] = defaultdict(float)
    for rank in split.ranks:
        for kind, rate in rank.growth().items():
            rates[kind] = max(rates[kind], rate)
    remedy = "look for a tensor that each step keeps, such as a loss that isn't detached"
    if any(one.step.compilations for one in split.blamed.steps):
        remedy = "that may be the code that torch.compile keeps making"
    return [
        Waste("", f"{kind} grows by {size(rate)} a step", "", remedy)
        for kind, rate in rates.items()
    ]


def wastes_of(split: Split) -> list[Waste]:
    rank = split.blamed
    found = (
        busy_thread(rank),
        recompilation(rank),
        too_many_threads(split) or workers_take_cpus(split),
        evaluation(rank),
        anomaly_detection(rank),
        padding(rank),
        repeated_all_reduce(rank),
        unfused_optimizer(rank),
        forced_syncs(rank),
    )
    return [*filter(None, found), *growing_memory(split)]


def sentence(waste: Waste) -> str:
    is_said = not waste.place or waste.place in waste.what
    return waste.what if is_said else f"{waste.what} ({waste.place})"
