"""Small ONNX models, and runs of them on the Vulkan backend under the validation layers."""

import json
import os
import sys
from pathlib import Path

import pytest
from driver import BUILD, messages, write

np = pytest.importorskip("numpy")
onnx = pytest.importorskip("onnx")

FAULTY_VULKAN = BUILD / "tests/plugins/onnx-gpu/libfaulty_vulkan.so"
needs_engine = pytest.mark.skipif(
    not FAULTY_VULKAN.exists(), reason="the vulkan backend was left out of the build"
)

# Any complaint stops the worker, and so fails its case.
VALIDATION = {
    "VK_ADD_LAYER_PATH": os.environ.get("VK_ADD_LAYER_PATH")
    or str(Path(sys.prefix, "share/vulkan/explicit_layer.d")),
    "VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation",
    "VK_KHRONOS_VALIDATION_VALIDATE_SYNC": "true",
    "VK_KHRONOS_VALIDATION_SYNCVAL_SHADER_ACCESSES_HEURISTIC": "true",
    "VK_KHRONOS_VALIDATION_REPORT_FLAGS": "error,warn",
    "VK_KHRONOS_VALIDATION_DEBUG_ACTION": "VK_DBG_LAYER_ACTION_LOG_MSG,VK_DBG_LAYER_ACTION_BREAK",
    "VK_KHRONOS_VALIDATION_LOG_FILENAME": "/dev/stderr",
}


def normal(*shape, scale=1.0):
    return np.random.default_rng(shape).normal(0, scale, shape).astype(np.float32)


def parse(text, opset=17, **constants):
    """A model from the standard's text form of a graph, with these initializers."""
    model = onnx.parser.parse_model(f'<ir_version: 8, opset_import: ["" : {opset}]> g {text}')
    for name, value in constants.items():
        model.graph.initializer.append(onnx.numpy_helper.from_array(np.asarray(value), name))
    return model


def side_by_side(models):
    """One model of them all, by name. It takes one process where they would take many."""
    whole = onnx.ModelProto(ir_version=8)
    for name, model in models.items():
        whole.graph.MergeFrom(onnx.compose.add_prefix(model, f"{name}/").graph)
    whole.opset_import.extend(model.opset_import)
    return whole


def run(harness, model, status=0, env=None, measure=None, **params):
    if isinstance(model, onnx.ModelProto):
        onnx.save(model, "model.onnx")
        model = "model.onnx"
    entry = {
        "use": "onnx-gpu/infer",
        "params": {"model": model, **params},
        "measure": {"processes": 1, "warmup": 0, "samples": 1, **(measure or {})},
        "env": {**VALIDATION, **(env or {})},
    }
    suite = write("suite.yaml", json.dumps({"benchmarks": [entry]}, default=str))
    case = harness("run", suite, status=status).case
    assert not messages(case, "verify"), "ONNX Runtime must have checked it"
    return case


def failure(harness, model, **params):
    case = run(harness, model, status=3, **params)
    assert case["status"] == "failed", case["message"]
    return case["message"]


def outputs(harness, model, **params):
    run(harness, model, save_outputs="saved", **params)
    return [np.load(f"saved/{i}.npy") for i in range(len(model.graph.output))]


def fact(case, name):
    items = (item for section in case["sections"] for item in section.get("items", []))
    return next(item["value"] for item in items if item["name"] == name)


def counts(case, title):
    """A table of names and numbers, whose title starts so."""
    (section,) = [one for one in case["sections"] if one["title"].startswith(title)]
    return dict(section["rows"])
