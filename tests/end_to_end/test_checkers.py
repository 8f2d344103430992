"""debug-nans and rank-promotion, on planted faults and on healthy models."""

import json

import pytest
from driver import BRIEF, BUILD, ROOT, messages, needs, read_results
from onnx_models import needs_engine, normal, onnx, parse

BOTH = ("--check", "debug-nans", "--check", "rank-promotion")
needs_python = pytest.mark.skipif(
    not (BUILD / "lib/harness/modules/torch-python.so").exists(), reason="Python was left out"
)


def checked(harness, use, params, status, checks=BOTH):
    return harness.one(
        f"use: {use}, params: {json.dumps(params)}", *BRIEF, *checks, status=status
    ).case


def expression(harness, text, status, **params):
    model = {"model": f"{ROOT}/tests/fixtures/checked.py:build", "args": {"expression": text}}
    return checked(harness, "torch-train/loss", {**model, **params}, status)


def assert_clean(case):
    assert not messages(case, "debug-nans") + messages(case, "rank-promotion")
    covered = [one["items"] for one in case["sections"] if one["title"].startswith("Checked by")]
    assert [items[-1] for items in covered] == [{"name": "steps", "value": 3, "unit": ""}] * 2


@needs_python
def test_the_bundled_faults(harness):
    harness("run", "debug", status=1)
    forward, backward, rank = read_results("harness-results/debug.json")["cases"]
    assert messages(forward, "debug-nans") == [
        "aten::sqrt in 1 (forward, warm-up step 0) gave NaN in 31 of 32 elements; "
        "its inputs have the shapes [4, 8], and there was none in them"
    ]
    (message,) = messages(backward, "debug-nans")
    assert message.startswith("SqrtBackward0, the backward of aten::sqrt, in 1 (backward, ")
    (message,) = messages(rank, "rank-promotion")
    assert message.startswith("aten::sub (loss, warm-up step 0) broadcasts [4, 1] against [4]")
    assert not messages(rank, "debug-nans") + messages(forward, "rank-promotion")


@needs_python
def test_an_op_that_overwrites_its_input(harness):
    (message,) = messages(expression(harness, "(-1 - x.abs()).bfloat16().log_()", 1), "debug-nans")
    assert message.startswith("aten::log_ in second (forward")
    assert message.endswith("there was none in them")


@needs_python
def test_no_false_alarms(harness):
    assert_clean(expression(harness, "healthy(x, gain)", 0, deterministic=True))


@needs("torch-train")
def test_the_built_in_model_is_clean(harness):
    assert_clean(checked(harness, "torch-train/iteration", {"batch": 2, "imgsz": 64}, 0))


@needs("torch-train")
def test_an_outsiders_plugin(harness):
    (message,) = messages(checked(harness, "outsider/root", {}, 1), "debug-nans")
    assert message.startswith("aten::sqrt in my layer (forward, warm-up step 0) gave NaN in 6 of 6")


def test_a_benchmark_without_events_is_no_pass(harness):
    case = checked(harness, "command/run", {"cmd": "true"}, 0)
    assert messages(case, "debug-nans") == ["checked nothing: the benchmark published no events"]
    assert not case["sections"]


@needs_engine
class TestOnnx:
    def run(self, harness, body, status, checks=BOTH, **params):
        text = f"(float[4, 1] x, float[4] row) => (float[] y) {{{body}}}"
        onnx.save(parse(text, bias=normal(4)), "model.onnx")
        return checked(harness, "onnx-gpu/infer", {"model": "model.onnx", **params}, status, checks)

    def test_the_node_is_named(self, harness):
        case = self.run(harness, "n = Neg(x)  root = Sqrt(n)  y = Add(root, bias)", 1)
        (message,) = messages(case, "debug-nans")
        assert message.startswith("Sqrt in root (forward, warm-up step 0) gave NaN in 4 of 4")
        assert not messages(case, "rank-promotion")

    def test_a_nan_in_the_data(self, harness):
        onnx.save_tensor(onnx.helper.make_tensor("", 1, [4], [1, 2, float("nan"), 4]), "row.pb")
        case = self.run(harness, "y = Sub(x, row)", 1, inputs={"row": "row.pb"})
        assert messages(case, "debug-nans")[0].endswith("1 was already in input 1")
        assert "[4, 1] against [4]" in messages(case, "rank-promotion")[0]

    def test_infinity_is_opt_in(self, harness):
        assert_clean(self.run(harness, "y = Log(x)", 0, inputs={"x": 0}))
        entry = """use: onnx-gpu/infer, params: {model: model.onnx, inputs: {x: 0}},
            checks: [{use: debug-nans, severity: warning, params: {inf: true}}]"""
        assert "gave Inf in 4 of 4" in messages(harness.one(entry, *BRIEF).case, "debug-nans")[0]
