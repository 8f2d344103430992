"""The parts of the torch bench. Each takes a scratch folder and yields rows."""

import json
import math
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import fmean, median, stdev
from typing import Any

from overhead.parts import paired, run_command, take_pairs, timed
from peers import CACHE, ULTRALYTICS, ULTRALYTICS_NEEDS, peer_python
from programs import ROOT
from table import Row, duration

PEER = Path(__file__).with_name("peer.py")
CLASSIFIER = str(ROOT / "plugins/torch-train/examples/classifier.py")
SIDE = 320


def measure(scratch: Path, stage: str, params: dict[str, object], samples: int) -> Any:
    rules = {"processes": 1, "warmup": 10, "samples": samples}
    entry = {"use": f"torch-train/{stage}", "params": {"batch": 8, **params}, "measure": rules}
    timed(run_command(scratch, dict(entry)))
    return json.loads((scratch / "suite.json").read_text())["cases"][0]


def time_of(scratch: Path, stage: str, params: dict[str, object], samples: int, how: str) -> float:
    return float(measure(scratch, stage, params, samples)["time"][how])


def peer(python: str | Path, *arguments: object) -> float:
    env = {**os.environ, "YOLO_OFFLINE": "true", "YOLO_CONFIG_DIR": str(CACHE / "peers")}
    output = subprocess.check_output(
        [python, PEER, *map(str, arguments)], env=env, stderr=subprocess.DEVNULL
    )
    return float(output.split()[-1])


def step(scratch: Path) -> Iterator[Row]:
    """It takes pairs until the ratio's 95% interval is narrow enough to tell 3%."""
    params = {"model": CLASSIFIER, "threads": 1, "real_batches": False}
    sides = (
        partial(time_of, scratch, "loss", params, 50, "median"),
        partial(peer, sys.executable, "step"),
    )
    pairs: list[list[float]] = []
    margin = math.inf
    while margin > 0.015 and len(pairs) < 40:
        pairs += take_pairs(*sides, pairs=10)
        logarithms = [math.log(ratio) for _, _, ratio in pairs]
        margin = 2.26 * stdev(logarithms) / math.sqrt(len(pairs))  # Student's t for ten
    ratio = math.exp(fmean(logarithms))
    ours, theirs, _ = map(median, zip(*pairs, strict=True))
    what = (
        f"A Python model's step, ±{margin:.1%} in {len(pairs)} pairs (peer: torch.utils.benchmark)"
    )
    met = abs(ratio - 1) + margin <= 0.03
    yield Row(what, duration(ours), "within 3%", met, duration(theirs), ratio)


def ranges(scratch: Path) -> Iterator[Row]:
    for label, model in (("seg-n", "seg-n"), ("a Python model", CLASSIFIER)):
        cases = [measure(scratch, "iteration", {"model": model}, 10) for _ in range(5)]
        parts = sum(one["mean"] for case in cases for one in case["ranges"]) / len(cases)
        whole = sum(case["time"]["mean"] for case in cases) / len(cases)
        what = f"The sum of an iteration's ranges, for {label} (peer: its timed samples)"
        met = abs(parts / whole - 1) <= 0.05
        yield Row(what, duration(parts), "within 5%", met, duration(whole), parts / whole)


def loader(scratch: Path) -> Iterator[Row]:
    python = peer_python("ultralytics", ULTRALYTICS, ULTRALYTICS_NEEDS)
    measure(scratch, "dataload", {}, 1)  # which writes the sample
    # Many copies, since both loaders keep the last eight batches' images.
    sample = CACHE / "samples/segmentation-1"
    for copy in range(16):
        for kind in ("images", "masks"):
            shutil.copytree(sample / kind / "train", scratch / kind / "train" / str(copy))
    data = shutil.copy(sample / "data.yaml", scratch)
    for workers in (0, 2):
        params = {"data": str(data), "imgsz": SIDE, "workers": workers}
        ours, theirs, ratio = paired(
            partial(time_of, scratch, "dataload", params, 24 // max(1, workers), "mean"),
            partial(peer, python, "loader", data, workers, SIDE),
            pairs=5,
        )
        what = f"A batch from the native loader, {workers} workers (peer: ultralytics)"
        yield Row(what, duration(ours), "no slower", ratio <= 1, duration(theirs), ratio)


PARTS = {"step": step, "ranges": ranges, "loader": loader}
