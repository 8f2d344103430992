"""How busy a stage keeps its GPU, and the lines that wait for it."""

import time
from collections import Counter
from collections.abc import Callable
from typing import Any

import torch
from torch.autograd.profiler import profile

from ..gpu.syncs import watching_syncs
from ..gpu.trace import activities_in, busy_seconds, busy_share
from .op_profile import take_a_few


def measure(step: Callable[[], None], iterations_a_step: int) -> dict[str, Any]:
    """As facts.hpp's GpuUse. The profiler slows the host, but not the kernels."""
    syncs: Counter[str] = Counter()
    torch.cuda.synchronize()
    with (
        profile(use_kineto=True, use_device="cuda") as seen,
        watching_syncs(torch, lambda place: syncs.update([place])),
    ):
        began = time.monotonic()
        steps = take_a_few(step)
        host_seconds = time.monotonic() - began
    activities = activities_in(seen.function_events)
    return {
        "seconds": busy_seconds(activities) / steps / max(1, iterations_a_step),
        "share_in_trace": busy_share(activities, host_seconds),
        "kernels": len(activities) / steps,
        "syncs": [{"place": place, "calls": calls / steps} for place, calls in syncs.most_common()],
    }
