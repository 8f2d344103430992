"""Replaces a library's function with one that is given the original."""

import functools
from collections.abc import Callable
from typing import Any


def wrap(owner: Any, name: str, around: Callable[..., Any]) -> None:
    """`around` gets the original, and then the call's arguments."""
    original = getattr(owner, name)

    @functools.wraps(original)
    def wrapped(*args: Any, **keywords: Any) -> Any:
        return around(original, *args, **keywords)

    setattr(owner, name, wrapped)
