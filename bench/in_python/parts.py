"""The parts of the python bench. Each takes a scratch folder and yields rows."""

import json
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from overhead.parts import paired, run_case, timed, within
from programs import ROOT
from table import Row, duration
from training.parts import CLASSIFIER

EMPTY = """
def nothing():
    pass

def build():
    return nothing

def test_nothing(benchmark):
    benchmark(nothing)
"""


def empty(scratch: Path) -> Iterator[Row]:
    """Neither side subtracts anything, so what each reports is its overhead and one call."""
    file, saved = scratch / "test_empty.py", scratch / "peer.json"
    file.write_text(EMPTY)

    def peer() -> float:
        options = [f"--benchmark-json={saved}", "--benchmark-max-time=0.2", "-pno:cacheprovider"]
        timed([sys.executable, "-m", "pytest", f"--rootdir={scratch}", file, *options])
        return float(json.loads(saved.read_text())["benchmarks"][0]["stats"]["median"])

    def ours(use: str, key: str) -> float:
        entry = {"use": use, "params": {key: str(file)}, "measure": {"processes": 1}}
        return float(run_case(scratch, dict(entry))["time"]["median"])

    for use, key in (("python/call", "setup"), ("python/pytest", "tests")):
        own, theirs, ratio = paired(partial(ours, use, key), peer, pairs=11)
        what = f"An empty callable under `{use}` (peer: pytest-benchmark)"
        yield Row(what, duration(own), "no more", ratio <= 1, duration(theirs), ratio)


def wheel(scratch: Path) -> Iterator[Row]:
    """In a fresh environment over this Python's PyTorch."""
    make = [sys.executable, ROOT / "packaging/make_wheel.py", ROOT / "build", scratch]
    file = Path(subprocess.check_output(list(map(str, make)), text=True).strip())
    size = file.stat().st_size
    yield Row("The wheel", f"{size / 1e6:.1f} MB", "≤ 30 MB", size <= 30e6)

    timed([sys.executable, "-m", "venv", "--system-site-packages", scratch / "venv"])
    installing = timed([scratch / "venv/bin/pip", "install", "--no-index", file])
    harness = scratch / "venv/bin/harness"
    for options in (["--quick"], []):
        run = ["run", "isolate", f"--var=model={CLASSIFIER}", f"--out={scratch}", *options]
        what = f"Installing it, and all of `{' '.join(['isolate', *options])}` on classifier.py"
        yield within(what, installing + timed([harness, *run]), 30)


PARTS = {"empty": empty, "wheel": wheel}
