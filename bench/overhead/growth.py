"""How the harness's own time and memory grow with the size of its input."""

import json
import resource
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

from programs import BUILT, HARNESS, Command
from table import duration, line

from overhead.parts import run_command, timed

HEADER = (
    "| Command | Of | Size | CPU | Memory | At ten times the size | Ratios |\n"
    "|---|---|--:|--:|--:|--:|--:|"
)

# Writes an input of that size in the folder, and returns the command that reads it.
type Prepare = Callable[[Path, int], Command]


def check(folder: Path, suite: dict[str, object]) -> Command:
    (folder / "suite.yaml").write_text(json.dumps(suite))
    return [HARNESS, "check", folder / "suite.yaml", "--plugin-path", BUILT]


def check_entries(folder: Path, size: int) -> Command:
    entries = [
        {"name": f"entry{i}", "use": "overhead/bulk", "params": {"copy": f"${{v{i}}}"}}
        for i in range(size)
    ]
    return check(folder, {"vars": {f"v{i}": i for i in range(size)}, "benchmarks": entries})


def check_matrix(folder: Path, size: int) -> Command:
    matrix = {"copy": list(range(size // 100)), "rows": list(range(100))}
    return check(folder, {"benchmarks": [{"use": "overhead/bulk", "matrix": matrix}]})


def run(folder: Path, cases: int = 1, samples: int = 10, ranges: int = 0, rows: int = 0) -> Command:
    entry: dict[str, object] = {
        "use": "overhead/bulk",
        "params": {"ranges": ranges, "rows": rows},
        "matrix": {"copy": list(range(cases))},
        "measure": {"processes": 1, "warmup": 0, "iterations": 1, "samples": samples},
    }
    return run_command(folder, entry)


def compare(folder: Path, size: int) -> Command:
    timed(run(folder, cases=size))
    shutil.copy(folder / "suite.json", folder / "base.json")
    return [HARNESS, "compare", folder / "base.json", folder / "suite.json"]


INPUTS: list[tuple[str, str, int, Prepare]] = [
    ("check", "Entries, each with a variable", 1_000, check_entries),
    ("check", "Cases of a matrix", 10_000, check_matrix),
    ("run", "Cases", 100, lambda folder, size: run(folder, cases=size)),
    ("run", "Samples", 20_000, lambda folder, size: run(folder, samples=size)),
    ("run", "Ranges", 100, lambda folder, size: run(folder, ranges=size)),
    ("run", "Rows of a table", 10_000, lambda folder, size: run(folder, rows=size)),
    ("compare", "Cases", 100, compare),
]


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cost(folder: Path, command: Command) -> tuple[float, float]:
    """The CPU time of all its processes, and the largest one's peak memory in MiB."""
    # A direct child's peak would start at this interpreter's.
    launcher = shutil.which("time")
    if launcher is None:
        raise SystemExit("this bench needs GNU time, which is the package 'time'")
    before = children_cpu()
    timed([launcher, "--format=%M", "--output", folder / "peak", *command])
    return children_cpu() - before, int((folder / "peak").read_text()) / 1024


def growth(scratch: Path) -> Iterator[str]:
    for verb, what, size, prepare in INPUTS:
        taken = [
            (*cost(scratch, prepare(scratch, size)), *cost(scratch, prepare(scratch, 10 * size)))
            for _ in range(3)
        ]
        cpu, memory, more_cpu, more_memory = map(median, zip(*taken, strict=True))
        yield line(
            *(f"`{verb}`", what, f"{size:,}", duration(cpu), f"{memory:.0f} MiB"),
            f"{duration(more_cpu)}, {more_memory:.0f} MiB",
            f"{more_cpu / cpu:.1f}, {more_memory / memory:.1f}",
        )


PARTS = {"growth": growth}
