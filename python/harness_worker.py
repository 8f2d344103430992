"""Makes the Python that runs this into one of the harness's workers."""

import importlib
import os
import sys

if __name__ == "__main__":
    # This folder goes last, so that the user's own modules come before the harness's.
    folder = os.path.dirname(__file__)  # noqa: PTH120 (pathlib is slow to import)
    if sys.path and sys.path[0] == os.path.dirname(os.path.realpath(__file__)):  # noqa: PTH120
        del sys.path[0]
    sys.path.append(folder)
    sys.exit(importlib.import_module("_harness.worker").main())
