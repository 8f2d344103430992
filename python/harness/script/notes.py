"""A file in which any of a script's Python processes, with or without PyTorch, says what it met."""

import json
import os
from pathlib import Path
from typing import NamedTuple

from .messages import FOLDER, NOTES

PYTHON, OLD_PYTHON, INPUT, CRASH = "python", "old python", "input", "crash"
REDIRECTED, TRACKER = "redirected", "tracker"

INSISTENT_READS = 3  # of its input, after which a script is taken to need some

open_unredirected = os.open


class Note(NamedTuple):
    kind: str
    text: str
    process: int


def write(kind: str, text: str, folder: str = os.environ.get(FOLDER, "")) -> None:
    """`folder` is read early, since a script may clear its environment."""
    file = open_unredirected(Path(folder, NOTES), os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    os.write(file, f"{json.dumps([kind, text, os.getpid()])}\n".encode())
    os.close(file)


def read(folder: Path, kind: str) -> list[Note]:
    file = folder / NOTES
    lines = file.read_text().split("\n")[:-1] if file.exists() else []
    return [note for line in lines if (note := Note(*json.loads(line))).kind == kind]
