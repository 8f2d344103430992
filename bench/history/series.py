"""`harness history` on made-up series, whose changes are known."""

import json
import random
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime, timedelta
from pathlib import Path

from programs import HARNESS
from table import duration, line

from history import peer

RUNS, SERIES, PEER_SERIES = 200, 1000, 100
NOISE, THRESHOLD = 0.02, 0.03
STATISTICS = ("median", "mean", "stddev", "min", "max", "p10", "p90", "p99")

type Changes = list[tuple[int, float]]  # each one's position and ratio


def noise(count: int, correlation: float, spikes: float = 0) -> list[float]:
    values = [random.gauss()]
    while len(values) < count:
        values.append(correlation * values[-1] + (1 - correlation**2) ** 0.5 * random.gauss())
    return [
        1 + NOISE * one + (random.random() < spikes) * random.uniform(0.1, 0.5) for one in values
    ]


def case_text(index: int, time: float, processes: str) -> str:
    case = {"id": str(index), "status": "ok", "time": dict.fromkeys(STATISTICS, time)}
    figures = {"peak_memory": 1 << 24, "counters": {"items": 1 / time}}
    return f'{json.dumps(case | figures)[:-1]}, "processes": [{processes}]}}'


def store(folder: Path, series: Sequence[Sequence[float]], samples: int = 0) -> None:
    process = json.dumps({"iterations": 1, "samples": [random.random() for _ in range(samples)]})
    processes = ",".join([process] * 5 if samples else [])
    for run, values in enumerate(zip(*series, strict=True)):
        date = (datetime(2026, 1, 1) + timedelta(hours=run)).isoformat() + "Z"
        cases = (case_text(index, value, processes) for index, value in enumerate(values))
        header = f'"schema": "harness.results/1", "suite": "s", "date": "{date}"'
        (folder / f"{run}.json").write_text(f'{{{header}, "cases": [{",".join(cases)}]}}')


def ours(series: list[list[float]], scratch: Path) -> list[Changes]:
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        store(Path(folder), series)
        words = [str(HARNESS), "history", folder, "--json", "-"]
        run = subprocess.run(words, cwd=scratch, capture_output=True, check=True)
    found: list[Changes] = [[] for _ in series]
    for change in json.loads(run.stdout)["changes"]:
        if change["metric"] == "time":
            found[int(change["id"])].append((change["run"], change["ratio"]))
    return found


def row(
    label: str,
    level: Callable[[int, int], float],
    counts: Callable[[Changes, int], bool],
    shape: tuple[float, float],
    scratch: Path,
) -> str:
    """`level` is the true one of a run. Both functions are given the series' own place too."""
    places = [random.randrange(RUNS // 10, RUNS - RUNS // 10) for _ in range(SERIES)]
    series = [
        [level(run, place) * one for run, one in enumerate(noise(RUNS, *shape))] for place in places
    ]
    # asv's steps have no threshold, so it is lent ours, but for those of a creep.
    theirs = peer.steps(series[:PEER_SERIES])
    if "creep" not in label:
        theirs = [[one for one in steps if abs(one[1] - 1) > THRESHOLD] for steps in theirs]
    cells = (
        f"{sum(map(counts, found, places)):,} of {len(found):,}"
        for found in (ours(series, scratch), theirs)
    )
    return line(label, *cells, "")


def detection(scratch: Path) -> Iterator[str]:
    shapes = {"independent": (0, 0), "autocorrelated": (0.5, 0), "with spikes": (0, 0.03)}
    for name, shape in shapes.items():
        yield row(
            f"A false change, {name}", lambda *_: 1, lambda found, _: bool(found), shape, scratch
        )
    for name, shape in shapes.items():
        yield row(
            f"A step of +5% found within 2 runs, {name}",
            lambda run, place: 1.05 if run >= place else 1,
            lambda found, place: any(abs(run - place) <= 2 and ratio > 1 for run, ratio in found),
            shape,
            scratch,
        )
    for name, shape in shapes.items():
        yield row(
            f"A creep of 10% found, {name}",
            lambda run, _: 1 + 0.1 * run / RUNS,
            lambda found, _: any(ratio > 1 for _, ratio in found),
            shape,
            scratch,
        )


def scale(scratch: Path) -> Iterator[str]:
    """A tenth of the cases have a step in every hundred runs."""
    for runs in (100, 1000):
        series = [
            [
                one * 1.1 ** ((run + 50) // 100 % 2 * (case < 10))
                for run, one in enumerate(noise(runs, 0.5))
            ]
            for case in range(100)
        ]
        with tempfile.TemporaryDirectory(dir=scratch) as folder:
            store(Path(folder), series, samples=200)
            size = sum(file.stat().st_size for file in Path(folder).iterdir())
            words = ["time", "--format=%e %M", str(HARNESS), "history", folder]
            run = subprocess.run(words, cwd=scratch, capture_output=True, text=True, check=True)
        seconds, kib = map(float, run.stderr.splitlines()[-1].split())
        used = f"{duration(seconds)}, {kib * 1024 / 1e6:.0f} MB"
        yield line(f"{runs:,} runs of 100 cases", used, "", f"{size / 1e6:,.0f} MB of files")
