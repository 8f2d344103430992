"""Learns what a library does from its warnings."""

import re
import warnings
from collections.abc import Callable
from typing import Any


def on_warning(pattern: str, action: Callable[[re.Match[str]], object]) -> None:
    """Hands `action` the warnings that match, in place of showing them.

    Filters that are set later come first, so code that silences a warning on purpose stays silent.
    """
    show = warnings.showwarning

    def take_or_show(message: Warning | str, *more: Any, **others: Any) -> None:
        if found := re.match(pattern, str(message)):
            action(found)
        else:
            show(message, *more, **others)

    warnings.filterwarnings("always", pattern)
    warnings.showwarning = take_or_show
