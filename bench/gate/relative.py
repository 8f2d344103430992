"""Two cases of one run, a tenth apart, with one as the other's baseline."""

import json
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import mean, median

from programs import BUILT, HARNESS, Command
from table import duration, line

from gate.neighbours import neighbours

HEADER = (
    "| Body | Machine | Mean ratio | Intervals that held 1.1 | Median interval | Widest"
    " | Peer's median interval | Time a run |\n|---|---|--:|--:|--:|--:|--:|--:|"
)
TRUTH = 1.1
PEER_TRIALS = 3


def run(scratch: Path, parts: int, interleaved: bool) -> list[dict[str, dict[str, list[float]]]]:
    entry: dict[str, object] = {
        "use": "gate/work",
        "params": {"name": "cpu"},
        "matrix": {"parts": [parts, round(parts * TRUTH)]},
    }
    if interleaved:
        entry["baseline"] = ["parts"]
    suite = scratch / "suite.yaml"
    suite.write_text(json.dumps({"benchmarks": [entry]}))
    command: Command = [HARNESS, "run", suite, "--out", scratch, "--plugin-path", BUILT / "native"]
    subprocess.run(command, capture_output=True, check=True)
    return list(json.loads((scratch / "suite.json").read_text())["cases"])


def margin(low: float, high: float) -> float:
    return (high - low) / (high + low)


def row(scratch: Path, label: str, parts: int, bursts: bool, trials: int) -> str:
    """The peer is the same two cases with no baseline, and their medians' margins combined."""
    with neighbours(2 if bursts else 0):
        start = time.perf_counter()
        intervals = [run(scratch, parts, True)[1]["relative"]["ci"] for _ in range(trials)]
        elapsed = time.perf_counter() - start
        peer = [
            sum(margin(*case["time"]["ci95"]) ** 2 for case in run(scratch, parts, False)) ** 0.5
            for _ in range(PEER_TRIALS)
        ]
    margins = [margin(*interval) for interval in intervals]
    return line(
        label,
        "bursts" if bursts else "as found",
        f"{mean((low * high) ** 0.5 for low, high in intervals):.4f}",
        f"{sum(low <= TRUTH <= high for low, high in intervals)} of {trials}",
        f"±{median(margins):.2%}",
        f"±{max(margins):.2%}",
        f"±{median(peer):.1%}",
        duration(elapsed / trials),
    )


def short(scratch: Path) -> Iterator[str]:
    yield row(scratch, "CPU-bound, about 1 ms", 100, True, 100)
    yield row(scratch, "CPU-bound, about 1 ms", 100, False, 20)


def long(scratch: Path) -> Iterator[str]:
    yield row(scratch, "CPU-bound, about 10 ms", 1000, True, 20)


PARTS = {"short": short, "long": long}
