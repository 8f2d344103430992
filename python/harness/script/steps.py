"""Sets a step's validation apart, and divides the rest into its parts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from .messages import (
    ALL_REDUCE,
    BACKWARD,
    EPOCH,
    EVAL,
    EVAL_WITH_GRAD,
    FETCH,
    FORWARD,
    OPTIMIZER,
    SCRIPT,
    TRAIN,
    Span,
    Step,
)

DATA_WAIT, TRANSFER, COMMUNICATION = "data wait", "transfer", "communication"
PARTS = (DATA_WAIT, TRANSFER, FORWARD, BACKWARD, OPTIMIZER, COMMUNICATION, SCRIPT)
LOADING = (FETCH, EPOCH)


def part_of(phase: str) -> str:
    return DATA_WAIT if phase in LOADING else COMMUNICATION if phase == ALL_REDUCE else phase


def visits(spans: Sequence[Span]) -> Iterator[range]:
    """Each has some fetches, and the passes that follow them."""
    start, has_passes = 0, False
    for index, span in enumerate(spans):
        if span.phase in LOADING and has_passes:
            yield range(start, index)
            start, has_passes = index, False
        has_passes = has_passes or span.phase in (FORWARD, BACKWARD)
    yield range(start, len(spans))


def trains(span: Span) -> bool:
    return span.phase == BACKWARD or (span.phase == FORWARD and span.mode == TRAIN)


def ends_epoch(span: Span, loader: int) -> bool:
    return span.phase == EPOCH and span.loader == loader


def settled(spans: Sequence[Span]) -> list[Span]:
    """A pass in eval mode is training after all if a backward pass follows on the same batch."""
    found, is_trained_on = [], False
    for span in reversed(spans):
        is_trained_on = span.phase == BACKWARD or (is_trained_on and span.phase not in LOADING)
        is_open = span.mode == EVAL_WITH_GRAD
        found.append(span._replace(mode=TRAIN if is_trained_on else EVAL) if is_open else span)
    return found[::-1]


def validation_in(spans: Sequence[Span], previous: Sequence[Span]) -> set[int]:
    """Which spans are validation.

    A teacher, a target network or a policy runs without gradients too, but on the training batches,
    in every step, or in training mode.
    """
    if all(span.mode == TRAIN for span in spans):
        return set()
    spans = settled(spans)
    is_occasional = all(span.mode == TRAIN for span in settled(previous))
    found: set[int] = set()

    # Batches that go through the model, and are never trained on.
    idle = [
        visit
        for visit in visits(spans)
        if any(spans[index].phase in LOADING for index in visit)
        and any(spans[index].phase == FORWARD for index in visit)
        and not any(trains(spans[index]) for index in visit)
    ]
    if is_occasional or len(idle) > 1 or any(spans[i].mode == EVAL for one in idle for i in one):
        for visit in idle:
            loader = [spans[index].loader for index in visit if spans[index].loader][-1]
            first = next(index for index in visit if spans[index].loader == loader)
            found.update(range(first, visit.stop))
            if visit.stop < len(spans) and ends_epoch(spans[visit.stop], loader):
                found.add(visit.stop)

    # With no loader, or inside a compiled function: runs of passes in eval mode, or of fetches
    # with no gradients.
    marked = [index for index, span in enumerate(spans) if span.mode != TRAIN or trains(span)]
    for is_training, indices in groupby(marked, lambda index: trains(spans[index])):
        run = list(indices)
        is_evaluation = any(spans[i].mode == EVAL or spans[i].phase in LOADING for i in run)
        if not is_training and is_occasional and is_evaluation:
            found.update(range(run[0], run[-1] + 1))
    return found


class TimedStep:
    def __init__(self, step: Step, previous: Step | None) -> None:
        self.step = step
        apart = validation_in(step.spans, previous.spans if previous else ())
        self.validation = [span for index, span in enumerate(step.spans) if index in apart]
        self.training = [span for index, span in enumerate(step.spans) if index not in apart]
        self.validation_seconds = sum(span.seconds for span in self.validation)
        self.seconds = sum(span.seconds for span in self.training)
        # By phase, without the garbage collections that interrupted it.
        self.phases: defaultdict[str, float] = defaultdict(float)
        for span in self.training:
            self.phases[span.phase] += span.seconds
        self.collecting = 0.0
        for phase, seconds in step.collecting.items():
            taken = min(seconds, self.phases[phase])
            self.phases[phase] -= taken
            self.collecting += taken

    def add_validation_of(self, later: "TimedStep") -> None:
        if later.validation:
            self.validation += later.validation
            self.validation_seconds += later.validation_seconds
            self.step.samples += [
                one for one in later.step.samples if one.time >= later.validation[0].start
            ]

    def parts(self, moves: dict[str, dict[str, float]] | None = None) -> dict[str, float]:
        """They add up to its time. `moves` has, for a phase, the shares that are other parts'."""
        parts = dict.fromkeys(PARTS, 0.0)
        parts[SCRIPT] = self.collecting
        for phase, seconds in self.phases.items():
            for part, share in (moves or {}).get(phase, {part_of(phase): 1}).items():
                parts[part] += share * seconds
        return parts


def timed(steps: Sequence[Step], indices: range) -> list[TimedStep]:
    """The first step may have had a trial validation, so it is nothing to go by."""
    return [TimedStep(steps[index], steps[index - 1] if index > 1 else None) for index in indices]
