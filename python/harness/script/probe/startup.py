"""What each of the script's Python processes gets, before any of its own code runs."""

import importlib
import io
import pickle
import sys
from pathlib import Path
from types import TracebackType
from typing import Any

from ...errors import traceback_of
from ...imports import after_import
from ...places import users_line
from .. import notes
from ..messages import SCRATCH, SETTINGS, Settings


class EmptyInput(io.TextIOWrapper):
    """Standard input, which is empty. input() and pdb read it through these methods too."""

    reads = 0

    def notice(self) -> None:
        self.reads += 1
        if self.reads <= notes.INSISTENT_READS:
            notes.write(notes.INPUT, users_line())

    def read(self, *size: Any) -> str:
        self.notice()
        return super().read(*size)

    def readline(self, *size: Any) -> str:  # type: ignore[override]
        self.notice()
        return super().readline(*size)


def note_crashes() -> None:
    """A launcher such as torchrun buries a rank's traceback under its own, and the other ranks'."""
    show = sys.excepthook

    def note(kind: type[BaseException], error: BaseException, stack: TracebackType | None) -> None:
        notes.write(notes.CRASH, traceback_of(error))
        show(kind, error, stack)

    sys.excepthook = note


def start(folder: Path) -> None:
    settings: Settings = pickle.loads((folder / SETTINGS).read_bytes())
    notes.write(notes.PYTHON, sys.executable)
    note_crashes()
    if sys.stdin and Path("/dev/stdin").is_char_device():  # and so not the command's own pipe
        sys.stdin = EmptyInput(io.BufferedReader(io.FileIO(0, closefd=False)), sys.stdin.encoding)
    if settings.redirects:
        from . import checkpoints, trackers

        checkpoints.redirect(folder / SCRATCH)
        trackers.take_offline(folder / SCRATCH)

    def install(_torch: object) -> None:
        importlib.import_module(".hooks", __package__).install(folder, settings)

    after_import("torch", install)
