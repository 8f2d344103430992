"""Runs the worker library inside this Python, and answers its calls."""

import atexit
import ctypes
import gc
import importlib
import json
import os
import sys
from pathlib import Path
from typing import Any

from . import abi, host, leftovers
from .state import State, to_json


class Dispatcher:
    def __init__(self) -> None:
        self.result = ctypes.create_string_buffer(0)  # the host reads it after the call returns

    def call(self, table: Any, context: int, function: bytes, argument: bytes) -> int | None:
        host.current = host.current or host.Host(table.contents)
        state = State(host.current, context)
        try:
            state.library("python", sys.version.split()[0])
            module, name = function.decode().split(":")
            called = getattr(importlib.import_module(f".{module}", __package__), name)
            result = called(state, **(json.loads(argument) or {}))
            self.result = ctypes.create_string_buffer(to_json(result))
        except BaseException as error:
            state.fail(error)
            return None
        finally:
            leftovers.abandon(state)
        return ctypes.addressof(self.result)


def hasten_exit() -> None:
    """Spares Python its last search for cycles, which with PyTorch takes most of a second."""
    gc.freeze()
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # where nanobind would list them as leaks


def main() -> int:
    """Returns the process's exit status."""
    atexit.register(hasten_exit)  # first, so that it runs after the user's own
    library = ctypes.CDLL(str(Path(__file__).parents[2] / "python-worker.so"))
    return int(library.harness_worker_main(abi.CallPython(Dispatcher().call)))
