"""Python imports this as it starts, since the worker puts this folder on PYTHONPATH.

It must parse in Pythons that are too old for the rest.
"""

import importlib
import json
import os
import sys
from pathlib import Path


def start_probe(folder: Path) -> None:
    if sys.version_info[:2] >= (3, 10):  # noqa: UP036
        sys.path.append(str(Path(__file__).parents[3]))
        importlib.import_module("_harness.script.probe.startup").start(folder)
    else:
        with (folder / "notes").open("a") as notes:
            notes.write(json.dumps(["old python", sys.version.split()[0], os.getpid()]) + "\n")


def import_the_one_that_this_hides() -> None:
    sys.path[:] = [entry for entry in sys.path if Path(entry) != Path(__file__).parent]
    own = sys.modules.pop(__name__)
    try:
        importlib.import_module(__name__)
    except ModuleNotFoundError as error:
        if error.name != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, own)


if Path(os.environ.get("HARNESS_SCRIPT", ""), "socket").is_socket():
    start_probe(Path(os.environ["HARNESS_SCRIPT"]))
import_the_one_that_this_hides()
