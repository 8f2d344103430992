"""Looks at the main thread's stack from a timer signal. It is never used in timed samples."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType


@contextmanager
def interrupting(
    look: Callable[[FrameType | None], None], after: float, every: float = 0
) -> Iterator[None]:
    """A signal that comes in a native call is handled as that returns, on the line that made it."""
    handler = signal.signal(signal.SIGALRM, lambda _, frame: look(frame))
    signal.siginterrupt(
        signal.SIGALRM, False
    )  # native code may not expect its reads to be cut short
    timer = signal.setitimer(signal.ITIMER_REAL, after, every)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, *timer)
        signal.signal(signal.SIGALRM, handler or signal.SIG_DFL)
