"""Tensors inside whatever a batch or an output is made of."""

import copy
import dataclasses
from collections.abc import Callable, Iterator, Mapping, MutableMapping
from types import ModuleType, SimpleNamespace
from typing import Any

import torch

from .errors import MistakeError


def mapped(value: Any, change: Callable[[Any], Any]) -> Any:
    """A copy of the containers, with `change` done to their tensors and to all else with a `to`."""
    if callable(getattr(value, "to", None)):
        return change(value)
    if isinstance(value, MutableMapping):
        result = copy.copy(value)
        for key, item in value.items():
            result[key] = mapped(item, change)
        return result
    if isinstance(value, list | tuple):
        items = [mapped(item, change) for item in value]
        return value._make(items) if hasattr(value, "_make") else type(value)(items)
    if dataclasses.is_dataclass(value) or isinstance(value, SimpleNamespace):
        holder = copy.copy(value)
        for name, item in attributes_of(value).items():
            object.__setattr__(holder, name, mapped(item, change))  # it may be frozen
        return holder
    return value


def moved(value: Any, device: torch.device) -> Any:
    def move(one: Any) -> Any:
        if isinstance(one, torch.Tensor):
            return one.to(device, non_blocking=device.type == "cuda")
        # Some move themselves, and the original must keep its numbers.
        return (copy.deepcopy(one) if device.type == "meta" else one).to(device)

    return mapped(value, move)


def cut(batch: Any, size: int, wanted: int) -> Any:
    """The first items of a batch of `size`."""

    def shorten(one: Any) -> Any:
        if not isinstance(one, torch.Tensor):
            raise MistakeError(f"a {type(one).__name__} can't be cut to {wanted}")
        return one[:wanted] if one.dim() > 0 and len(one) == size else one

    if size == wanted:
        return batch
    if [one.shape[:1] for one in tensors_in(batch)][:1] != [(size,)]:
        raise MistakeError(f"the first tensor's first dimension isn't {size}")
    return mapped(batch, shorten)


def attributes_of(value: Any) -> dict[str, Any]:
    if isinstance(value, type | ModuleType | torch.nn.Module):
        return {}
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return dict(getattr(value, "__dict__", {}))


def tensors_in(value: Any) -> list[torch.Tensor]:
    seen: set[int] = set()

    def walk(node: Any) -> Iterator[torch.Tensor]:
        if id(node) in seen:
            return
        seen.add(id(node))
        if isinstance(node, torch.Tensor):
            yield node
            return
        if not isinstance(node, list | tuple | set):
            node = (node if isinstance(node, Mapping) else attributes_of(node)).values()
        for item in node:
            yield from walk(item)

    return list(walk(value))


def batch_size_of(batch: Any) -> int:
    return next((len(tensor) for tensor in tensors_in(batch) if tensor.dim() > 0), 1)


def shapes_in(batch: Any) -> tuple[Any, ...]:
    return tuple(None if tensor.is_nested else tensor.shape for tensor in tensors_in(batch))
