"""Tells the user's own code from the harness's and from libraries'."""

import os
import sys
from abc import ABCMeta
from collections.abc import Iterator
from pathlib import Path
from types import FrameType
from typing import NamedTuple

OWN = f"{Path(__file__).parent}{os.sep}"
LAUNCHER = str(Path(__file__).parents[1] / "harness_worker.py")
STANDARD = f"{Path(os.__file__).parent}{os.sep}"
COMMANDS = f"{Path(sys.executable).parent}{os.sep}"  # those that packages install, such as torchrun


class Frame(NamedTuple):
    file: str
    line: int
    function: str  # with its class
    is_users: bool

    @property
    def place(self) -> str:
        return f"{Path(self.file).name}:{self.line}"


def is_own(file: str) -> bool:
    return file.startswith(OWN) or file == LAUNCHER


def is_users(file: str) -> bool:
    is_library = file.startswith((STANDARD, COMMANDS, "<")) or f"-packages{os.sep}" in file
    return not (is_own(file) or is_library or f"{os.sep}torchinductor_" in file)


def describe(frame: FrameType) -> Frame:
    code = frame.f_code
    name = getattr(code, "co_qualname", None)
    if name is None:  # before Python 3.11
        owners = (one for one in list(frame.f_globals.values()) if type(one) in (type, ABCMeta))
        methods = (vars(one).get(code.co_name) for one in owners)
        found = (one for one in methods if getattr(one, "__code__", None) is code)
        name = getattr(next(found, None), "__qualname__", code.co_name)
    file = code.co_filename
    whole = file if file.startswith("<") else str(Path(file).absolute())
    return Frame(whole, frame.f_lineno or code.co_firstlineno, str(name), is_users(file))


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
