"""Files that declare more than a plugin allows. The refusal names the limit, under a cap on memory
and CPU time. The large files are sparse, so they take no room."""

import json
import os
import resource
import struct
from pathlib import Path

import pytest
from driver import BRIEF, capped, needs, write
from onnx_models import needs_engine, onnx, parse
from taco_dataset import CAMERAS, calibration_of, ffmpeg, row_of, write_csv

GIB = 1 << 30
BACKENDS = [pytest.param("vulkan", marks=needs_engine), "onnxruntime"]
HALF = "the limit is half of the memory, 1.5 GiB"
pytestmark = pytest.mark.skipif(not capped(1), reason="the memory can't be capped")


def cap():
    resource.setrlimit(resource.RLIMIT_AS, (3 * GIB, 3 * GIB))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


def refusal(harness, use, params):
    # Each thread reserves memory, so their number mustn't follow the machine's cores.
    entry = f"use: {use}, params: {{{params}}}, env: {{LP_NUM_THREADS: 1, MALLOC_ARENA_MAX: 1}}"
    case = harness.one(entry, *BRIEF, "--measure", "threads=1", status=3, preexec_fn=cap).case
    assert case["status"] == "failed", case["message"]
    return case["message"]


def sparse(name, size, start=b""):
    write(name, "").write_bytes(start)
    os.truncate(name, size)


def npy(name, shape, holds):
    header = repr({"descr": "|u1", "fortran_order": False, "shape": shape}).encode()
    start = b"\x93NUMPY\2\0" + struct.pack("<I", len(header)) + header
    sparse(name, len(start) + holds, start)


def with_weights(dims, copies=1, location=None):
    model = parse("(float[1] x) => (float[1] y) {y = Neg(x)}")
    for i in range(copies):
        tensor = model.graph.initializer.add(name=f"w{i}", data_type=1, dims=dims)
        if location:
            tensor.data_location = onnx.TensorProto.EXTERNAL
            tensor.external_data.add(key="location", value=location)
    return model


@needs("onnx-gpu")
class TestOnnx:
    def refusal(self, harness, model, params=""):
        onnx.save(model, "model.onnx")
        return refusal(harness, "onnx-gpu/infer", f"model: model.onnx, {params}")

    @pytest.mark.parametrize("backend", BACKENDS)
    def test_inputs_together(self, harness, backend):
        names = [f"x{i}" for i in range(100)]
        inputs = ", ".join(f"float[25000000] {name}" for name in names)
        model = parse(f"({inputs}) => (float[] y) {{y = Sum({', '.join(names)})}}")
        message = self.refusal(harness, model, f"backend: {backend}")
        assert "with 'x16' of shape [25000000], the inputs would take at least 1.583 GiB" in message
        assert HALF in message

    @pytest.mark.parametrize(
        ("shape", "said"),
        [
            ([10**6, 10**6], "at least 3725 GiB"),
            ([10**9, 10**9], "the input 'x' can't be made: the shape [1000000000, 1000000000] is"),
        ],
    )
    def test_an_input_for_onnxruntime(self, harness, shape, said):
        model = parse("(float[a, b] x) => (float[a, b] y) {y = Neg(x)}")
        assert said in self.refusal(harness, model, f"backend: onnxruntime, shapes: {{x: {shape}}}")

    @pytest.mark.parametrize(
        ("make", "said"),
        [
            (lambda: npy("x.npy", (10**12,), 8), "takes 1000000000000 bytes, and it holds 8"),
            (lambda: npy("x.npy", (2 * GIB,), 2 * GIB), "its array would take at least 2 GiB"),
            (lambda: npy("x.npy", (1,) * 65, 1), "more than 64 axes"),
            (lambda: sparse("x.npy", 5 * GIB // 4, b"\x93NUMPY\2\0\0\0\0\x40"), "may have 1 MiB"),
        ],
        ids=["truncated", "whole", "axes", "header"],
    )
    def test_an_input_file(self, harness, make, said):
        make()
        message = refusal(harness, "onnx-gpu/infer", "model: x.npy, inputs: {x: x.npy}")
        assert "x.npy: " in message
        assert said in message

    @needs_engine
    @pytest.mark.parametrize(
        ("model", "said"),
        [
            (with_weights([10**6, 10**6]), "has 0 elements, but its shape needs 1000000000000"),
            (with_weights([1] * 65), "65 axes, and the limit is 64"),
            (with_weights([1 << 26], 1, "model.onnx"), "model.onnx is truncated"),
            (with_weights([1 << 26], 1000, "data"), "external data would take at least 1.75 GiB"),
            (with_weights([1], 1, "x" * 300), "can't be read: File name too long"),
        ],
        ids=["empty", "axes", "truncated", "shared", "name"],
    )
    def test_weights(self, harness, model, said):
        sparse("data", 1 << 28)
        assert said in self.refusal(harness, model)

    @needs_engine
    def test_a_model_file(self, harness):
        sparse("model.onnx", 2 * GIB)
        assert "less than 2 GiB" in refusal(harness, "onnx-gpu/infer", "model: model.onnx")

    @needs_engine
    @pytest.mark.parametrize(
        ("body", "size", "said"),
        [
            ("y = ConstantOfShape(size)", 10**12, "3725 GiB is too large, as the limit is 2 GiB"),
            ("y = Expand(one, size)", 10**12, "7451 GiB is too large"),
            ("y = Tile(one, size)", 10**12, "7451 GiB is too large"),
            ("y = Range(one, size, one)", 10**12, "7451 GiB is too large"),
            ("a = Expand(one, one)  y = ConstantOfShape(size)", 3 << 27, HALF),
            ("a = Expand(one, size)  y = Reshape(x, a)", 65, "65 axes, and the limit is 64"),
            ("a = Expand(one, size)  y = Unsqueeze(x, a)", 65_537, "the limit is 65536"),
        ],
    )
    def test_what_nodes_make(self, harness, body, size, said):
        model = parse(f"(float[1] x) => (float[] y) {{{body}}}", one=[1], size=[size])
        assert said in self.refusal(harness, model)

    @needs_engine
    def test_a_window_on_a_long_axis_of_an_empty_tensor(self, harness):
        body = "y = ConvTranspose <strides = [16777216]> (x, w)"
        model = parse(f"(float[0, 1, {2**40 + 1}] x, float[1, 1, 1] w) => (float[] y) {{{body}}}")
        assert "too long to slide along" in self.refusal(harness, model)


def table_with(text):
    with Path("taco_info.csv").open("a") as file:
        file.write(text)


@needs("taco-loader")
class TestDataset:
    @pytest.fixture(autouse=True)
    def files(self, harness):
        write_csv("taco_info.csv", [row_of("a")])
        for camera in CAMERAS:
            write(f"Videos/a/{camera}.mp4", "video")
            npy(f"Masks/a/{camera}_masks.npy", (1, 40_000, 30_000), 40_000 * 30_000)
        entries = {camera: calibration_of(camera) for camera in CAMERAS}
        write("Cameras/a/calibration.json", json.dumps(entries))

    @pytest.mark.parametrize(
        ("make", "said"),
        [
            (lambda: sparse("taco_info.csv", 8 * GIB), "larger than the 256 MiB"),
            (lambda: table_with("a\n" * 10**6), ":1000002: the table has more than 1000000 rows"),
            (lambda: table_with("," * 16_384), ":3: the row has more than 16384 cells"),
            (
                lambda: table_with("\t" * (4 << 20) + "a" * (2 << 20)),
                ":3: a cell has more than 1 MiB",
            ),
            (
                lambda: table_with("a,,,," + ";".join(map(str, range(150_000)))),
                ":3: the row lists more than 1000 cameras",
            ),
        ],
        ids=["file", "rows", "columns", "cell", "cameras"],
    )
    def test_a_table(self, harness, make, said):
        make()
        assert said in refusal(harness, "taco-loader/info", "csv: taco_info.csv")

    def test_a_table_with_no_end(self, harness):
        assert "larger than" in refusal(harness, "taco-loader/info", "root: ., csv: /dev/zero")

    def test_a_calibration(self, harness):
        sparse("Cameras/a/calibration.json", 8 * GIB)
        message = refusal(harness, "taco-loader/sample", "root: .")
        assert "calibration.json is larger than the 4 MiB" in message

    def test_masks(self, harness):
        ffmpeg("-f", "lavfi", "-i", "testsrc=size=16x16", "-frames:v", 20, "video.mp4")
        for video in Path("Videos/a").iterdir():
            video.write_bytes(Path("video.mp4").read_bytes())
        message = refusal(harness, "taco-loader/sample", "root: ., masks: true")
        assert "masks of 30000x40000, and a side may have 16384 pixels" in message
