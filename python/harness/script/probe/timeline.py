"""The phases of the step in progress, on the host's clock and on a GPU's."""

import ctypes
import os
from collections import deque
from itertools import pairwise
from pathlib import Path
from threading import get_ident
from time import monotonic
from typing import Any

from ..messages import SCRIPT, TRAIN, Span, Step

Label = tuple[str, str, int]  # a span's phase, mode and loader


class DeviceClock:
    """Times spans by events on the model's stream, which are read once the GPU has reached them.

    An event ends when both the host and the work before it have got there. So the gaps add up to
    the step, and the host's time counts only where the GPU waits for it.
    """

    def __init__(self, cuda: Any, device: Any) -> None:
        self.cuda, self.device = cuda, device
        self.pool: list[Any] = []

    def record(self) -> Any:
        if self.cuda.is_current_stream_capturing():  # a CUDA graph can't hold a timed event
            return None
        event = self.pool.pop() if self.pool else self.cuda.Event(enable_timing=True)
        event.record(self.cuda.current_stream(self.device))
        return event

    def read(self, step: Step, events: list[Any], waits: bool) -> bool:
        """Puts the device's times in the step's spans. False if it hasn't finished the step."""
        if waits:
            for event in events:
                event.synchronize()
        elif not all(event.query() for event in reversed(events)):
            return False
        # Where the script changes streams, events needn't end in the order recorded.
        ends = [0.0]
        for event in events[1:]:
            ends.append(max(ends[-1], events[0].elapsed_time(event) / 1e3))
        step.spans = [
            span._replace(seconds=end - start)
            for span, (start, end) in zip(step.spans, pairwise(ends), strict=True)
        ]
        self.pool += events
        return True


class Nvtx:
    """A range for each step and each span in it, on the thread that launches the kernels."""

    def __init__(self, domain: str) -> None:
        self.library = ctypes.CDLL(str(Path(__file__).parents[4] / "modules/nvtx-ranges.so"))
        self.library.harness_nvtx_open(os.fsencode(domain))
        self.thread = get_ident()
        self.depth = 0

    def show(self, depth: int, name: str = "") -> None:
        """Ends the ranges from that depth on, and begins this one."""
        if get_ident() != self.thread:
            return
        while self.depth > depth:
            self.library.harness_nvtx_pop()
            self.depth -= 1
        if name:
            self.library.harness_nvtx_push(name.encode())
            self.depth += 1


class Timeline:
    """Phases nest, as a closure's backward pass does in its optimizer. The innermost counts."""

    def __init__(self, nvtx: Nvtx | None = None) -> None:
        self.nvtx = nvtx
        self.device: DeviceClock | None = None
        self.open: list[Label] = [(SCRIPT, TRAIN, 0)]
        self.phase = SCRIPT
        self.marks: list[tuple[Label, float]] = []
        self.events: list[Any] = []
        self.ended: deque[tuple[Step, list[Any]]] = deque()

    def enter(self, phase: str, mode: str = TRAIN, loader: int = 0) -> int:
        """Returns what leave() needs to end it, and any that were left open inside it."""
        self.open.append((phase, mode, loader))
        self.mark()
        return len(self.open) - 1

    def leave(self, depth: int) -> None:
        del self.open[depth:]
        self.mark()

    def rename(self, phase: str) -> None:
        """Of the span in progress."""
        (_, mode, loader), start = self.marks[-1]
        self.marks[-1] = (phase, mode, loader), start

    def mark(self) -> None:
        label = self.open[-1]
        self.phase = label[0]
        self.marks.append((label, monotonic()))
        if self.device:
            self.events.append(self.device.record())
        if self.nvtx:
            self.nvtx.show(1, self.phase)

    def begin_step(self, number: int) -> None:
        self.marks, self.events = [], []
        if self.nvtx:
            self.nvtx.show(0, f"step {number}")
        self.mark()

    def end_step(self, step: Step) -> None:
        self.mark()
        step.spans = [
            Span(phase, start, end - start, end - start, mode, loader)
            for ((phase, mode, loader), start), (_, end) in pairwise(self.marks)
        ]
        self.ended.append((step, self.events if all(self.events) else []))
        if self.nvtx:
            self.nvtx.show(0)

    def take_steps(self, waits: bool) -> list[Step]:
        """Those that the device has finished, or all, if it `waits` for that."""
        steps = []
        while self.ended:
            step, events = self.ended[0]
            if self.device and events and not self.device.read(step, events, waits):
                break
            steps.append(self.ended.popleft()[0])
        return steps
