"""Trials of `ab --base-ref` and `bisect` under bursts, each on a repository of its own.

Every trial is kept under build/bench/history-trials as it ends, so a part that is cut short goes on
from there. Remove that folder to measure afresh.
"""

import json
import os
import random
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import mean
from typing import Any

from gate.neighbours import neighbours
from programs import BUILT, HARNESS
from table import duration, line

from history import peer
from history.projects import arithmetic, make_project, sorting

KEPT = BUILT / "history-trials"
TEN_SECONDS = ("--measure", "max_time=10s")

type Trial = dict[str, Any]


def harness(project: Path, command: str, *options: str) -> tuple[Any, float]:
    words = [str(HARNESS), command, "suite.yaml", "--json", "-", "--no-profile", *options]
    env = {**os.environ, "HARNESS_CACHE_DIR": str(project.parent / "cache")}
    start = time.monotonic()
    run = subprocess.run(words, cwd=project, env=env, capture_output=True, text=True, check=False)
    if run.returncode not in (0, 1):
        raise SystemExit(run.stderr)
    return json.loads(run.stdout), time.monotonic() - start


def gate(percent: int, options: tuple[str, ...], project: Path, has_peer: bool) -> Trial:
    base, new = make_project(project, [sorting(100), sorting(percent)], random.Random())
    found, seconds = harness(project, "ab", "--base-ref", base, *options)
    (row,) = found["cases"]
    trial = {"ours": row["fails"], "seconds": seconds, "ratio": row["ratio"]}
    return trial | ({"peer": peer.fails_gate(project, base, new)} if has_peer else {})


def bisection(percent: int, options: tuple[str, ...], project: Path, has_peer: bool) -> Trial:
    """It counts if it names the right commit, or where nothing changed, any."""
    chance = random.Random()
    place = chance.randrange(1, 65)
    works = [arithmetic(100)] * place + [arithmetic(percent)] * (65 - place)
    commits = make_project(project, works, chance)

    def counts(named: str | None) -> bool:
        return named is not None and (percent == 100 or commits[place].startswith(named))

    found, seconds = harness(project, "bisect", "--good", commits[0], *options)
    trial = {
        "ours": counts(found["cases"][0]["culprit"]),
        "seconds": seconds,
        "built": len(found["built"]),
    }
    return trial | ({"peer": counts(peer.culprit(project))} if has_peer else {})


def row(
    label: str, run: Callable[[Path, bool], Trial], count: int, peer_every: int, scratch: Path
) -> str:
    KEPT.mkdir(exist_ok=True)
    file = KEPT / f"{label}.jsonl"
    file.touch()
    with neighbours(2):
        for index in range(len(file.read_text().splitlines()), count):
            with tempfile.TemporaryDirectory(dir=scratch) as project:
                trial = run(Path(project), index % peer_every == peer_every - 1)
            with file.open("a") as lines:
                lines.write(json.dumps(trial) + "\n")
    trials = [json.loads(one) for one in file.read_text().splitlines()]
    theirs = [one["peer"] for one in trials if "peer" in one]
    times = [one["seconds"] for one in trials]
    more = f"{duration(mean(times))} each, and at most {duration(max(times))}"
    if "built" in trials[0]:
        more += f"; at most {max(one['built'] for one in trials)} commits built"
    else:
        ratios = [one["ratio"] - 1 for one in trials]
        more += f"; from {min(ratios):+.1%} to {max(ratios):+.1%}"
    ours = f"{sum(one['ours'] for one in trials)} of {len(trials)}"
    return line(label, ours, f"{sum(theirs)} of {len(theirs)}" if theirs else "", more)


def gates(scratch: Path) -> Iterator[str]:
    as_built = (*TEN_SECONDS, "--one-layout")
    yield row("Gates failed by unrelated code", partial(gate, 100, TEN_SECONDS), 20, 4, scratch)
    yield row("The same with one layout", partial(gate, 100, as_built), 10, 11, scratch)
    yield row("Gates failed by 20% more work", partial(gate, 120, ()), 20, 4, scratch)


def bisections(scratch: Path) -> Iterator[str]:
    yield row("The right one of 64 commits, for +10%", partial(bisection, 110, ()), 20, 4, scratch)
    yield row(
        "A commit named where nothing changed",
        partial(bisection, 100, TEN_SECONDS),
        20,
        10,
        scratch,
    )
