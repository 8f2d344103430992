"""What a benchmark's Python code can import. Outside the harness it all does nothing.

The rest of this package is the worker that runs inside the user's Python. A worker imports its own
copy of the package, as `_harness`, so the modules here import each other by relative names.
"""

import importlib
import importlib.util
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .ranges.decorating import Range

__all__ = ["Range"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    package = "_harness" if importlib.util.find_spec("_harness") else __name__
    globals()[name] = getattr(importlib.import_module(f"{package}.ranges.decorating"), name)
    return globals()[name]
