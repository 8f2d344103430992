"""harness/cuda.hpp, against a stand-in for CUDA, and with nvcc where there is one."""

import shutil
import subprocess

import pytest
from driver import messages
from gpus import needs_stand_in, node

ONE = ("--measure", "processes=1", "--measure", "samples=5")


def timed(harness, params, status=0, **settings):
    entry = f"use: kernels/timed, params: {{{params}}}"
    return harness.one(entry, *ONE, env=node(**settings), status=status).case


@needs_stand_in
class TestOnTheStandIn:
    def test_a_cold_call_has_nothing_in_l2_and_no_launch_in_its_time(self, harness):
        case = timed(harness, "seconds: 1e-5, when_cold: 3, launch: 2e-4")
        assert case["time"]["max"] == pytest.approx(3e-5, rel=0.001)
        assert (case["timing"], case["findings"]) == ("reported", [])
        assert [one["name"] for one in case["ranges"]] == ["kernel"]

    def test_a_batch_shares_the_cache_and_shows_slow_launches(self, harness):
        quick = timed(harness, "mode: batch, seconds: 1e-3, when_cold: 3")
        assert quick["time"]["min"] == pytest.approx(1e-3, rel=0.001)
        assert quick["processes"][0]["iterations"] >= 10
        slow = timed(harness, "mode: batch, seconds: 1e-5, launch: 3e-3")
        assert slow["time"]["median"] >= 2.99e-3

    def test_a_batch_may_be_longer_than_the_queue(self, harness):
        entry = (
            "use: kernels/timed, params: {mode: batch, seconds: 1e-5}, measure: {iterations: 3000}"
        )
        case = harness.one(entry, *ONE, env=node()).case
        assert case["time"]["max"] < 1e-4

    @pytest.mark.parametrize(
        ("precision", "peak"),
        [("fp64", 19.5e12), ("fp32", 19.5e12), ("tf32", 156e12), ("bf16", 312e12)],
    )
    def test_work_is_held_against_the_peaks_on_an_a100s_data_sheet(self, harness, precision, peak):
        counters = timed(harness, f"bytes: 1e9, flops: 1e10, precision: {precision}")["counters"]
        assert counters == pytest.approx(
            {
                "bandwidth": 1e12,
                "bandwidth_of_peak": 1e12 / 1555e9,
                "flops": 1e13,
                "flops_of_peak": 1e13 / peak,
            },
            rel=0.002,
        )

    def test_an_unknown_gpu_gets_no_share(self, harness):
        case = timed(harness, "flops: 1e10", major=99)
        assert list(case["counters"]) == ["flops"]
        assert "compute capability 99.0" in messages(case, "peak")[0]

    @pytest.mark.parametrize(
        ("mistake", "check", "said"),
        [("waits", "launch", "waits for the GPU"), ("other-stream", "unwaited", "isn't timed")],
    )
    def test_a_body_that_cannot_be_timed_so_is_told(self, harness, mistake, check, said):
        assert said in messages(timed(harness, f"mistake: {mistake}"), check)[0]

    @pytest.mark.parametrize(
        ("params", "said"),
        [
            ("mistake: bad-launch", "the body's launch failed: invalid configuration argument"),
            ("mistake: fault", "the body's work failed: an illegal memory access"),
            ("mistake: too-large", "can't allocate on the GPU: out of memory"),
            ("mistake: throws", "it threw"),
            ("precision: fp8", "must be fp64, fp32, tf32, fp16 or bf16, not 'fp8'"),
            ("bytes: -1", "not negative"),
        ],
    )
    def test_errors(self, harness, params, said):
        case = timed(harness, params, status=3)
        assert case["status"] == "failed"
        assert said in case["message"]

    def test_with_no_gpu_it_skips(self, harness):
        case = timed(harness, "", count=0)
        assert case["status"] == "skipped"
        assert "no CUDA-capable device" in case["message"]

    def test_a_drained_body_gets_samples_of_many_calls_unless_it_is_to_be_drained_after_each(
        self, harness
    ):
        def calls(params, sync="sample"):
            entry = f"use: kernels/drained, params: {{{params}}}, measure: {{sync: {sync}}}"
            return harness.one(entry, *ONE, env=node()).case["processes"][0]["iterations"]

        assert calls("seconds: 1e-5") >= 500
        assert 10 <= calls("seconds: 0.01") <= 20
        assert calls("seconds: 0.01", sync="iteration") == 1


@pytest.mark.skipif(not shutil.which("nvcc"), reason="it needs nvcc")
def test_a_new_project_builds_with_nvcc_and_runs_or_says_why_not(harness):
    assert "mine.cu" in harness("new", "mine", "--cuda").out
    flags = "-DCMAKE_CUDA_FLAGS=-Werror all-warnings -Xcompiler=-Wall,-Wextra,-Werror"
    subprocess.run(["cmake", "-S", "mine", "-B", "mine/build", flags], check=True)
    subprocess.run(["cmake", "--build", "mine/build"], check=True)
    cases = harness(
        "run", "mine/suite.yaml", "--quick", "--json", "harness-results/suite.json"
    ).cases
    assert len(cases) == 4
    for case in cases.values():
        if case["status"] == "ok":
            assert 0 < case["counters"]["bandwidth_of_peak"] < 10
        else:
            assert case["message"].startswith("CUDA can't use a GPU here: ")
