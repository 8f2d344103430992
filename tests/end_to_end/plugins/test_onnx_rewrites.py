"""Rewritten ops, narrow types, branches and functions, where the standard's tests don't reach.

The check against ONNX Runtime judges them.
"""

from itertools import product

import pytest
from driver import messages, table
from onnx_models import (
    counts,
    fact,
    failure,
    needs_engine,
    normal,
    np,
    onnx,
    outputs,
    parse,
    run,
    side_by_side,
)

pytestmark = needs_engine


def recurrent(op, gates, attributes, results="y, h", more=""):
    declared = ", ".join(f"float[] {one}" for one in results.split(", "))
    text = f"""(float[7, 3, 5] x, float[2, 3, 6] first) => ({declared})
        {{{results} = {op} <hidden_size = 6, direction = "bidirectional"{attributes}>
                           (x, w, r, b, lengths, first{more})}}"""
    weights = {
        "w": normal(2, gates * 6, 5),
        "r": normal(2, gates * 6, 6),
        "b": normal(2, gates * 12),
    }
    return parse(text, lengths=np.int32([7, 2, 4]), p=normal(2, 18), **weights)


def test_recurrent_layers_run_both_ways_over_sequences_of_unequal_length(harness):
    layers = {
        "rnn": recurrent("RNN", 1, ', activations = ["Relu", "Tanh"], clip = 2.0'),
        "gru": recurrent("GRU", 3, ""),
        "gru as PyTorch has it": recurrent("GRU", 3, ", linear_before_reset = 1"),
        "lstm": recurrent("LSTM", 4, ", clip = 1.5", "y, h, c", ", first, p"),
    }
    assert fact(run(harness, side_by_side(layers)), "relative error") < 1e-4


def test_einsum_agrees_with_numpy(harness):
    equations = {
        "bhqd,bhkd->bhqk": [(2, 3, 4, 5), (2, 3, 6, 5)],
        "ij,jk,kl->li": [(2, 3), (3, 4), (4, 5)],
        "...ij,...jk": [(2, 1, 3, 4), (5, 4, 2)],
        "iji->j": [(3, 4, 3)],
        "i,j": [(3,), (4,)],
        "bA,bc": [(2, 3), (2, 4)],
        "ab,cb->b": [(2, 3), (4, 3)],
    }
    models, expected = {}, []
    for equation, shapes in equations.items():
        operands = {f"x{i}": normal(*shape) for i, shape in enumerate(shapes)}
        body = f'y = Einsum <equation = "{equation}"> ({", ".join(operands)})'
        models[f"e{len(models)}"] = parse(f"() => (float[] y) {{{body}}}", **operands)
        expected.append(np.einsum(equation, *operands.values()))
    for found, right in zip(
        outputs(harness, side_by_side(models), verify=False), expected, strict=True
    ):
        np.testing.assert_allclose(found, right, 1e-4, 1e-5, strict=True)


def test_a_grid_far_outside_the_image(harness):
    models = {}
    for mode, padding, aligns in product(
        ("nearest", "linear"), ("zeros", "border", "reflection"), (0, 1)
    ):
        attributes = f'mode = "{mode}", padding_mode = "{padding}", align_corners = {aligns}'
        text = f"(float[2, 3, 5, 4] x) => (float[] y) {{y = GridSample <{attributes}> (x, grid)}}"
        models[f"g{len(models)}"] = parse(text, 20, grid=normal(2, 6, 7, 2, scale=3))
    assert fact(run(harness, side_by_side(models)), "relative error") < 1e-4


def test_many_updates_meet_in_one_place(harness):
    text = """(float[4, 3] x, float[5000, 3] u) => (float[] y)
              {y = ScatterND <reduction = "add"> (x, rows, u)}"""
    model = parse(text, 18, rows=np.arange(5000).reshape(-1, 1) % 3 - 3)
    (sums,) = outputs(harness, model, inputs={"x": 0, "u": 1})
    assert sums[:, 0].tolist() == [0, 1667, 1667, 1666]


@pytest.mark.parametrize("inputs", ["", "int8[2] a, uint8[2] b"], ids=["folded", "on the device"])
def test_narrow_integers_wrap_around_between_nodes(harness, inputs):
    body = """twice = Add(a, a)  y = Cast <to = 6> (twice)
              square = Mul(b, b)  z = Cast <to = 6> (square)
              signed = Cast <to = 3> (b)  w = Cast <to = 6> (signed)"""
    values = {"a": np.int8([100, -100]), "b": np.uint8([200, 16])}
    text = f"({inputs}) => (int32[] y, int32[] z, int32[] w) {{{body}}}"
    given = {name: value.tolist() for name, value in values.items()} if inputs else {}
    found = outputs(harness, parse(text, **({} if inputs else values)), inputs=given)
    assert [one.tolist() for one in found] == [[-56, 56], [64, 0], [-56, 16]]


def small_network(kind, dtype):
    body = """c = Conv <pads = [1, 1, 1, 1]> (x, w, b)  n = InstanceNormalization(c, b, b)
              r = Relu(n)  d = Conv(r, w)  e = BatchNormalization(d, v, b, b, v)
              p = MatMul(e, m)  y = Softmax(p)"""
    weights = {
        "w": normal(32, 32, 3, 3, scale=0.1),
        "b": normal(32),
        "v": np.ones(32),
        "m": normal(14, 5, scale=0.2),
    }
    text = f"({kind}[1, 32, 16, 16] x) => ({kind}[] y) {{{body}}}"
    return parse(text, **{name: value.astype(dtype) for name, value in weights.items()})


def test_a_float16_model_is_stored_as_such(harness):
    half = run(harness, small_network("float16", np.float16), conv="tiled", profile=True)
    single = run(harness, small_network("float", np.float32), conv="tiled")
    assert half["counters"]["peak_device_memory"] < 0.6 * single["counters"]["peak_device_memory"]
    assert fact(half, "relative error") < 0.01
    assert "InstanceNormalization" in [row["Op"] for row in table(half, "Profile by op type")]


def quantized_network():
    body = """q, scale, zero = DynamicQuantizeLinear(x)  p = MatMulInteger(q, w, zero)
              f = Cast <to = 1> (p)  g = Mul(f, scale)  h = Mul(g, step)
              levels = QuantizeLinear(h, step, middle)
              back = DequantizeLinear(levels, step, middle)
              real = DequantizeLinear(w, step)  y = MatMul(back, real)"""
    weights = np.clip(normal(64, 64, scale=20), -63, 63).astype(np.int8)
    text = f"(float[4000, 64] x) => (float[] y) {{{body}}}"
    return parse(text, w=weights, step=np.float32(0.01), middle=np.uint8(128))


def test_a_quantized_model_verifies_and_says_what_its_times_mean(harness):
    assert "8-bit kernels" in messages(run(harness, quantized_network()), "quantized")[0]


def test_a_quantized_model_is_not_run_in_fp16(harness):
    assert "set `precision: fp32`" in failure(harness, quantized_network(), precision="fp16")


def test_integer_convolutions_are_exact(harness):
    text = "(uint8[1, 32, 24, 24] x) => (int32[] y) {y = ConvInteger(x, w)}"
    model = parse(text, w=np.abs(normal(32, 32, 3, 3, scale=60)).astype(np.uint8))
    assert fact(run(harness, model, inputs={"x": 251}), "relative error") == 0


BRANCHES = """(float[2] x, bool flip) => (float[] y) {
    y = If(flip) <
        then_branch = yes () => (float[] t) {
            size = Size(x)  two = Constant <value_int = 2> ()  is_pair = Equal(size, two)
            t = If(is_pair) <then_branch = a () => (float[] u) {u = Neg(late)},
                             else_branch = b () => (float[] u) {u = Det(x)}>},
        else_branch = no () => (float[] t) {t = Identity(late)}>
    late = Add(x, x)}"""


def test_only_the_branch_that_is_taken_must_be_supported(harness):
    for flip, right in ((True, [-2, -4]), (False, [2, 4])):
        given = {"x": [1, 2], "flip": flip}
        assert outputs(harness, parse(BRANCHES), inputs=given, verify=False)[0].tolist() == right
    assert "give it with inputs: {flip: " in failure(harness, parse(BRANCHES))


def test_local_functions_are_inlined(harness):
    model = onnx.parser.parse_model("""
        <ir_version: 8, opset_import: ["" : 17, "my" : 1]>
        g (float[2] x) => (float[] y) {a = my.Twice <slope = 0.5> (x)
                                       y = my.Twice <slope = 0.25> (a)}
        <domain: "my", opset_import: ["" : 17]>
        Twice <slope> (v) => (w) {t = LeakyRelu <alpha: float = @slope> (v)  w = Add(t, t)}""")
    assert outputs(harness, model, inputs={"x": [-8, 1]})[0].tolist() == [-4, 4]
    model.functions[0].node[0].domain, model.functions[0].node[0].op_type = "my", "Twice"
    assert "my.Twice leads to one that calls itself" in failure(harness, model)


def test_weights_over_the_binding_limit_are_split(harness):
    """Lavapipe binds 128 MiB, and the table has 129."""
    body = """rows = Gather(table, ids)  scores = Gemm <transB = 1> (rows, table, bias)"""
    weights = {"table": normal(33_000, 1025), "bias": normal(33_000)}
    model = parse(f"(int64[2] ids) => (float[] scores) {{{body}}}", **weights)
    (scores,) = outputs(harness, model, inputs={"ids": [5, 32_999]}, device="llvmpipe")
    assert scores.argmax(1).tolist() == [5, 32_999]


def test_a_batch_over_the_binding_limit_is_split_and_still_fused(harness):
    body = "c = Conv(x, w)  r = Relu(c)  y = GlobalAveragePool(r)"
    model = parse(f"(float[5, 1, 512, 512] x) => (float[] y) {{{body}}}", w=normal(28, 1, 1, 1))
    case = run(harness, model, device="llvmpipe")
    assert counts(case, "Plan")["OpRelu"] == 2
    model = parse(f"(float[1, 1, 2000, 17000] x) => (float[] y) {{{body}}}", w=normal(1, 1, 1, 1))
    said = failure(harness, model, device="llvmpipe")
    assert "Conv node 'c': a tensor of 129.7 MiB" in said


@pytest.mark.parametrize(
    ("last", "weights"),
    [
        ("y = Conv(r, v, c)", (3, 28, 1, 1)),
        ("d = Conv <group = 14> (r, v)  y = GlobalMaxPool(d)", (14, 2, 1, 3)),
        ("y = ConvTranspose(r, v, c)", (28, 3, 1, 1)),
        ("n = BatchNormalization(r, b, b, b, v)  y = GlobalMaxPool(n)", (28,)),
    ],
)
def test_one_image_over_the_binding_limit_is_split_by_channels(harness, last, weights):
    text = f"(float[1, 1, 1100, 1100] x) => (float[] y) {{a = Conv(x, w, b)  r = Relu(a)  {last}}}"
    constants = {"w": normal(28, 1, 1, 1), "b": normal(28), "c": normal(3)}
    model = parse(text, v=abs(normal(*weights)), **constants)
    assert fact(run(harness, model, device="llvmpipe"), "relative error") < 1e-3


@pytest.mark.parametrize(
    ("shape", "body", "precision"),
    [
        ("2, 1, 4097, 4097", "y = Relu(x)", "fp32"),  # the second piece isn't aligned
        ("5, 28, 512, 512", "y = Relu(x)", "fp16"),  # only the input and output are too large
        ("1, 1, 3000, 3000", "c = Conv(x, w)  y = GlobalMaxPool(c)", "fp32"),  # too large to pack
    ],
)
def test_copies_around_a_split_keep_within_the_binding_limit(harness, shape, body, precision):
    model = parse(f"(float[{shape}] x) => (float[] y) {{{body}}}", w=normal(4, 1, 1, 1))
    case = run(harness, model, device="llvmpipe", precision=precision)
    assert fact(case, "relative error") < 2e-3


def test_one_heads_scores_over_the_binding_limit_are_split_by_rows(harness):
    body = "s = MatMul(q, k)  m = Add(s, mask)  p = Softmax(m)  y = MatMul(p, v)"
    text = f"(float[1, 2, 8200, 4] q, float[1, 2, 4, 4100] k) => (float[] y) {{{body}}}"
    model = parse(text, mask=normal(4100), v=normal(4100, 3))
    assert fact(run(harness, model, device="llvmpipe"), "relative error") < 1e-3
