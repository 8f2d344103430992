"""Finds the lines at which Python waits for the GPU."""

import os
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .. import places
from ..events.warning_hook import on_warning


def place_of_caller(torch_folder: str) -> str:
    """The user's line. If a library other than PyTorch made the call, that one's comes first."""
    stack = [places.describe(one) for one in places.outwards(sys._getframe())]
    frames = [one for one in stack if not (places.is_own(one.file) or one.file.startswith("<"))]
    frames = [one for one in frames if Path(one.file).stem not in ("warnings", "_py_warnings")]
    caller = next((one for one in frames if not one.file.startswith(torch_folder)), None)
    users = next((one for one in frames if one.is_users), None)
    if caller is None:
        return frames[0].place if frames else "the harness"
    return (
        caller.place
        if users is None or users == caller
        else f"{caller.place} (under {users.place})"
    )


@contextmanager
def watching_syncs(torch: Any, on_sync: Callable[[str], object]) -> Iterator[None]:
    """`on_sync` gets each one's place.

    PyTorch can warn of every op that waits, such as item(), nonzero() or a blocking copy. It
    doesn't of torch.cuda.synchronize().
    """

    def note() -> None:
        on_sync(place_of_caller(f"{Path(torch.__file__).parent}{os.sep}"))

    def synchronize() -> None:
        note()
        real_synchronize()

    real_synchronize, mode = torch._C._cuda_synchronize, torch.cuda.get_sync_debug_mode()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Synchronization debug mode is a prototype")
        on_warning("called a synchronizing CUDA operation", lambda _: note())
        torch._C._cuda_synchronize = synchronize
        torch.cuda.set_sync_debug_mode(mode or "warn")
        try:
            yield
        finally:
            torch.cuda.set_sync_debug_mode(mode)
            torch._C._cuda_synchronize = real_synchronize
