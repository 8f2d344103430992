"""What a GPU did, by its own timestamps, from the events of PyTorch's profiler."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

USER_SCOPE = 7  # at::RecordScope's


class Activity(NamedTuple):
    """A kernel, a copy or a fill. Times are seconds since the profiler started."""

    start: float
    end: float
    launched_at: float


def drop_repeated_kernels(events: Sequence[Any]) -> None:
    """CUPTI's own records, such as "Command Buffer Full", take the id of the op that they are in.
    PyTorch then gives them that op's kernels too. The events are in the order in which they began.
    """
    seen = set()
    for event in events:
        if event.kernels and event.id in seen:
            event.kernels = []
        elif event.kernels:
            seen.add(event.id)


def activities_in(events: Sequence[Any], with_nccl: bool = True) -> list[Activity]:
    """An activity has the id of the CUDA call that launched it, be that a whole graph's launch."""
    on_host = [one for one in events if one.device_type.name == "CPU"]
    launches = {one.id: one.time_range.start for one in on_host if one.name.startswith("cu")}
    # The profiler repeats each record_function on the GPU's timeline, where it spans the gaps too.
    labels = {one.name for one in on_host if one.scope == USER_SCOPE}
    return [
        Activity(
            one.time_range.start / 1e6,
            one.time_range.end / 1e6,
            launches.get(one.id, one.time_range.start) / 1e6,
        )
        for one in events
        if one.device_type.name == "CUDA" and one.name not in labels
        if with_nccl or not one.name.startswith("nccl")
    ]


def busy_seconds(activities: Iterable[Activity]) -> float:
    """Those that overlap, on several streams, count once."""
    total, busy_until = 0.0, float("-inf")
    for start, end, _ in sorted(activities):
        total += max(0, end - max(start, busy_until))
        busy_until = max(busy_until, end)
    return total


def busy_share(activities: Sequence[Activity], host_seconds: float) -> float:
    """Of steps that took the host so long. The GPU may lag behind it, and take longer.

    The profiler slows only the host, so without it the share is at least as high, however these
    steps differ from the others.
    """
    if not activities:
        return 0
    extent = max(one.end for one in activities) - min(one.start for one in activities)
    return busy_seconds(activities) / max(extent, host_seconds)
