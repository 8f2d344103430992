"""The ONNX standard's own node tests, for the ops and types that the manual lists."""

import re
from functools import cache
from pathlib import Path

import pytest
from driver import ROOT
from onnx_models import failure, needs_engine, np, onnx, outputs, side_by_side

pytestmark = needs_engine

MANUAL = (ROOT / "docs/onnx.md").read_text()
OPS = set(
    re.search(r"^## Ops\n\n(.*?)\n\n", MANUAL, re.M | re.S)[1].replace(",", " ").rstrip(".").split()
)
REFUSED = sorted(set(re.findall(r"`(test_\w+)`", MANUAL)))
FOLDER = Path(onnx.__file__).parent / "backend/test/data/node"
TYPES = {getattr(onnx.TensorProto, name) for name in ("FLOAT", "INT32", "INT64", "BOOL")}


@cache
def models():
    found = {file.parent.name: onnx.load(file) for file in sorted(FOLDER.glob("*/model.onnx"))}
    return {
        name: model
        for name, model in found.items()
        if all(node.op_type in OPS for node in model.graph.node)
        and all(
            v.type.tensor_type.elem_type in TYPES for v in [*model.graph.input, *model.graph.output]
        )
    }


def files(name, kind):
    values = getattr(models()[name].graph, kind)
    return {
        one.name: FOLDER / name / f"test_data_set_0/{kind}_{i}.pb" for i, one in enumerate(values)
    }


def test_few_are_refused():
    assert len(OPS) == 66
    assert len(models()) >= 500
    assert len(REFUSED) < len(models()) / 10


@pytest.mark.parametrize(
    "opset", sorted({one.opset_import[0].version for one in models().values()})
)
def test_the_rest_give_the_standards_answers(harness, opset):
    group = {
        name: model
        for name, model in models().items()
        if model.opset_import[0].version == opset and name not in REFUSED
    }
    inputs = {f"{name}/{key}": file for name in group for key, file in files(name, "input").items()}
    expected = [file for name in group for file in files(name, "output").values()]
    for found, file in zip(
        outputs(harness, side_by_side(group), inputs=inputs), expected, strict=True
    ):
        right = onnx.numpy_helper.to_array(onnx.load_tensor(file))
        np.testing.assert_allclose(found, right, 1e-3, 1e-7, err_msg=str(file), strict=True)


@pytest.mark.parametrize("name", REFUSED)
def test_a_refusal_is_clear(harness, name):
    message = failure(harness, FOLDER / name / "model.onnx", inputs=files(name, "input"))
    assert f"doesn't support {models()[name].graph.node[0].op_type}" in message
    assert "`backend: onnxruntime`" in message
