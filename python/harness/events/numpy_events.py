"""NumPy's ops can't be watched, but it warns when one of them makes a NaN or an infinity."""

import re
import sys
from typing import Any

from .. import abi
from ..host import Host, Tensor
from ..places import users_line
from .warning_hook import on_warning

# A cast only turns a NaN that is there already into an integer.
WARNING = r"(invalid value|divide by zero|overflow) encountered in (?!cast)(?:scalar )?(\w+)"


def watch(host: Host) -> None:
    def publish(found: re.Match[str]) -> None:
        made = "NaN" if found[1] == "invalid value" else "Inf"
        host.publish(abi.NUMBERS, f"numpy.{found[2]}", users_line(), cause=made)

    if host.wants(abi.NUMBERS):
        on_warning(WARNING, publish)


def to_tensor(array: Any) -> Tensor:
    """Of NumPy's or JAX's."""

    def read() -> tuple[int, object]:
        dense = sys.modules["numpy"].ascontiguousarray(array, array.dtype.newbyteorder("="))
        return dense.ctypes.data, dense

    return Tensor(getattr(array.dtype, "name", ""), array.shape, read)
