"""Times a callable's kernels by CUDA's events, in the two modes of harness/cuda.hpp."""

import sys
import time
from collections.abc import Callable
from itertools import repeat
from typing import Any

from .. import abi
from ..errors import MistakeError
from ..state import State
from .devices import drain_torch, why_torch_is_on_the_cpu

# In cycles of the GPU: about 50 µs, and 0.2 s.
SHORTEST_HOLD, LONGEST_HOLD = 100_000, 400_000_000


class KernelTimer:
    """For a cold call, a kernel that spins holds the stream while Python launches.

    If the GPU got to the first event before the last was recorded, the hold was too short, and the
    call is made again behind a longer one.
    """

    def __init__(self, state: State, function: Callable[[], Any], is_cold: bool) -> None:
        self.state, self.function = state, function
        self.torch = torch = sys.modules["torch"]
        self.start, self.stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        self.flush_buffer = None
        if is_cold:
            cache = torch.cuda.get_device_properties(torch.cuda.current_device()).L2_cache_size
            self.flush_buffer = torch.empty(2 * cache, dtype=torch.int8, device="cuda")
        self.hold = SHORTEST_HOLD
        self.can_hold = True
        self.timings = self.outlasted = 0

    def run(self, count: int) -> None:
        if self.flush_buffer is None:
            self.time_batch(count)
            return
        for _ in repeat(None, count):
            self.time_cold(self.flush_buffer)

    def is_steady(self) -> bool:
        """A first call may compile, and a range waits for the GPU while ranges are collected."""
        return self.timings > 0 and self.state.host.current_stage() != abi.UNTIMED

    def time_batch(self, count: int) -> None:
        function = self.function
        if self.is_steady():
            function()  # so that the first timed call follows another, as the rest do
        self.start.record()
        for _ in repeat(None, count):
            function()
        self.stop.record()
        self.report_time()

    def time_cold(self, flush_buffer: Any) -> None:
        while True:
            holds = self.can_hold and self.is_steady()
            if holds:
                self.torch.cuda._sleep(self.hold)
            flush_buffer.zero_()
            self.start.record()
            self.function()
            self.stop.record()
            if not holds or not self.start.query():
                break
            self.can_hold = self.hold < LONGEST_HOLD
            self.hold = min(4 * self.hold, LONGEST_HOLD)
        # One slow launch mustn't lengthen every later hold.
        self.hold = max(SHORTEST_HOLD, int(0.98 * self.hold))
        self.report_time()

    def report_time(self) -> None:
        self.stop.synchronize()
        seconds = self.start.elapsed_time(self.stop) / 1e3
        self.state.report_time(seconds)
        began = time.perf_counter()
        drain_torch()
        self.timings += 1
        self.outlasted += time.perf_counter() - began > 100e-6 + seconds / 10

    def report_doubts(self) -> None:
        if not self.can_hold:
            self.state.warn(
                "the callable waits for the GPU, as .item() and .cpu() do, or launches for long, "
                "so the times include the host's launches; move that to the set-up, or drop 'mode'",
                "launch",
            )
        if self.timings > 2 and 2 * self.outlasted > self.timings:
            self.state.warn(
                "the GPU was still busy after the current stream had finished, and that work isn't "
                "timed; have that stream wait for the others with wait_stream(), or give no 'mode'",
                "unwaited",
            )


def measure_kernels(state: State, function: Callable[[], Any], mode: str) -> None:
    """The callable may have the attributes `bytes`, `flops` and `precision`, for one call."""
    torch = sys.modules.get("torch")
    if torch is None:
        raise MistakeError("'mode' times PyTorch's current CUDA stream, but torch wasn't imported")
    if not torch.cuda.is_available():
        state.skip(
            f"'mode' needs CUDA. On a machine with a GPU: {why_torch_is_on_the_cpu(torch).why}"
        )
    if not torch._C._cuda_hasPrimaryContext(torch.cuda.current_device()):
        raise MistakeError(
            "'mode' times work on the current GPU, but the set-up made no tensor there; for "
            "another than the first, call torch.cuda.set_device"
        )
    timer = KernelTimer(state, function, mode == "cold")
    state.measure(timer.run, sync=drain_torch)
    state.library("torch", str(torch.__version__))
    timer.report_doubts()
    byte_count, flops = (float(getattr(function, name, 0)) for name in ("bytes", "flops"))
    state.gpu_work(byte_count, flops, str(getattr(function, "precision", "fp32")))
