"""The kernels for large GPUs, and `tune`. The check against ONNX Runtime judges the results."""

from pathlib import Path

import pytest
from driver import table
from onnx_models import counts, fact, needs_engine, normal, np, outputs, parse, run, side_by_side

pytestmark = needs_engine


def layers():
    """Their sizes fit no tile, and their sums are long."""
    body = """c = Conv <pads = [1, 1, 1, 1]> (x, w, b)  r = Relu(c)  s = Add(r, x)
              y = Conv <strides = [2, 1]> (s, v)"""
    weights = {
        "w": normal(72, 72, 3, 3, scale=0.05),
        "b": normal(72),
        "v": normal(12, 72, 2, 3, scale=0.05),
    }
    products = """p = MatMul(x, w)  q = Add(p, b)  y = Relu(q)
                  z = Gemm <transA = 1, transB = 1, alpha = 0.5, beta = 2.0> (left, right, b)"""
    inputs = "float[2, 70, 136] x, float[2, 136, 67] w, float[192, 5] left, float[67, 192] right"
    return side_by_side(
        {
            "conv": parse(f"(float[2, 72, 9, 11] x) => (float[] y) {{{body}}}", **weights),
            "matmul": parse(f"({inputs}) => (float[] y, float[] z) {{{products}}}", b=normal(67)),
        }
    )


@pytest.mark.parametrize(
    ("variant", "kind", "precision"),
    [
        ("cooperative", "discrete", "fp16"),
        ("shared_fp16", "discrete", "fp16"),
        ("split", "software", "fp32"),
        ("split", "discrete", "fp32"),
        ("split", "discrete", "fp16"),
    ],
)
def test_a_variant(harness, variant, kind, precision):
    case = run(harness, layers(), conv=variant, matmul=variant, tune_for=kind, precision=precision)
    assert counts(case, "Kernels") == {
        f"Conv {variant}": 2,
        f"MatMul {variant}": 1,
        f"Gemm {variant}": 1,
    }
    assert fact(case, "relative error") < (1e-5 if precision == "fp32" else 5e-3)


def test_fp32_is_never_multiplied_in_fp16(harness):
    case = run(harness, layers(), conv="cooperative", matmul="shared_fp16")
    assert fact(case, "relative error") < 1e-4


def attention(mask, results="float[] y"):
    """As PyTorch exports it."""
    body = """raw = MatMul(q, k)  scaled = Div(raw, root)  masked = Add(scaled, mask)
              p = Softmax(masked)  void = IsNaN(p)  safe = Where(void, zero, p)
              y = MatMul(safe, v)"""
    inputs = "float[2, 3, 11, 20] q, float[2, 3, 20, 13] k, float[2, 3, 13, 7] v"
    return parse(
        f"({inputs}) => ({results}) {{{body}}}",
        mask=mask,
        root=np.float32(0.25),
        zero=np.float32(0),
    )


@pytest.mark.parametrize(("kind", "precision"), [("software", "fp32"), ("discrete", "fp16")])
def test_attention_is_one_dispatch(harness, kind, precision):
    mask = np.where(normal(2, 1, 11, 13) > 0, 0, -np.inf).astype(np.float32)
    case = run(harness, attention(mask), matmul="attention", tune_for=kind, precision=precision)
    assert counts(case, "Kernels") == {"MatMul attention": 1}
    assert counts(case, "Plan")["Normal"] == 0
    assert case["counters"]["flops"] == 2 * 6 * 11 * 13 * (20 + 7)


def test_a_query_that_sees_no_key_gives_zeros(harness):
    mask = np.float32([[-np.inf]] + [[0]] * 10)
    (y,) = outputs(harness, attention(mask), matmul="attention", verify=False)
    assert not y[:, :, 0].any()
    assert y[:, :, 1:].all()


def test_attention_whose_weights_are_wanted_is_not_fused(harness):
    case = run(harness, attention(normal(13), "float[] y, float[] p"), matmul="attention")
    assert counts(case, "Kernels") == {"MatMul tiled": 2}


def test_tuning_is_recorded_and_kept(harness):
    """The rule for a discrete GPU takes shared memory, which is many times slower on lavapipe."""
    model = parse("(float[256, 256] x) => (float[] y) {y = MatMul(x, x)}")

    def chosen():
        env = {"HARNESS_CACHE_DIR": Path("cache").resolve()}
        case = run(harness, model, env=env, tune=True, tune_for="discrete", device="llvmpipe")
        (row,) = table(case, "Kernels by node")
        return row["Kernel"], row["Chosen by"]

    assert chosen() == ("tiled", "tuning")
    (file,) = Path("cache/tuning").iterdir()
    file.write_text("0 split\nend\n")
    assert chosen() == ("split", "tuning")
    file.write_text("0 spl")
    assert chosen() == ("tiled", "tuning")
