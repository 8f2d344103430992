"""Opens and closes ranges, in the worker or in a process that it started."""

import os
import threading
import time
from collections import Counter
from dataclasses import dataclass

from .. import abi
from ..host import current as host
from .relay import Receiver, Sender


@dataclass(eq=False)
class Open:
    name: str
    start: float
    is_hosted: bool  # a forked process still has the worker's tracers, and so NVTX


class Stack(threading.local):
    def __init__(self) -> None:
        self.ranges: list[Open] = []


stack = Stack()
receiver = Receiver(host) if host else None
sender = None if host else Sender.open()
name_counts: Counter[str] = Counter()


def become_sender() -> None:
    global receiver, sender
    receiver, sender = None, Sender.open()
    stack.ranges = []


os.register_at_fork(after_in_child=become_sender)


def poll() -> None:
    """Tells the other processes whether ranges are wanted, and takes those that they have ended."""
    if receiver:
        receiver.poll()


def are_wanted() -> bool:
    if sender:
        return sender.is_wanted()
    return host is not None and host.wants(abi.RANGE_BEGIN)


def begin(name: str, number: int | None = None) -> Open | None:
    if not are_wanted():
        return None
    is_hosted = host is not None and (sender is None or host.wants(abi.RANGE_BEGIN))
    if host and is_hosted:
        host.begin(name, number)
    stack.ranges.append(Open(name, time.monotonic(), is_hosted))
    return stack.ranges[-1]


def end(opened: Open | None) -> None:
    """Ends any that were left open inside it too."""
    ranges = stack.ranges
    while opened is not None and opened in ranges:
        if sender:
            sender.send([one.name for one in ranges], ranges[-1].start)
        if ranges.pop().is_hosted and host:
            host.end()


def unique(name: str) -> str:
    name_counts[name] += 1
    return name if name_counts[name] == 1 else f"{name}_{name_counts[name]}"
