"""harness.Range."""

import inspect
import sys
import threading
from collections.abc import Sequence
from types import FrameType
from typing import Any

from .. import ranges
from ..errors import MistakeError
from . import methods, transforms


def type_of(target: Any) -> type:
    return target if isinstance(target, type) else type(target)


def defines(target: Any, method: str) -> bool:
    return any(vars(base).get(method) for base in type_of(target).__mro__)


def is_torch(target: Any, path: str) -> bool:
    """Whether it is that class of torch's or an object of it, without importing torch."""
    module, _, name = f"torch.{path}".rpartition(".")
    base = getattr(sys.modules.get(module), name, None)
    return base is not None and issubclass(type_of(target), base)


def is_dataset(target: Any) -> bool:
    is_indexed = defines(target, "__getitem__") and not defines(target, "__call__")
    return is_indexed or is_torch(target, "utils.data.Dataset")


def is_transform(target: Any) -> bool:
    """A chain, or any other callable object that is no module or dataset."""
    if isinstance(target, type) or is_torch(target, "utils.data.Dataset"):
        return False
    is_chain = transforms.members_of(target) is not None
    if is_torch(target, "nn.Module"):
        return is_chain and hasattr(target, "transforms")
    return is_chain or callable(target)


def fetching_method(dataset: Any) -> str:
    """The one that a DataLoader calls."""
    if is_torch(dataset, "utils.data.IterableDataset"):
        return "__iter__"
    return "__getitems__" if defines(dataset, "__getitems__") else "__getitem__"


def usual_methods(target: Any) -> list[str]:
    if is_torch(target, "autograd.Function"):
        return ["forward", "backward"]
    if is_torch(target, "optim.Optimizer"):
        return ["step"]
    if is_torch(target, "nn.Module"):
        return ["forward"]
    if is_dataset(target):
        return [fetching_method(target)]
    for method in ("__call__", "__iter__"):
        if defines(target, method):
            return [method]
    raise MistakeError(
        f"name the methods of {type_of(target).__name__} to time: Range(methods=['load'])"
    )


def place_of(frame: FrameType) -> str:
    return f"{frame.f_code.co_name}:{frame.f_lineno}"


class Range:
    """A named part of the work. It does nothing in timed samples, or outside the harness.

    As a context manager it takes a name, and a `step` number if it is one of a series. As a
    decorator it takes a function, or a class or an object: a module, an optimizer, a dataset, a
    chain of transforms, an autograd Function. It changes an object in place, and returns it.

    `methods` replaces the usual ones for the kind. Their names are appended if there are several,
    or with `method_names`. `depth` takes in that many levels of a module's children.
    """

    def __new__(cls, name: Any = None, **_: Any) -> Any:
        if name is None or isinstance(name, str):
            return super().__new__(cls)
        return cls()(name)  # @Range, with no parentheses

    def __init__(
        self,
        name: str | None = None,
        *,
        step: int | None = None,
        methods: str | Sequence[str] | None = None,
        method_names: bool = False,
        depth: int = 0,
    ) -> None:
        self.name = name
        self.step = step
        self.methods = [methods] if isinstance(methods, str) else methods
        self.method_names = method_names
        self.depth = depth
        self.opened: dict[int, list[ranges.Open | None]] = {}  # by thread

    def __enter__(self) -> "Range":
        if not methods.is_compiling():
            name = self.name or ("step" if self.step is not None else place_of(sys._getframe(1)))
            opened = ranges.begin(name, self.step)
            self.opened.setdefault(threading.get_ident(), []).append(opened)
        return self

    def __exit__(self, *_: object) -> None:
        if not methods.is_compiling():
            ranges.end(self.opened[threading.get_ident()].pop())

    def __call__(self, target: Any) -> Any:
        if inspect.isroutine(target):
            return methods.ranged(self.name or ranges.unique(transforms.name_of(target)), target)
        if not self.methods and is_transform(target):
            return transforms.annotated(target, self.method_names, self.name)
        is_module = is_torch(target, "nn.Module") and not isinstance(target, type)
        name = self.name or ranges.unique(type_of(target).__name__)
        if is_module:
            self.decorate_module(target, name)
        if self.methods or not is_module:
            chosen = self.methods or usual_methods(target)
            methods.mark(target, name, chosen, self.method_names or len(chosen) > 1)
        return target

    def decorate_module(self, module: Any, name: str) -> None:
        from . import modules as module_ranges  # which imports torch

        if not module_ranges.takes_hooks(module):
            raise MistakeError(f"'{name}' is scripted or compiled; put a range around its call")
        if not self.methods:
            module_ranges.attach(module, name)
        for own_name, _, child in module_ranges.named_below(module, self.depth):
            module_ranges.attach(child, own_name)
