"""Samples a thread's Python stack from another thread.

A timer's signal would be more exact, but could interrupt the script's system calls and meet its own
handlers. A sample counts for more if it came late, which covers a call that kept the GIL.
"""

import _thread
import random
import sys
import threading
import time
from collections.abc import Callable
from types import CodeType, FrameType

from ... import places
from ..messages import Sample, Stack

# Where the script's threads fill the CPUs, a sample costs it up to 1 ms. So each hundred come more
# slowly than the last, which still leaves a short script enough.
INTERVALS, SAMPLES_AT_EACH = (0.01, 0.04, 0.125), 100
INSPECTING_INTERVAL = 0.0005
HANDOVER = 0.0002
BUSY_SHARE = 0.1  # of a CPU, for another thread


class Stacks:
    """Gives each different stack a number, so that it is described and sent once."""

    def __init__(self) -> None:
        self.keys: dict[tuple[int, ...], int] = {}
        self.frames: dict[tuple[CodeType, int], places.Frame] = {}  # which keeps the ids in use
        self.known: dict[int, Stack] = {}
        self.unsent: list[int] = []

    def key_of(self, innermost: FrameType | None) -> int:
        identity: list[int] = []
        frame = innermost
        while frame is not None:
            identity += id(frame.f_code), frame.f_lasti
            frame = frame.f_back
        key = hash(found := tuple(identity))
        if found not in self.keys:
            self.keys[found] = key
            frames = [self.describe(one) for one in places.outwards(innermost)]
            self.known[key] = tuple(one for one in reversed(frames) if not places.is_own(one.file))
            self.unsent.append(key)
        return key

    def describe(self, frame: FrameType) -> places.Frame:
        key = frame.f_code, frame.f_lineno
        if key not in self.frames:
            self.frames[key] = places.describe(frame)
        return self.frames[key]

    def take_new(self) -> dict[int, Stack]:
        keys, self.unsent = self.unsent, []
        return {key: self.known[key] for key in keys}


class Sampler:
    def __init__(self, thread: int, phase: Callable[[], str]) -> None:
        """An empty phase says that nothing is to be sampled now."""
        self.thread = thread
        self.phase = phase
        self.stacks = Stacks()
        self.samples: list[Sample] = []
        self.is_inspecting = False
        self.bell = _thread.allocate_lock()  # releasing it cuts a pause short
        self.bell.acquire()
        self.usual_handover = sys.getswitchinterval()
        self.thread_times: dict[int, float] = {}

    def start(self) -> None:
        _thread.start_new_thread(self.run, ())  # which threading.enumerate() doesn't list

    def run(self) -> None:
        chance = random.Random()
        count = 0
        while True:
            interval = INTERVALS[min(count // SAMPLES_AT_EACH, len(INTERVALS) - 1)]
            interval = INSPECTING_INTERVAL if self.is_inspecting else interval
            pause = interval * chance.uniform(0.5, 1.5)  # or it could keep step with the loop
            due = time.monotonic() + pause
            self.bell.acquire(timeout=pause)
            now, frame, phase = time.monotonic(), self.frame(), self.phase()
            if phase and now >= due:
                seconds = interval + now - due
                self.samples.append(Sample(now, phase, self.stacks.key_of(frame), seconds))
                count += not self.is_inspecting
            del frame  # or its tensors would outlive their function

    def inspect(self) -> None:
        self.is_inspecting = True
        if self.bell.locked():
            self.bell.release()

    def frame(self) -> FrameType | None:
        return sys._current_frames().get(self.thread)

    def take(self) -> list[Sample]:
        samples, self.samples = self.samples, []
        return samples

    def hasten_handover(self, hastens: bool) -> None:
        """Python code keeps the GIL for 5 ms, so a shorter stretch of it would never be sampled.

        It stays so beside another busy thread, as that wait is then part of the script's own time.
        """
        sys.setswitchinterval(HANDOVER if hastens else self.usual_handover)

    def busiest_other_thread(self, seconds: float) -> tuple[int, float] | None:
        """Its stack and its share of a CPU in those last seconds, if it is busy."""
        used = {}
        for thread in threading.enumerate():
            if thread.ident and thread.ident != self.thread and thread.native_id:
                # Linux's clock of a thread. pthread_getcpuclockid crashes for one that has ended.
                try:
                    total = time.clock_gettime(~thread.native_id << 3 | 6)
                except OSError:
                    continue
                used[thread.ident] = total - self.thread_times.get(thread.ident, 0)
                self.thread_times[thread.ident] = total
        busiest = max(used, key=used.__getitem__, default=None)
        if busiest is None or used[busiest] < BUSY_SHARE * seconds:
            return None
        return self.stacks.key_of(sys._current_frames().get(busiest)), used[busiest] / seconds
