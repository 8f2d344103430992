"""A script that runs: what its probes have sent, and how far they may go."""

import contextlib
import ctypes
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from multiprocessing.connection import Connection, wait
from typing import Any

from .. import abi
from ..host import Host, Tensor
from .launch import Launch
from .messages import (
    HALT,
    Event,
    Facts,
    Finish,
    Go,
    Heartbeat,
    Inspection,
    Loading,
    Progress,
    Read,
    Settings,
    Shape,
    Stack,
    Step,
)

EVENTS = abi.OP | abi.COMPILE | abi.COMPILER | abi.NUMBERS
POLLS_EVERY = 0.25
GRACE = 5  # seconds, for a rank that is behind the others, or for a launcher whose ranks have ended


@dataclass(eq=False)
class Rank:
    """A process that takes optimizer steps."""

    facts: Facts
    steps: list[Step] = field(default_factory=list)
    stacks: dict[int, Stack] = field(default_factory=dict)
    inspection: Inspection | None = None
    inspected: list[Step] = field(default_factory=list)
    unfinished: Step | None = None  # the one that it was halted in
    losses: list[float | None] | None = None
    limit: int = 1
    keeps_pace: bool = True
    ended_at: float | None = None


class Script:
    def __init__(self, words: list[str], settings: Settings, host: Host) -> None:
        self.host = host
        self.launch = Launch(words, settings._replace(events=host.listening.value & EVENTS))
        self.sources: list[Any] = [self.launch.listener, self.launch.output]
        self.connected: dict[Connection, Rank] = {}
        self.ranks: list[Rank] = []  # in the order of their numbers
        self.beats: dict[Connection, Heartbeat] = {}
        self.loading: list[Loading] = []
        self.limit = 1
        self.progressed_at = self.launch.started

    @property
    def steps(self) -> list[Step]:
        """The first rank's, which stand for the script's."""
        return self.ranks[0].steps if self.ranks else []

    def allow(self, limit: int, inspects: bool = False) -> None:
        self.limit = limit
        for connection, rank in self.connected.items():
            if rank.limit < limit:
                rank.limit = limit
                self.send(connection, Go(limit, self.host.listening.value & EVENTS, inspects))

    def run_to(
        self, limit: int, watch: Callable[["Script"], object], inspects: bool = False
    ) -> bool:
        """Returns once its ranks wait after that step, or False if it ends first.

        `watch` is called meanwhile. It may raise, allow more steps, or return True to stop waiting.
        """
        self.progressed_at = time.monotonic() if self.ranks else self.progressed_at
        self.allow(limit, inspects)
        while behind := self.ranks_behind():
            if self.has_ended() or watch(self):
                return False
            self.poll()
            is_ahead = any(len(rank.steps) >= self.limit for rank in self.ranks)
            if is_ahead and time.monotonic() > self.progressed_at + self.grace():
                for rank in filter(None, behind):
                    rank.keeps_pace = False
                if len(self.steps) >= self.limit:
                    break
        return True

    def ranks_behind(self) -> list[Rank | None]:
        """None stands for those that have yet to take their first step."""
        expected = self.ranks[0].facts.local_ranks if self.ranks and self.limit == 1 else 1
        waited_for = [one for one in self.ranks[1:] if one.keeps_pace and one.ended_at is None]
        behind = [rank for rank in (*self.ranks[:1], *waited_for) if len(rank.steps) < self.limit]
        return [*behind, *[None] * (expected - len(self.ranks))]

    def grace(self) -> float:
        last = self.steps[-1].spans if len(self.steps) > 1 else []
        return max(GRACE, 3 * sum(span.host_seconds for span in last))

    def has_ended(self) -> bool:
        """Whatever a launcher goes on to do after its ranks is no part of the training."""
        ended_at = self.ranks[0].ended_at if self.ranks else None
        if self.launch.process.poll() is None and time.monotonic() < (ended_at or 1e99) + GRACE:
            return False
        deadline = time.monotonic() + 1  # a process that it left may go on writing
        while self.poll(0) and time.monotonic() < deadline:
            pass
        return not self.ranks or len(self.steps) < self.limit

    def halt(self) -> bool:
        """Asks the first rank to wait at its next forward pass, where it is saving nothing.

        Returns whether it has.
        """
        (self.launch.folder / HALT).touch()
        return self.ranks[0].unfinished is not None

    def collect_losses(self) -> None:
        first = self.ranks[0]
        for connection in [one for one, rank in self.connected.items() if rank is first]:
            self.send(connection, Finish())
        while first.losses is None and first.ended_at is None:
            self.poll()

    def poll(self, seconds: float = POLLS_EVERY) -> bool:
        """Whether anything came."""
        ready = wait(self.sources, seconds)
        for source in ready:
            if isinstance(source, Connection):
                self.receive(source)
            elif source is self.launch.listener:
                self.sources.append(Connection(self.launch.listener.accept()[0].detach()))
            elif not self.launch.read_output():
                self.sources.remove(source)
        return bool(ready)

    @staticmethod
    def send(connection: Connection, message: object) -> None:
        with contextlib.suppress(OSError):  # its end is noticed when it is next read
            connection.send(message)

    def receive(self, connection: Connection) -> Any:
        """Returns a tensor's bytes, or None, if that is what came. Otherwise it returns itself."""
        try:
            message = connection.recv()
        except (EOFError, OSError):
            if connection in self.sources:
                self.sources.remove(connection)
            if rank := self.connected.pop(connection, None):
                rank.ended_at = time.monotonic()
            return None
        if isinstance(message, Progress):
            self.add_progress(connection, message)
        elif isinstance(message, Heartbeat):
            self.beats[connection] = message
        elif isinstance(message, Loading):
            self.loading.append(message)
        elif isinstance(message, Event):
            self.publish(connection, message)
        else:
            return message
        return self

    def add_progress(self, connection: Connection, progress: Progress) -> None:
        if connection not in self.connected:
            self.connected[connection] = Rank(progress.facts)
            self.ranks.append(self.connected[connection])
            self.ranks.sort(key=lambda rank: rank.facts.rank)
            self.allow(self.limit)
        rank = self.connected[connection]
        rank.facts = progress.facts
        rank.steps += progress.steps
        if rank.steps and rank.steps[-1].is_unfinished:
            rank.unfinished = rank.steps.pop()
        rank.stacks |= progress.stacks
        if progress.inspection:
            rank.inspection = progress.inspection
            rank.inspected = rank.steps[-progress.inspection.steps :]
        rank.losses = progress.losses
        self.progressed_at = time.monotonic()

    def publish(self, connection: Connection, event: Event) -> None:
        def read(index: int) -> tuple[int, object]:
            self.send(connection, Read(index))
            while (data := self.receive(connection)) is self:
                pass
            return ctypes.cast(data, ctypes.c_void_p).value or 0, data

        def tensors(shapes: list[Shape], first: int) -> list[Tensor]:
            return [
                Tensor(dtype, sizes, partial(read, index) if is_readable else None, is_parameter)
                for index, (dtype, sizes, is_parameter, is_readable) in enumerate(shapes, first)
            ]

        self.host.publish(
            event.kind,
            event.name,
            event.scope,
            phase=event.phase,
            cause=event.cause,
            seconds=event.seconds,
            inputs=tensors(event.inputs, 0),
            outputs=tensors(event.outputs, len(event.inputs)),
        )
        self.progressed_at = time.monotonic()
        if event.awaits_reads():
            self.send(connection, None)

    def end(self) -> None:
        self.launch.end()
        for source in self.sources:
            if isinstance(source, Connection):
                source.close()
