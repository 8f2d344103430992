"""JAX's compilations, and its own checks for NaNs and rank promotion."""

import re
import sys
from collections.abc import Callable
from typing import Any

from .. import abi
from ..host import Host, Tensor
from ..places import outwards, users_line
from .warning_hook import on_warning

COMPILATION = "/jax/core/compile/backend_compile_duration"
PROMOTION = r"Following NumPy automatic rank promotion for (\w+) on shapes ([^.]*)\."
NAN = r"invalid value \(nan\) encountered in (\S+)"

has_compiled = False
has_found_nan = False


def watch(host: Host, jax: Any) -> None:
    seen: set[tuple[str, str]] = set()

    def publish(event: str, seconds: float, fun_name: str = "", **_: Any) -> None:
        global has_compiled
        if event != COMPILATION:
            return
        has_compiled = True
        name, inputs = being_compiled()
        what = (fun_name or name, users_line())
        cause = "its first call"
        if what in seen:
            cause = "a new shape, dtype or static argument, or a function that is jitted anew"
        seen.add(what)
        scope = ", ".join(filter(None, what))
        host.publish(abi.COMPILE, "JAX", scope, cause=cause, seconds=seconds, inputs=inputs)

    host.publish(abi.COMPILER, "JAX")
    jax.monitoring.register_event_duration_secs_listener(publish)
    if host.wants(abi.OP) and jax.config.jax_numpy_rank_promotion == "allow":
        jax.config.update("jax_numpy_rank_promotion", "warn")
        watch_rank_promotion(host)


def being_compiled() -> tuple[str, list[Tensor]]:
    """The event has no shapes, and in older versions no name. The frame that compiles has both."""
    for frame in outwards(sys._getframe()):
        if frame.f_code.co_name == "from_hlo" and "global_in_avals" in frame.f_locals:
            values = frame.f_locals["global_in_avals"]
            inputs = [Tensor(str(one.dtype), one.shape) for one in values if hasattr(one, "dtype")]
            return str(frame.f_locals.get("name", "")), inputs
    return "", []


def watch_rank_promotion(host: Host) -> None:
    def publish(found: re.Match[str]) -> None:
        shapes = re.findall(r"\(([^)]*)\)", found[2])
        inputs = [Tensor("", [int(size) for size in re.findall(r"\d+", one)]) for one in shapes]
        host.publish(abi.OP, f"jax::{found[1]}", users_line(), inputs=inputs)

    on_warning(PROMOTION, publish)


def call_checked(host: Host, function: Callable[[], Any]) -> Any:
    """At a NaN, JAX runs a jitted function again op by op, and its error names the op."""
    global has_found_nan
    jax = sys.modules.get("jax")
    if jax is None or has_found_nan or not host.wants(abi.NUMBERS):
        return function()
    try:
        with jax.debug_nans(True):
            return function()
    except FloatingPointError as error:
        found = re.search(NAN, str(error))
        if not found:
            raise
        has_found_nan = True
        last = error.__traceback__
        while last and last.tb_next:
            last = last.tb_next
        line = users_line(last.tb_frame if last else None)
        host.publish(abi.NUMBERS, f"jax::{found[1].rstrip('.')}", line, cause="NaN")
    return function()  # for the result that the error cut off
