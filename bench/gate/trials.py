"""One trial of each gate."""

import json
import math
import shutil
import subprocess
import time
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import NormalDist, median
from typing import Any

from programs import BUILT, HARNESS, Command

THRESHOLD = 1.03
REPETITIONS = 10


@dataclass(frozen=True)
class Body:
    """As work.hpp has it."""

    name: str
    parts: int = 100
    period: int = 0
    stall: int = 0
    threads: int = 1
    build: str = "native"  # a folder with a plugin and a peer

    def times(self, ratio: float) -> "Body":
        return replace(self, parts=round(self.parts * ratio))

    def words(self) -> list[str]:
        numbers = (self.threads, self.parts, self.period, self.stall)
        return [str(BUILT / self.build / "peer"), self.name, *map(str, numbers)]


@dataclass(frozen=True)
class Side:
    entry: dict[str, Any]
    body: Body | None = None  # if the peer can time it too


def plugin(body: Body) -> Side:
    params = {"name": body.name, "parts": body.parts, "period": body.period, "stall": body.stall}
    return Side({"use": "gate/work", "params": params, "measure": {"threads": body.threads}}, body)


def program(body: Body) -> Side:
    executable, *args = body.words()
    return Side({"use": "gbench/run", "params": {"executable": executable, "args": args}}, body)


def command(body: Body) -> Side:
    return Side({"use": "command/run", "params": {"cmd": body.words()}}, body)


def in_python(use: str, key: str, function: str, **args: object) -> Side:
    source = f"{Path(__file__).with_name('bodies.py')}:{function}"
    return Side({"use": use, "params": {key: source, "args": args}, "measure": {"threads": 1}})


def ours(base: Side, new: Side, flags: tuple[str, ...], scratch: Path) -> dict[str, Any]:
    """The whole command's time, and the comparison's last row.

    As two checkouts do, the sides have their own copies of the plugin, at paths of unlike lengths.
    """
    suites = []
    for side, name in ((base, "base"), (new, "the-new-checkout")):
        folder = scratch / name
        folder.mkdir(exist_ok=True)
        if side.body:
            (folder / "gate.so").unlink(missing_ok=True)
            shutil.copy(BUILT / side.body.build / "gate.so", folder)
        suites.append(folder / "suite.yaml")
        suites[-1].write_text(json.dumps({"plugin_path": ["."], "benchmarks": [side.entry]}))
    words: Command = [HARNESS, "ab", *suites, "--out", scratch, "--allow-shared-files", *flags]
    start = time.perf_counter()
    result = subprocess.run(words, capture_output=True, text=True, check=False)
    elapsed = time.perf_counter() - start
    if result.returncode not in (0, 1):
        raise SystemExit(result.stdout + result.stderr)
    row = json.loads((scratch / "comparison.json").read_text())["cases"][-1]
    return {"seconds": elapsed, **row}


def mann_whitney(base: list[float], new: list[float]) -> float:
    """The two-sided p-value, by the normal approximation that SciPy uses for these sizes."""
    pairs = len(base) * len(new)
    wins = sum((b > a) + (b == a) / 2 for a in base for b in new)
    deviation = math.sqrt(pairs * (len(base) + len(new) + 1) / 12)
    return min(1.0, 2 * NormalDist().cdf((0.5 - abs(wins - pairs / 2)) / deviation))


def peer_fails(base: Body, new: Body, seconds: float, threshold: float = THRESHOLD) -> bool:
    """compare.py's test, in about that time. It has no gate, so it is lent our threshold."""

    def repetitions(body: Body) -> list[float]:
        min_time = seconds / (2 * REPETITIONS * 1.4)  # the library aims at 1.4 times that
        flags = [f"repetitions={REPETITIONS}", f"min_time={min_time}s", "format=json"]
        output = subprocess.check_output([*body.words(), *(f"--benchmark_{one}" for one in flags)])
        runs = json.loads(output)["benchmarks"]
        return [run["real_time"] for run in runs if run["run_type"] == "iteration"]

    before, after = repetitions(base), repetitions(new)
    return mann_whitney(before, after) < 0.05 and median(after) > threshold * median(before)
