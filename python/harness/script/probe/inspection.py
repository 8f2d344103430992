"""Runs a few steps under PyTorch's profiler, and finds each op's time and line."""

import bisect
import time
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any

import torch
from torch.autograd.profiler import profile, record_function

from ...gpu.syncs import watching_syncs
from ...gpu.trace import (
    USER_SCOPE,
    Activity,
    activities_in,
    busy_seconds,
    busy_share,
    drop_repeated_kernels,
)
from ...places import Frame
from ..messages import BACKWARD, FORWARD, SCRIPT, GpuUse, Inspection, Op, Stack, Step, Sync

MARKER = "harness clock"
EVALUATING = "autograd::engine::evaluate_function"
LATENESS = 150e-6  # of a sample that was taken as an op ended
MOST_OPS = 200


@dataclass
class Cost:
    seconds: float = 0
    backward_seconds: float = 0
    calls: int = 0
    by_shapes: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))


def is_op(event: Any) -> bool:
    return event.scope != USER_SCOPE and not event.name.startswith(
        ("profiler::", "cuda", "cuLaunch", "Torch")
    )


def outermost_ops(events: list[Any]) -> list[Any]:
    """As the script called them, or whole nodes of the backward pass."""
    found = []
    for event in events:
        found += [event] if is_op(event) else outermost_ops(event.cpu_children)
    return found


def node_numbers(event: Any) -> set[int]:
    own = {event.sequence_nr} if event.sequence_nr >= 0 else set()
    return own.union(*map(node_numbers, event.cpu_children))


class Inspector:
    def __init__(self, on_cuda: bool, current_phase: Callable[[], str]) -> None:
        self.on_cuda = on_cuda
        self.steps: list[Step] = []
        device = "cuda" if on_cuda else None
        self.profiler = profile(record_shapes=True, use_kineto=True, use_device=device)
        self.profiler.__enter__()
        with record_function(MARKER):
            pass
        with record_function(MARKER):  # the first is slow
            self.marked_at = time.monotonic()
        self.syncs: Counter[tuple[str, str]] = Counter()
        self.watching = ExitStack()
        if on_cuda:
            self.watching.enter_context(
                watching_syncs(torch, lambda place: self.syncs.update([(place, current_phase())]))
            )

    def finish(self, stacks: dict[int, Stack], is_ddp: bool) -> Inspection | None:
        self.watching.close()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            self.profiler.__exit__(None, None, None)
            events = self.profiler.function_events
        if not self.steps:
            return None
        drop_repeated_kernels(events)
        on_host = torch.autograd.DeviceType.CPU
        marker = [one for one in events if one.name == MARKER and one.device_type == on_host][-1]
        self.origin = self.marked_at - marker.time_range.start / 1e6
        self.spans = [span for step in self.steps for span in step.spans]
        self.samples = sorted(
            (sample.time, line)
            for step in self.steps
            for sample in step.samples
            if (line := next((one for one in reversed(stacks[sample.stack]) if one.is_users), None))
        )
        roots = [one for one in events if one.cpu_parent is None and one.device_type == on_host]
        found = self.tally(sorted(outermost_ops(roots), key=lambda one: one.time_range.start))
        if not self.on_cuda:
            return found
        # DDP's kernels spin beside the backward pass until the other ranks come, and would hide an
        # idle GPU. Those of other schemes, such as FSDP, are work that the passes wait for.
        return found._replace(gpu_use=self.gpu_use(activities_in(events, with_nccl=not is_ddp)))

    def phase_at(self, seconds: float) -> str:
        """Since the profiler started."""
        index = bisect.bisect(self.spans, self.origin + seconds, key=lambda span: span.start)
        return self.spans[max(0, index - 1)].phase

    def phase_of(self, event: Any) -> str:
        return self.phase_at(event.time_range.start / 1e6)

    def gpu_use(self, activities: list[Activity]) -> GpuUse:
        launched: defaultdict[str, list[Activity]] = defaultdict(list)
        for one in activities:
            launched[self.phase_at(one.launched_at)].append(one)
        count = len(self.steps)
        return GpuUse(
            busy_seconds(activities) / count,
            busy_share(activities, sum(span.host_seconds for span in self.spans)),
            {phase: busy_seconds(some) / count for phase, some in launched.items()},
            {phase: len(some) / count for phase, some in launched.items()},
            [Sync(*where, calls / count) for where, calls in self.syncs.most_common()],
        )

    def lines_during(self, event: Any) -> Counter[Frame]:
        start, end = (
            self.origin + at / 1e6 for at in (event.time_range.start, event.time_range.end)
        )
        first = bisect.bisect(self.samples, start, key=lambda one: one[0])
        last = bisect.bisect(self.samples, end + LATENESS, key=lambda one: one[0])
        return Counter(line for _, line in self.samples[first:last])

    def tally(self, ops: list[Any]) -> Inspection:
        nodes = [one for one in ops if one.name.startswith(EVALUATING)]
        forward = [
            one
            for one in ops
            if not one.name.startswith(EVALUATING) and self.phase_of(one) in (FORWARD, SCRIPT)
        ]
        # Every op shows the number of the next node, so the last to show it made that node.
        makers = {number: one for one in forward for number in node_numbers(one)}
        made_nodes = {id(makers[one.sequence_nr]) for one in nodes if one.sequence_nr in makers}

        # An op that was too short for a sample goes by its other calls on the same shapes.
        def kind_of(op: Any) -> tuple[str, str]:
            shapes = [str(list(shape)) for shape in op.input_shapes or () if shape]
            return op.name, " ".join(shapes[:3])

        lines = {id(op): self.lines_during(op) for op in forward}
        lines_of_kind: defaultdict[tuple[str, str], Counter[Frame]] = defaultdict(Counter)
        differentiable: Counter[Frame] = Counter()
        for op in forward:
            lines_of_kind[kind_of(op)] += lines[id(op)]
            if id(op) in made_nodes:
                differentiable += lines[id(op)]
        costs: defaultdict[tuple[str, Frame | None], Cost] = defaultdict(Cost)

        def add(op: Any, timed: Any) -> Cost:
            seen = lines.get(id(op)) or lines_of_kind[kind_of(op)]
            name = op.name.removeprefix(f"{EVALUATING}: ")
            cost = costs[name, max(seen, key=seen.__getitem__, default=None)]
            seconds = (timed.device_time_total if self.on_cuda else timed.cpu_time_total) / 1e6
            cost.seconds += seconds
            cost.backward_seconds += seconds if timed.name.startswith(EVALUATING) else 0
            cost.by_shapes[kind_of(op)[1]] += seconds
            return cost

        for op in forward:
            if id(op) in made_nodes or self.phase_of(op) == FORWARD:
                add(op, op).calls += 1
        for node in nodes:
            add(makers.get(node.sequence_nr, node), node)

        count = len(self.steps)
        listed = [
            Op(
                name,
                line,
                max(cost.by_shapes, key=cost.by_shapes.__getitem__),
                cost.seconds / count,
                cost.backward_seconds / count,
                cost.calls / count,
            )
            for (name, line), cost in costs.items()
        ]
        sampled = Counter(line for _, line in self.samples)
        return Inspection(
            count,
            sorted(listed, key=lambda op: -op.seconds)[:MOST_OPS],
            {line[:2] for line, hits in differentiable.items() if hits >= 0.3 * sampled[line]},
            sum(one.seconds for one in self.spans if one.phase in (FORWARD, BACKWARD)) / count,
        )
