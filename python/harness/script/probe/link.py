"""A process's connection to the worker."""

import _thread
import os
import signal
import time
from multiprocessing.connection import Client
from pathlib import Path
from typing import Any, NoReturn

from ..messages import SOCKET


def die() -> NoReturn:
    """The worker has gone. An exception would run the script's handlers, which may save.

    The wait lets the harness stop all the ranks first, so that none sees another go.
    """
    time.sleep(2)
    os.kill(os.getpid(), signal.SIGKILL)
    raise AssertionError


class Link:
    def __init__(self, folder: Path) -> None:
        self.sending = _thread.allocate_lock()
        try:
            self.connection = Client(str(folder / SOCKET))
        except OSError:
            die()

    def send(self, message: object) -> None:
        try:
            with self.sending:
                self.connection.send(message)
        except OSError:
            die()

    def has_message(self) -> bool:
        return self.connection.poll()

    def receive(self) -> Any:
        try:
            return self.connection.recv()
        except (EOFError, OSError):
            die()
