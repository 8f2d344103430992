"""Samples a body's Python stacks, for `ab` to say which line got slower."""

import faulthandler
import linecache
import os
import random
import re
import signal
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from . import places

INTERVAL = 0.0007
FRAME = re.compile(r'^  File "(.*)", line (\d+) in (.*)$', re.MULTILINE)


class Sample(NamedTuple):
    end: int  # of its text in the file of stacks
    delay: float  # from the timer's signal until Python could go on


class LineProfiler:
    """It goes by the wall clock, so a line that waits counts as one that computes does.

    Python runs a signal's handler only at the next call or loop, which after a slow operator is in
    innocent code. So faulthandler writes the stack at once, and the handler then adds the time that
    the line went on for.
    """

    def __init__(self, body: Callable[[int], object], is_wanted: Callable[[], bool]) -> None:
        self.body, self.is_wanted = body, is_wanted
        self.file = tempfile.TemporaryFile()  # noqa: SIM115 - profile() closes it
        self.chance = random.Random()
        self.samples: list[Sample] = []
        self.is_running = False
        self.due_in = INTERVAL
        self.due_at = 0.0

    def run(self, count: int) -> None:
        if not self.is_wanted():
            self.body(count)
            return
        previous = signal.signal(signal.SIGALRM, self.take_sample)
        faulthandler.register(signal.SIGALRM, self.file, all_threads=False, chain=True)
        self.is_running = True
        self.start_timer(self.due_in)
        try:
            self.body(count)
        finally:
            self.is_running = False
            self.due_in = signal.setitimer(signal.ITIMER_REAL, 0)[0] or INTERVAL
            faulthandler.unregister(signal.SIGALRM)
            signal.signal(signal.SIGALRM, previous or signal.SIG_DFL)

    def start_timer(self, seconds: float) -> None:
        self.due_at = time.perf_counter() + seconds
        signal.setitimer(signal.ITIMER_REAL, seconds)

    def take_sample(self, _signal: int, _frame: object) -> None:
        delay = time.perf_counter() - self.due_at
        self.samples.append(Sample(os.lseek(self.file.fileno(), 0, os.SEEK_CUR), delay))
        if self.is_running:  # at random, or it could keep step with the body
            self.start_timer(INTERVAL * self.chance.uniform(0.5, 1.5))

    def profile(self) -> dict[str, Any]:
        """As results/profile.hpp describes it."""
        writing = min(sample.delay for sample in self.samples)
        times: defaultdict[str, float] = defaultdict(float)
        with self.file as file:
            file.seek(0)
            for end, delay in self.samples:
                stack = file.read(end - file.tell()).decode("ascii", errors="replace")
                times[stack] += INTERVAL + delay - writing
        frames: dict[str, dict[str, object]] = {}
        stacks = [{"frames": names_of(parse(one), frames), "seconds": times[one]} for one in times]
        return {"kind": "line", "stacks": stacks, "frames": frames, "samples": len(self.samples)}


def unescaped(text: str) -> str:
    return text.encode().decode("unicode_escape", errors="replace")


def parse(stack: str) -> list[places.Frame]:
    """From the outermost inwards."""
    found: list[places.Frame] = []
    for path, number, name in reversed(FRAME.findall(stack)):
        file = unescaped(path)
        if file == __file__:  # what called the body is no part of it
            found.clear()
        if not places.is_own(file):
            found.append(places.Frame(file, int(number), unescaped(name), places.is_users(file)))
    return found


def names_of(stack: Iterable[places.Frame], frames: dict[str, dict[str, object]]) -> list[str]:
    """A line is known by its text, since an edit above it moves it."""
    names: list[str] = []
    for frame in stack:
        function = f"{frame.function} ({Path(frame.file).name})"
        names.append(function)
        if not frame.is_users:
            frames[function] = {"library": True}
            continue
        line = f"{function}: {linecache.getline(frame.file, frame.line).strip()}"
        names.append(line)
        frames[line] = {"label": f"{frame.function} ({frame.place})", "line": True}
    return names
