"""The wheel's `harness-python`, through which `harness` finds the Python that installed it."""

import os
import sys


def main() -> None:
    os.execv(sys.executable, [sys.executable, *sys.argv[1:]])
