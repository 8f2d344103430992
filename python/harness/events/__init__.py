"""Publishes what PyTorch, JAX and NumPy do, for the checkers.

Compilations are rare, so they are always published. The rest is watched only for a checker.
"""

import ctypes
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from .. import abi
from ..arrays import arrays_in, types_of
from ..host import Host, Publisher, Tensor
from ..imports import after_import
from . import jax_events, numpy_events, torch_compile


def watch_any_code(host: Host) -> None:
    """Before the user's code is imported."""
    after_import("torch", partial(watch_torch, host))
    after_import("jax", partial(jax_events.watch, host))
    numpy_events.watch(host)


def watch_torch(host: Publisher, torch: Any, *, names_lines: bool = True) -> Any:
    """Returns the watcher of its ops, or None if nobody wants them."""
    torch_compile.watch(host, torch)
    if not host.wants(abi.OP | abi.COMPILER):
        return None
    from .torch_ops import OpWatcher  # which imports torch

    return OpWatcher(host, names_lines).start()


def watched(host: Host, function: Callable[[], Any]) -> Callable[[], Any]:
    """The callable that is to be timed, as the checkers need it."""
    if not host.wants(abi.OP | abi.NUMBERS):
        return function
    # Again, in front of the filters that the set-up has added.
    numpy_events.watch(host)
    jax_events.watch_rank_promotion(host)
    return partial(jax_events.call_checked, host, function)


def has_used_jax() -> bool:
    return jax_events.has_compiled


def publish_result(host: Host, result: Any) -> None:
    if has_used_jax():  # it tells only of faults, so this says that its ops were watched
        host.publish(abi.OP, "JAX")
    if not host.wants(abi.NUMBERS):
        return
    outputs = [numpy_events.to_tensor(one) for one in arrays_in(result, types_of("numpy", "jax"))]
    if type(result) is float:
        number = ctypes.c_double(result)
        outputs.append(Tensor("float64", (), lambda: (ctypes.addressof(number), number)))
    if tensors := list(arrays_in(result, types_of("torch"))):
        from .torch_tensors import is_ordinary, to_tensor

        outputs += [to_tensor(tensor) for tensor in tensors if is_ordinary(tensor)]
    # Likewise for NumPy, unless it is only there because one of the other two imported it.
    if outputs or {"jax", "numpy", "torch"} & sys.modules.keys() == {"numpy"}:
        host.publish(abi.NUMBERS, "the callable", outputs=outputs)
