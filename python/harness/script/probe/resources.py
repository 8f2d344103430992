"""The CPUs, ranks and memory of this process."""

import contextlib
import ctypes
import math
import os
from pathlib import Path

import torch


def cpu_quotas() -> list[float]:
    """Those of its control group and of the groups above, in either version of them."""

    def words(file: Path) -> list[str]:
        return file.read_text().split() if file.exists() else []

    top, quotas = Path("/sys/fs/cgroup"), []
    for entry in words(Path("/proc/self/cgroup")):
        group = Path(entry.split(":", 2)[-1].lstrip("/"))
        for folder in (group, *group.parents):
            old = top / "cpu" / folder
            quota = words(top / folder / "cpu.max") or [
                *words(old / "cpu.cfs_quota_us"),
                *words(old / "cpu.cfs_period_us"),
            ]
            if quota and quota[0].isdigit():
                quotas.append(int(quota[0]) / int(quota[1]))
    return quotas


def usable_cpus() -> int:
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min([allowed or 1, *map(math.ceil, cpu_quotas())])


def ranks() -> tuple[int, int]:
    """Its own, and how many there are on this machine."""
    distributed = torch.distributed
    if distributed.is_available() and distributed.is_initialized():
        local = os.environ.get("LOCAL_WORLD_SIZE") or os.environ.get("SLURM_NTASKS_PER_NODE", "")
        return distributed.get_rank(), int(
            local
        ) if local.isdigit() else distributed.get_world_size()
    rank, local = os.environ.get("RANK", ""), os.environ.get("LOCAL_WORLD_SIZE", "")
    return int(rank) if rank.isdigit() else 0, int(local) if local.isdigit() else 1


def cpu_has_bfloat16() -> bool:
    return bool(
        torch.backends.mkldnn.is_available() and torch.ops.mkldnn._is_mkldnn_bf16_supported()
    )


class MallocInfo(ctypes.Structure):
    """glibc's struct mallinfo2, whose ninth field is the bytes of the free chunks."""

    _fields_ = (
        ("before", ctypes.c_size_t * 8),
        ("free", ctypes.c_size_t),
        ("after", ctypes.c_size_t),
    )


def kept_by_malloc() -> int:
    """Bytes that were freed and not given back. Only glibc 2.33 and later say."""
    mallinfo = getattr(ctypes.CDLL(None), "mallinfo2", None)
    if mallinfo is None:
        return 0
    mallinfo.restype = MallocInfo
    return int(mallinfo().free)


def memory() -> dict[str, int]:
    """The host's leaves out mapped files, which grow as a dataset is read, and what malloc keeps
    for reuse, which comes and goes by tens of megabytes and would hide a leak."""
    used = {}
    with contextlib.suppress(OSError):
        _, resident, shared, *_ = map(int, Path("/proc/self/statm").read_bytes().split())
        used["memory"] = (resident - shared) * os.sysconf("SC_PAGE_SIZE") - kept_by_malloc()
    if torch.cuda.is_initialized():
        used["GPU memory"] = torch.cuda.memory_allocated()
    return used


def displaced_seconds() -> float:
    """The time that its threads have been ready to run, and had no CPU. Only Linux counts that."""
    total = 0
    for file in Path("/proc/self/task").glob("*/schedstat"):
        with contextlib.suppress(OSError):
            total += int(file.read_bytes().split()[1])
    return total / 1e9


def forget_peak_memory() -> None:
    """So that what the start-up needed doesn't hide what the steps do. proc(5) describes this."""
    with contextlib.suppress(OSError):
        Path("/proc/self/clear_refs").write_text("5")
