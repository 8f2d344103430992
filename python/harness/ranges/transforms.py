"""A range for each transform of a chain, whichever library it comes from."""

import functools
import inspect
import sys
from typing import Any

from .. import ranges
from . import methods

INNER = ("transform", "lambd", "func", "fn")


def is_sequential(value: Any) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.nn.Sequential | torch.nn.ModuleList)


def members_of(chain: Any) -> Any:
    """The list, tuple or module that holds a chain's transforms. None for anything else."""
    for holder in (chain, getattr(chain, "transforms", None)):
        if holder is not None and (isinstance(holder, list | tuple) or is_sequential(holder)):
            return holder if all(map(callable, holder)) else None
    return None


def name_of(transform: Any) -> str:
    """RandomApply(ColorJitter) for a wrapper."""
    if isinstance(transform, functools.partial):
        return name_of(transform.func)
    if inspect.isroutine(transform):
        return str(transform.__name__).strip("<>")
    inner = list(members_of(transform) or [])
    inner += [one for key in INNER if callable(one := getattr(transform, "__dict__", {}).get(key))]
    own = type(transform).__name__
    return f"{own}({name_of(inner[0])})" if len(inner) == 1 else own


def annotated(transform: Any, with_method: bool, name: str | None = None) -> Any:
    """The transform itself, changed in place, unless it is a function or a tuple."""
    if methods.MARKS in getattr(transform, "__dict__", {}) or is_ranged(transform):
        return transform
    if callable(transform):
        name = name or ranges.unique(name_of(transform))
    members = members_of(transform)
    if members is not None:
        changed = [annotated(member, with_method) for member in members]
        if isinstance(members, list):
            members[:] = changed
        elif members is transform and isinstance(members, tuple):
            return tuple(changed)
        elif isinstance(members, tuple):
            transform.transforms = tuple(changed)
    if name is None or not callable(transform):
        return transform
    if inspect.isroutine(transform) or not methods.can_mark(transform):
        return functools.partial(methods.call_in, name, transform)
    methods.mark(transform, name, ["__call__"], with_method)
    return transform


def is_ranged(transform: Any) -> bool:
    return isinstance(transform, functools.partial) and transform.func is methods.call_in


def annotate_dataset(dataset: Any, with_method: bool) -> bool:
    """Looks where datasets keep their transforms, in wrapped ones too. False if none has any."""
    found = False
    for key, value in list(getattr(dataset, "__dict__", {}).items()):
        if "transform" in key.lower() and (callable(value) or members_of(value)):
            setattr(dataset, key, annotated(value, with_method))
            found = True
        elif key in ("dataset", "datasets"):
            for inner in value if key == "datasets" else [value]:
                found |= annotate_dataset(inner, with_method)
    return found
