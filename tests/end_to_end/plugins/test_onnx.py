"""onnx-gpu/infer as its users meet it: plans, counters, inputs, verification and faults."""

import os
from pathlib import Path

import pytest
from driver import BRIEF, brief, messages, needs, read_results, table, write
from onnx_models import (
    FAULTY_VULKAN,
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
)

BACKENDS = [pytest.param("vulkan", marks=needs_engine), "onnxruntime"]
pytestmark = needs("onnx-gpu")


def network():
    body = """
        c1 = Conv(x, w)  g1 = Sigmoid(c1)  s1 = Mul(c1, g1)
        c2 = Conv(s1, w)  n2 = BatchNormalization(c2, v, b, b, v)  r2 = Relu(n2)
        c3 = Conv(r2, w)  a3 = Add(c3, s1)  r3 = Relu(a3)
        t = Tanh(r3)  g4 = Sigmoid(t)  s4 = Mul(g4, t)
        a5 = Add(s4, r2)  r5 = Relu(a5)  unused = Neg(r5)
        size = Shape(x)  same = Reshape(r5, size)  p = MatMul(same, m)  y = Add(p, b)
    """
    text = f"(float[batch, 8, 8, 8] x) => (float[] y) {{{body}}}"
    return parse(text, w=normal(8, 8, 1, 1), b=normal(8), v=np.ones(8, "f"), m=normal(8, 8))


def negation(declared="float[2, 3]"):
    return parse(f"({declared} x) => ({declared} y) {{y = Neg(x)}}")


def faulty(fault):
    return {"LD_PRELOAD": FAULTY_VULKAN, "VULKAN_FAULT": fault}


@needs_engine
class TestPlan:
    def test_each_fusion_is_one_dispatch(self, harness):
        case = run(harness, network())
        actions = counts(case, "Plan for 19 nodes")
        fusions = ["ConvBnRelu", "ConvSiLU", "MatMulAdd", "OpRelu", "ResidualAdd", "SiLU"]
        assert actions == {"Skip": 9, "Normal": 3, "Folded": 1, **dict.fromkeys(fusions, 1)}
        assert list(actions.values()) == sorted(actions.values(), reverse=True)
        # Tanh, and a change of layout at each end, are the other three.
        assert case["counters"]["dispatches"] == len(fusions) + 3

    def test_without_fusion(self, harness):
        case = run(harness, network(), fuse=False)
        assert counts(case, "Plan") == {"Normal": 17, "Skip": 1, "Folded": 1}
        assert case["counters"]["dispatches"] == 16 + 2

    def test_a_value_with_another_reader_is_kept(self, harness):
        body = """c = Conv(x, w)  g = Sigmoid(c)  y = Mul(c, g)
                  d = Conv(x, w)  r = Relu(d)  z = Add(r, d)"""
        text = f"(float[1, 4, 3, 3] x) => (float[] y, float[] g, float[] z) {{{body}}}"
        assert counts(run(harness, parse(text, w=normal(4, 4, 1, 1))), "Plan") == {
            "Normal": 6,
            "Skip": 0,
        }

    def test_concat_and_split_copy_nothing(self, harness):
        body = (
            "n = Neg(x)  a, b = Split <axis = 1> (n)  c = Exp(b)  y = Concat <axis = 1> (a, b, c)"
        )
        case = run(harness, parse(f"(float[1, 8, 64] x) => (float[] y) {{{body}}}"))
        assert case["counters"]["dispatches"] == 2

    def test_what_caching_changes(self, harness):
        cached, uncached = (run(harness, network(), cache=cache) for cache in (True, False))
        assert [one["name"] for one in cached["ranges"]] == ["upload", "compute", "download"]
        assert {one["name"] for one in uncached["ranges"]} == {
            "plan",
            "upload",
            "compute",
            "download",
        }
        kept, fresh = cached["counters"], uncached["counters"]
        assert (kept["weight_cache_hits"], fresh["weight_cache_hits"], fresh["pool_hits"]) == (
            5,
            0,
            0,
        )
        assert kept["pool_hits"] + kept["pool_misses"] == fresh["pool_misses"] > kept["pool_misses"]
        assert kept["peak_device_memory"] < fresh["peak_device_memory"]
        assert kept["flops"] == 4 * 2 * 8**4
        assert kept["gflops"] == pytest.approx(kept["flops"] * kept["inferences"] / 1e9)

    def test_a_profile_adds_up(self, harness):
        case = run(harness, network(), profile=True)
        by_op, by_node = table(case, "Profile by op type"), table(case, "Profile by node")
        assert {row["Op"]: row["Nodes"] for row in by_op if row["GFLOP/s"]} == {
            "Conv": 3,
            "MatMul": 1,
        }
        assert {row["Node"]: row["Action"] for row in by_node}["c1"] == "ConvSiLU"
        for rows in (by_op, by_node):
            shares = [row["Share"] for row in rows]
            assert shares == sorted(shares, reverse=True)
            assert sum(shares) == pytest.approx(1)
        (conclusion,) = messages(case, "bottleneck")
        assert conclusion.startswith(f"{by_op[0]['Op']} takes {by_op[0]['Share']:.0%} ")
        assert f"node is '{by_node[0]['Node']}'" in conclusion

    def test_several_processes_give_one_conclusion(self, harness):
        entry = "use: onnx-gpu/infer, params: {profile: true, verify: false}, checks: [compile-log]"
        rules = "measure: {processes: 2, warmup: 0, samples: 1}"
        assert len(messages(harness.one(f"{entry}, {rules}").case, "bottleneck")) == 1

    def test_a_damaged_pipeline_cache_is_replaced(self, harness):
        env = {"HARNESS_CACHE_DIR": Path("cache").resolve()}
        run(harness, negation(), env=env)
        (file,) = Path("cache/pipelines").iterdir()
        whole = file.read_bytes()
        file.write_bytes(whole[:-3] + b"bad")
        run(harness, negation(), env=env)
        assert file.read_bytes() == whole


@pytest.mark.parametrize("backend", BACKENDS)
class TestInputs:
    def test_files_lists_and_constants(self, harness, backend):
        declared = "float[n, 2] a, float[n, 2] b, int64[2] c, bool[n, 1] d"
        body = "real = Cast <to = 1> (c)  s = Sum(a, b, real)  y = Where(d, s, a)  z = Less(a, b)"
        np.save("a.npy", np.asfortranarray([[1.0, 2], [3, 4]]))
        onnx.save_tensor(onnx.numpy_helper.from_array(np.int32([10, 20])), "c.pb")
        given = {"a": "a.npy", "b": 2.5, "c": "c.pb", "d": [[False], [True]]}
        model = parse(f"({declared}) => (float[] y, bool[] z) {{{body}}}")
        y, z = outputs(harness, model, inputs=given, backend=backend)
        assert (y.dtype, y.tolist()) == (np.float32, [[1, 2], [15.5, 26.5]])
        assert (z.dtype, z.tolist()) == (bool, [[True, True], [False, False]])

    def test_the_seed_decides_the_rest(self, harness, backend):
        first, again, other = (
            outputs(harness, negation(), seed=n, backend=backend)[0] for n in (1, 1, 2)
        )
        assert first.tolist() == again.tolist() != other.tolist()

    @pytest.mark.parametrize(
        ("params", "said"),
        [
            ({}, "shapes: {x: [1, ?]}"),
            ({"shapes": {"z": [1, 2]}}, "'shapes' names 'z', but the model's inputs are x"),
            ({"inputs": {"z": 1}}, "'inputs' names 'z', but the model's inputs are x"),
            ({"shapes": {"x": [1]}}, "but the model takes [?, ?]"),
            ({"shapes": {"x": [1, 2]}, "inputs": {"x": [[1]]}}, "but 'shapes' gives [1, 2]"),
            ({"inputs": {"x": [[0.5]]}}, "gives 0.5 for the input 'x', which holds int32"),
            ({"inputs": {"x": [[1, 2], [3]]}}, "must be a list of 2"),
            ({"inputs": {"x": "suite.yaml"}}, "suite.yaml as .npy or .pb"),
        ],
    )
    def test_mistakes(self, harness, backend, params, said):
        assert said in failure(harness, negation("int32[n, m]"), backend=backend, **params)

    def test_real_models(self, harness, real_data, backend):
        models = sorted(real_data.glob("onnx/*.onnx"))
        assert models
        for file in models:
            assert "time" in run(harness, file, backend=backend)


class TestOnnxRuntime:
    def test_types_that_the_engine_lacks(self, harness):
        text = """(int64[n, m] ids, float16[n, 2] table) => (float16[] out)
                  {out = Gather <axis = 1> (table, ids)}"""
        case = run(harness, parse(text), backend="onnxruntime", shapes={"ids": [1, 9]})
        assert case["sections"][0]["rows"][-1] == ["output", "out", "[1, 1, 9]"]
        assert not messages(case, "unread-parameter")

    def test_a_broken_file(self, harness):
        assert "broken.onnx" in failure(
            harness, write("broken.onnx", "no model"), backend="onnxruntime"
        )

    def test_a_provider_that_it_lacks(self, harness):
        message = failure(harness, negation(), backend="onnxruntime", provider="abacus")
        assert "no provider 'abacus', only" in message

    def test_nodes_that_fall_back_are_named(self, harness):
        python = os.environ.get("HARNESS_TEST_OPENVINO_PYTHON")
        if not python:
            pytest.skip("HARNESS_TEST_OPENVINO_PYTHON doesn't name one with onnxruntime-openvino")
        text = "(string[3] x) => (float[] y) {n = Cast <to = 1> (x)  y = Exp(n)}"
        onnx.save(parse(text), "model.onnx")
        params = "model: model.onnx, backend: onnxruntime, provider: openvino, strings: {x: ['1']}"
        case = harness.one(
            f"use: onnx-gpu/infer, params: {{{params}}}", *BRIEF, "--python", python
        ).case
        assert "fell back from OpenVINO to the CPU (Cast" in messages(case, "fallback")[0]
        assert table(case, "Nodes that OpenVINO didn't take")[0]["Ran on"] == "CPU"

    def test_a_profile_names_the_costliest_op(self, harness):
        text = "(float[256, 256] x) => (float[] y) {p = MatMul(x, x)  y = ReduceMax(p)}"
        case = run(harness, parse(text), backend="onnxruntime", profile=True)
        by_op = table(case, "Profile by op type")
        assert [row["Op"] for row in by_op] == ["MatMul", "ReduceMax"]
        assert sum(row["Share"] for row in by_op) == pytest.approx(1)
        assert len(table(case, "Profile by node")) == 2
        assert not list(Path().glob("*profile*.json"))

    def test_strings(self, harness):
        model = parse("(string[3] x) => (float[] y) {y = Cast <to = 1> (x)}")
        (numbers,) = outputs(harness, model, backend="onnxruntime", strings={"x": ["1.5", "2"]})
        assert numbers.tolist() == [1.5, 2, 1.5]

    def test_items_are_the_rows_of_a_batch(self, harness):
        case = run(harness, negation("float[n, 3]"), backend="onnxruntime", shapes={"x": [8, 3]})
        assert case["counters"]["items"] == pytest.approx(8 * case["counters"]["inferences"])


@needs_engine
class TestImport:
    def test_an_input_that_decides_a_shape(self, harness):
        text = (
            "(float[6] x, int64[2] half) => (float[] y) {to = Add(half, half) y = Reshape(x, to)}"
        )
        assert "give it with inputs: {half: " in failure(harness, parse(text), shapes={"x": [6]})
        text = text.replace("float[6]", "float[8]")
        assert outputs(harness, parse(text), inputs={"half": [1, 2]})[0].shape == (2, 4)

    def test_shapes_that_the_model_leaves_open(self, harness):
        assert "'x' declares no shape" in failure(harness, negation("float[]"))
        model = parse("(float[3, n] a, float[n, 2] b) => (float[] y) {y = MatMul(a, b)}")
        assert outputs(harness, model)[0].shape == (3, 2)

    def test_an_initializer_among_the_inputs_is_constant(self, harness):
        model = parse("(float[2] w) => (float[] y) {y = Neg(w)}", w=np.float32([1, 2]))
        assert outputs(harness, model)[0].tolist() == [-1, -2]

    def test_external_data_stays_in_the_models_folder(self, harness):
        Path("models").mkdir()
        file = "models/m.onnx"
        onnx.save(network(), file, save_as_external_data=True, location="data", size_threshold=200)
        assert fact(run(harness, file), "relative error") < 1e-5
        Path("models/data").rename("data")
        assert "data is missing" in failure(harness, file)
        Path("models/data").write_bytes(Path("data").read_bytes()[:-1])
        assert "data is truncated" in failure(harness, file)
        Path("models/data").unlink()
        Path("models/data").symlink_to("../data")
        assert "outside the model's folder" in failure(harness, file)
        model = onnx.load(file, load_external_data=False)
        model.graph.initializer[0].external_data[0].value = "../data"
        Path(file).write_bytes(model.SerializeToString())
        assert "'../data' is outside the model's folder" in failure(harness, file)

    def test_a_model_of_links_as_in_hugging_faces_cache_is_verified(self, harness):
        onnx.save(
            network(), "m.onnx", save_as_external_data=True, location="data", size_threshold=200
        )
        for folder in ("hub/blobs", "hub/snapshots/r1"):
            Path(folder).mkdir(parents=True)
        for name, blob in (("m.onnx", "aaa"), ("data", "bbb")):
            Path(name).rename(f"hub/blobs/{blob}")
            Path("hub/snapshots/r1", name).symlink_to(f"../../blobs/{blob}")
        assert fact(run(harness, "hub/snapshots/r1/m.onnx"), "relative error") < 1e-5
        assert "time" in run(harness, "hub/snapshots/r1/m.onnx", backend="onnxruntime")

    def test_one_message_lists_all_that_is_unsupported(self, harness):
        body = """a = Det(x)  b = Det(a)  c = Pad <mode = "mirror"> (b, pads)  d = my.Thing(c)
                  e = Relu <slope = 1> (d)  f = Cast <to = 11> (e)  g = Cast <to = 12> (x)
                  most = ArgMax(x)  v, i = TopK(x, most)"""
        model = parse(f"(float[4] x, bfloat16[1] h) => (double[] f) {{{body}}}", pads=[1, 1])
        message = failure(harness, model)
        for part in (
            "the op Det (node 'a' and 1 more)",
            "the op my.Thing",
            "Pad with mode=mirror",
            "Relu with slope",
            "the type bfloat16 (input 'h')",
            "the type float64 (node 'f')",
            "the type uint32 (node 'g')",
            "TopK whose input 1 is computed on the device",
            "`backend: onnxruntime`",
        ):
            assert part in message

    @pytest.mark.parametrize(
        ("body", "said"),
        [
            ("a = Add(x, b)  b = Neg(a)  y = Neg(b)", "has a cycle through the node"),
            ("y = Add(x, nowhere)", "reads 'nowhere', which nothing makes"),
            ("y = Neg(x)  y = Abs(x)", "'y' is defined twice"),
            (
                "y = MatMul(x, x)",
                "MatMul node 'y': the shapes [2, 3] and [2, 3] can't be multiplied",
            ),
            ("y = Add(x)", "Add node 'y': it lacks its second input"),
            ("y = Gather(x, wide)", "the index 100000 is outside an axis of 2"),
            ("to = Mul(wide, wide)  y = Resize(x, , , to)", "is too large"),
            ("y = Tile(x, wide)", "Tile node 'y': a tensor of 2.235 GiB is too large for"),
            ("all = Concat <axis = 0> (wide, wide)  y = ConstantOfShape(all)", "is too large"),
        ],
    )
    def test_wrong_graphs(self, harness, body, said):
        assert said in failure(
            harness, parse(f"(float[2, 3] x) => (float[] y) {{{body}}}", wide=[100000, 1000])
        )

    def test_damaged_files(self, harness):
        whole = network().SerializeToString()
        for content, said in (
            (whole[: len(whole) // 2], "corrupt or truncated"),
            (b"", "empty, truncated or not a model"),
            (b"version https://git-lfs.github.com/spec/v1\noid sha256:0\n", "git lfs pull"),
        ):
            Path("bad.onnx").write_bytes(content)
            assert said in failure(harness, "bad.onnx")
        model = network()
        model.graph.initializer[0].dims[0] = 10**9
        assert "the tensor 'w' can't be loaded: it has 256 bytes" in failure(harness, model)

    def test_an_input_too_large_for_the_device(self, harness):
        message = failure(harness, negation("float[n, m]"), shapes={"x": [10**6, 10**6]})
        assert "takes 3725 GiB, which is too large for the device" in message


@needs_engine
class TestVerification:
    def test_a_wrong_node_is_named(self, harness):
        body = "wide = Tile(x, three)  e = Exp(wide)  y = ReduceMean(e)"
        model = parse(
            f"(float[1, 63] x) => (float[] y) {{n = Neg(x) {body.replace('(x,', '(n,')}}}",
            three=[3, 1],
        )
        message = failure(harness, model, env=faulty("short dispatch"))
        assert "in the output 'y'" in message
        assert "The first node that diverges is 'wide' (Tile)" in message
        assert "time" in run(harness, model, env=faulty("short dispatch"), verify=False)

    def test_an_overflow_in_fp16_fails(self, harness):
        model = parse("(float[2] x) => (float[] y) {n = Neg(x) e = Exp(n) y = Log(e)}")
        assert "diverges is 'e' (Exp)" in failure(
            harness, model, inputs={"x": -12}, precision="fp16"
        )

    def test_near_ties_may_fall_either_way(self, harness):
        text = "(float[64] x) => (float[] y) {v, i = TopK(x, k)  y = Gather(labels, i)}"
        model = parse(text, k=[5], labels=np.arange(64, dtype="f"))
        rising = (1 + np.arange(64) * 1e-6).tolist()
        (labels,) = outputs(harness, model, inputs={"x": rising}, precision="fp16")
        assert labels.tolist() == [0, 1, 2, 3, 4], "ONNX Runtime, in fp32, takes the last five"

    def test_wrong_scores_show_among_large_boxes(self, harness):
        body = """boxes = Mul(b, side)  up = Add(s, far)  scores = Sub(up, far)
                  y = Concat <axis = 0> (boxes, scores)"""
        text = f"(float[4, 50] b, float[80, 50] s) => (float[] y) {{{body}}}"
        model = parse(text, side=np.float32(640), far=np.float32(4096))
        assert "in the output 'y', part 1" in failure(harness, model, precision="fp16")

    def test_tiny_scores_pass(self, harness):
        model = parse(
            "(float[99] x) => (float[] y) {low = Sub(x, far)  y = Sigmoid(low)}", far=np.float32(13)
        )
        assert 0 < outputs(harness, model)[0].max() < 1e-5

    def test_where_onnx_runtime_departs_from_the_standard(self, harness):
        body = """p = AveragePool <kernel_shape = [2], strides = [2], ceil_mode = 1,
                                   count_include_pad = 1> (x)  y = Neg(p)"""
        onnx.save(parse(f"(float[1, 1, 3] x) => (float[] y) {{{body}}}"), "model.onnx")
        case = brief(
            harness, "onnx-gpu/infer", "model: model.onnx, inputs: {x: 4}, save_outputs: ."
        )
        assert np.load("0.npy").tolist() == [[[-4, -4]]]
        assert messages(case, "verify")[0].startswith("the node 'p' is unchecked")

    def test_an_integer_division_by_zero_fails(self, harness):
        model = parse("(int64[8] a, int64[8] b) => (int64[] y) {y = Div(a, b)}")
        assert "Div node 'y' divides an integer by zero" in failure(harness, model)

    def test_an_index_out_of_range_fails(self, harness):
        model = parse("(float[2] x, int64[1] i) => (float[] y) {y = Gather(x, i)}")
        assert "out of data bounds" in failure(harness, model, inputs={"i": 2})


@needs_engine
class TestDevice:
    def test_reports_say_that_it_is_software(self, harness):
        onnx.save(negation(), "model.onnx")
        write(
            "suite.yaml",
            "benchmarks: [{use: onnx-gpu/infer, params: {model: model.onnx, device: LLVMpipe}}]",
        )
        texts = [harness("run", "suite.yaml", "--quick").out]
        texts += [Path(f"harness-results/suite.{kind}").read_text() for kind in ("md", "json")]
        texts += [harness("compare", *["harness-results/suite.json"] * 2).out]
        texts += [harness("ab", "suite.yaml", "suite.yaml", "--threshold", "1000%").out]
        for text in texts:
            assert "is a software device" in text

    def test_a_wrong_name_lists_them(self, harness):
        assert "no Vulkan device is 'abacus'; the devices are 0: " in failure(
            harness, negation(), device="abacus"
        )

    def test_no_driver_is_a_skip(self, harness):
        case = run(harness, negation(), env={"VK_DRIVER_FILES": "none.json"})
        assert case["status"] == "skipped"
        assert "mesa-vulkan-drivers" in case["message"]

    def test_a_lost_device(self, harness):
        message = failure(harness, negation(), env=faulty("lost device"), measure={"samples": 3})
        assert "the device was lost" in message

    def test_the_validation_layers_are_watching(self, harness):
        case = run(harness, network(), status=3, env=faulty("weak barriers"))
        assert "SYNC-HAZARD" in case["stderr"]


@needs_engine
def test_the_bundled_suite(harness):
    onnx.save(network(), "my model.onnx")
    harness("run", "onnx", "--var", "model=my model.onnx", "--quick")
    cases = {case["id"]: case for case in read_results("harness-results/onnx.json")["cases"]}
    assert list(cases) == [
        f"onnx-gpu/{name}" for name in ("cached", "uncached", "profiled", "onnxruntime")
    ]
    assert all("time" in case and "sample_input" not in case for case in cases.values())


@needs_engine
def test_the_bundled_suite_skips_the_engine_for_a_model_that_it_refuses(harness):
    onnx.save(parse("(float[2, 2] x) => (float[] y) {y = Det(x)}"), "model.onnx")
    harness("run", "onnx", "--var", "model=model.onnx", "--quick")
    *ours, theirs = read_results("harness-results/onnx.json")["cases"]
    assert all(case["status"] == "skipped" and "the op Det" in case["message"] for case in ours)
    assert "time" in theirs


@needs_engine
def test_the_sample_costs_what_yolov8n_does_and_sees_its_input(harness):
    case = run(harness, None, save_outputs="first")
    assert case["counters"]["flops"] == pytest.approx(8.7e9, rel=0.01)
    run(harness, None, save_outputs="second", seed=1, backend="onnxruntime")
    first, second = (np.load(f"{name}/0.npy")[0, 4:] for name in ("first", "second"))
    assert first.shape == (80, 8400)
    assert 0.05 < first.std() < 0.4
    assert np.abs(first - second)[:, -400:].mean() > 0.01, "even the deepest head"
