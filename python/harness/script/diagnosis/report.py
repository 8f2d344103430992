"""The diagnosis, as tables and as data for the analyzer and the charts."""

import math
import statistics
from collections.abc import Sequence
from typing import Any

from ... import abi
from ...state import State
from ..messages import COLLECTING, EPOCH
from ..reporting import EPOCH_BOUNDARIES
from ..steps import PARTS
from .flame import profile_for_flame_graph
from .split import RankSplit, Split
from .verdict import Judge

MOST_BARS = 240
MOST_OPS = 15
# Of each process of an experiment.
TRIED_SECONDS, FEWEST_TRIED, MOST_TRIED, TRIED_STARTUP = 2, 4, 400, 6


def table(
    state: State, title: str, columns: Sequence[tuple[str, str]], rows: list[list[Any]]
) -> None:
    named = [{"name": name, "unit": unit} for name, unit in columns]
    state.section({"title": title, "kind": "table", "columns": named, "rows": rows})


def report_split(state: State, split: Split) -> None:
    first = split.first
    columns = [("Part", ""), ("Time", "s"), ("Share", "ratio")]
    rows: list[list[Any]] = [
        [part, time, time / first.seconds] for part, time in first.parts.items()
    ]
    table(state, "The mean step", columns, [*rows, ["the step", first.seconds, 1]])
    count, startup = len(first.steps), split.recording.startup_seconds
    run = startup + count * (first.seconds + first.validation)
    apart = [
        ("start-up", "before the steps", startup),
        ("validation", "between the steps", count * first.validation),
        (EPOCH_BOUNDARIES, "in data wait", count * first.epochs),
        (COLLECTING, "in script", count * first.collecting),
        (
            "stalls",
            f"in {first.stalls.part}" if first.stalls else "",
            count * first.stalls.seconds if first.stalls else 0,
        ),
    ]
    columns = [("What", ""), ("Counted", ""), ("Time", "s"), ("Share of the run", "ratio")]
    table(state, "Apart", columns, [[*row, row[2] / run] for row in apart])
    if len(split.ranks) > 1:
        columns = [("Rank", ""), *((part, "s") for part in PARTS), ("the step", "s"), ("", "")]
        rows = [
            [
                str(rank.facts.rank),
                *rank.parts.values(),
                rank.seconds,
                "straggler" * (rank is split.straggler),
            ]
            for rank in split.ranks
        ]
        table(state, "Ranks", columns, rows)


def report_ops(state: State, rank: RankSplit) -> None:
    if inspection := rank.rank.inspection:
        columns = [
            ("Op", ""),
            ("Line", ""),
            ("Time", "s"),
            ("Of that, backward", "s"),
            ("Calls", ""),
            ("Largest shapes", ""),
        ]
        rows = [
            [
                op.name,
                op.line.place if op.line else "",
                op.seconds,
                op.backward_seconds,
                op.calls,
                op.shapes,
            ]
            for op in inspection.ops[:MOST_OPS]
        ]
        table(state, "Ops in a step, under PyTorch's profiler", columns, rows)


def report_gpu_use(state: State, rank: RankSplit) -> None:
    if (share := rank.busy_share()) is not None:
        state.counter("gpu_busy", share, "ratio", abi.HIGHER)
    inspection = rank.rank.inspection
    if inspection and inspection.gpu_use and (syncs := inspection.gpu_use.syncs):
        columns = [("Line", ""), ("Phase", ""), ("Calls a step", "")]
        table(state, "Waits for the GPU", columns, [list(one) for one in syncs[:MOST_OPS]])


def parts_over_time(rank: RankSplit) -> dict[str, Any]:
    """As results/parts.hpp describes it."""
    length = math.ceil(len(rank.series) / MOST_BARS)
    stretches = [
        rank.series[start : start + length] for start in range(0, len(rank.series), length)
    ]
    means = [[statistics.fmean(one[part] for one in some) for part in PARTS] for some in stretches]
    return {"names": PARTS, "samples_each": length, "seconds": means}


def steps_to_try(split: Split) -> int:
    """Enough to meet what comes every so many steps, and so few that a short script has them."""
    first = split.first
    count = TRIED_SECONDS / first.seconds
    epochs = sum(step.phases[EPOCH] > 0 for step in first.steps)
    periods = [len(first.steps) / epochs if first.epochs > 0.05 * first.seconds else 0]
    periods += [first.stalls.period or 0] if first.stalls else []
    count = max([count, *(one for one in periods if one * first.seconds < 5 * TRIED_SECONDS)])
    most = len(first.rank.steps) - TRIED_STARTUP if split.recording.has_ended else MOST_TRIED
    return max(FEWEST_TRIED, min(round(count), most, MOST_TRIED))


def report_diagnosis(state: State, split: Split) -> dict[str, Any]:
    """Returns its part of the process's data `script`."""
    report_split(state, split)
    report_ops(state, split.blamed)
    report_gpu_use(state, split.blamed)
    for kind, rate in split.blamed.growth().items():
        state.counter(f"{kind.lower().replace(' ', '_')}_growth", rate, "B", abi.LOWER)
    state.data("profile", profile_for_flame_graph(split))
    state.data("parts", parts_over_time(split.first))
    verdict = Judge(split).verdict()
    state.data("suggested", {"try": verdict.experiments, "samples": steps_to_try(split)})
    return {"verdict": verdict.text}
