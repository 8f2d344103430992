"""How many workers and threads suit a script's CPUs. The advice and the experiments share this."""

from .messages import Facts

USUAL_WORKERS = 8


def workers_for(cpus: int, ranks: int, current: int) -> int:
    """For each rank. Workers that wait for a disk or a network may outnumber the CPUs twice."""
    share = max(1, cpus // ranks)
    if share <= current <= 2 * share:
        return current
    return min(share, max(USUAL_WORKERS, 2 * current))


def workers_of(facts: Facts) -> int:
    return max((loader.workers for loader in facts.loaders.values()), default=0)


def threads_for(facts: Facts) -> int:
    return max(1, facts.cpus // facts.local_ranks - workers_of(facts))
