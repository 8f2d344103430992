"""Small ONNX models, and runs of them on the Vulkan backend."""

import json
from pathlib import Path

import numpy as np
import onnx
from driver import BUILD, needs

needs_engine = needs("onnx-gpu")
ONCE = {"processes": 1, "warmup": 0, "samples": 1}


def cache_setting(name):
    lines = (BUILD / "CMakeCache.txt").read_text().splitlines()
    return next((line.split("=", 1)[1] for line in lines if line.startswith(f"{name}:")), "")


def save(name, text, opset=17, **constants):
    """Writes NAME.onnx from the standard's text form of a graph, with these initializers."""
    model = onnx.parser.parse_model(f'<ir_version: 8, opset_import: ["" : {opset}]> g {text}')
    for key, value in constants.items():
        model.graph.initializer.append(onnx.numpy_helper.from_array(np.asarray(value), key))
    onnx.save(model, f"{name}.onnx")
    return f"{name}.onnx"


def normal(*shape, scale=1.0):
    return np.random.default_rng(shape).normal(0, scale, shape).astype(np.float32)


def run_all(harness, cases, status=0, env=None):
    """Runs a case for each name's parameters, and returns their results by name."""
    entries = [{"name": name, "use": "onnx-gpu/infer", "params": one} for name, one in cases.items()]
    suite = {"defaults": {"measure": ONCE}, "benchmarks": entries, "reporters": ["json"]}
    process = harness.start("run", write_suite(suite), env=env)
    _, err = process.communicate(timeout=900)
    assert process.returncode in (0, 3), err
    results = json.loads(Path("harness-results/suite.json").read_text())["cases"]
    failures = [(case["id"], case["message"]) for case in results if case["status"] != "ok"]
    assert process.returncode == status, failures
    return {case["id"]: case for case in results}


def write_suite(suite):
    Path("suite.yaml").write_text(json.dumps(suite, default=str))
    return "suite.yaml"
