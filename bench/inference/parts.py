"""The parts of the onnx bench. Each takes a scratch folder and yields rows."""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from overhead.parts import paired, run_command, timed
from peers import CACHE, ULTRALYTICS, ULTRALYTICS_NEEDS, peer_python
from programs import HARNESS
from table import Row, duration

HERE = Path(__file__).parent
SAMPLES = 7
SENTENCE: dict[str, object] = {
    "inputs": {"input_ids": [list(range(1000, 1128))], "attention_mask": [[1] * 100 + [0] * 28]}
}
PEER_ENV = {
    **os.environ,
    "YOLO_OFFLINE": "true",
    "YOLO_AUTOINSTALL": "false",
    "YOLO_CONFIG_DIR": str(CACHE / "peers"),
    # As the engine does, so that both see the same devices.
    "VK_ADD_DRIVER_FILES": str(Path(sys.prefix, "share/vulkan/icd.d")),
}


def run_peer(script: str, scratch: Path, *arguments: object) -> str:
    python = peer_python(
        "inference",
        [*ULTRALYTICS, "ncnn==1.0.20261020", "pnnx==20261020"],
        [*ULTRALYTICS_NEEDS, "huggingface_hub"],
    )
    command = [str(part) for part in (python, HERE / script, *arguments)]
    done = subprocess.run(
        command, cwd=scratch, env=PEER_ENV, capture_output=True, text=True, check=False
    )
    if done.returncode != 0:
        raise SystemExit(f"{script} failed:\n{done.stdout[-3000:]}{done.stderr[-3000:]}")
    return done.stdout


def measure(scratch: Path, name: str, **params: object) -> Any:
    entry: dict[str, object] = {
        "use": "onnx-gpu/infer",
        "params": {"model": f"{name}.onnx", **params},
        "measure": {"processes": 1, "warmup": 2, "samples": SAMPLES},
    }
    timed(run_command(scratch, entry))
    return json.loads((scratch / "suite.json").read_text())["cases"][0]


def fact(case: Any, name: str) -> Any:
    items = (item for section in case["sections"] for item in section.get("items", []))
    return next(item["value"] for item in items if item["name"] == name)


def beside_ncnn(name: str, label: str, side: int, target: float, scratch: Path) -> Iterator[Row]:
    run_peer("export.py", scratch, name, scratch, "ncnn")
    np.save(scratch / "image.npy", np.random.default_rng(0).random((1, 3, side, side), np.float32))
    device = fact(measure(scratch, name, inputs={"images": "image.npy"}, save_outputs="."), "name")

    def ours() -> float:
        return float(measure(scratch, name)["time"]["median"])

    def ncnn(precision: str, samples: int = SAMPLES) -> float:
        return float(run_peer("peer.py", scratch, name, device, precision, samples).split()[-1])

    best = min(("fp32", "fp16"), key=partial(ncnn, samples=1))
    theirs, mine, ratio = paired(partial(ncnn, best), ours, pairs=5)
    what = f"{label} on {device} (peer: ncnn, {best})"
    yield Row(
        what, duration(mine), f"≥ {target}× its speed", ratio >= target, duration(theirs), ratio
    )


def agreement(scratch: Path) -> Iterator[Row]:
    models: dict[str, dict[str, object]] = {
        "yolov8n": {},
        "yolo11n": {},
        "yolo26n": {},
        "resnet50": {},
        "mobilenet_v3_large": {},
        "all-MiniLM-L6-v2": SENTENCE,
        "all-MiniLM-L6-v2-quantized": SENTENCE,
    }
    for name, params in models.items():
        run_peer("export.py", scratch, name, scratch)
        case = measure(scratch, name, **params)
        error = fact(case, "relative error")
        what = f"Error against ONNX Runtime: {name} ({duration(case['time']['median'])})"
        yield Row(what, f"{error:.1e}", "≤ 1e-3", error <= 1e-3)


def tuning(scratch: Path) -> Iterator[Row]:
    """By `harness ab` on one CPU, as a process's time varies with where lavapipe's threads run."""
    cpus = f"cpus=[{min(os.sched_getaffinity(0))}]"
    for name, params in (("yolov8n", {}), ("resnet50", {}), ("all-MiniLM-L6-v2", SENTENCE)):
        run_peer("export.py", scratch, name, scratch)
        measure(
            scratch, name, tune=True, verify=False, **params
        )  # which tunes, and writes the suite
        words = [str(HARNESS), "ab", "suite.yaml", "--base-set", "tune=false", "--no-profile"]
        words += ["--measure", "processes=16", "--measure", "samples=4", "--measure", cpus]
        words += ["--json", "-"]
        done = subprocess.run(words, cwd=scratch, capture_output=True, text=True, check=False)
        (row,) = json.loads(done.stdout)["cases"]
        low, high = row["ci"]
        what = f"{name}, tuned (peer: the fixed rule; from {low:.3f} to {high:.3f})"
        yield Row(
            what,
            duration(row["new"]),
            "≤ 1.03× its time",
            row["ratio"] <= 1.03,
            duration(row["base"]),
            row["ratio"],
        )


PARTS: dict[str, Callable[[Path], Iterator[Row]]] = {
    "yolo": partial(beside_ncnn, "yolov8n", "YOLOv8n", 640, 1.25),
    "resnet": partial(beside_ncnn, "resnet50", "ResNet-50", 224, 1.25),
    "squeezenet": partial(beside_ncnn, "squeezenet1_1", "SqueezeNet 1.1", 224, 1),
    "vit": partial(beside_ncnn, "vit_tiny", "ViT-Tiny", 224, 1),
    "agreement": agreement,
    "tune": tuning,
}
