"""C++ ranges, and the nvtx and trace reporters."""

from pathlib import Path

import pytest
from driver import BRIEF, RESULTS, messages, needs, needs_libtorch
from onnx_models import needs_engine, onnx, parse
from timelines import NVTX_TOOL, nvtx_calls, nvtx_paths, read_trace, trace_paths

ONCE = (*BRIEF, "--measure", "iterations=1")
IN_A_STEP = ["", "/both", "/both/Scale_2", "/both/Scale", "/Tally", "/function"]


def stage(name, step):
    batch = f"{name}/sample 0/step {step}/batch {10 + step}"
    return [name, f"{name}/sample 0", batch.rpartition("/")[0], *(batch + end for end in IN_A_STEP)]


STAGES = ["set-up", *stage("warm-up", 0), *stage("timed", 1), *stage("untimed", 2), "teardown"]


def test_wrapped_callables_are_named_and_closed(harness):
    ranges = harness.one("use: wrapped/kinds", *ONCE).case["ranges"]
    expected = [*(f"batch{end}" for end in IN_A_STEP), "lambda", "batch/kernel"]
    assert [(one["name"], one["calls"]) for one in ranges] == [(name, 1) for name in expected]


@needs("nvtx")
class TestNvtx:
    def test_names_nesting_and_balance(self, harness):
        entry = "name: mine, use: wrapped/kinds"
        case = harness.one(entry, *ONCE, "--report", "nvtx", env=NVTX_TOOL).case
        main, *others = nvtx_paths()
        assert main == ["mine", *(f"mine/{path}" for path in STAGES)]
        assert sum(others, []) == ["lambda"] * 3
        assert {call[3] for call in nvtx_calls()} == {"harness"}
        assert [call[5] for call in nvtx_calls() if call[4].startswith("step")] == ["0", "1", "2"]
        assert case["traced_by"] == ["nvtx"]

    def test_a_range_across_stages_still_nests(self, harness):
        harness.one("name: a, use: wrapped/spanning", *ONCE, "--report", "nvtx", env=NVTX_TOOL)
        (paths,) = nvtx_paths()
        assert "a/timed/sample 0/step 1/whole/inner" in paths
        assert not [path for path in paths if "whole/s" in path or "whole/t" in path]

    def test_with_no_tool_nothing_is_traced(self, harness):
        run = harness.one("use: wrapped/kinds", *ONCE, "--report", "nvtx")
        assert "no profiler was listening" in run.err
        assert not run.case["traced_by"] + messages(run.case, "traced")


class TestTrace:
    def test_tracks(self, harness):
        harness.one("name: 'a \"b\"', use: wrapped/kinds", *ONCE, "--report", "trace")
        trace = read_trace()
        paths = trace_paths(trace)
        assert paths.pop("main") == STAGES
        assert paths.pop("device") == ["kernel"] * 3
        assert sum(paths.values(), []) == ["lambda"] * 3
        assert trace["traceEvents"][0]["args"] == {"name": 'a "b"'}
        kernels = [one["dur"] for one in trace["traceEvents"] if one["name"] == "kernel"]
        assert kernels == pytest.approx([2] * 3, abs=0.01)
        assert not list(Path("harness-results").glob("*spool*"))

    @pytest.mark.parametrize("limit", ["max_events: 40", "stage_events: 5"])
    def test_its_size_is_bounded(self, harness, limit):
        def slices(params):
            run = harness.run(f"""
                benchmarks:
                  - use: wrapped/kinds
                    measure: {{processes: 2, warmup: 9, iterations: 1, samples: 3}}
                reporters: [json, {{use: trace, params: {{{params}}}}}]
                """)
            trace = read_trace()
            kept = [one["name"] for one in trace["traceEvents"] if one["ph"] == "X"]
            return kept, trace["otherData"]["dropped_events"], run.err

        whole, dropped, said = slices("")
        assert (dropped, "dropped" in said) == (0, False)
        kept, dropped, said = slices(limit)
        assert len(kept) <= 40 + 2 * 5  # and the stages themselves
        assert len(kept) + dropped == len(whole)
        assert f"{dropped} events were dropped" in said
        assert kept.count("teardown") == 2
        assert any(path.startswith("timed/sample 0") for path in trace_paths(read_trace())["main"])

    def test_a_stored_run_has_no_timeline(self, harness):
        harness.one("use: wrapped/kinds", *ONCE)
        assert "only while `harness run`" in harness("report", RESULTS, "--report", "trace").err
        assert not list(Path("harness-results").glob("*.trace.json"))

    @needs_engine
    def test_vulkan(self, harness):
        onnx.save(parse("(float[64] x) => (float[] y) {y = Exp(x)}"), "model.onnx")
        harness.one("use: onnx-gpu/infer, params: {model: model.onnx}", *ONCE, "--report", "trace")
        paths = trace_paths(read_trace())
        assert paths["device"] == ["upload", "compute", "download"] * 3
        assert paths["compilations"][0].startswith("Vulkan pipeline")

    @needs_libtorch
    def test_loader_threads(self, harness):
        entry = "use: torch-train/dataload, params: {imgsz: 32, annotate: {transforms: true}}"
        harness.one(entry, *ONCE, "--report", "trace")
        paths = trace_paths(read_trace())
        assert "load 0/HSV" in [
            path for track in paths if "loader" in track for path in paths[track]
        ]
