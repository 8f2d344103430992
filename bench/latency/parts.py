"""A 2 ms body under load, beside the M/D/1 queue's formulas."""

import math
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from overhead.parts import run_case
from table import duration, line

HEADER = "| What | harness | M/D/1 | Ratio | Worst of 5 runs |\n|---|--:|--:|--:|--:|"
SERVICE = 2e-3
RUNS = 5


def share_that_waits_up_to(seconds: float, rate: float) -> float:
    """Erlang's formula."""
    lags = (rate * (k * SERVICE - seconds) for k in range(int(seconds / SERVICE) + 1))
    terms = (lag**k / math.factorial(k) * math.exp(-lag) for k, lag in enumerate(lags))
    return (1 - rate * SERVICE) * sum(terms)


def row(what: str, found: list[float], theory: float, shown: str, expected: str) -> str:
    worst = max(found, key=lambda one: abs(one / theory - 1))
    return line(what, shown, expected, f"{median(found) / theory:.3f}", f"{worst / theory:.3f}")


def queue(scratch: Path) -> Iterator[str]:
    entry: dict[str, object] = {"use": "overhead/spin", "measure": {"rate": "350/s"}}
    means = [run_case(scratch, entry)["time"]["mean"] for _ in range(RUNS)]
    theory = SERVICE * (1 + 0.7 / (2 * 0.3))
    yield row("Mean latency at 70% load", means, theory, duration(median(means)), duration(theory))

    entry = {"use": "overhead/spin", "measure": {"rate": "max", "processes": 3}}
    entry["budgets"] = {"p99": "10ms"}
    rates = [run_case(scratch, entry)["counters"]["max_rate"] for _ in range(RUNS)]
    limit = max(rate for rate in range(1, 500) if share_that_waits_up_to(8e-3, rate) >= 0.99)
    yield row(
        "Highest rate for a p99 of 10 ms", rates, limit, f"{median(rates):.0f}/s", f"{limit}/s"
    )


PARTS = {"queue": queue}
