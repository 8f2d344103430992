"""Shares each phase's exact time out among the stacks that were sampled in it.

The stacks also show what the hooks can't: a loss or a model that is plain functions, a copy to the
GPU, a collective, or a loader that is no DataLoader. Such time moves to its own part.
"""

import bisect
import linecache
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ...places import Frame
from ..messages import COLLECTING, FORWARD, OPTIMIZER, SCRIPT, Sample, Stack
from ..running import Rank
from ..steps import COMMUNICATION, DATA_WAIT, LOADING, TRANSFER, TimedStep, part_of

VALIDATION = "validation"
FEW_SAMPLES = 20
COLLECTIVES = re.compile(r"torch/distributed/(distributed_c10d|_functional_collectives)\.py$")
SYNCS = re.compile(r"_sync_module_buffers|_sync_buffers|_distributed_broadcast|_rebuild_buckets")
OPTIMIZING = re.compile(r"torch/(optim/optimizer|nn/utils/clip_grad|amp/grad_scaler)\.py$")
COMPILED = re.compile(r"torch/_dynamo/eval_frame\.py$")
LOADER = re.compile(r"torch/utils/data/(dataloader|_utils/worker)\.py$")
WRAPPED_LOADERS = re.compile(r"(accelerate/data_loader|loops/fetchers|utils/data/\w+)\.py$")
MOVES_BATCH = re.compile(r"send_to_device|batch_to_device|_prepare_input$|preprocess_batch")
COPY = re.compile(r"\.(cuda|pin_memory)\(|\.to\([^)]*(dev|cuda|rank|gpu)", re.IGNORECASE)
USES_RESULT = re.compile(r"^[^(]*=|^(for|return|yield)\b|\.(get|result)\([^()]*\)[^#]*\)")
NAMED_LOADER = re.compile(
    r"(^|[._])(__getitem__|__next__|__iter__)$"
    r"|(^|\.)_?((get|load|make|next|read|fetch|sample|draw|iter|gen|generate|create|build|prepare"
    r"|random|yield)_(\w+_)?)?(mini_?)?batch(es)?$"
    r"|(^|[._])(load|read|fetch|decode|augment|tokeni[sz]e|collate|preprocess)(_\w+)?$"
    r"|loader|dataset|prefetch|(batch|data)_(gen|iter|stream)",
    re.IGNORECASE,
)


class Cost(NamedTuple):
    part: str
    phase: str
    stack: Stack
    seconds: float  # per step


def text_of(frame: Frame) -> str:
    return linecache.getline(frame.file, frame.line).strip()


def users_line(stack: Stack) -> Frame | None:
    return next((frame for frame in reversed(stack) if frame.is_users), None)


def below_user(stack: Stack) -> Stack:
    depth = next((i for i, frame in enumerate(reversed(stack)) if frame.is_users), len(stack))
    return stack[len(stack) - depth :]


def under_loader(stack: Stack) -> Stack:
    """Without the loop that takes the batches, which a forked worker's stack begins with too."""
    own = [index for index, frame in enumerate(stack) if LOADER.search(frame.file)]
    return stack[own[-1] :] if own else stack


class Attribution:
    def __init__(self, rank: Rank, steps: Sequence[TimedStep]) -> None:
        self.rank, self.steps = rank, steps
        self.has_loader = any(step.phases[phase] for step in steps for phase in LOADING)
        totals: defaultdict[str, float] = defaultdict(float)
        sampled: defaultdict[str, defaultdict[int, float]] = defaultdict(lambda: defaultdict(float))
        counts: Counter[str] = Counter()
        for step in steps:
            for phase, seconds in step.phases.items():
                totals[phase] += seconds
            totals[COLLECTING] += step.collecting
            totals[VALIDATION] += step.validation_seconds
            for phase, sample in self.samples_of(step):
                sampled[phase][sample.stack] += sample.seconds
                counts[phase] += 1
        self.sample_count = counts.total()
        # A phase with few samples borrows those of the inspected steps, which have many.
        few = [phase for phase in totals if counts[phase] < FEW_SAMPLES]
        for inspected in rank.inspected:
            for sample in inspected.samples:
                if sample.phase in few:
                    sampled[sample.phase][sample.stack] += sample.seconds
        # A stack in the model's own functions says nothing by its names.
        self.around_model = {
            frame.function
            for key in sampled[FORWARD]
            for frame in rank.stacks.get(key, ())
            if frame.is_users
        }
        self.costs: list[Cost] = []
        self.moves: dict[str, dict[str, float]] = {}
        for phase, total in totals.items():
            weights = sampled[phase] or {0: 1.0}
            whole = sum(weights.values())
            shares = self.moves[phase] = defaultdict(float)
            for key, weight in weights.items():
                stack = rank.stacks.get(key, ())
                part = self.part_of(phase, stack)
                shares[part] += weight / whole
                self.costs.append(Cost(part, phase, stack, total / len(steps) * weight / whole))

    @staticmethod
    def samples_of(step: TimedStep) -> list[tuple[str, Sample]]:
        """With their phases. The host may begin a span by waiting for the GPU's earlier work, which
        is none of that span's time."""
        spans = sorted((*step.training, *step.validation), key=lambda span: span.start)
        apart, found = set(step.validation), []
        for sample in step.step.samples:
            span = spans[max(0, bisect.bisect(spans, sample.time, key=lambda one: one.start) - 1)]
            if (
                span.host_seconds == span.seconds
                or sample.time >= span.start + span.host_seconds - span.seconds
            ):
                found.append((VALIDATION if span in apart else sample.phase, sample))
        return found

    def part_of(self, phase: str, stack: Stack) -> str:
        if phase == COLLECTING:
            return SCRIPT
        if phase == VALIDATION or phase in LOADING:
            return part_of(phase)
        library, line = below_user(stack), users_line(stack)
        if any(COLLECTIVES.search(one.file) or SYNCS.search(one.function) for one in library):
            return COMMUNICATION
        if phase != SCRIPT:
            return part_of(phase)
        # Lightning runs its whole step inside the optimizer, so only the innermost frames count.
        if any(OPTIMIZING.search(one.file) for one in library[-4:]):
            return OPTIMIZER
        if any(WRAPPED_LOADERS.search(one.file) for one in library):
            return DATA_WAIT
        is_on_gpu = self.rank.facts.device != "cpu"
        if is_on_gpu and line and not library and COPY.search(text_of(line)):
            return TRANSFER
        if any(MOVES_BATCH.search(one.function) for one in library):
            return TRANSFER
        inspection = self.rank.inspection
        if (
            line
            and inspection
            and line[:2] in inspection.differentiable
            and not self.is_entry(line)
        ):
            return FORWARD
        if any(COMPILED.search(one.file) for one in stack[self.outside_closure(stack) :]):
            return FORWARD
        return DATA_WAIT if not self.has_loader and self.is_loading(stack) else SCRIPT

    @staticmethod
    def outside_closure(stack: Stack) -> int:
        """Where the frames begin that aren't around an optimizer's step, which Dynamo wraps too."""
        inside = [index for index, one in enumerate(stack) if "torch/optim/" in one.file]
        return inside[-1] + 1 if inside else 0

    def is_entry(self, line: Frame) -> bool:
        """Such as `trainer.fit(...)`, under which a library does everything."""
        return line.place == self.rank.facts.backward_place and "backward" not in text_of(line)

    def is_loading(self, stack: Stack) -> bool:
        own = [one for one in stack if one.is_users and one.function not in self.around_model]
        line = users_line(stack)
        # A wait whose result is dropped, as for an upload, brings no batch.
        waits_for_queue = any(one.function in ("Queue.get", "Future.result") for one in stack) and (
            line is None or bool(USES_RESULT.search(text_of(line)))
        )
        return waits_for_queue or any(NAMED_LOADER.search(one.function) for one in own)

    def of(self, *parts: str) -> list[Cost]:
        return [cost for cost in self.costs if cost.part in parts]
