"""The wheel's `harness-python`, through which `harness` finds the Python that installed it.

It stands outside the package `harness`, which a module of the user's may hide.
"""

import os
import sys


def main() -> None:
    os.execv(sys.executable, [sys.executable, *sys.argv[1:]])
