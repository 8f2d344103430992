"""Lets a script's start-up pass."""

from collections import Counter

from .messages import FETCH
from .problems import Patience
from .running import Script

FEWEST_STEPS = 2  # an optimizer makes its state in the first, and DDP its buckets in the second
MOST_STEPS = 12
MOST_CHANGING = 40  # for an experiment to take effect
USUAL_COMPILATIONS = 2  # of one function: for its first shapes, and then for any


def is_settling(script: Script) -> bool:
    counts = Counter(one.place for step in script.steps for one in step.compilations)
    last = script.steps[-1]
    is_compiling = any(counts[one.place] <= USUAL_COMPILATIONS for one in last.compilations)
    return len(script.steps) < MOST_STEPS and (is_compiling or last.was_skipped)


def pass_first_steps(script: Script, patience: Patience, at_most: int) -> bool:
    """Returns False if the script ends first. So does the next."""
    while script.run_to(len(script.steps) + 1, patience):
        count = len(script.steps)
        is_done = count >= at_most or (count >= FEWEST_STEPS and not is_settling(script))
        is_changing = script.ranks[0].facts.is_changing and count < MOST_CHANGING
        if is_done and not is_changing:
            return True
    return False


def empty_queues(script: Script, patience: Patience, at_most: int) -> bool:
    """The loaders' workers have got ahead while it was slow, so its next batches cost nothing."""
    loaders, spans = script.ranks[0].facts.loaders, script.steps[-1].spans
    fetches = Counter(
        span.loader for span in spans if span.phase == FETCH and span.loader in loaders
    )
    steps = max((-(-loaders[key].queue // count) for key, count in fetches.items()), default=0)
    limit = min(at_most, len(script.steps) + steps)
    return limit <= len(script.steps) or script.run_to(limit, patience)
