"""The checkers, on planted faults and on healthy models."""

import json

from driver import (
    BRIEF,
    ROOT,
    items,
    messages,
    needs_libtorch,
    needs_python,
    read_results,
    table,
)
from onnx_models import needs_engine, normal, onnx, parse

ALL = ("--check", "debug-nans", "--check", "compile-log", "--check", "rank-promotion")


def checked(harness, use, params, status, checks=ALL):
    return harness.one(
        f"use: {use}, params: {json.dumps(params)}", *BRIEF, *checks, status=status
    ).case


def expression(harness, text, status, **params):
    model = {"model": f"{ROOT}/tests/fixtures/checked.py:build", "args": {"expression": text}}
    return checked(harness, "torch-train/loss", {**model, **params}, status)


def warnings(case, check):
    found = [one for one in case["findings"] if one["severity"] != "info"]
    return messages({"findings": found}, check)


def assert_clean(case):
    assert not messages(case, "debug-nans") + messages(case, "rank-promotion")
    assert not warnings(case, "compile-log")
    covered = [one["items"] for one in case["sections"] if one["title"].startswith("Checked by")]
    assert [each[-1] for each in covered] == [{"name": "steps", "value": 3, "unit": ""}] * 3


@needs_python
@needs_engine
def test_the_bundled_faults(harness):
    harness("run", "debug", status=1)
    forward, backward, rank, recompiling, graph = read_results("harness-results/debug.json")[
        "cases"
    ]
    assert messages(forward, "debug-nans") == [
        "aten::sqrt in 1 (forward, warm-up step 0) gave NaN in 31 of 32 elements; "
        "its inputs have the shapes [4, 8], and there was none in them"
    ]
    (message,) = messages(backward, "debug-nans")
    assert message.startswith("SqrtBackward0, the backward of aten::sqrt, in 1 (backward, ")
    (message,) = messages(rank, "rank-promotion")
    assert message.startswith("aten::sub (loss, warm-up step 0) broadcasts [4, 1] against [4]")
    assert not messages(rank, "debug-nans") + messages(forward, "rank-promotion")
    assert not warnings(rank, "compile-log")
    assert messages(graph, "debug-nans")[0].startswith("Sqrt in root (forward")

    timed, stepped = warnings(recompiling, "compile-log")
    assert timed.startswith("3 compilations (")
    assert "timed samples. The slowest was torch.compile (head, faults.py:" in timed
    assert "size mismatch at index 0" in stepped
    rows = table(recompiling, "Compilations")
    assert [(row["When"], row["Shapes"]) for row in rows if "faults.py" in row["What"]] == [
        *((f"step {step}", f"[{step + 2}, 4, 1]") for step in range(3)),
        *((f"timed sample {sample}", f"[{sample + 2}, 4, 1]") for sample in range(3)),
        ("warm-up step 0", "[1, 4, 1]"),
    ]


@needs_python
def test_an_op_that_overwrites_its_input(harness):
    (message,) = messages(expression(harness, "(-1 - x.abs()).bfloat16().log_()", 1), "debug-nans")
    assert message.startswith("aten::log_ in second (forward")
    assert message.endswith("there was none in them")


@needs_python
def test_no_false_alarms(harness):
    assert_clean(
        expression(harness, "healthy(scaled(x, own), gain)", 0, deterministic=True, unfreeze=False)
    )


@needs_python
def test_compiled_parts_are_left_whole(harness):
    entry = f"""use: torch-train/compute, measure: {{processes: 1, samples: 1}},
        params: {{model: '{ROOT}/tests/fixtures/checked.py:compiled', annotate: {{modules: 2}}}}"""
    case = harness.one(entry, *ALL).case
    assert_clean(case)
    rows = table(case, "Compilations")
    assert [row["Cause"] for row in rows if "torch.compile" in row["What"]] == [
        "its first call"
    ] * 2
    left = [row["Module"] for row in table(case, "Annotated modules") if "none" in row["Range"]]
    assert left == ["0", "1"]


@needs_libtorch
def test_the_built_in_model_is_clean(harness):
    case = checked(harness, "torch-train/iteration", {"batch": 2, "imgsz": 64}, 0)
    assert_clean(case)
    if "oneDNN" in items(case, "Checked by compile-log")["compilers"]:
        rows = table(case, "Compilations")
        assert any(row["What"].startswith("oneDNN convolution") and row["Shapes"] for row in rows)


class TestCompileLog:
    RULES = ("--measure", "processes=2", "--measure", "iterations=1", "--measure", "samples=2")

    def run(self, harness, checks, status=0):
        entry = f"use: wrapped/compiling, measure: {{warmup: 1}}, checks: [{checks}]"
        return harness.one(entry, *self.RULES, status=status).case

    def test_it_hears_of_timed_samples(self, harness):
        case = self.run(harness, "{use: compile-log, severity: error}", status=1)
        assert messages(case, "compile-log") == [
            "1 compilation (1.00 s) in the set-up and warm-up",
            "2 compilations (5.00 s) after the warm-up, in one process's timed samples. "
            "The slowest was kernel, in timed sample 1: a new size; "
            "its shapes went from [2, 8] to [3, 8]",
        ]
        assert not messages(case, "compiled")

    def test_the_allowance(self, harness):
        for allowed, count in ((1, 1), (2, 0)):
            case = self.run(harness, f"{{use: compile-log, params: {{allow: {allowed}}}}}")
            assert len(warnings(case, "compile-log")) == count

    def test_without_it_the_harness_still_warns(self, harness):
        assert "compiling 'kernel'" in messages(self.run(harness, ""), "compiled")[0]


@needs_libtorch
def test_an_outsiders_plugin(harness):
    (message,) = messages(checked(harness, "outsider/root", {}, 1), "debug-nans")
    assert message.startswith("aten::sqrt in my layer (forward, warm-up step 0) gave NaN in 6 of 6")


def test_a_benchmark_without_events_is_no_pass(harness):
    case = checked(harness, "command/run", {"cmd": "true"}, 0)
    assert messages(case, "debug-nans") == ["checked nothing: the benchmark published no events"]
    assert messages(case, "compile-log") == messages(case, "debug-nans")
    assert not case["sections"]


@needs_libtorch
def test_a_benchmark_without_steps_is_no_pass(harness):
    case = checked(harness, "torch-train/overview", {"statistics": False}, 0)
    for checker in ALL[1::2]:
        (message,) = warnings(case, checker)
        assert message.startswith("checked no step, only the set-up")


@needs_engine
class TestOnnx:
    def run(self, harness, body, status, checks=ALL, **params):
        text = f"(float[4, 1] x, float[4] row) => (float[] y) {{{body}}}"
        onnx.save(parse(text, bias=normal(4)), "model.onnx")
        return checked(harness, "onnx-gpu/infer", {"model": "model.onnx", **params}, status, checks)

    def test_the_node_is_named(self, harness):
        case = self.run(harness, "n = Neg(x)  root = Sqrt(n)  y = Add(root, bias)", 1)
        (message,) = messages(case, "debug-nans")
        assert message.startswith("Sqrt in root (forward, warm-up step 0) gave NaN in 4 of 4")
        assert not messages(case, "rank-promotion")
        shapes = {row["What"].split()[-1]: row["Shapes"] for row in table(case, "Compilations")}
        assert shapes["(root)"] == "[4, 1]"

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
