"""The code whose ops Python doesn't call: what torch.compile made, and TorchScript."""

import functools
import re
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import torch
from torch.overrides import _get_current_function_mode, _pop_mode_temporarily
from torch.utils._python_dispatch import TorchDispatchMode

from .. import abi
from ..ranges.methods import is_compiling
from .torch_tensors import ordinary_in, to_tensor

if TYPE_CHECKING:
    from .torch_ops import OpWatcher


def watch_compiled(watcher: "OpWatcher") -> None:
    """A compiled function counts as one op. Watching inside it would change what is compiled."""
    compile_unwatched = torch.compile

    def as_one_op(compiled: Callable[..., Any], name: str) -> Callable[..., Any]:
        @functools.wraps(compiled)
        def call(*args: Any, **keywords: Any) -> Any:
            if is_compiling() or _get_current_function_mode() is not watcher:
                return compiled(*args, **keywords)
            with _pop_mode_temporarily():
                if not watcher.is_wanted():
                    return compiled(*args, **keywords)
                return watcher.watch_op(f"torch.compile({name})", compiled, args, keywords)

        return call

    @functools.wraps(compile_unwatched)
    def compile_watched(model: Any = None, *args: Any, **keywords: Any) -> Any:
        compiled = compile_unwatched(model, *args, **keywords)
        if model is None or compiled is model:  # the first is a decorator, which calls this again
            return compiled
        owner = getattr(model, "__self__", model)  # Module.compile() passes a bound method
        name = getattr(owner, "__name__", type(owner).__name__)
        if not isinstance(compiled, torch.nn.Module):
            return as_one_op(compiled, name)
        vars(compiled)["forward"] = as_one_op(compiled.forward, name)
        return compiled

    torch.compile = compile_watched


class ScriptOps(TorchDispatchMode):  # type: ignore[misc]
    """The dispatcher sees TorchScript's ops, but only once composite ones are taken apart."""

    def __init__(self, watcher: "OpWatcher") -> None:
        super().__init__()
        self.watcher = watcher

    def __torch_dispatch__(self, op: Any, _types: Any, args: Any = (), keywords: Any = None) -> Any:
        with torch._C.DisableTorchFunction():
            return self.watcher.watch_op(op._schema.name, op, args, keywords or {})


def watch_torchscript(watcher: "OpWatcher") -> None:
    host = watcher.host
    specialized: set[tuple[str, ...]] = set()

    def publish_if_specialized(script: Any, args: Any, seconds: float) -> None:
        """The executor profiles a graph's shapes in one call, and specializes it in the next."""
        try:
            graph = str(torch.jit.last_executed_optimized_graph())
        except RuntimeError:
            return
        # Only a graph that has been specialized has sizes in its types, and no profiling nodes.
        if graph == "None" or "prim::profile" in graph or (script.name, graph) in specialized:
            return
        specialized.add((script.name, graph))
        source = re.search(r"aten::.* # (?:.*/)?([^/:]+:\d+)", graph)
        host.publish(
            abi.COMPILE,
            "TorchScript graph",
            source[1] if source else script.name,
            cause="specialized for the shapes that it had profiled",
            seconds=seconds,
            inputs=[to_tensor(tensor) for tensor in ordinary_in(args)],
        )

    def watched(run: Any) -> Any:
        def call(script: Any, *args: Any, **keywords: Any) -> Any:
            began = time.monotonic()
            if watcher.is_wanted() and _get_current_function_mode() is watcher:
                with _pop_mode_temporarily(), ScriptOps(watcher):
                    result = run(script, *args, **keywords)
            else:
                result = run(script, *args, **keywords)
            if host.wants(abi.COMPILER):
                publish_if_specialized(script, args, time.monotonic() - began)
            return result

        return call

    host.publish(abi.COMPILER, "TorchScript")
    for kind in (torch._C.ScriptMethod, torch._C.ScriptFunction):
        kind.__call__ = watched(kind.__call__)
