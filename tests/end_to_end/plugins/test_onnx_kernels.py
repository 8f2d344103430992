"""Every kernel variant, layout and precision. The check against ONNX Runtime judges them."""

import pytest
from onnx_models import counts, fact, needs_engine, normal, np, outputs, parse, run, side_by_side

pytestmark = needs_engine


def graph(inputs, body, results="y"):
    return f"({inputs}) => ({', '.join(f'float[] {name}' for name in results.split())}) {{{body}}}"


def conv(shape, weights, attributes="", op="Conv", channels=None):
    body = f"c = {op} {attributes and f'<{attributes}>'} (x, w, b) y = LeakyRelu(c)"
    return parse(
        graph(f"float{shape} x", body),
        w=normal(*weights, scale=0.3),
        b=normal(channels or weights[0]),
    )


def convolutions():
    """Their sizes fit no tile."""
    norm = {name: normal(10, 1)[:, 0] ** 2 + 0.5 for name in ("s", "v")}
    return {
        "plain": conv([2, 18, 13, 11], (37, 18, 3, 3), "pads = [1, 1, 1, 1]"),
        "uneven": conv([1, 3, 17, 9], (6, 3, 3, 3), "pads = [2, 0, 0, 1]"),
        "pointwise": conv([1, 7, 9, 31], (61, 7, 1, 1)),
        "strided": conv([1, 5, 20, 21], (8, 5, 5, 2), 'strides = [2, 3], auto_pad = "SAME_UPPER"'),
        "dilated groups": conv([2, 8, 12, 12], (24, 4, 3, 3), "group = 2, dilations = [2, 3]"),
        "depthwise": conv([2, 6, 11, 7], (6, 1, 3, 3), "group = 6, pads = [1, 1, 1, 1]"),
        "depthwise 2": conv(
            [1, 8, 23, 9], (8, 1, 5, 3), "group = 8, strides = [2, 2], dilations = [2, 1]"
        ),
        "odd groups": conv([1, 6, 5, 5], (9, 2, 3, 3), "group = 3"),
        "line": conv([1, 5, 40], (6, 5, 3), "pads = [1, 1]"),
        "volume": conv([1, 2, 4, 5, 6], (3, 2, 2, 3, 3)),
        "transposed": conv(
            [1, 8, 5, 6],
            (8, 4, 3, 3),
            "strides = [2, 2], pads = [1, 0, 0, 1], output_padding = [1, 0], group = 2",
            "ConvTranspose",
            8,
        ),
        "fused": parse(
            graph(
                "float[1, 10, 9, 9] x",
                """c = Conv <pads = [1, 1, 1, 1]> (x, w)  n = BatchNormalization(c, s, b, b, v)
                   g = Sigmoid(n)  a = Mul(n, g)  r = Add(x, a)  z = Relu(r)
                   t = ConvTranspose(z, w)  y = BatchNormalization(t, s, b, b, v)""",
            ),
            w=normal(10, 10, 3, 3, scale=0.2),
            b=normal(10),
            **norm,
        ),
    }


@pytest.mark.parametrize(
    ("variant", "kind", "precision"),
    [
        ("direct", "software", "fp32"),
        ("tiled", "software", "fp32"),
        ("tiled", "integrated", "fp32"),
        ("shared", "discrete", "fp32"),
        ("depthwise", "discrete", "fp32"),
        ("winograd2", "software", "fp32"),
        ("winograd4", "software", "fp32"),
        ("winograd4", "discrete", "fp32"),
        ("winograd2", "discrete", "fp16"),
    ],
)
def test_convolutions(harness, variant, kind, precision):
    case = run(
        harness, side_by_side(convolutions()), conv=variant, tune_for=kind, precision=precision
    )
    assert counts(case, "Kernels")[f"Conv {variant}"] >= 2
    assert fact(case, "relative error") < (1e-4 if precision == "fp32" else 1e-2)


def products():
    def product(a, b):
        return parse(graph(f"float{a} a, float{b} b", "y = MatMul(a, b)"))

    return {
        "large": product([67, 19], [19, 131]),
        "batches": product([2, 1, 35, 6], [3, 6, 17]),
        "vectors": product([9], [2, 9, 1]),
        "nothing": product([3, 0], [0, 2]),
        "linear": parse(
            graph("float[2, 20, 33] x", "p = MatMul(x, w) q = Add(b, p) r = Tanh(q) y = Add(r, x)"),
            w=normal(33, 33, scale=0.2),
            b=normal(33),
        ),
        "gemm": parse(
            graph(
                "float[13, 34] x, float[34, 1] c",
                "g = Gemm <transA = 1, transB = 1, alpha = 0.5, beta = -2.0> (x, w, c) y = Relu(g)",
            ),
            w=normal(70, 13),
        ),
        "whole": parse(
            "(int64[5, 7] a, int32[5, 7] b) => (int64[] y, int32[] z)"
            "{y = MatMul(a, w) z = MatMul(b, v)}",
            w=np.arange(21).reshape(7, 3) << 40,
            v=np.arange(-9, 12, dtype=np.int32).reshape(7, 3),
        ),
    }


@pytest.mark.parametrize(
    ("variant", "kind", "precision"),
    [
        ("tiled", "software", "fp32"),
        ("tiled", "integrated", "fp16"),
        ("shared", "discrete", "fp32"),
        ("shared", "discrete", "fp16"),
    ],
)
def test_products(harness, variant, kind, precision):
    case = run(
        harness, side_by_side(products()), matmul=variant, tune_for=kind, precision=precision
    )
    assert counts(case, "Kernels") == {f"MatMul {variant}": 7, f"Gemm {variant}": 1}
    assert fact(case, "relative error") < (1e-5 if precision == "fp32" else 1e-2)


def after_convolution(batch):
    """Each op reads the packed layout."""
    body = """
        p = Conv(x, w)
        a = MaxPool <kernel_shape = [3, 3], strides = [2, 2], pads = [1, 1, 1, 1],
                     ceil_mode = 1> (p)
        b = AveragePool <kernel_shape = [2, 3], pads = [0, 1, 1, 1], count_include_pad = 1> (p)
        g = GlobalAveragePool(p)  c = Mul(p, g)  d = PRelu(c, slope)  e = Sub(row, d)
        f = Resize <mode = "linear"> (e, , scales)
        low, high = Split <axis = 1> (p, sizes)  n = Neg(low)
        h = Concat <axis = 1> (low, high, n, n, p)  i = Concat <axis = 3> (high, high)
        j = Slice(h, starts, ends, axes, steps)  k = Slice(h, two, ends1, one)
        l = ReduceMax <axes = [2], keepdims = 0> (p)  m = ReduceMean <axes = [1, 3]> (p)
        o = Softmax <axis = 1> (p)  flat = Flatten(p)  q = Softmax(flat)
        r = LayerNormalization <axis = 2> (p, row, row)  s = Pad <mode = "reflect"> (p, pads)
    """
    return parse(
        graph(f"float[{batch}, 3, 8, 6] x", body, "a b f h i j k l m o q r s"),
        w=normal(12, 3, 1, 1),
        slope=normal(12, 1, 1),
        row=normal(6),
        scales=np.float32([1, 1, 1.5, 2]),
        sizes=[4, 8],
        starts=[4, -1],
        ends=[12, -99],
        axes=[1, 2],
        steps=[1, -2],
        one=[1],
        two=[2],
        ends1=[2**63 - 1],
        pads=[0, 0, 2, -1, 0, 0, 1, 3],
    )


@pytest.mark.parametrize(
    ("kind", "precision"), [("software", "fp32"), ("discrete", "fp32"), ("integrated", "fp16")]
)
def test_ops_on_packed_channels(harness, kind, precision):
    model = side_by_side({batch: after_convolution(batch) for batch in (1, 2)})
    case = run(harness, model, tune_for=kind, precision=precision)
    assert fact(case, "relative error") < (1e-5 if precision == "fp32" else 2e-2)


def test_long_rows(harness):
    body = """s = ReduceSum(x)  p = Softmax(x)  n = LayerNormalization(x, w)
              v, i = TopK(x, k)  a = ArgMax <axis = 1> (x)  t = Transpose(x)  d = MatMul(x, t)"""
    results = "float[] s, float[] p, float[] n, float[] v, int64[] i, int64[] a, float[] d"
    model = parse(f"(float[2, 100003] x) => ({results}) {{{body}}}", k=[300], w=normal(100003))
    assert fact(run(harness, model), "relative error") < 1e-4


def test_more_workgroups_than_fit_in_a_row(harness):
    model = parse(graph("float[4200001] x", "y = Neg(x)"))
    assert fact(run(harness, model, tune_for="discrete"), "relative error") == 0


def test_a_large_average_in_fp16(harness):
    model = parse(graph("float[1, 2, 300, 300] x", "y = GlobalAveragePool(x)"))
    (mean,) = outputs(harness, model, precision="fp16", inputs={"x": 1000})
    assert mean.ravel().tolist() == [1000, 1000]


def test_a_mask_stays_finite_in_fp16(harness):
    model = parse(graph("float[2] x", "m = Mul(x, low) y = Softmax(m)"), low=np.finfo("f").min)
    (odds,) = outputs(harness, model, precision="fp16", inputs={"x": [0, 1]})
    assert odds.tolist() == [1, 0]


def test_the_filling_of_a_quad_stays_out_of_the_result(harness):
    model = parse(
        graph("float[1, 4, 5, 5] x", "c = Conv(x, w)  l = Log(c)  y = Conv(l, v)"),
        w=np.ones((6, 4, 1, 1), "f"),
        v=np.ones((4, 6, 1, 1), "f"),
    )
    assert np.isfinite(outputs(harness, model)[0]).all()


def test_remainders_are_exact(harness):
    x, y = np.float32([1, 1e9, -1e6, 6, 3e38]), np.float32([0.1, 3, 6.2831855, 3, 1e-30])
    model = parse(graph("float[5] x", "y = Mod <fmod = 1> (x, by)"), by=y)
    assert outputs(harness, model, inputs={"x": x.tolist()})[0].tolist() == np.fmod(x, y).tolist()


@pytest.mark.parametrize("mode", ["constant", "edge", "reflect", "wrap"])
def test_pads_fold(harness, mode):
    x = normal(3, 4)
    model = parse(graph("", f'y = Pad <mode = "{mode}"> (x, pads)'), 19, x=x, pads=[2, 0, 1, 3])
    assert outputs(harness, model)[0].tolist() == np.pad(x, [(2, 1), (0, 3)], mode).tolist()


def test_older_opsets(harness):
    body = """y = Softmax <axis = 1> (x)  c = Clip <min = 0.2, max = 0.6> (x)
              r = Resize(x, scales)  p = Pad <pads = [0, 1, 0, 0, 0, 2], value = 3.0> (x)
              u = Unsqueeze <axes = [3, 0]> (x)  s = ReduceSum <axes = [0, 2]> (x)"""
    model = parse(
        graph("float[2, 3, 5] x", body, "y c r p u s"), 10, scales=np.float32([1, 1.7, 0.6])
    )
    assert outputs(harness, model)[0].sum(axis=(1, 2)) == pytest.approx([1, 1])


def test_the_host_folds_as_the_device_computes(harness):
    body = """a = Div(x, y)  b = Mod(x, y)  c = Mod <fmod = 1> (x, y)  d = Abs(x)  e = Neg(x)
              l = Less(x, y)  f = Where(l, x, y)  g = Max(x, y, a)  h = ReduceMax(x)
              i = Gather(x, picks)  j = Tile(x, two)  k = Clip(x, low)  m = Cast <to = 6> (y)
              real = Cast <to = 1> (y)  root = Erf(real)  big = Mul(root, real)
              n = Cast <to = 7> (big)"""
    results = ", ".join(f"int{32 if name == 'm' else 64}[] {name}" for name in "abcdefghijkmn")
    given = {"x": [-(2**40) - 1, 7, -7, 5], "y": [3, -2, 2, 1]}
    fixed = {"picks": [-1, 0], "two": [2], "low": -3}
    model = parse(f"(int64[4] x, int64[4] y) => ({results}) {{{body}}}", **fixed)
    on_device = outputs(harness, model, inputs=given, verify=False)
    on_host = outputs(
        harness, parse(f"() => ({results}) {{{body}}}", **fixed, **given), verify=False
    )
    assert [one.tolist() for one in on_device] == [one.tolist() for one in on_host]
    assert [one.tolist()[1:] for one in on_host[:3]] == [[-3, -3, 5], [-1, 1, 0], [1, -1, 0]]
