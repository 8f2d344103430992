"""All the processes that this one has started, whatever sessions they have made."""

import contextlib
import ctypes
import os
import signal
import sys
from collections.abc import Iterable
from pathlib import Path

SET_CHILD_SUBREAPER = 36  # prctl(2)


def adopt_orphans() -> None:
    """So that a process whose parent has ended is still found."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def read(file: Path) -> str:
    """Empty if its process has gone."""
    try:
        return file.read_text(errors="replace")
    except OSError:
        return ""


def descendants() -> dict[int, float]:
    """With the CPU seconds of each, and of its ended children. Only Linux can list them."""
    children: dict[int, list[tuple[int, float]]] = {}
    for name in filter(str.isdigit, os.listdir("/proc") if sys.platform == "linux" else ()):  # noqa: PTH208
        # The fields of proc(5) from the third on. The name before them may hold anything.
        if fields := read(Path("/proc", name, "stat")).rpartition(")")[2].split():
            seconds = sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")
            children.setdefault(int(fields[1]), []).append((int(name), seconds))
    found = children.pop(os.getpid(), [])
    for pid, _ in found:
        found += children.pop(pid, [])
    return dict(found)


def has_loaded(library: str) -> bool:
    return any(library in read(Path(f"/proc/{pid}/maps")) for pid in descendants())


def send(pids: Iterable[int], number: int) -> None:
    for pid in pids:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.kill(pid, number)


def kill_all(known: Iterable[int]) -> None:
    """All are stopped before any is killed. One that saw another go would run its handlers."""
    stopped: set[int] = set()
    while more := {*known, *descendants()} - stopped:
        send(more, signal.SIGSTOP)
        stopped |= more
    send(stopped, signal.SIGKILL)
    with contextlib.suppress(ChildProcessError):
        for _ in stopped:
            os.wait()
