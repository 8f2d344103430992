"""Lets pip build from a checkout, as in `pip install git+URL`. `./dev wheel` does the work."""

import os
import subprocess
from pathlib import Path
from typing import NoReturn


class UnsupportedOperation(Exception):  # noqa: N818 (PEP 517 fixes the name)
    pass


def build_wheel(wheel_directory: str, *_: object, **__: object) -> str:
    # pip's isolation works through these, and would hide the build environment's own packages.
    env = {
        name: text for name, text in os.environ.items() if name not in ("PYTHONPATH", "PYTHONHOME")
    }
    written = subprocess.check_output(["./dev", "wheel", wheel_directory], env=env, text=True)
    return Path(written.splitlines()[-1]).name


def build_sdist(*_: object, **__: object) -> NoReturn:
    raise UnsupportedOperation("the harness builds from a git checkout, and has no source archive")
