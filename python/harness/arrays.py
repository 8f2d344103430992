"""Finds the arrays of NumPy, PyTorch and JAX in a value, without importing any of them."""

import sys
from collections.abc import Iterator, Mapping
from types import ModuleType
from typing import Any

TYPES = {"numpy": ("ndarray", "generic"), "torch": ("Tensor",), "jax": ("Array",)}
MOST_NODES = 100_000  # a result may well be a whole parsed document


def types_of(*libraries: str) -> tuple[type, ...]:
    """Of those that are in use."""
    found = (getattr(sys.modules.get(one), name, None) for one in libraries for name in TYPES[one])
    return tuple(kind for kind in found if isinstance(kind, type))


def arrays_in(value: Any, kinds: tuple[type, ...]) -> Iterator[Any]:
    """Through containers and objects' attributes."""
    seen: set[int] = set()
    pending = [value] if kinds else []
    while pending and len(seen) < MOST_NODES:
        node = pending.pop()
        if id(node) in seen:
            continue
        seen.add(id(node))
        if isinstance(node, kinds):
            yield node
        elif isinstance(node, list | tuple):
            pending += node[::-1]
        elif isinstance(node, Mapping):
            pending += node.values()
        elif not isinstance(node, type | ModuleType) and not callable(node):
            pending += getattr(node, "__dict__", {}).values()
            pending += (getattr(node, name, None) for name in getattr(node, "__slots__", ()))
