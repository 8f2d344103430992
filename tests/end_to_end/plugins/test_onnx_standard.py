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
WRAPPED = [f"test_qlinearmatmul_{rank}D_int8_float{bits}" for rank in (2, 3) for bits in (16, 32)]
# ONNX Runtime 1.24 can't run these, so only the standard's answers judge them.
BEYOND_ONNX_RUNTIME = """
    attention_4d_diff_heads_mask4d_padded_kv attention_4d_fp16_expanded
    attention_4d_gqa_with_past_and_present_fp16_expanded bitshift_left_uint16
    bitshift_right_uint16 clip_default_int8_max_expanded clip_default_int8_min_expanded
    convinteger_with_padding cumprod_1d_int32_exclusive cumprod_2d_int32 gru_batchwise
    lstm_batchwise max_int16 max_uint16 min_int16 min_uint16 simple_rnn_batchwise tensorscatter
    tensorscatter_3d tensorscatter_circular
"""
# Later standards cap Attention's scores before the mask, and number those two stages the other way
# round. A user's ONNX Runtime may follow either, so it doesn't judge these.
REVISED = re.compile(r"test_attention_.*qk_matmul_(bias|softcap)(?!.*_expanded)")
FOLDER = Path(onnx.__file__).parent / "backend/test/data/node"
TYPES = {
    getattr(onnx.TensorProto, name)
    for name in ("FLOAT", "FLOAT16", "INT8", "UINT8", "INT16", "UINT16", "INT32", "INT64", "BOOL")
}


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


def expected(name):
    return [
        onnx.numpy_helper.to_array(onnx.load_tensor(file))
        for file in files(name, "output").values()
    ]


def groups():
    """By opset, and by whether ONNX Runtime can check them."""
    found = {}
    for name, model in models().items():
        if name not in REFUSED + WRAPPED:
            is_checked = name.removeprefix("test_") not in BEYOND_ONNX_RUNTIME.split()
            is_checked = is_checked and not REVISED.match(name)
            found.setdefault((model.opset_import[0].version, is_checked), {})[name] = model
    return found


def test_few_are_refused():
    assert len(OPS) == 151
    assert len(models()) >= 1100
    assert len(REFUSED) < len(models()) / 10


@pytest.mark.parametrize(("opset", "is_checked"), sorted(groups()))
def test_the_rest_give_the_standards_answers(harness, opset, is_checked):
    group = groups()[opset, is_checked]
    inputs = {f"{name}/{key}": file for name in group for key, file in files(name, "input").items()}
    answers = [(name, right) for name in group for right in expected(name)]
    results = outputs(harness, side_by_side(group), inputs=inputs, verify=is_checked)
    for found, (name, right) in zip(results, answers, strict=True):
        np.testing.assert_allclose(found, right, 1e-3, 1e-7, err_msg=name, strict=True)


@pytest.mark.parametrize("name", WRAPPED)
def test_a_quantized_product_saturates_as_in_onnx_runtime(harness, name):
    (found,) = outputs(harness, models()[name], inputs=files(name, "input"))
    (wrapped,) = expected(name)
    assert set(found[found != wrapped].tolist()) == {-128}


@pytest.mark.parametrize("name", REFUSED)
def test_a_refusal_is_clear(harness, name):
    message = failure(harness, FOLDER / name / "model.onnx", inputs=files(name, "input"))
    cause = models()[name].graph.node[0].op_type
    if name.endswith("_expanded"):
        cause = "the type float64"
    if models()[name].opset_import[0].version == 1:
        cause = "opset 1"
    assert f"doesn't support {cause}" in message
    assert "`backend: onnxruntime`" in message
