"""Each op's own time, with the phase and module that called it, from PyTorch's profiler."""

import itertools
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import torch
from torch.autograd.profiler import profile, record_function

from ..gpu.trace import USER_SCOPE, drop_repeated_kernels
from ..ranges import modules

PHASE, MODULE = "harness phase: ", "harness module: "
EVALUATING = "autograd::engine::evaluate_function"
MOST_STEPS = 20
ENOUGH_SECONDS = 0.3


class Place(NamedTuple):
    """In the backward pass, the phase and the module are those of the forward op."""

    phase: str = ""
    module: str = ""
    is_backward: bool = False

    def shown_phase(self) -> str:
        if not self.is_backward:
            return self.phase
        return "loss backward" if self.phase == "loss" else "backward"


@dataclass
class Cost:
    seconds: float = 0
    calls: int = 0
    by_module_and_shapes: dict[tuple[str, str], float] = field(
        default_factory=lambda: defaultdict(float)
    )


class Tally:
    def __init__(self, on_cuda: bool) -> None:
        self.on_cuda = on_cuda
        self.costs: dict[tuple[str, str], Cost] = defaultdict(Cost)
        self.made_in: dict[tuple[int, int], Place] = {}  # by thread and autograd node
        self.last_backward = Place(is_backward=True)

    def visit(self, event: Any, place: Place) -> None:
        name: str = event.name
        is_op = False
        if name.startswith(PHASE):
            place = Place(name.removeprefix(PHASE))
        elif name.startswith(MODULE):
            place = place._replace(module=name.removeprefix(MODULE))
        elif name.startswith(EVALUATING):
            # A parameter's gradient is added up by a node with no number, just after it is made.
            origin = self.made_in.get((event.fwd_thread, event.sequence_nr), self.last_backward)
            place = self.last_backward = origin._replace(is_backward=True)
        elif event.scope != USER_SCOPE:
            is_op = not name.startswith(("profiler::", "cuda", "cuLaunch"))
            is_node = event.cpu_parent and event.cpu_parent.name.startswith(EVALUATING)
            if event.sequence_nr >= 0 and not is_node:
                self.made_in[event.thread, event.sequence_nr] = place
        if place.phase or place.is_backward:
            self.add(event, name if is_op else "", place)
        for child in event.cpu_children:
            self.visit(child, place)

    def add(self, event: Any, op: str, place: Place) -> None:
        if self.on_cuda and not op:
            return
        seconds = (
            event.self_device_time_total if self.on_cuda else event.self_cpu_time_total
        ) / 1e6
        cost = self.costs[op, place.shown_phase()]
        cost.seconds += max(0, seconds)
        if op:
            cost.calls += 1
            shapes = [str(list(shape)) for shape in event.input_shapes or () if shape]
            cost.by_module_and_shapes[place.module, " ".join(shapes[:3])] += seconds

    def rows(self, steps: int) -> list[dict[str, Any]]:
        rows = []
        for (name, phase), cost in self.costs.items():
            places = cost.by_module_and_shapes
            module, shapes = max(places, key=places.__getitem__, default=("", ""))
            each = {"seconds": cost.seconds / steps, "calls": cost.calls / steps}
            rows.append({"name": name, "phase": phase, "module": module, "shapes": shapes, **each})
        return rows


def take_a_few(step: Callable[[], None]) -> int:
    """Returns how many."""
    steps, end = 0, time.monotonic() + ENOUGH_SECONDS
    while steps < MOST_STEPS and time.monotonic() < end:
        step()
        steps += 1
    return steps


def ops(
    model: torch.nn.Module, device: torch.device, step: Callable[[], None]
) -> list[dict[str, Any]]:
    """`step` must run each phase in a record_function named PHASE and the phase.

    On CUDA the times are those of the ops' kernels.
    """
    scopes: list[Any] = []
    hooks = modules.follow(
        model,
        lambda path: scopes.append(record_function(MODULE + path).__enter__()),
        lambda: scopes and scopes.pop().__exit__(None, None, None),
    )
    on_cuda = device.type == "cuda"
    with profile(
        record_shapes=True, use_kineto=True, use_device="cuda" if on_cuda else None
    ) as seen:
        steps = take_a_few(step)
    for hook in hooks:
        hook.remove()
    drop_repeated_kernels(seen.function_events)
    tally = Tally(on_cuda)
    for event in seen.function_events:
        if event.cpu_parent is None and event.device_type == torch.autograd.DeviceType.CPU:
            tally.visit(event, Place())
    return tally.rows(steps)


def peak_tensor_memory(
    device: torch.device, kept: Iterable[torch.Tensor], step: Callable[[], None]
) -> int:
    """The most bytes that tensors hold on the device: those `kept`, and what `step` allocates."""
    dense = (one for one in kept if one.device.type == device.type and one.layout == torch.strided)
    storages = {one.untyped_storage().data_ptr(): one.untyped_storage().nbytes() for one in dense}
    with profile(profile_memory=True, use_kineto=True) as seen:
        step()
    changes = sorted(
        (event.start_ns(), event.nbytes())
        for event in seen.kineto_results.events()
        if event.name() == "[memory]" and event.device_type().name.lower() == device.type
    )
    return int(
        sum(storages.values()) + max(itertools.accumulate((n for _, n in changes), initial=0))
    )
