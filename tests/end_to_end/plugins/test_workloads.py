"""The bundled benchmarks, on generated samples and on files made here."""

from pathlib import Path

import pytest
from driver import BRIEF, brief, capped, messages, needs, needs_libtorch, read_results


@needs_libtorch
@needs("onnx-gpu")
@needs("taco-loader")
def test_the_bundled_suite_marks_its_samples(harness):
    run = harness("run", "quick", env={"HARNESS_CACHE_DIR": "cache"})
    page = Path("harness-results/quick.md").read_text()
    cases = read_results("harness-results/quick.json")["cases"]
    assert len({case["use"] for case in cases}) == 13
    for case in cases:
        is_sample = case["use"] != "command/run"
        assert (
            case["use"] in ("taco-loader/info", "torch-train/overview")
            or case["time"]["median"] > 0
        )
        assert not messages(case, "unread-parameter")
        assert ("sample_input" in case) == is_sample
        assert (f"{case['id']} (sample)" in run.out) == is_sample
        assert (f"{case['id']} (sample)" in page) == is_sample
    assert sorted(path.suffix for path in Path("cache/samples").iterdir()) == [
        "",
        "",
        ".mp4",
        ".onnx",
    ]


@needs_libtorch
@needs("taco-loader")
class TestSizesBeyondTheMemory:
    @pytest.mark.parametrize(
        ("use", "params", "what"),
        [
            ("torch-train/compute", "device: cpu, imgsz: 1000000000", "the input"),
            ("torch-train/infer", "device: cpu, input: [[1], [1000000000, 99999]]", "the input"),
            ("torch-train/dataload", "batch: 10000000, imgsz: 4096", "the loader's batches"),
            ("taco-loader/throughput", "workers: 2, prefetch: 1000000000", "samples at once"),
        ],
    )
    def test_they_are_refused(self, harness, use, params, what):
        message = brief(harness, use, params, status=3)["message"]
        assert f"{what} would take " in message
        assert "of memory; lower '" in message

    @pytest.mark.parametrize(
        ("use", "params", "said"),
        [
            ("sample", "past: 4", "a sample would take 39.0 GiB"),
            ("clip", "frames: 100, save: a.npy", "the frames to 'save' would take 75.0 GiB"),
        ],
    )
    def test_a_limit_on_the_process_counts(self, harness, use, params, said):
        limit = capped(8192)
        if not limit:
            pytest.skip("the memory can't be limited here")
        entry = f"use: taco-loader/{use}, params: {{{params}, resolution: [16384, 16384]}}"
        assert said in harness.one(entry, *BRIEF, status=3, **limit).case["message"]

    def test_a_batch_has_a_limit_of_its_own(self, harness):
        suite = "benchmarks: [{use: torch-train/dataload, params: {batch: 1000000000}}]"
        assert "at most" in harness.mistakes(suite)[0]
