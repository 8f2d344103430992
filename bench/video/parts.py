"""The parts of the video bench. Each takes a scratch folder and yields rows."""

from collections.abc import Callable, Iterator
from pathlib import Path

from table import Row

PARTS: dict[str, Callable[[Path], Iterator[Row]]] = {}
