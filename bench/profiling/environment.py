"""The Python that the scripts run in: this one, with the frameworks and the peer."""

import functools
import sys
from pathlib import Path

from peers import CACHE, ULTRALYTICS, ULTRALYTICS_NEEDS, install_from_conda_forge, peer_python

PACKAGES = ["accelerate==1.16.0", "traceml-ai==0.5.0", "transformers==5.27.1"]


@functools.cache
def python() -> Path:
    program = peer_python("profile", ULTRALYTICS[:1], [*ULTRALYTICS_NEEDS, *PACKAGES])
    packages = Path(f"lib/python3.{sys.version_info.minor}/site-packages")
    link = program.parents[1] / packages / "torchvision.pth"
    if not link.exists():  # PyPI's build needs CUDA's libraries
        folder = CACHE / "peers/torchvision"
        wanted = f"torchvision=0.25.*=cpu_py3{sys.version_info.minor}*"
        install_from_conda_forge(folder, "--no-deps", wanted)
        link.write_text(f"{folder / packages}\n")
    return program
