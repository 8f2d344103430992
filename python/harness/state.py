"""One call of a benchmark: its parameters, and what it reports. It mirrors the SDK's State."""

import json
import os
from collections.abc import Callable, Sequence
from ctypes import sizeof
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from . import abi
from .errors import EndedError, describe
from .host import Host, utf8
from .line_profile import LineProfiler


class Exact(NamedTuple):
    """How often a body is called in one process, whatever the suite says."""

    warmup_calls: int
    samples: int
    calls_per_sample: int
    is_recorded: bool = False  # the calls only report work that is over


class State:
    def __init__(self, host: Host, context: int) -> None:
        self.host = host
        self.table = host.table
        self.context = context

    def param(self, name: str) -> Any:
        """None for an optional one that wasn't set."""
        value = self.table.param(self.context, name.encode())
        return json.loads(self.require(self.table.value_json(value)))

    def path(self, name: str) -> Path | None:
        value = self.table.param(self.context, name.encode())
        text = self.require(self.table.value_path(value))
        return Path(os.fsdecode(text)) if text else None

    def threads(self) -> int:
        return int(self.table.threads(self.context))

    def is_serial(self) -> bool:
        return bool(self.table.serial(self.context))

    def is_profiled(self) -> bool:
        return bool(self.table.purpose(self.context, None, None) == abi.PURPOSE_PROFILE)

    def iterations_before(self) -> int:
        return int(self.table.iterations_before(self.context))

    def note(self, message: str, check: str = "") -> None:
        self.table.finding(self.context, abi.INFO, utf8(check) or None, utf8(message))

    def warn(self, message: str, check: str) -> None:
        self.table.finding(self.context, abi.WARNING, utf8(check), utf8(message))

    def skip(self, reason: str) -> NoReturn:
        self.table.skip(self.context, utf8(reason))
        raise EndedError

    def fail(self, error: BaseException) -> None:
        if not isinstance(error, EndedError):
            self.table.fail(self.context, utf8(describe(error)))

    def library(self, name: str, version: str) -> None:
        self.table.library(self.context, utf8(name), utf8(version))

    def counter(self, name: str, value: float, unit: str = "", better: int = abi.NEITHER) -> None:
        entry = abi.Counter(sizeof(abi.Counter), utf8(name), value, utf8(unit), better, 0)
        self.check(self.table.counter(self.context, entry))

    def throughput(self, name: str, amount: float) -> None:
        entry = abi.Counter(sizeof(abi.Counter), utf8(name), amount, b"1/s", abi.HIGHER, 1)
        self.check(self.table.counter(self.context, entry))

    def key_values(self, title: str, values: dict[str, Any]) -> None:
        items = [{"name": name, "value": value} for name, value in values.items()]
        self.section({"title": title, "kind": "list", "items": items})

    def rows(self, title: str, columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
        named = [{"name": name} for name in columns]
        self.section({"title": title, "kind": "table", "columns": named, "rows": rows})

    def section(self, content: dict[str, Any]) -> None:
        self.check(self.table.section(self.context, to_json(content)))

    def add_case(self, name: str, params: dict[str, Any]) -> None:
        self.check(self.table.add_case(self.context, utf8(name), to_json(params)))

    def report_time(self, seconds: float) -> None:
        self.check(self.table.report_time(self.context, seconds, 0))

    def report_usage(self, cpu_seconds: float, setup_seconds: float) -> None:
        usage = abi.Usage(sizeof(abi.Usage), cpu_seconds, -1, -1, setup_seconds)
        self.check(self.table.report_usage(self.context, usage))

    def use_gpu(self, name: str) -> None:
        self.check(self.table.use_gpu(self.context, utf8(name)))

    def gpu_work(self, byte_count: float, flops: float, precision: str) -> None:
        self.check(self.table.gpu_work(self.context, byte_count, flops, utf8(precision)))

    def data(self, name: str, content: Any) -> None:
        self.check(self.table.data(self.context, name.encode(), to_json(content)))

    def measure(
        self,
        run: Callable[[int], object],
        *,
        sync: Callable[[], object] | None = None,
        before_sample: Callable[[], object] | None = None,
        cycle: int = 0,
        iterations_per_call: int = 0,
        varies: bool = False,
        exact: Exact | None = None,
        is_elsewhere: bool = False,
    ) -> None:
        """Warms up and times `run`, which does the work so many times, here or `elsewhere`."""

        def guarded(function: Callable[..., object]) -> Callable[..., int]:
            def callback(_user: object, *arguments: int) -> int:
                try:
                    function(*arguments)
                except BaseException as error:
                    self.fail(error)
                    return abi.FAILED
                return abi.OK

            return callback

        is_profiled = self.is_profiled() and not is_elsewhere
        profiler = LineProfiler(run, self.host.is_timing) if is_profiled else None
        flags = abi.BODY_VARIES if varies else 0
        if exact:
            flags |= abi.BODY_EXACT | (abi.BODY_RECORDED if exact.is_recorded else 0)
        body = abi.Body(
            sizeof(abi.Body),
            None,
            abi.Run(guarded(profiler.run if profiler else run)),
            abi.Hook(guarded(sync)) if sync else abi.Hook(),
            abi.Hook(guarded(before_sample)) if before_sample else abi.Hook(),
            cycle,
            iterations_per_call,
            0,
            flags,
            *(exact[:3] if exact else ()),
        )
        self.check(self.table.measure(self.context, body))
        if profiler and profiler.samples:
            self.data("python-profile", profiler.profile())

    def check(self, status: int) -> None:
        self.require(b"" if status == abi.OK else None)

    def require(self, result: bytes | None) -> bytes:
        if result is None:
            self.table.fail(self.context, self.table.last_error())
            raise EndedError
        return result


def to_json(value: Any) -> bytes:
    return json.dumps(value, ensure_ascii=False).encode(errors="replace")
