"""The parts of the time bench. Each takes a scratch folder and yields rows."""

import json
import math
from collections.abc import Iterator
from pathlib import Path
from statistics import stdev
from typing import Any

from gate.neighbours import neighbours
from overhead.parts import paired, timed
from peers import peer_program
from programs import HARNESS
from table import Row, duration

TRIALS = 12


def ours(scratch: Path, *arguments: str) -> Any:
    timed([HARNESS, "time", *arguments, "--out", scratch])
    return json.loads((scratch / "time.json").read_text())["cases"]


def theirs(scratch: Path, *arguments: str) -> Any:
    file = scratch / "peer.json"
    timed([peer_program("hyperfine", "1.20"), "-N", *arguments, "--export-json", file])
    return json.loads(file.read_text())["results"]


def overhead(scratch: Path) -> Iterator[Row]:
    """All of the time of `true` is that of starting it and waiting for it."""
    arguments = ("true", "--warmup", "20", "--runs", "1000")
    mine, peer, ratio = paired(
        lambda: ours(scratch, *arguments)[0]["time"]["median"],
        lambda: theirs(scratch, *arguments)[0]["median"],
        pairs=15,
    )
    what = "The time of `true` (peer: hyperfine -N)"
    yield Row(what, duration(mine), "no more", ratio <= 1, duration(peer), ratio)


def steadiness(scratch: Path) -> Iterator[Row]:
    """Both are at their defaults, and hyperfine's ratio is that of its own summary."""
    commands = []
    for megabytes in (20, 24):
        (scratch / f"{megabytes}.bin").write_bytes(bytes(megabytes << 20))
        commands.append(f"sha256sum {scratch}/{megabytes}.bin")
    mine, peer = [], []
    with neighbours(2):
        for _ in range(TRIALS):
            mine.append(ours(scratch, *commands)[1]["relative"]["ratio"])
            first, second = theirs(scratch, *commands)
            peer.append(second["mean"] / first["mean"])

    def spread(ratios: list[float]) -> float:
        return stdev(map(math.log, ratios))

    def text(ratios: list[float]) -> str:
        return f"{spread(ratios):.1%}, from {min(ratios):.2f} to {max(ratios):.2f}"

    what = f"Deviation of a ratio over {TRIALS} runs, under bursts (peer: hyperfine -N)"
    ratio = spread(mine) / spread(peer)
    yield Row(what, text(mine), "≤ half", ratio <= 0.5, text(peer), ratio)


PARTS = {"true": overhead, "steadiness": steadiness}
