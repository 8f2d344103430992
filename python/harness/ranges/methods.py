"""Makes functions and methods into ranges, in ways that survive pickling for a loader's workers."""

import functools
import inspect
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from .. import ranges
from ..errors import MistakeError
from ..functions import suggestion

Function = Callable[..., Any]
MARKS = "_harness_ranges"


def is_compiling() -> bool:
    """torch.compile would break its graph at a range."""
    torch = sys.modules.get("torch")
    return torch is not None and hasattr(torch, "compiler") and bool(torch.compiler.is_compiling())


def call_in(name: str, function: Function, *args: Any, **keywords: Any) -> Any:
    if is_compiling():
        return function(*args, **keywords)
    opened = ranges.begin(name)
    try:
        return function(*args, **keywords)
    finally:
        ranges.end(opened)


def each_in(name: str, function: Function, *args: Any, **keywords: Any) -> Iterator[Any]:
    """For a generator or an __iter__, whose work is in taking each item."""
    items = function(*args, **keywords)
    try:
        while (item := call_in(name, next, items, each_in)) is not each_in:
            yield item
    finally:
        if inspect.isgenerator(items):
            items.close()


def runner_for(method: str) -> Function:
    return each_in if method == "__iter__" else call_in


def ranged(name: str, function: Any, method: str = "") -> Any:
    if isinstance(function, staticmethod | classmethod):
        return type(function)(ranged(name, function.__func__))
    run = each_in if inspect.isgeneratorfunction(function) else runner_for(method)

    def wrapper(*args: Any, **keywords: Any) -> Any:
        return run(name, function, *args, **keywords)

    if inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function):
        raise MistakeError(f"'{name}' is async, so its ranges wouldn't nest; time its plain parts")
    return functools.wraps(function)(wrapper)


class Marks(dict[str, str]):
    """One object's range names by method. Unpickling it prepares the class in that process too."""

    def __init__(self, kind: type, names: dict[str, str]) -> None:
        super().__init__(names)
        self.kind = kind
        for method in names:
            dispatch(kind, method)

    def __reduce__(self) -> tuple[Any, ...]:
        return Marks, (self.kind, dict(self))


@functools.cache
def dispatch(kind: type, method: str) -> None:
    """Python looks special methods up on the class, so each object's marks are read there."""
    original = getattr(kind, method)
    run = runner_for(method)

    @functools.wraps(original)
    def wrapper(self: Any, *args: Any, **keywords: Any) -> Any:
        name = vars(self).get(MARKS, {}).get(method) if type(self) is kind else None
        if name is None:
            return original(self, *args, **keywords)
        return run(name, original, self, *args, **keywords)

    setattr(kind, method, wrapper)


def can_mark(target: Any) -> bool:
    immutable_type = 1 << 8
    return hasattr(target, "__dict__") and not type(target).__flags__ & immutable_type


def label(name: str, method: str, with_method: bool) -> str:
    return f"{name}.{method}" if with_method else name


def mark(target: Any, name: str, methods: Sequence[str], with_method: bool) -> None:
    """Changes `target`, an object or a class, in place."""
    is_class = isinstance(target, type)
    kind = target if is_class else type(target)
    if not is_class and not can_mark(target):
        raise MistakeError(f"a {kind.__name__} can't take ranges; wrap it in a class of your own")
    marks = {}
    for method in methods:
        if not callable(getattr(target, method, None)):
            known = [key for key, _ in inspect.getmembers(kind, inspect.isfunction)]
            raise MistakeError(
                f"{kind.__name__} has no method '{method}'{suggestion(method, known)}"
            )
        text = label(name, method, with_method)
        found = inspect.getattr_static(target, method, None)
        if is_class and isinstance(found, staticmethod | classmethod):
            setattr(target, method, ranged(text, found))
        elif is_class or method in vars(target) or not inspect.isfunction(found):
            setattr(target, method, ranged(text, getattr(target, method), method))
        else:
            marks[method] = text
    if marks:
        vars(target)[MARKS] = Marks(kind, {**vars(target).get(MARKS, {}), **marks})
