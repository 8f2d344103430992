"""Runs two scripts in turns, so that the machine's changes of pace fall on both."""

import contextlib
import itertools
import os
import signal
import statistics
import subprocess
import time
from pathlib import Path

import psutil
from programs import Command

TURN = 0.7  # seconds


class Side:
    def __init__(self, command: Command, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        self.ends = folder / "ends.txt"
        self.ends.unlink(missing_ok=True)
        self.turns: list[tuple[float, float]] = []
        quiet = subprocess.DEVNULL
        self.process = subprocess.Popen(command, cwd=folder, stdout=quiet, stderr=quiet)
        self.send(signal.SIGSTOP)

    def send(self, number: int) -> None:
        with contextlib.suppress(psutil.NoSuchProcess):
            first = psutil.Process(self.process.pid)
            for process in [first, *first.children(recursive=True)]:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(process.pid, number)

    def take_turn(self, seconds: float) -> None:
        self.send(signal.SIGCONT)
        start = time.monotonic()
        time.sleep(seconds)
        self.turns.append((start, time.monotonic()))
        self.send(signal.SIGSTOP)

    def mean_steps(self) -> list[float | None]:
        """In each turn, of the steps that lay wholly inside it."""
        ends = list(map(float, self.ends.read_text().split()))
        inside = [[end for end in ends if start < end < stop] for start, stop in self.turns]
        return [
            (some[-1] - some[0]) / (len(some) - 1) if len(some) > 1 else None for some in inside
        ]


def ratios_in_turns(first: Command, second: Command, scratch: Path) -> list[float]:
    """The second's step over the first's, in neighbouring turns. Both keep a common.Clock."""
    sides = Side(first, scratch / "first"), Side(second, scratch / "second")
    for count in itertools.count():
        running = [side for side in sides if side.process.poll() is None]
        if not running:
            break
        for side in running[:: 1 if count % 2 else -1]:
            side.take_turn(TURN)
    pairs = zip(sides[0].mean_steps(), sides[1].mean_steps(), strict=False)
    return [after / before for before, after in pairs if before and after]


def centre_and_margin(ratios: list[float]) -> tuple[float, float]:
    """Their geometric mean, and two of its standard errors."""
    return statistics.geometric_mean(ratios), 2 * statistics.stdev(ratios) / len(ratios) ** 0.5
