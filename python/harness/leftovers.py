"""Threads and processes that the user's code leaves running, which would hold up Python's exit."""

import sys
import time
from typing import Any

from .places import users_frame
from .state import State

GRACE = 0.2  # seconds, for those that are about to end anyway


def abandon(state: State) -> None:
    """Warns of them, and sees to it that they don't keep the worker from ending."""
    for kind, names in (("thread", threads()), ("process", processes())):
        if names:
            more = f" and {len(names) - 1} more" if len(names) > 1 else ""
            state.warn(
                f"the {kind} '{min(names)}'{more} was left running; it may have slowed the timed "
                "calls, and work that they handed to it isn't in their time",
                "left-running",
            )


def threads() -> list[str]:
    threading: Any = sys.modules.get("threading")
    if threading is None or threading.active_count() == 1:
        return []
    deadline = time.monotonic() + GRACE
    # Thread pools tell their idle threads to end from these hooks, and then wait for the busy ones.
    hooks = threading._threading_atexits[::-1]
    threading._threading_atexits.clear()
    threading.Thread(target=lambda: [hook() for hook in hooks], daemon=True).start()

    others = [one for one in threading.enumerate() if one is not threading.current_thread()]
    for thread in others:
        if not thread.daemon:
            thread.join(max(0, deadline - time.monotonic()))
    frames = sys._current_frames()
    # Libraries keep idle daemon threads, so only one that is in the user's own code counts.
    left = [
        one
        for one in others
        if one.is_alive() and (not one.daemon or users_frame(frames.get(one.ident)))
    ]
    if left:
        threading._shutdown = lambda: None  # the interpreter calls this to wait for them
    return [thread.name for thread in left]


def processes() -> list[str]:
    multiprocessing = sys.modules.get("multiprocessing")
    children = multiprocessing.active_children() if multiprocessing else []
    deadline = time.monotonic() + GRACE
    left = []
    for child in children:
        if not child.daemon:
            child.join(max(0, deadline - time.monotonic()))
            if child.is_alive():
                left.append(child.name)
                child.kill()
    return left
