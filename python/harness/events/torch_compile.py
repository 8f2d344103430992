"""Publishes what torch.compile compiles, without importing it for code that doesn't use it."""

import functools
import re
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from types import CodeType
from typing import Any

from .. import abi
from ..host import Publisher, Tensor
from ..imports import after_import
from ..places import is_own

FRAMES = "torch._dynamo.convert_frame"


def inputs_of(value: Any, depth: int = 3) -> Iterator[Tensor]:
    if isinstance(value, sys.modules["torch"].Tensor):
        if not value.is_nested:
            shape = [int(size) for size in value.shape]
            yield Tensor(str(value.dtype).removeprefix("torch."), shape)
    elif depth > 0 and type(value) in (dict, list, tuple):
        for item in list(value.values() if isinstance(value, dict) else value)[:16]:
            yield from inputs_of(item, depth - 1)


class Watcher:
    """Dynamo's public callbacks name neither the function nor its arguments, so they serve only
    for what is compiled later, such as the backward pass."""

    def __init__(self, to: Publisher, frames: Any) -> None:
        self.host = to
        self.compile_frame = frames._compile
        self.places: dict[str, str] = {}  # by compile id
        self.place = ""  # of the frame being compiled
        self.start = 0.0
        frames._compile = functools.wraps(self.compile_frame)(
            lambda *args, **keywords: self.compile(*args, **keywords)
        )

    def compile(self, code: CodeType, *args: Any, **keywords: Any) -> Any:
        if is_own(code.co_filename):  # a hook of ours, so skip it
            return getattr(sys.modules[FRAMES], "ConvertFrameReturn", lambda: None)()
        dynamo = sys.modules["torch._dynamo"]
        if self.begin_later not in dynamo.callback_handler.start_callbacks:  # reset() drops them
            dynamo.on_compile_start(self.begin_later)
            dynamo.on_compile_end(self.end_later)
        place = f"{code.co_name}, {Path(code.co_filename).name}:{code.co_firstlineno}"
        outer, self.place = self.place, place
        compile_id = str(keywords.get("compile_id"))
        self.places[compile_id] = place
        inputs = list(inputs_of(dict(args[1]))) if len(args) > 1 else []
        start = time.monotonic()
        try:
            return self.compile_frame(code, *args, **keywords)
        finally:
            self.place = outer
            seconds = time.monotonic() - start
            cause = cause_of(compile_id)
            self.host.publish(
                abi.COMPILE, "torch.compile", place, cause=cause, seconds=seconds, inputs=inputs
            )

    def begin_later(self, *_: Any) -> None:
        self.start = time.monotonic()

    def end_later(self, about: Any = None) -> None:
        if self.place or about is None:
            return
        what = about.callback_trigger.name.lower().replace("_", " ").removeprefix("lazy ")
        place = self.places.get(about.compile_id, "")
        seconds = time.monotonic() - self.start
        name = f"torch.compile {what}"
        self.host.publish(abi.COMPILE, name, place, cause="its first use", seconds=seconds)


def cause_of(compile_id: str) -> str:
    records = sys.modules["torch._dynamo.utils"].get_compilation_metrics()
    record = next(
        (one for one in reversed(records) if str(getattr(one, "compile_id", "")) == compile_id),
        None,
    )
    reason = getattr(record, "recompile_reason", None)
    if reason:  # "0/1: tensor 'x' size mismatch at index 0. expected 4, actual 5  # where"
        cause = re.sub(r"^\d+/\d+: |\s+#.*", "", reason.splitlines()[0])
    else:
        cause = "its first call" if compile_id.endswith("/0") else "a guard failed"
    if "limit" in str(getattr(record, "fail_reason", "")).lower():
        cause += "; that was its limit of recompilations, so such calls now run uncompiled"
    return cause


def watch(host: Publisher, torch: Any) -> None:
    host.publish(abi.COMPILER, "torch.compile")
    after_import(FRAMES, functools.partial(Watcher, host))
    # The plugin reads oneDNN's log, as the SDK's onednn_log.hpp describes.
    if (
        host.wants(abi.COMPILER)
        and sys.platform == "linux"
        and torch.backends.mkldnn.is_available()
    ):
        torch.backends.mkldnn.verbose(torch.backends.mkldnn.VERBOSE_ON_CREATION).__enter__()
        host.publish(abi.COMPILER, "oneDNN")
