"""The parts of the overhead bench. Each takes a scratch folder and yields rows."""

import json
import os
import re
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from typing import Any

from programs import BUILT, HARNESS, ROOT, Command
from table import Row, duration

PEER = BUILT / "overhead-peer"


def timed(command: Command, env: dict[str, str] | None = None) -> float:
    start = time.perf_counter()
    result = subprocess.run(command, capture_output=True, text=True, env=env, check=False)
    elapsed = time.perf_counter() - start
    if result.returncode != 0:
        raise SystemExit(f"{command[0]} failed:\n{result.stdout[-3000:]}{result.stderr[-3000:]}")
    return elapsed


def run_command(scratch: Path, entry: dict[str, object]) -> Command:
    suite = scratch / "suite.yaml"
    suite.write_text(json.dumps({"benchmarks": [entry]}))
    return [HARNESS, "run", suite, "--plugin-path", BUILT, "--out", scratch]


def take_pairs(
    ours: Callable[[], float], peer: Callable[[], float], pairs: int
) -> list[list[float]]:
    """Each pair's two figures and their ratio. The sides alternate, since the machine drifts."""
    taken = []
    for pair in range(pairs):
        results = {side: side() for side in ((ours, peer) if pair % 2 else (peer, ours))}
        taken.append([results[ours], results[peer], results[ours] / results[peer]])
    return taken


def paired(ours: Callable[[], float], peer: Callable[[], float], pairs: int) -> list[float]:
    """Each side's median and the median ratio."""
    return [median(column) for column in zip(*take_pairs(ours, peer, pairs), strict=True)]


def run_case(scratch: Path, entry: dict[str, object]) -> Any:
    timed(run_command(scratch, entry))
    return json.loads((scratch / "suite.json").read_text())["cases"][0]


def peer_time(name: str) -> float:
    flags = [f"--benchmark_filter={name}", "--benchmark_min_time=0.1s"]
    output = subprocess.check_output([PEER, *flags, "--benchmark_format=json"])
    return float(json.loads(output)["benchmarks"][0]["real_time"]) * 1e-9


def compare_body(scratch: Path, name: str) -> list[float]:
    entry: dict[str, object] = {"use": f"overhead/{name}", "measure": {"processes": 1}}
    return paired(
        lambda: run_case(scratch, entry)["time"]["median"], lambda: peer_time(name), pairs=31
    )


def bodies(scratch: Path) -> Iterator[Row]:
    for name, label in (("tiny", "1 ns"), ("small", "100 ns"), ("large", "1 ms")):
        ours, peer, ratio = compare_body(scratch, name)
        met = abs(ratio - 1) <= 0.05 or abs(ours - peer) <= 0.3e-9
        what = f"Reported time for a body of about {label}"
        yield Row(what, duration(ours), "within 5% or 0.3 ns", met, duration(peer), ratio)
    ours, peer, ratio = compare_body(scratch, "fresh")
    what = "A body of about 2 ns with a fresh input for each call (peer: pause and resume)"
    yield Row(what, duration(ours), "≤ 5 ns", ours <= 5e-9, duration(peer), ratio)
    ours, peer, ratio = compare_body(scratch, "range")
    what = "A `Range` with nothing listening (peer: pause and resume)"
    yield Row(what, duration(ours), "≤ 5 ns", ours <= 5e-9, duration(peer), ratio)


def observers(scratch: Path) -> Iterator[Row]:
    ranges: dict[str, object] = {"use": "overhead/ranges", "measure": {"processes": 1}}
    ours, peer, ratio = paired(
        lambda: run_case(scratch, ranges)["ranges"][0]["median"] / 1000,
        lambda: peer_time("range"),
        pairs=31,
    )
    what = "A recorded `Range` (peer: pause and resume)"
    yield Row(what, duration(ours), "≤ 100 ns", ours <= 100e-9, duration(peer), ratio)

    def train(checks: list[object]) -> float:
        measure = {"processes": 1, "warmup": 3, "samples": 10}
        entry: dict[str, object] = {"use": "torch-train/loss", "measure": measure, "checks": checks}
        return float(run_case(scratch, entry)["time"]["median"])

    every: list[object] = ["debug-nans", "compile-log", "rank-promotion"]
    ours, peer, ratio = paired(lambda: train(every), lambda: train([]), pairs=11)
    what = "Reported time of a training step with the three checkers (peer: with none)"
    yield Row(what, duration(ours), "within 3%", abs(ratio - 1) <= 0.03, duration(peer), ratio)

    def checking(steps: int) -> float:
        train([{"use": "debug-nans", "params": {"steps": steps}}])
        lines = map(json.loads, (scratch / "suite.journal").read_text().splitlines())
        return float(next(line for line in lines if line.get("check"))["outcome"]["elapsed"])

    ours, peer, ratio = paired(
        lambda: (checking(31) - checking(1)) / 30, lambda: train([]), pairs=5
    )
    what = "That step under `debug-nans` (peer: a plain one)"
    yield Row(what, duration(ours), "≤ 3×", ratio <= 3, duration(peer), ratio)


def process(scratch: Path) -> Iterator[Row]:
    count = 200
    measure = {"processes": count, "warmup": 0, "samples": 1}
    one_call: Command = [PEER, "--benchmark_filter=tiny", "--benchmark_min_time=1x"]
    ours, peer, ratio = paired(
        lambda: timed(run_command(scratch, {"use": "overhead/tiny", "measure": measure})) / count,
        lambda: sum(timed(one_call) for _ in range(count)) / count,
        pairs=5,
    )
    what = "Cost of a worker process (peer: a one-iteration run)"
    yield Row(what, duration(ours), "≤ 15 ms", ours <= 15e-3, duration(peer), ratio)


def run_many(scratch: Path, cases: int) -> tuple[float, int]:
    """The time, and the supervisor's own peak memory in bytes."""
    # As much data as the default rules keep of a fast body, without their waiting.
    measure = {"processes": 5, "warmup": 31, "iterations": 1, "samples": 200}
    entry: dict[str, object] = {
        "use": "overhead/tiny",
        "matrix": {"copy": list(range(cases))},
        "measure": measure,
    }
    peak = 0
    start = time.perf_counter()
    with subprocess.Popen(
        run_command(scratch, entry), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as supervisor:
        while supervisor.poll() is None:
            status = Path(f"/proc/{supervisor.pid}/status").read_text()
            if found := re.search(r"VmHWM:\s*(\d+)", status):
                peak = int(found[1]) * 1024
            time.sleep(0.05)
    if supervisor.returncode != 0:
        raise SystemExit(f"{cases} cases ended with status {supervisor.returncode}")
    return time.perf_counter() - start, peak


def scale(scratch: Path) -> Iterator[Row]:
    before, _ = run_many(scratch, 1_000)
    many, peak = run_many(scratch, 10_000)
    after, _ = run_many(scratch, 1_000)
    few = (before + after) / 2
    what = "10,000 trivial cases of 5 × 200 samples (peer: 1,000 such cases)"
    yield Row(what, duration(many), "≤ 11×", many <= 11 * few, duration(few), many / few)
    yield Row("The supervisor's memory for them", f"{peak / 1e6:.0f} MB", "< 200 MB", peak < 200e6)


def within(what: str, seconds: float, limit: float) -> Row:
    return Row(what, duration(seconds), f"≤ {duration(limit)}", seconds <= limit)


def suites(scratch: Path) -> Iterator[Row]:
    for name, limit in (("full", 240), ("quick", 30)):
        yield within(f"suites/{name}.yaml", timed([HARNESS, "run", name, "--out", scratch]), limit)


def build(scratch: Path) -> Iterator[Row]:
    env = {**os.environ, "CCACHE_DISABLE": "1"}
    jobs = str(os.cpu_count())
    make: Command = ["cmake", "--build", scratch, "--parallel", jobs]
    configure = timed(["cmake", "-S", ROOT, "-B", scratch, "--preset", "dev"], env)
    yield within("A build with no compiler cache", configure + timed(make, env), 420)
    ctest: Command = ["ctest", "--test-dir", scratch, "--parallel", "2"]  # as `./dev test` does
    tests = timed([*make, "--target", "tests"], env) + timed(ctest)
    yield within("Then building and running the tests", tests, 720)


PARTS = {
    "bodies": bodies,
    "observers": observers,
    "process": process,
    "scale": scale,
    "suites": suites,
    "build": build,
}
