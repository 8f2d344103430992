"""torch-train with its built-in networks and with TorchScript."""

import os
import warnings
from pathlib import Path

import pytest
from driver import BRIEF, BUILD, brief, items, messages, needs_libtorch, table, write

SMALL = "batch: 2, imgsz: 64, threads: 1"


@pytest.fixture(scope="module")
def scripts(tmp_path_factory):
    """A folder of TorchScript files."""
    torch = pytest.importorskip("torch")

    class Nested(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.embed = torch.nn.Embedding(2, 4).requires_grad_(False)
            self.project = torch.nn.Linear(3, 4)
            self.register_buffer("first", self.embed.weight.clone())
            self.register_buffer("calls", torch.zeros(()))

        def forward(self, x, tokens):
            # The test's proof that steps train, the once frozen parameter included.
            if bool(self.calls > 0):
                assert not torch.equal(self.embed.weight, self.first), "nothing was learned"
            self.calls.add_(1)
            return {"a": [(self.embed(tokens), tokens)], "b": [(self.project(x), tokens)]}

    class Decoded(torch.nn.Conv2d):
        def forward(self, x):
            return torch.conv2d(x, self.weight).argmax(1)

    folder = tmp_path_factory.mktemp("scripts")
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        torch.jit.script(Nested().eval()).save(folder / "nested.pt")
        torch.jit.script(Decoded(3, 2, 1)).save(folder / "decoded.pt")
        torch.jit.freeze(torch.jit.script(Decoded(3, 2, 1).eval())).save(folder / "frozen.pt")
    torch.save(Decoded(3, 2, 1).state_dict(), folder / "weights.pt")
    return folder


@needs_libtorch
class TestTorch:
    @pytest.mark.parametrize(
        ("model", "count"),
        [
            ("seg-n", 1_632_902),
            ("seg-s", 6_503_142),
            ("seg-m", 14_317_670),
            ("seg-l", 17_867_110),
            ("seg-x", 40_157_702),
        ],
    )
    def test_the_built_in_networks(self, harness, model, count):
        case = brief(
            harness, "torch-train/compute", f"model: {model}, batch: 2, imgsz: 32, threads: 1"
        )
        assert case["counters"]["params"] == count
        assert [one["name"] for one in case["ranges"]] == ["forward", "backward", "optimizer"]
        assert items(case)["threads"] == 1

    def test_a_users_model_really_trains(self, harness, scripts):
        spec = "[[1, 3], {shape: [1, 7], dtype: int64}]"
        case = brief(
            harness, "torch-train/compute", f"model: {scripts}/nested.pt, input: {spec}, batch: 5"
        )
        assert case["counters"]["params"] == 8 + 12 + 4
        assert case["counters"]["items"] == pytest.approx(5 / case["time"]["median"])
        assert messages(case, "frozen-parameters") == ["1 frozen parameter tensors were unfrozen"]
        assert "sample_input" not in case

    @pytest.mark.parametrize(
        ("params", "said"),
        [
            ("model: {}/decoded.pt", "no differentiable output"),
            ("model: {}/frozen.pt", "no parameters to train"),
            ("model: {}/weights.pt", "torch.jit.script(model).save"),
            ("model: {}/nested.pt", "missing value for argument 'tokens'"),
            ("imgsz: 50", "multiples of 32"),
            ("input: [[1, 3]]", "[[1, 3, 224, 224]]"),
            ("device: gpu", "must be auto, cpu"),
        ],
    )
    def test_failures(self, harness, scripts, params, said):
        message = brief(harness, "torch-train/compute", params.format(scripts), status=3)["message"]
        assert said in message
        assert "frame #" not in message

    def test_a_missing_device_skips(self, harness):
        assert brief(harness, "torch-train/compute", "device: 'cuda:63'")["status"] == "skipped"

    @pytest.mark.parametrize(
        ("stage", "amp"), [("compute", "false"), ("loss", "false"), ("loss", "bf16")]
    )
    def test_the_loss_falls_on_a_fixed_batch(self, harness, stage, amp):
        entry = f"use: torch-train/{stage}, params: {{{SMALL}, amp: {amp}}}"
        counters = harness.one(entry, "--quick").case["counters"]
        assert counters["last_loss"] < counters["first_loss"]

    def test_the_profile(self, harness):
        case = brief(harness, "torch-train/loss", f"{SMALL}, profile: true, device: cpu")
        rows = table(case, "Top ops")
        (backward,) = [row for row in rows if row["Op"] == "aten::convolution_backward"]
        assert (backward["Phase"], backward["With shapes"][:3]) == ("backward", "[2,")
        assert backward["Costliest in"].startswith(("layer", "head", "aux head"))
        assert 0.5 < sum(row["Share"] for row in rows) <= 1
        # The weights, their gradients and AdamW's two moments, and few activations at this size.
        assert 4 <= case["counters"]["peak_tensor_memory"] / (4 * case["counters"]["params"]) < 6

    def test_a_size_that_runs_out_of_memory_costs_only_itself(self, harness):
        entry = "use: torch-train/compute, params: {batch: 2}, matrix: {imgsz: [33554432, 32]}"
        large, small = harness.one(entry, *BRIEF, status=3).results["cases"]
        assert "memory" in large["message"]
        assert small["status"] == "ok"

    def test_a_script_has_no_criterion_or_data_of_its_own(self, harness, scripts):
        for stage in ("loss", "dataload"):
            case = brief(harness, f"torch-train/{stage}", f"model: {scripts}/nested.pt")
            assert case["status"] == "skipped"

    def test_the_users_images_set_the_number_of_classes(self, harness):
        brief(harness, "torch-train/dataload", SMALL)
        sample = Path(os.environ["HARNESS_CACHE_DIR"], "samples/segmentation-1")
        text = f"\ufeffpath: {sample}\r\ntrain: images/train\r\nnames: {list(range(20))}\r\n"
        case = brief(harness, "torch-train/iteration", f"{SMALL}, data: {write('a.yaml', text)}")
        assert case["counters"]["params"] == 1_632_902 + 2 * 65
        write("a.yaml", text.replace(", 17, 18, 19", ""))
        case = brief(harness, "torch-train/dataload", "data: a.yaml, batch: 8", status=3)
        assert ".png has the label 1" in case["message"]


@needs_libtorch
@pytest.mark.parametrize("ignored", [0, 0.3, 1])
def test_the_native_loss_and_its_gradient_match_pytorchs(ignored):
    torch = pytest.importorskip("torch")
    functional = torch.nn.functional
    torch.ops.load_library(BUILD / "tests/libnative_ops.so")
    torch.manual_seed(0)
    logits = [torch.randn(3, 5, side, side + 1, requires_grad=True) for side in (4, 2)]
    masks = torch.randint(4, (3, 16, 20)).masked_fill(torch.rand(3, 16, 20) < ignored, 255)

    valid = masks != 255
    main, aux = (
        functional.interpolate(one, masks.shape[1:], mode="bilinear").movedim(1, -1)[valid]
        for one in logits
    )
    if valid.any():
        predicted, truth = main.softmax(1), functional.one_hot(masks[valid], 5)
        dice = 1 - (2 * (predicted * truth).sum(0) + 1) / (predicted.sum(0) + truth.sum(0) + 1)
        entropy = [functional.cross_entropy(one, masks[valid]) for one in (main, aux)]
        expected = 3 * (entropy[0] + dice.mean() + 0.4 * entropy[1])
    else:
        expected = main.sum() + aux.sum()

    ours = torch.ops.harness.segmentation_loss(logits, masks)
    torch.testing.assert_close(ours, expected)
    torch.testing.assert_close(
        torch.autograd.grad(ours, logits), torch.autograd.grad(expected, logits)
    )
