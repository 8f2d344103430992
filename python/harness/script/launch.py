"""One start of the user's command, with a folder through which its probes find the worker."""

import contextlib
import functools
import os
import pickle
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from ..errors import MistakeError
from . import processes
from .messages import FOLDER, PORTS, SCRATCH, SETTINGS, SOCKET, Settings

PREFIX = "harness-script-"
LONGEST_PARENT = 70  # a socket's whole path may have about 100 bytes
TAIL = 3000


def prepend(variable: str, entry: Path) -> None:
    os.environ[variable] = os.pathsep.join(filter(None, (str(entry), os.environ.get(variable))))


@functools.cache
def prepare_environment() -> None:
    site = Path(__file__).parent / "site"
    os.environ["HARNESS_SCRIPT_SITE"] = str(site)
    prepend("PYTHONPATH", site)
    keeper = Path(__file__).parents[3] / "python-path-keeper.so"
    if keeper.exists() and " " not in str(keeper):  # which would divide LD_PRELOAD's entries
        prepend("LD_PRELOAD", keeper)
    processes.adopt_orphans()


def in_chosen_python(words: list[str]) -> list[str]:
    """A Python that the user chose for the case acts as an activated environment does."""
    folder = Path(sys.executable).parent
    if not os.environ.pop("HARNESS_PYTHON_IS_CHOSEN", ""):
        os.environ["PATH"] = f"{os.environ.get('PATH', os.defpath)}{os.pathsep}{folder}"
        return words
    prepend("PATH", folder)
    return [sys.executable, *words[1:]] if words[0] in ("python", "python3") else words


def remove_abandoned(parent: Path) -> None:
    """A worker that was killed leaves its folder, which may hold checkpoints."""
    for folder in parent.glob(f"{PREFIX}*"):
        with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX) as test:
            try:
                test.setblocking(False)
                test.connect(str(folder / SOCKET))
            except ConnectionRefusedError:
                if time.time() - (folder / SOCKET).stat().st_mtime > 1:  # or it is about to listen
                    shutil.rmtree(folder)


class Launch:
    def __init__(self, words: list[str], settings: Settings) -> None:
        prepare_environment()
        parent = Path(tempfile.gettempdir())
        parent = parent if len(bytes(parent)) <= LONGEST_PARENT else Path("/tmp")
        remove_abandoned(parent)
        self.folder = Path(tempfile.mkdtemp(prefix=PREFIX, dir=parent))
        (self.folder / SETTINGS).write_bytes(pickle.dumps(settings))
        for name in (SCRATCH, PORTS):
            (self.folder / name).mkdir()
        self.listener = socket.socket(socket.AF_UNIX)
        self.listener.bind(str(self.folder / SOCKET))
        self.listener.listen(256)
        os.environ[FOLDER] = str(self.folder)
        self.tail = b""
        self.started = time.monotonic()
        self.output, written = os.pipe()
        try:
            self.process = subprocess.Popen(
                words, stdin=subprocess.DEVNULL, stdout=written, stderr=written
            )
        except OSError as error:
            shutil.rmtree(self.folder)
            advice = ""
            if "=" in words[0].partition("/")[0]:
                advice = f"; put `env` before a variable, as in `env {words[0]} ...`"
            elif " " in words[0] and not Path(words[0]).exists():
                advice = "; give the command as separate words, with no quotes around them all"
            elif words[0].endswith(".py"):
                advice = f"; give its interpreter too, as in `python {words[0]}`"
            raise MistakeError(f"can't start '{words[0]}': {error.strerror}{advice}") from None
        finally:
            os.close(written)

    def read_output(self) -> bool:
        """False at its end. The worker's own output is shown only under -v."""
        output = os.read(self.output, 1 << 16)
        self.tail = (self.tail + output)[-TAIL:]
        sys.stdout.buffer.write(output)
        return bool(output)

    def last_output(self) -> str:
        lines = self.tail.decode(errors="replace").replace("\r\n", "\n").split("\n")
        whole = lines[1:] if len(self.tail) == TAIL else lines
        return "\n".join(line.rpartition("\r")[2] for line in whole).strip()  # a bar's last state

    def end(self) -> None:
        if self.listener.fileno() < 0:
            return
        processes.kill_all([self.process.pid] if self.process.poll() is None else [])
        self.process.poll()
        self.listener.close()
        os.close(self.output)
        shutil.rmtree(self.folder, ignore_errors=True)
