"""Publishes PyTorch's ops, as the SDK's TorchEvents does for LibTorch.

An event is an op as the model called it, without the ops that it is made of, or a whole node of the
backward pass. Their insides often hold NaNs that they mask, and broadcasts that are meant.
"""

import os
import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from .. import abi
from ..host import Publisher, Tensor
from ..places import users_line
from ..ranges.methods import is_compiling
from . import torch_opaque
from .torch_tensors import Weights, ordinary_in, storage_of, to_tensor

OPERATORS = {"truediv": "div", "floordiv": "floor_divide", "mod": "remainder"}
BINARY = "add|sub|mul|div|truediv|floordiv|mod|pow|matmul|and|or|xor"
UNSET_MEMORY = re.compile(r"aten::(empty|new_empty|resize_)|new$")
TAKES_ONLY_THE_SHAPE = re.compile(r"aten::new_|_like")


def name_of(function: Any) -> str:
    """The dispatcher's name where it has one, such as aten::add_ for `+=`."""
    if isinstance(function, torch._ops.OpOverload | torch._ops.OpOverloadPacket):
        return "::".join(str(function).split(".")[:2])
    name = str(getattr(function, "__name__", "function"))
    if operator := re.fullmatch(rf"__([ri]?)({BINARY})__", name):
        name = OPERATORS.get(operator[2], operator[2]) + ("_" if operator[1] == "i" else "")
        return f"aten::{name}"
    return f"aten::{name}" if not name.startswith("__") and hasattr(torch.ops.aten, name) else name


class OpWatcher(TorchFunctionMode):  # type: ignore[misc]
    """It sees the ops of this thread, and the backward passes that this thread starts."""

    def __init__(self, host: Publisher, names_lines: bool) -> None:
        super().__init__()
        self.host = host
        self.names_lines = names_lines  # outside any scope, an op is placed by the user's line
        self.phase = "forward"
        self.scopes: list[str] = []
        self.weights = Weights()
        self.made_by: dict[int, tuple[str, str]] = {}  # each autograd node's op and scope
        self.process = os.getpid()

    def start(self) -> "OpWatcher":
        torch_opaque.watch_torchscript(self)
        if self.host.wants(abi.OP):
            torch_opaque.watch_compiled(self)
            torch.nn.modules.module.register_module_buffer_registration_hook(
                lambda _module, _name, buffer: self.weights.add([buffer])
            )
            self.__enter__()
        return self

    def is_wanted(self) -> bool:
        # A loader's forked workers inherit the watcher, and have no one to tell.
        return self.host.wants(abi.OP) and os.getpid() == self.process

    def __torch_function__(
        self, function: Any, _types: Any, args: Any = (), keywords: Any = None
    ) -> Any:
        keywords = keywords or {}
        if is_compiling() or not self.is_wanted():
            return function(*args, **keywords)
        name = name_of(function)
        if name.startswith("profiler::_record_function_enter"):
            self.scopes.append(args[0])
        elif name.startswith("profiler::_record_function_exit"):
            del self.scopes[-1:]
        elif function in (torch.Tensor.backward, torch.autograd.backward, torch.autograd.grad):
            return self.watch_backward(args[0], partial(function, *args, **keywords))
        elif name not in ("__get__", "__set__"):
            return self.watch_op(name, function, args, keywords)
        return function(*args, **keywords)

    def describe(self, tensors: Iterable[Any]) -> list[Tensor]:
        return [to_tensor(tensor, self.weights.has(tensor)) for tensor in ordinary_in(tensors)]

    def watch_op(self, name: str, function: Any, args: Any, keywords: dict[str, Any]) -> Any:
        arguments = [*args, *(value for key, value in keywords.items() if key != "out")]
        is_in_place = keywords.get("inplace") or re.search(r"[^_]_$|__setitem__", name)
        changed = list(ordinary_in(arguments[:1])) if is_in_place else []
        given = list(ordinary_in(arguments))
        # What the op overwrites is copied, to tell afterwards whether a NaN was there before.
        inputs = [
            to_tensor(one.detach().clone() if i < len(changed) else one, self.weights.has(one))
            for i, one in enumerate(given)
        ]
        first_node = torch._C._autograd._get_sequence_nr()
        result = function(*args, **keywords)

        scope = self.scopes[-1] if self.scopes else users_line() if self.names_lines else ""
        for node in range(first_node, torch._C._autograd._get_sequence_nr()):
            self.made_by[node] = (name, scope)
        results = list(ordinary_in([result]))
        if not results and not changed:
            return result  # such as a size
        if is_of_weights(name, inputs):
            self.weights.add(results)
        if name == "__setitem__":
            changed = [args[0].detach()[args[1]]]
        # A view makes no new numbers.
        old = set(map(storage_of, given))
        outputs = [*changed, *(one for one in results if storage_of(one) not in old)]
        if UNSET_MEMORY.match(name):
            clear_garbage(outputs)
        self.host.publish(
            abi.OP, name, scope, phase=self.phase, inputs=inputs, outputs=self.describe(outputs)
        )
        return result

    def watch_backward(self, roots: Any, run: Callable[[], Any]) -> Any:
        nodes = [tensor.grad_fn for tensor in ordinary_in([roots]) if tensor.grad_fn is not None]
        seen = set(nodes)
        for node in nodes:
            earlier = {one for one, _ in node.next_functions if one is not None} - seen
            seen |= earlier
            nodes += earlier
        hooks = [
            node.register_hook(partial(self.publish_node, node.name(), node._sequence_nr()))
            for node in nodes
            if node.next_functions  # the others only add a gradient to its parameter
        ]
        try:
            return run()
        finally:
            for hook in hooks:
                hook.remove()

    def publish_node(self, name: str, number: int, outputs: Any, inputs: Any) -> None:
        op, scope = self.made_by.pop(number, ("", ""))
        tensors = {"inputs": self.describe(inputs), "outputs": self.describe(outputs)}
        self.host.publish(abi.OP, name, scope, phase="backward", cause=op, seconds=0, **tensors)


def is_of_weights(name: str, inputs: list[Tensor]) -> bool:
    """Such as a weight's cast, or 1 + weight."""
    return (
        any(tensor.is_parameter for tensor in inputs)
        and all(tensor.is_parameter or not tensor.shape for tensor in inputs)
        and not TAKES_ONLY_THE_SHAPE.search(name)
    )


def clear_garbage(tensors: list[torch.Tensor]) -> None:
    """Memory that an op leaves unset may hold NaNs, and in deterministic mode it does.

    No right program depends on them, so they never reach a checker.
    """
    for tensor in tensors:
        if tensor.is_floating_point() or tensor.is_complex():
            tensor.detach().masked_fill_(tensor.isfinite().logical_not(), 0)
