"""Tells the user's own code from the harness's and from libraries'."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from types import FrameType

OWN = f"{Path(__file__).parent}{os.sep}"
LAUNCHER = str(Path(__file__).parents[1] / "harness_worker.py")
STANDARD = f"{Path(os.__file__).parent}{os.sep}"


def is_own(file: str) -> bool:
    return file.startswith(OWN) or file == LAUNCHER


def is_users(file: str) -> bool:
    return not (is_own(file) or file.startswith((STANDARD, "<")) or f"-packages{os.sep}" in file)


def outwards(frame: FrameType | None) -> Iterator[FrameType]:
    while frame is not None:
        yield frame
        frame = frame.f_back


def users_frame(frame: FrameType | None) -> FrameType | None:
    """The innermost one of that stack."""
    return next((one for one in outwards(frame) if is_users(one.f_code.co_filename)), None)


def users_line(frame: FrameType | None = None) -> str:
    """FILE.py:LINE, by default on the caller's stack. Empty if none of it is the user's."""
    found = users_frame(frame or sys._getframe())
    return f"{Path(found.f_code.co_filename).name}:{found.f_lineno}" if found else ""
