"""Finds the line at which a rare, long step spends its time."""

import statistics
from collections.abc import Callable
from contextlib import AbstractContextManager
from types import FrameType
from typing import Any

from ..places import outwards, users_line
from .interrupts import interrupting

STALL_FROM = 3  # times the median, as in the diagnosis
WORTH_FINDING = 0.1  # of all the time
IN_MODEL = ("torch.nn.modules.", "torch.autograd", "torch.optim.")


def locate(
    timed: list[float], step: Callable[[Callable[[], AbstractContextManager[None]]], None]
) -> dict[str, Any] | None:
    """Takes steps until one stalls as the `timed` ones did, and looks at it halfway through.

    `step` must enter what it is given around all but its waiting for data.
    """
    usual = statistics.median(timed)
    excess = sum(seconds - usual for seconds in timed if seconds > STALL_FROM * usual)
    if excess < WORTH_FINDING * sum(timed):
        return None
    found: dict[str, Any] = {}

    def look(frame: FrameType | None) -> None:
        modules = (one.f_globals.get("__name__", "") for one in outwards(frame))
        if line := users_line(frame):
            found.update(line=line, in_model=any(name.startswith(IN_MODEL) for name in modules))

    for _ in timed:
        step(lambda: interrupting(look, after=(usual + max(timed)) / 2))
        if found:
            return found
    return None
