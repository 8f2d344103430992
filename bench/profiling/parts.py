"""The parts of the profile bench. Each takes a scratch folder and yields rows.

Every row is kept under build/bench/profile-rows as it ends, so a part that is cut short goes on
from there. Remove that folder to measure afresh.
"""

import json
import re
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from programs import BUILT, HARNESS, Command
from table import duration, line

from profiling.causes import FIRST, LATER, Cause
from profiling.environment import python
from profiling.turns import centre_and_margin, ratios_in_turns

HEADER = "| What | harness | Reference | Peer | Right |\n|---|---|---|---|---|"
KEPT = BUILT / "profile-rows"
EXPERIMENTS = ("input", "workers", "amp", "compile", "fused", "threads")
TRAINS_FOR = 5  # seconds
PEER_AREAS = {
    "Optimizer was": "optimizer",
    "INPUT": "input",
    "RESIDUAL": "host",
    "SYNC": "communication",
    "COMPUTE": "compute",
}


def kept(name: str, measure: Callable[[], str]) -> str:
    KEPT.mkdir(exist_ok=True)
    file = KEPT / f"{name}.txt"
    if not file.exists():
        file.write_text(measure())
    return file.read_text()


def profile(command: Command, scratch: Path, *options: str) -> Any:
    words = [HARNESS, "profile", "--json", "-", *options, "--", *command]
    return json.loads(subprocess.run(words, cwd=scratch, capture_output=True, check=False).stdout)


def verdict_in(results: Any) -> str:
    found = (one["message"] for one in results["findings"] if one["check"] == "bottleneck")
    return str(next(found, f"failed: {results['cases'][0]['message']}"))


def own_step(command: Command, scratch: Path) -> float:
    subprocess.run(command, cwd=scratch, capture_output=True, check=True)
    ends = list(map(float, (scratch / "ends.txt").read_text().split()))
    return (ends[-1] - ends[0]) / (len(ends) - 1)


def peer_area(cause: Cause, scratch: Path) -> str:
    script, *arguments = cause.arguments(TRAINS_FOR)
    words = [str(python().with_name("traceml")), "run", script, f"--nproc-per-node={cause.ranks}"]
    run = subprocess.run(
        [*words, "--args", *arguments], cwd=scratch, capture_output=True, check=False
    )
    said = re.search(r"Verdict:.*\n.*", run.stdout.decode())
    return next(
        (area for word, area in PEER_AREAS.items() if said and word in said[0]), "no verdict"
    )


def judge(cause: Cause, scratch: Path) -> str:
    gain = own_step(cause.command(2), scratch) / own_step(cause.command(2, True), scratch)
    verdict = verdict_in(profile(cause.command(TRAINS_FOR), scratch))
    (KEPT / f"{cause.name}.verdict").write_text(verdict)
    area = verdict.partition(":")[0]
    is_right = area == cause.area and cause.is_named_by(verdict)
    mark = "yes" if is_right else "no" if area in ("unclear", "failed") else "WRONG"
    truth = f"{cause.area}; its fix gains {gain:.1f}×"
    return line(f"{cause.script}: {cause.name}", area, truth, peer_area(cause, scratch), mark)


def verdicts(causes: list[Cause], scratch: Path) -> Iterator[str]:
    return (kept(cause.name, partial(judge, cause, scratch)) for cause in causes)


def try_beside_edit(name: str, scratch: Path) -> str:
    script = Cause(name, "edits.py", "")
    results = profile(script.command(600), scratch, "--steps", "50", "--try", name)
    ours = 1 / results["cases"][1]["relative"]["ratio"]
    real, margin = centre_and_margin(
        ratios_in_turns(script.command(8, True), script.command(8), scratch)
    )
    mark = "yes" if abs(ours / real - 1) <= 0.15 else "no"
    return line(f"`--try {name}`", f"{ours:.2f}×", f"{real:.2f}× ± {margin:.2f} by hand", "", mark)


def experiments(scratch: Path) -> Iterator[str]:
    return (kept(f"try-{name}", partial(try_beside_edit, name, scratch)) for name in EXPERIMENTS)


def overhead_on(label: str, command: Command, scratch: Path) -> str:
    # Left to itself, malloc gives large tensors back in some processes and not in others, and the
    # page faults make those differ by a third.
    command = [
        "env",
        f"MALLOC_MMAP_THRESHOLD_={32 << 20}",
        f"MALLOC_TRIM_THRESHOLD_={1 << 30}",
        *command,
    ]
    profiled = [HARNESS, "profile", "--steps", "1000000", "--", *command]
    # Two processes of one script differ by a few percent. The first turns have the op profiler.
    pairs = [
        statistics.geometric_mean(ratios_in_turns(command, profiled, scratch)[2:]) for _ in range(4)
    ]
    ratio = statistics.geometric_mean(pairs)
    ends = list(map(float, (scratch / "first/ends.txt").read_text().split()))
    step = statistics.median(
        later - earlier for earlier, later in zip(ends, ends[1:], strict=False)
    )
    ours = f"{ratio - 1:+.1%}, from {min(pairs) - 1:+.1%} to {max(pairs) - 1:+.1%}"
    return line(
        f"Overhead on {label}",
        ours,
        f"a step of {duration(step)}",
        "",
        "yes" if ratio <= 1.02 else "no",
    )


def overhead(scratch: Path) -> Iterator[str]:
    scripts = {
        "a plain loop that fills the CPUs": Cause("unfused", "plain.py", "").command(50),
        "Trainer": Cause("padding", "with_trainer.py", "").command(50, True),
    }
    for label, command in scripts.items():
        yield kept(f"overhead-{label}", partial(overhead_on, label, command, scratch))


def time_to_verdict(cause: Cause, is_fixed: bool, scratch: Path) -> str:
    start = time.monotonic()
    (step,) = profile(cause.command(600, is_fixed), scratch)["cases"]
    seconds = time.monotonic() - start - step["setup_time"]
    label = f"Time beyond the start-up, with steps of {duration(step['time']['mean'])}"
    return line(label, duration(seconds), "", "", "yes" if seconds <= 45 else "no")


def latency(scratch: Path) -> Iterator[str]:
    for name, is_fixed in (("remote", True), ("large-photos", False)):
        (cause,) = (one for one in LATER if one.name == name)
        yield kept(f"time-{name}", partial(time_to_verdict, cause, is_fixed, scratch))


PARTS: dict[str, Callable[[Path], Iterator[str]]] = {
    "first": partial(verdicts, FIRST),
    "later": partial(verdicts, LATER),
    "try": experiments,
    "cost": overhead,
    "time": latency,
}
