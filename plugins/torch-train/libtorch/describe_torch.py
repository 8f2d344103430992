"""Prints, as JSON, what it takes to link the PyTorch of the Python that runs this."""

import importlib.util
import json
import sys
from pathlib import Path


def describe() -> dict[str, object]:
    if importlib.util.find_spec("torch") is None:
        return {"libtorch": ""}
    import torch

    ending = "dylib" if sys.platform == "darwin" else "so"
    return {
        # conda's package links to a library that stands beside its headers, as pip's does.
        "libtorch": str((Path(torch.__file__).parent / f"lib/libtorch_cpu.{ending}").resolve()),
        "version": str(torch.__version__),
        "has_new_abi": sys.platform == "darwin" or torch.compiled_with_cxx11_abi(),
    }


if __name__ == "__main__":
    print(json.dumps(describe()))
