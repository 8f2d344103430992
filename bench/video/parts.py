"""The parts of the video bench. Each takes a scratch folder and yields rows."""

import json
import os
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from overhead.parts import paired, run_command, timed
from peers import peer_python
from table import Row, duration

from video.datasets import H264, LARGE_H264, MPEG4, Format, write_dataset
from video.peer import SETTINGS

PEER = Path(__file__).with_name("peer.py")

# These keep glibc from mapping fresh memory for each tensor, which our pool of buffers spares us.
PEER_ENV = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": "4000000000", "OMP_NUM_THREADS": "1"}


def measure(scratch: Path, benchmark: str, params: dict[str, object], **rules: object) -> Any:
    entry = {"use": f"taco-loader/{benchmark}", "params": params, "measure": rules}
    timed(run_command(scratch, dict(entry)))
    return json.loads((scratch / "suite.json").read_text())["cases"][0]


def ours(
    scratch: Path, root: Path, samples: int, cores: int = 1, threads: int = 1, **params: object
) -> float:
    """The seconds for each of the first samples, from a loader's start and the page cache."""
    params = {"root": str(root), "samples": samples, "evict": False, **params}
    cpus = sorted(os.sched_getaffinity(0))[:cores]
    case = measure(scratch, "throughput", params, cpus=cpus, threads=threads, samples=1)
    return 1 / float(case["counters"]["cold_samples_per_second"])


def peer(setting: str, *arguments: object) -> float:
    python = peer_python("video-loaders", ["decord==0.6.0", "torchcodec==0.10.*"])
    command = [str(part) for part in (python, PEER, setting, *arguments)]
    return float(subprocess.check_output(command, env={**os.environ, **PEER_ENV}).split()[-1])


def beside_peers(
    kind: Format, samples: int, rounds: int, target: float, scratch: Path
) -> Iterator[Row]:
    root, saved = write_dataset(scratch / "dataset", kind), scratch / "saved"
    ours(scratch, root, samples, save=str(saved))
    trials = {name: peer(name, root, saved, max(1, samples // 4), "check") for name in SETTINGS}
    sides: dict[str, Callable[[], float]] = {"ours": partial(ours, scratch, root, samples)}
    for library in ("decord", "torchcodec"):
        best = min((name for name in trials if name.startswith(library)), key=trials.__getitem__)
        sides[best] = partial(peer, best, root, saved, samples)

    times: dict[str, list[float]] = {name: [] for name in sides}
    for turn in range(rounds):
        for name in reversed(sides) if turn % 2 else sides:
            times[name].append(sides[name]())
    own = times.pop("ours")
    for rank, name in enumerate(sorted(times, key=lambda name: median(times[name]))):
        ratio = median(theirs / mine for theirs, mine in zip(times[name], own, strict=True))
        what = f"A sample of {kind} on one core (peer: {name})"
        wanted = f"≥ {target}× as fast" + (", as it is the slower peer" if rank else "")
        their_time = duration(median(times[name]))
        yield Row(what, duration(median(own)), wanted, ratio >= target, their_time, ratio)


def on_two_cores(kind: Format, samples: int, pairs: int, scratch: Path) -> Iterator[Row]:
    root = write_dataset(scratch / kind.name, kind)
    for how, two in (
        ("two workers", partial(ours, scratch, root, samples, 2, workers=2)),
        ("two threads for its cameras", partial(ours, scratch, root, samples, 2, threads=2)),
    ):
        alone, shared, ratio = paired(partial(ours, scratch, root, samples), two, pairs)
        what = f"A sample of {kind} with {how} (peer: one thread)"
        yield Row(what, duration(shared), "≥ 1.7× as fast", ratio >= 1.7, duration(alone), ratio)


def cores(scratch: Path) -> Iterator[Row]:
    yield from on_two_cores(H264, samples=30, pairs=5, scratch=scratch)
    yield from on_two_cores(MPEG4, samples=100, pairs=5, scratch=scratch)


def memory(scratch: Path) -> Iterator[Row]:
    root = write_dataset(scratch / "dataset", MPEG4)
    params = {"root": str(root), "workers": 2, "masks": True, "evict": False}
    few, many = (
        measure(scratch, "throughput", {**params, "samples": samples})["peak_memory"]
        for samples in (100, 1000)
    )
    what = "Peak memory for 2,000 samples, with masks and two workers (peer: for 200)"
    ratio = many / few
    yield Row(
        what, f"{many / 1e6:.0f} MB", "within 5%", ratio <= 1.05, f"{few / 1e6:.0f} MB", ratio
    )


def index(scratch: Path) -> Iterator[Row]:
    rows = 25_000
    root = write_dataset(scratch / "dataset", MPEG4, rows)
    for masks, files in ((False, 13), (True, 25)):
        params = {"root": str(root), "masks": masks, "probe": 1, "scan_limit": 0}
        runs = [measure(scratch, "info", params)["counters"] for _ in range(5)]
        seconds = median(run["index_time"] for run in runs)
        what = f"Indexing {runs[0]['sequences']:,.0f} rows, and looking for {files} files of each"
        yield Row(what, duration(seconds), "< 1 s", seconds < 1 and runs[0]["sequences"] == rows)


PARTS: dict[str, Callable[[Path], Iterator[Row]]] = {
    "h264": partial(beside_peers, H264, 20, 5, 1.5),
    "h264-large": partial(beside_peers, LARGE_H264, 4, 3, 1.5),
    "mpeg4": partial(beside_peers, MPEG4, 40, 7, 1.2),
    "cores": cores,
    "cores-large": partial(on_two_cores, LARGE_H264, 8, 3),
    "memory": memory,
    "index": index,
}
