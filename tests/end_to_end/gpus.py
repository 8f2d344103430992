"""The machine of tests/gpu/node.hpp, whose GPUs are simulated."""

from pathlib import Path

import pytest
from driver import BUILD, ROOT

LIBRARIES = BUILD / "tests/gpu"
needs_stand_in = pytest.mark.skipif(
    not (LIBRARIES / "libnvidia-ml.so.1").exists(), reason="it needs CUDA's and NVML's headers"
)
# The first lines of a file whose PyTorch is to have a simulated GPU.
WITH_GPU = f"import sys; sys.path.append({str(ROOT / 'tests/fixtures')!r}); import simulated_gpu\n"


def uuid(number):
    return f"GPU-a0a0a0a0-a0a0-a0a0-a0a0-a0a0a0a0a00{number}"


def node(**settings):
    """Returns the environment of a harness that runs there."""
    folder = Path("node").resolve()
    folder.mkdir(exist_ok=True)
    for name, value in settings.items():
        (folder / name.replace("busy_", "busy-")).write_text(str(value))
    return {"SIMULATED_GPUS": str(folder), "LD_LIBRARY_PATH": str(LIBRARIES)}
