"""Gives the host a step's time, its parts as ranges, and its spans for the timeline."""

from .. import abi
from ..host import Host
from ..state import State
from . import notes
from .messages import COLLECTING, EPOCH, SCRIPT, Span
from .running import Script
from .steps import DATA_WAIT, TimedStep, part_of

EPOCH_BOUNDARIES = "epoch boundaries"
SHORTEST_SHOWN = 20e-6  # most gaps between two phases would only crowd the timeline


def report_parts(host: Host, step: TimedStep, parts: dict[str, float]) -> None:
    if not host.wants(abi.RANGE_BEGIN):
        return
    inner = {
        (DATA_WAIT, EPOCH_BOUNDARIES): step.phases[EPOCH],
        (SCRIPT, COLLECTING): step.collecting,
    }
    for path, seconds in (*(((part,), one) for part, one in parts.items()), *inner.items()):
        if seconds > 0:
            host.span("", list(path), seconds, abi.OFF_THE_TIMELINE)


def report_spans(host: Host, rank: int, number: int, step: TimedStep) -> None:
    def report(name: str, first: Span, last: Span) -> None:
        end = last.start + last.host_seconds
        host.span(f"rank {rank}", [name], end - first.start, end)

    report(f"step {number}", step.step.spans[0], step.step.spans[-1])
    for span in step.step.spans:
        if span.host_seconds >= SHORTEST_SHOWN:
            name = EPOCH_BOUNDARIES if span.phase == EPOCH else part_of(span.phase)
            is_apart = step.validation and span in step.validation
            report(f"validation: {name}" if is_apart else name, span, span)


def report_timeline(host: Host, script: Script, number: int) -> None:
    if not host.wants(abi.SPAN):
        return
    for rank in script.ranks:
        if number < len(rank.steps):
            previous = rank.steps[number - 1] if number > 1 else None
            report_spans(host, rank.facts.rank, number, TimedStep(rank.steps[number], previous))


def name_gpus(state: State, script: Script) -> None:
    """The host reads their state each time."""
    for gpu in {rank.facts.gpu for rank in script.ranks} - {""}:
        state.use_gpu(gpu)


def report_device(state: State, script: Script) -> None:
    facts = script.ranks[0].facts
    if facts.device == "cpu":
        meant = "the optimizer's parameters are there; move the model and the batches to the GPU. "
        unmeant = "If the script tries to, `harness doctor` says why PyTorch can't"
        (state.note if facts.gpu_is_hidden else state.warn)(
            facts.lacks_gpu or meant + unmeant, "unused-gpu"
        )
    elif facts.device != "cuda":
        state.warn(
            f"on {facts.device} the parts of a step are the host's times, so the GPU's work counts "
            "wherever the script next waits for it",
            "profile",
        )


def experiment_data(script: Script) -> dict[str, object]:
    """As plugins/python/script_facts.hpp describes it."""
    script.collect_losses()
    facts, folder = script.ranks[0].facts, script.launch.folder
    return {
        "change": facts.change,
        "place": facts.change_place,
        "losses": script.ranks[0].losses or [],
        "redirected": sorted({one.text for one in notes.read(folder, notes.REDIRECTED)})[:100],
        "trackers": sorted({one.text for one in notes.read(folder, notes.TRACKER)}),
    }
