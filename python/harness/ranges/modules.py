"""Ranges around a torch.nn.Module's forward pass, and around the backward pass of what it made.

The backward range hangs on autograd's nodes. A module's own backward hooks would forbid in-place
ops on its input and output.
"""

import sys
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import torch

from .. import ranges
from ..nested import tensors_in
from .methods import is_compiling


@dataclass(eq=False)
class Call:
    name: str
    outer: "Call | None"
    first_node: int  # the sequence number of the first autograd node that it may have made
    forward: ranges.Open | None
    backward: ranges.Open | None = None
    lineage: list["Call"] = field(init=False)

    def __post_init__(self) -> None:
        self.lineage = [*(self.outer.lineage if self.outer else []), self]


class Calls(threading.local):
    def __init__(self) -> None:
        self.forward: list[Call | None] = []  # None where no ranges were wanted
        self.backward: list[Call] = []


calls = Calls()


def go_back_to(lineage: list[Call]) -> None:
    while calls.backward != lineage[: len(calls.backward)]:
        ranges.end(calls.backward.pop().backward)


def begin_backward(call: Call, *_: Any) -> None:
    go_back_to(call.lineage)
    if not calls.backward:  # for a pass that never reaches the module's last node
        torch.autograd.Variable._execution_engine.queue_callback(partial(go_back_to, []))
    for one in call.lineage[len(calls.backward) :]:
        one.backward = ranges.begin(f"{one.name}.backward")
        calls.backward.append(one)


def end_backward(call: Call, *_: Any) -> None:
    if call in calls.backward:
        go_back_to(call.lineage[:-1])


def hook_nodes(call: Call, output: Any) -> None:
    """Autograd runs a module's nodes together, from the last that was made to the first."""
    numbers = range(call.first_node, torch._C._autograd._get_sequence_nr())
    nodes = [tensor.grad_fn for tensor in tensors_in(output)]
    nodes = [node for node in nodes if node is not None and node._sequence_nr() in numbers]
    for node in nodes:
        node.register_prehook(partial(begin_backward, call))
    seen = set(nodes)
    for node in nodes:
        for earlier, _ in node.next_functions:
            if earlier is not None and earlier not in seen and earlier._sequence_nr() in numbers:
                seen.add(earlier)
                nodes.append(earlier)
    if nodes:
        min(nodes, key=lambda one: one._sequence_nr()).register_hook(partial(end_backward, call))


def begin_forward(name: str, *_: Any) -> None:
    if is_compiling():
        return
    opened = ranges.begin(f"{name}.forward")
    outer = calls.forward[-1] if calls.forward else None
    first_node = torch._C._autograd._get_sequence_nr()
    calls.forward.append(Call(name, outer, first_node, opened) if opened else None)


def end_forward(_module: Any, _inputs: Any, output: Any) -> None:
    if not is_compiling() and calls.forward and (call := calls.forward.pop()):
        ranges.end(call.forward)
        hook_nodes(call, output)


def attach(module: torch.nn.Module, name: str) -> list[Any]:
    """Returns the hooks' handles."""
    return [
        module.register_forward_pre_hook(partial(begin_forward, name), prepend=True),
        module.register_forward_hook(end_forward, always_call=True),
    ]


def takes_hooks(module: torch.nn.Module) -> bool:
    """TorchScript refuses them, and module.compile() would compile them."""
    is_compiled = getattr(module, "_compiled_call_impl", None) is not None
    return not is_compiled and not isinstance(module, torch.jit.ScriptModule)


def below(module: torch.nn.Module, depth: int, path: str = "") -> Iterator[tuple[str, Any]]:
    """Each with its path. A ModuleList is no level, and scripted or compiled insides are left."""
    if depth <= 0 or hasattr(module, "_orig_mod") or not takes_hooks(module):
        return
    for name, child in module.named_children():
        is_holder = isinstance(child, torch.nn.ModuleList | torch.nn.ModuleDict)
        if takes_hooks(child) and not is_holder:
            yield path + name, child
        yield from below(child, depth if is_holder else depth - 1, f"{path}{name}.")


def paths_below(module: torch.nn.Module, depth: int) -> dict[Any, str]:
    """One that is shared has its first path."""
    paths: dict[Any, str] = {}
    for path, child in below(module, depth):
        paths.setdefault(child, path)
    return paths


def named_below(module: torch.nn.Module, depth: int) -> list[tuple[str, str, Any]]:
    """The range's name, the path and the module."""
    paths = paths_below(module, depth)
    return [(ranges.unique(type(child).__name__), path, child) for child, path in paths.items()]


def follow(
    model: torch.nn.Module, on_enter: Callable[[str], object], on_leave: Callable[[], object]
) -> list[Any]:
    """Tells of each module below the model, by its path, as it runs. Returns the hooks' handles."""

    def enter(path: str, *_: Any) -> None:
        if not is_compiling():
            on_enter(path)

    def leave(*_: Any) -> None:
        if not is_compiling():
            on_leave()

    hooks = []
    for module, path in paths_below(model, sys.maxsize).items():
        hooks.append(
            module.register_forward_pre_hook(partial(enter, path.replace("_orig_mod.", "")))
        )
        hooks.append(module.register_forward_hook(leave, always_call=True))
    return hooks
