"""torch-train/overview, and the input spec that all the stages share."""

import json
import subprocess
import sys

import pytest
from driver import BRIEF, ROOT, brief, items, messages, needs_libtorch, needs_python, table

pytestmark = needs_libtorch
MODELS = ROOT / "tests/fixtures/counted.py"
NESTED = "{images: [[1, 3], [1, 4, 8, 8]], text: {ids: {shape: [1, 7], dtype: int64}}, mask: null}"


@pytest.fixture(scope="module")
def peer(tmp_path_factory):
    """The flop counter's figures, and the folder of the scripted models."""
    pytest.importorskip("torch", reason="PyTorch isn't installed")
    folder = tmp_path_factory.mktemp("counted")
    return json.loads(subprocess.check_output([sys.executable, MODELS], cwd=folder)), folder


def overview(harness, params, status=0):
    return brief(harness, "torch-train/overview", params, status)


def flops(case):
    return [case["counters"]["flops"], case["counters"]["step_flops"]]


@pytest.mark.parametrize(
    ("size", "published"), [("n", 22.7), ("s", 88.8), ("m", 304.5), ("l", 384.7), ("x", 861.7)]
)
def test_the_published_figures_which_leave_out_attention(harness, size, published):
    case = overview(harness, f"model: seg-{size}, input: [[1, 3, 1024, 2048]], statistics: false")
    by_op = {row["Op"]: row["Forward"] for row in table(case, "FLOPs by op")}
    assert by_op["aten::convolution"] == pytest.approx(published, rel=0.03)
    assert sum(by_op.values()) * 1e9 == pytest.approx(case["counters"]["flops"])
    by_module = table(case, "FLOPs by module")
    assert sum(row["Forward"] for row in by_module) == pytest.approx(sum(by_op.values()))
    assert by_module[0]["Module"] == "layer 0"
    assert items(case, "Model")["counted"] == "from the shapes alone"
    assert not messages(case, "uncounted-ops")
    assert "time" not in case


def test_ranges_for_a_timeline_dont_change_the_count(harness):
    entry = "use: torch-train/overview, params: {statistics: false, annotate: {modules: 1}}"
    plain = flops(harness.one(entry, *BRIEF).case)
    assert flops(harness.one(entry, *BRIEF, "--report", "trace").case) == plain


@needs_python
@pytest.mark.parametrize("model", [f"{MODELS}:resnet18", "{}/resnet18.pt"])
def test_resnet18(harness, peer, model):
    expected, folder = peer
    case = overview(harness, f"model: '{model.format(folder)}', input: [8, 3, 224, 224], batch: 2")
    assert flops(case) == expected["resnet18"]
    assert case["counters"]["params"] == 11_689_512
    assert items(case, "Model")["counted"] == "from the shapes alone"
    last = table(case, "FLOPs by module")[-1]
    assert (last["Module"], last["Forward"]) == ("13", pytest.approx(2 * 512 * 1000 / 1e9))
    assert last["Training step"] == pytest.approx(2 * 3 * last["Forward"])


@needs_python
class TestATransformerBlock:
    def test_plain_attention_with_a_timing(self, harness, peer):
        case = overview(harness, f"model: '{MODELS}:block', timing: forward")
        assert flops(case) == peer[0]["block"]
        achieved = case["counters"]["achieved_flops"]
        assert achieved == pytest.approx(flops(case)[0] / case["time"]["median"])

    def test_fused_attention_in_a_model_that_must_really_run(self, harness, peer):
        args = "{fused: true, peeks: true}"
        case = overview(harness, f"model: '{MODELS}:block', args: {args}, fuse_multiply_add: true")
        assert [2 * count for count in flops(case)] == peer[0]["block"]
        summary = items(case, "Model")
        assert summary["a multiply-add"] == "counts as 1 FLOP"
        assert summary["counted"] == "by running it"
        assert "item()" in messages(case, "overview")[0]
        uncounted = items(case, "Ops that aren't counted")
        assert uncounted["no formula"] == "aten::_fft_r2c"
        assert "gelu" in uncounted["0 by convention"]


@needs_python
def test_an_awkward_model(harness):
    case = overview(harness, f"model: '{MODELS}:awkward'")
    assert case["counters"]["params"] == 8 * 3 + 3
    assert flops(case) == [2 * 10 * 8 * 3, 2 * 4 * 2 * 10 * 8 * 3]


@needs_python
@pytest.mark.parametrize("model", [f"{MODELS}:nested", "{}/nested.pt"])
def test_nested_keywords_and_the_tables(harness, peer, model):
    model = model.format(peer[1])
    case = overview(harness, f"model: '{model}', input: {NESTED}, batch: 3, description: Mine")
    once = 2 * 8 * 8 * (4 * 3 * 2 * 2)
    assert flops(case) == [once, 3 * 2 * once]
    summary = items(case, "Model")
    assert list(summary.items())[:3] == [
        ("description", "Mine"),
        ("parameters", 64),
        ("trainable", 54),
    ]
    assert list(table(case, "Parameters")[1].values()) == ["up.bias", "[6]", "float32", 6, 0.5, 0]
    assert [list(row.values()) for row in table(case, "Shapes")] == [
        ["up", 54, "weight [4, 3, 2, 2], bias [6]"],
        ["words", 10, "weight [2, 5]"],
    ]


@pytest.mark.parametrize(
    ("spec", "said"),
    [
        ("[[1, 3], big]", "'input.1' must be a shape"),
        ("[{shape: [1], type: int64}]", "takes shape and dtype, not type"),
        ("[[1, -3]]", "negative size"),
    ],
)
def test_a_bad_input(harness, spec, said):
    assert said in overview(harness, f"input: {spec}", status=3)["message"]


def test_torchscript_has_module_paths_and_specializes(harness, peer):
    entry = f"""use: torch-train/infer, checks: [compile-log],
        params: {{model: {peer[1]}/resnet18.pt, imgsz: 32, annotate: {{modules: 2}}}}"""
    case = harness.one(entry, "--quick").case
    assert "forward/5.forward/short.forward" in [one["name"] for one in case["ranges"]]
    (row,) = [row for row in table(case, "Compilations") if row["What"].startswith("TorchScript")]
    assert (row["When"], row["Shapes"]) == ("warm-up step 1", "[4, 3, 32, 32]")
