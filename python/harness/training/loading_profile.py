"""Where loading a batch spends its time, in this process: by function, and by transform."""

import cProfile
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

from ..places import is_own, outwards
from ..ranges.transforms import members_of
from .interrupts import interrupting

SAMPLE_EVERY = 0.001  # seconds
SAMPLE_FOR = 0.3


def as_shares(seconds: dict[str, float], total: float, batches: int) -> list[dict[str, Any]]:
    return [
        {"name": name, "seconds": own / batches, "share": own / total}
        for name, own in seconds.items()
    ]


def place_of(code: CodeType) -> str:
    name = getattr(code, "co_qualname", code.co_name)  # with its class, from Python 3.11 on
    return f"{name} ({Path(code.co_filename).name}:{code.co_firstlineno})"


def functions(batches: Iterator[Any]) -> list[dict[str, Any]]:
    """Each one's own time in one batch."""
    profiler = cProfile.Profile()
    profiler.runcall(next, batches)
    seconds: dict[str, float] = defaultdict(float)
    for entry in profiler.getstats():
        if isinstance(entry.code, str):
            continue
        seconds[place_of(entry.code)] += entry.inlinetime
        for call in entry.calls or []:
            if isinstance(call.code, str):  # built in, so only its caller says where it is
                name = call.code.strip("<>").removeprefix("built-in method ")
                seconds[f"{name}, called by {place_of(entry.code)}"] += call.inlinetime
    return as_shares(seconds, sum(seconds.values()), 1)


def called_object(frame: FrameType | None) -> Any:
    if frame is None or frame.f_code.co_name not in ("__call__", "forward"):
        return None
    return frame.f_locals.get("self")


def transform_at(innermost: FrameType | None) -> str | None:
    """The innermost callable object on the stack, or function that a chain of transforms called.

    It goes by the stack, so it doesn't matter where the dataset keeps its transforms.
    """
    for frame in outwards(innermost):
        module = frame.f_globals.get("__name__", "")
        if is_own(frame.f_code.co_filename) or module.partition(".")[0] == "torch":
            continue
        called = called_object(frame)
        if called is not None:
            if members_of(called) is None and not module.startswith("collections"):
                return type(called).__name__
        elif members_of(called_object(frame.f_back)) is not None:
            return place_of(frame.f_code)
    return None


def transforms(batches: Iterator[Any]) -> list[dict[str, Any]]:
    """A sample counts for the time since the last, so a long native call is charged in full."""
    seconds: dict[str, float] = defaultdict(float)
    began = last = time.perf_counter()

    def sample(frame: FrameType | None) -> None:
        nonlocal last
        now = time.perf_counter()
        if name := transform_at(frame):
            seconds[name] += now - last
        last = now

    count = 0
    with interrupting(sample, SAMPLE_EVERY, SAMPLE_EVERY):
        while time.perf_counter() - began < SAMPLE_FOR:
            next(batches)
            count += 1
    return as_shares(seconds, time.perf_counter() - began, count)
