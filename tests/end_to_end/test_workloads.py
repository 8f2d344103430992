"""The bundled benchmarks, on generated samples and on files made here."""

from pathlib import Path

import pytest
from driver import brief, messages, needs, read_results, script, write


@needs("torch-train")
@needs("onnx-gpu")
@needs("taco-loader")
def test_the_bundled_suite_marks_its_samples(harness):
    run = harness("run", "quick", env={"HARNESS_CACHE_DIR": "cache"})
    page = Path("harness-results/quick.md").read_text()
    cases = read_results("harness-results/quick.json")["cases"]
    assert len({case["use"] for case in cases}) == 8
    for case in cases:
        is_sample = case["use"] != "command/run"
        assert case["time"]["median"] > 0
        assert not messages(case, "unread-parameter")
        assert ("sample_input" in case) == is_sample
        assert (f"{case['id']} (sample)" in run.out) == is_sample
        assert (f"{case['id']} (sample)" in page) == is_sample
    assert sorted(path.suffix for path in Path("cache/samples").iterdir()) == ["", ".mp4", ".onnx"]


class TestCommand:
    def test_a_list_is_not_for_the_shell(self, harness):
        script("show.sh", 'printf "%s\\n" "$@" > seen')
        brief(harness, "command/run", "cmd: [./show.sh, '$HOME; a b', 007, no]")
        assert Path("seen").read_text() == "$HOME; a b\n007\nno\n"

    def test_a_string_is(self, harness):
        brief(harness, "command/run", "cmd: echo a | tr a b >> seen")
        assert Path("seen").read_text() == "b\nb\n"

    @pytest.mark.parametrize(
        ("cmd", "said"),
        [
            ("echo oh no >&2; exit 4", "exited with status 4"),
            ("kill -9 $$", "killed by signal 9"),
            ("[no-such-program]", "can't start 'no-such-program': No such file"),
            ("[echo hello]", "an item of its own"),
            ("[]", "'cmd' is empty"),
        ],
    )
    def test_failures(self, harness, cmd, said):
        case = brief(harness, "command/run", f"cmd: {cmd}", status=3)
        assert case["status"] == "failed"
        assert said in case["message"]
        assert case["stderr"] == ("oh no\n" if "oh no" in cmd else "")


@needs("onnx-gpu")
class TestOnnx:
    @pytest.fixture
    def model(self, harness):
        onnx = pytest.importorskip("onnx")
        text = """
            <ir_version: 8, opset_import: ["" : 17]>
            lookup (int64[batch, length] ids, float16[batch, 2] table)
                => (float16[batch, batch, length] out) {
              out = Gather<axis = 1>(table, ids)
            }
        """
        onnx.save(onnx.parser.parse_model(text), "lookup.onnx")
        return "model: lookup.onnx, backend: onnxruntime"

    def test_dynamic_shapes_and_other_types(self, harness, model):
        case = brief(harness, "onnx-gpu/infer", model + ", shapes: {ids: [1, 9]}")
        assert case["sections"][0]["rows"][-1] == ["output", "out", "[1, 1, 9]"]
        assert not messages(case, "unread-parameter")

    @pytest.mark.parametrize(
        ("shapes", "said"),
        [
            ("{}", "shapes: {ids: [1, ?]}"),
            ("{idz: [1, 2]}", "the model's inputs are ids, table"),
            ("{ids: [1, 2], table: [1, 3]}", "but the model takes [?, 2]"),
        ],
    )
    def test_wrong_shapes(self, harness, model, shapes, said):
        assert (
            said
            in brief(harness, "onnx-gpu/infer", f"{model}, shapes: {shapes}", status=3)["message"]
        )

    def test_a_broken_file(self, harness):
        write("broken.onnx", "not a model")
        case = brief(
            harness, "onnx-gpu/infer", "model: broken.onnx, backend: onnxruntime", status=3
        )
        assert case["status"] == "failed"
        assert "broken.onnx" in case["message"]

    def test_real_models(self, harness, real_data):
        models = sorted(real_data.glob("onnx/*.onnx"))
        assert models
        for file in models:
            assert "time" in brief(
                harness, "onnx-gpu/infer", f"model: {file}, backend: onnxruntime"
            )
