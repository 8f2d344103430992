"""A loop's steps overlap on a GPU, but the first after a pause overlaps with nothing. So a sample
begins with a step that isn't timed."""

import math

FEWEST_STEPS = 4


def steps_in_a_sample(workers: int) -> int:
    """Whole rounds of the loader's workers. With the untimed step they share no factor with 10, or
    what comes every 100 steps could always fall on that one, or never."""
    round_length = max(1, workers)
    steps = round_length * math.ceil(FEWEST_STEPS / round_length)
    while math.gcd(steps + 1, 10) > 1:
        steps += round_length
    return steps
