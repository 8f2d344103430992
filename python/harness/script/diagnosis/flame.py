"""Sampled stacks, as the profiles that results/profile.hpp describes."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ...line_profile import names_of
from ...places import Frame
from ..messages import COLLECTING
from .attribution import VALIDATION, Attribution, under_loader
from .split import Split

MOST_STACKS = 400
PASSAGES = ("._wrapped_call_impl", "._call_impl", ".decorate_context")


def profile_for_culprits(attribution: Attribution) -> dict[str, Any]:
    frames: dict[str, dict[str, object]] = {}
    stacks = [
        {"frames": names_of(cost.stack, frames), "seconds": cost.seconds}
        for cost in attribution.costs
        if cost.part != VALIDATION
    ]
    return {"kind": "line", "stacks": stacks, "frames": frames, "samples": attribution.sample_count}


def labels(stack: Iterable[Frame]) -> list[str]:
    return [
        f"{frame.function} ({frame.place if frame.is_users else Path(frame.file).name})"
        for frame in stack
        if not frame.function.endswith(PASSAGES)
    ]


def profile_for_flame_graph(split: Split) -> dict[str, Any]:
    times: defaultdict[tuple[str, ...], float] = defaultdict(float)
    for part, phase, stack, seconds in split.blamed.attribution.costs:
        times[(part, *labels(stack), *([COLLECTING] if phase == COLLECTING else []))] += seconds
    for stack, seconds in split.loaded():
        times[("beside it, in the loader's workers", *labels(under_loader(stack)))] += seconds
    kept: defaultdict[tuple[str, ...], float] = defaultdict(float)
    for place, (frames, seconds) in enumerate(sorted(times.items(), key=lambda item: -item[1])):
        kept[frames if place < MOST_STACKS else frames[:1]] += seconds
    stacks = [{"frames": frames, "seconds": seconds} for frames, seconds in kept.items() if seconds]
    return {"kind": "line", "stacks": stacks}
