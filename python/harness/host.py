"""The worker's services that need no context: ranges and events."""

from collections.abc import Callable, Sequence
from ctypes import POINTER, c_char_p, c_int64, c_uint32, c_uint64, pointer, sizeof
from typing import Any, NamedTuple, Protocol

from . import abi


def utf8(text: str) -> bytes:
    """A NUL would end the text early, and a file name's stray bytes aren't UTF-8."""
    return text.replace("\0", "\\0").encode(errors="backslashreplace")


class Tensor(NamedTuple):
    dtype: str
    shape: Sequence[int]
    # Gives the address of its elements, dense and row-major in host memory, and what owns them.
    read: Callable[[], tuple[int, object]] | None = None
    is_parameter: bool = False


class Publisher(Protocol):
    """Where events go."""

    def wants(self, kinds: int) -> bool: ...

    def publish(
        self,
        kind: int,
        name: str,
        scope: str = "",
        *,
        phase: str = "",
        cause: str = "",
        seconds: float = 0,
        inputs: Sequence[Tensor] = (),
        outputs: Sequence[Tensor] = (),
    ) -> None: ...


class Host:
    def __init__(self, table: abi.Host) -> None:
        self.table = table
        self.listening = table.listening.contents
        self.stage, self.sample = c_uint32(), c_uint64()
        # The tensors of the events being delivered, by id, with what keeps their reads alive.
        self.lent: dict[int, tuple[Tensor, list[object]]] = {}
        self.read_callback = abi.Read(self.read)

    def wants(self, kinds: int) -> bool:
        return bool(self.listening.value & kinds)

    def current_stage(self) -> int:
        self.table.position(self.stage, self.sample)
        return self.stage.value

    def is_timing(self) -> bool:
        return self.current_stage() == abi.TIMED

    def begin(self, name: str, number: int | None) -> None:
        if number is None:
            self.table.range_begin(utf8(name))
        else:
            self.table.range_begin_numbered(utf8(name), number)

    def end(self) -> None:
        self.table.range_end()

    def span(self, track: str, path: list[str], seconds: float, ended: float) -> None:
        """`ended` is by time.monotonic(), which on Linux is the host's own clock."""
        parents = (c_char_p * len(path))(*map(utf8, path[:-1]))
        own = utf8(path[-1])
        self.table.range_span(abi.Span(sizeof(abi.Span), own, utf8(track), parents, seconds, ended))

    def publish(
        self,
        kind: int,
        name: str,
        scope: str = "",
        *,
        phase: str = "",
        cause: str = "",
        seconds: float = 0,
        inputs: Sequence[Tensor] = (),
        outputs: Sequence[Tensor] = (),
    ) -> None:
        if not self.wants(kind):
            return
        texts = map(utf8, (name, scope, phase, cause))
        tensors = (self.lend(inputs), len(inputs), self.lend(outputs), len(outputs))
        self.table.publish(abi.Event(sizeof(abi.Event), kind, *texts, seconds, *tensors))
        for tensor in (*inputs, *outputs):
            self.lent.pop(id(tensor), None)

    def lend(self, tensors: Sequence[Tensor]) -> Any:
        self.lent.update((id(tensor), (tensor, [])) for tensor in tensors)
        views = (
            abi.Tensor(
                sizeof(abi.Tensor),
                tensor.dtype.encode(),
                (c_int64 * len(tensor.shape))(*tensor.shape),
                len(tensor.shape),
                self.read_callback,
                id(tensor),
                abi.TENSOR_PARAMETER if tensor.is_parameter else 0,
            )
            for tensor in tensors
        )
        return (POINTER(abi.Tensor) * len(tensors))(*map(pointer, views))

    def read(self, key: int) -> int:
        """0 says that it can't be read. ctypes would return garbage for an exception."""
        tensor, owners = self.lent[key]
        try:
            address, owner = tensor.read() if tensor.read else (0, None)
        except Exception:
            return 0
        owners.append(owner)
        return address


# The worker sets it before it imports any module that reads it. Only it and its forks have one.
current: Host | None = None
