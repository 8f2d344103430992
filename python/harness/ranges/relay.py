"""Carries ranges from the processes that the worker starts, forked or spawned, to the worker.

They share a file. Its first byte says whether ranges are wanted, and a line of JSON follows for
each that has ended. The worker reads it between calls of the body, so no thread has to wait on it.
"""

import atexit
import json
import mmap
import os
import tempfile
import time
from pathlib import Path

from .. import abi
from ..host import Host

VARIABLE = "HARNESS_RANGE_RELAY"


class Sender:
    def __init__(self, path: str) -> None:
        self.file = os.open(path, os.O_RDWR | os.O_APPEND)
        self.flag = mmap.mmap(self.file, 1)

    @staticmethod
    def open() -> "Sender | None":
        try:
            return Sender(os.environ[VARIABLE])
        except (KeyError, OSError):
            return None

    def is_wanted(self) -> bool:
        return self.flag[0] != 0

    def send(self, path: list[str], start: float) -> None:
        line = json.dumps([os.getpid(), path, start, time.monotonic()])
        os.write(self.file, f"{line}\n".encode())


class Receiver:
    def __init__(self, host: Host) -> None:
        self.host = host
        self.file, path = tempfile.mkstemp(prefix="harness-ranges-")
        # With no name of its own, nothing is left behind by a worker that is killed.
        if (alias := Path(f"/proc/{os.getpid()}/fd/{self.file}")).exists():
            Path(path).unlink()
            path = str(alias)
        else:
            atexit.register(Path(path).unlink, missing_ok=True)
        os.environ[VARIABLE] = path
        self.offset = os.write(self.file, b"\0")
        self.flag = mmap.mmap(self.file, 1)
        self.tracks: dict[int, str] = {}

    def poll(self) -> None:
        was_wanted = self.flag[0]
        self.flag[0] = self.host.wants(abi.RANGE_BEGIN)
        if not was_wanted and not self.flag[0]:
            return
        news = os.pread(self.file, os.fstat(self.file).st_size - self.offset, self.offset)
        whole = news[: news.rfind(b"\n") + 1]
        self.offset += len(whole)
        for line in whole.splitlines() if was_wanted else []:
            pid, path, start, end = json.loads(line)
            track = self.tracks.setdefault(pid, f"loader process {len(self.tracks) + 1}")
            self.host.span(track, path, end - start, end)
