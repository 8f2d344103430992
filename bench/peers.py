"""Peers are no dependencies, so each gets an environment. Those of Python share this PyTorch."""

import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

CACHE = Path(os.environ["HARNESS_CACHE_DIR"])
ULTRALYTICS = ["ultralytics==8.4.190", "torchvision==0.25.*"]
ULTRALYTICS_NEEDS = ["opencv-python-headless", "matplotlib", "polars", "psutil", "requests"]


def peer_python(name: str, alone: Sequence[str], whole: Sequence[str] = ()) -> Path:
    """`alone` are installed without their dependencies, which would bring another PyTorch."""
    folder = CACHE / "peers" / name
    python = folder / "bin/python"
    record, wanted = folder / ".complete", "\n".join([*alone, *whole])
    if not record.exists() or record.read_text() != wanted:
        subprocess.run([sys.executable, "-m", "venv", "--system-site-packages", folder], check=True)
        pip = [str(python), "-m", "pip", "install", "-q", "--no-warn-conflicts"]
        subprocess.run([*pip, "--no-deps", *alone], check=True)
        if whole:
            subprocess.run([*pip, *whole], check=True)
        record.write_text(wanted)
    return python


def install_from_conda_forge(prefix: Path, *arguments: str) -> None:
    tool = shutil.which("micromamba") or shutil.which("mamba") or "conda"
    options = ["--yes", "--quiet", "--override-channels", "--channel", "conda-forge"]
    subprocess.run([tool, "create", *options, "--prefix", prefix, *arguments], check=True)


def peer_program(name: str, version: str) -> Path:
    folder = CACHE / "peers" / name
    program = folder / "bin" / name
    if not program.exists():
        install_from_conda_forge(folder, f"{name}={version}")
    return program
