"""The parts of the gate bench. Each takes a scratch folder and yields rows.

Every trial is kept under build/bench/gate-trials as it ends, so a part that is cut short goes on
from there. Remove that folder to measure afresh.
"""

import json
import re
import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import mean
from typing import Any

from programs import BUILT
from table import duration, line

from gate.neighbours import neighbours
from gate.trials import Body, Side, command, in_python, ours, peer_fails, plugin, program

HEADER = (
    "| Body | True change | Gates failed | Peer's | Undecided | Intervals that missed"
    " | Time a case | Longest |\n|---|---|--:|--:|--:|--:|--:|--:|"
)
KEPT = BUILT / "gate-trials"
TEN_SECONDS = ("--measure", "max_time=10s")
CPU = Body("cpu")


@dataclass(frozen=True)
class Trials:
    body: str
    change: str
    base: Side
    new: Side
    count: int
    peer_count: int = 0
    ratio: float | None = None  # the true one, of the typical time
    flags: tuple[str, ...] = ()
    threshold: float = 0.03
    culprit: str | None = None  # the gate then counts as failed only if this is the first

    @property
    def file(self) -> Path:
        return KEPT / (re.sub(r"[^\w.]+", "-", f"{self.body} {self.change}") + ".jsonl")

    def kept(self) -> list[dict[str, Any]]:
        text = self.file.read_text() if self.file.exists() else ""
        return [json.loads(one) for one in text.splitlines()]

    def run(self, scratch: Path) -> list[dict[str, Any]]:
        KEPT.mkdir(exist_ok=True)
        flags = (*self.flags, "--threshold", f"{self.threshold:.2%}")
        flags += () if self.culprit else ("--no-profile",)
        with neighbours(2):
            for index in range(len(self.kept()), self.count):
                trial = ours(self.base, self.new, flags, scratch)
                # The peer's trials are spread evenly among ours.
                is_due = index * self.peer_count % self.count < self.peer_count
                if is_due and self.base.body and self.new.body:
                    bodies = self.base.body, self.new.body
                    trial["peer"] = peer_fails(*bodies, trial["seconds"], 1 + self.threshold)
                with self.file.open("a") as file:
                    file.write(json.dumps(trial) + "\n")
        return self.kept()

    def has_failed(self, trial: dict[str, Any]) -> bool:
        first = (trial.get("culprits") or [{"name": ""}])[0]["name"]
        return bool(trial["fails"]) and (self.culprit or "") in first

    def row(self, scratch: Path) -> str:
        trials = self.run(scratch)
        peer = [trial["peer"] for trial in trials if "peer" in trial]
        times = [trial["seconds"] for trial in trials]
        missed = sum(not one["ci"][0] <= (self.ratio or 1) <= one["ci"][1] for one in trials)
        return line(
            self.body,
            self.change,
            f"{sum(map(self.has_failed, trials))} of {len(trials)}",
            f"{sum(peer)} of {len(peer)}" if peer else "",
            str(sum(trial["verdict"] == "inconclusive" for trial in trials)),
            str(missed) if self.ratio else "",
            duration(mean(times)),
            duration(max(times)),
        )


def chase(times_l2: float) -> Body:
    size = Path("/sys/devices/system/cpu/cpu0/cache/index2/size").read_text().strip()
    return Body(f"memory:{round(int(size.removesuffix('K')) * times_l2)}")


def identical(label: str, body: Body, count: int, flags: tuple[str, ...] = TEN_SECONDS) -> Trials:
    return Trials(label, "None", plugin(body), plugin(body), count, count // 10, 1, flags)


def slower(
    label: str, body: Body, ratio: float, count: int, kind: Callable[[Body], Side] = plugin
) -> Trials:
    sides = kind(body), kind(body.times(ratio))
    return Trials(label, f"{ratio - 1:+.0%}", *sides, count, count // 5, ratio)


def at_l2() -> list[Trials]:
    return [identical("Memory, L2's size", chase(1), 100)]


def other_bodies() -> list[Trials]:
    return [
        identical("CPU, under `--strict`", CPU, 30, ("--strict",)),
        identical("Memory, half of L2", chase(0.5), 30),
        identical("Memory, twice L2", chase(2), 30),
        identical("Memory, 16 times L2", chase(16), 30),
        identical("Memory, 512 KiB of the plugin's file", Body("table"), 30),
        identical("LibTorch, two threads", Body("torch", 20, threads=2, build="torch"), 30),
    ]


def changes() -> list[Trials]:
    return [
        slower("Memory, L2's size", chase(1), 1.1, 20),
        slower("Memory, L2's size", chase(1), 1.05, 20),
        slower("Memory, 16 times L2", chase(16), 1.1, 5),
        slower("Memory, 16 times L2", chase(16), 1.05, 3),
        replace(slower("CPU, with a threshold of 0.5%", CPU, 1.01, 20), threshold=0.005),
        slower("CPU, through `gbench`", CPU, 1.1, 10, program),
        replace(slower("A command of 20 ms", CPU.times(20), 1.1, 10, command), ratio=None),
    ]


def hidden() -> list[Trials]:
    def stalls(period: int, stall: int, count: int) -> Trials:
        change = f"Total {stall / period:+.0%}, by a stall every {period:,} calls"
        new = plugin(replace(CPU, period=period, stall=stall))
        return Trials("CPU", change, plugin(CPU), new, count, 1)

    sides = (
        in_python("torch-train/loss", "model", "classifier", leaks=one) for one in (False, True)
    )
    base, new = sides
    leak = Trials("PyTorch step", "Leaks 192 KiB", base, new, 2, flags=("--metric", "peak_memory"))
    return [
        stalls(10, 1, 10),
        stalls(100, 100, 3),
        stalls(300, 300, 3),
        stalls(1000, 1000, 3),
        leak,
    ]


def culprits() -> list[Trials]:
    change = "One of five functions +50%, named first"
    native = plugin(Body("five:0")), plugin(Body("five:3"))
    base, new = (in_python("python/call", "setup", "five", slower=one) for one in (0, 3))
    return [
        Trials("C++", change, *native, 10, culprit="stage<3>"),
        Trials("Python", change, base, new, 10, culprit="stage3"),
    ]


def layout() -> list[Trials]:
    sort = Body("sort", 20)
    relinked = plugin(replace(sort, build="relinked"))
    return [Trials("Sorting", "None, but linked in another order", plugin(sort), relinked, 3, 1, 1)]


def replay(scratch: Path) -> Iterator[str]:
    """The pairs of the trials of identical code, in their order, through gates of 60 s."""
    for threshold in (0.03, 0):
        gates = failed = 0
        for trials in (*at_l2(), *other_bodies()):
            kept = trials.run(scratch)
            pairs = [pair for trial in kept for pair in trial["per_pair"]]
            pair_time = sum(trial["seconds"] for trial in kept) / len(pairs)
            (scratch / "pairs.json").write_text(json.dumps(pairs))
            words = [BUILT / "gate-replay", scratch / "pairs.json", threshold, pair_time]
            counts = subprocess.check_output(list(map(str, words))).split()
            gates, failed = gates + int(counts[0]), failed + int(counts[1])
        label = f"Replayed, with a threshold of {threshold:.0%}"
        yield line(label, "None", f"{failed} of {gates:,}", *[""] * 5)


def part(make: Callable[[], list[Trials]]) -> Callable[[Path], Iterator[str]]:
    return lambda scratch: (trials.row(scratch) for trials in make())


PARTS = {
    "l2": part(at_l2),
    "identical": part(other_bodies),
    "replay": replay,
    "changes": part(changes),
    "hidden": part(hidden),
    "culprits": part(culprits),
    "layout": part(layout),
}
