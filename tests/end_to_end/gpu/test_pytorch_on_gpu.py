"""Callables, stages and scripts on fixtures/simulated_gpu.py, whose kernels' times are known."""

import textwrap
from pathlib import Path

import pytest
from driver import items, messages, needs_python, table, write
from gpus import WITH_GPU, needs_stand_in, node, uuid
from scripts import Profiled, place, train

pytestmark = needs_python

ONE = ("--measure", "processes=1", "--measure", "samples=5")


def source(name, text):
    return write(name, WITH_GPU + "from simulated_gpu import *\n" + textwrap.dedent(text))


def kernel(harness, body, mode, status=0):
    source(
        "a.py", f"def build():\n    call = lambda: {body}\n    call.bytes = 1e6\n    return call"
    )
    entry = f"use: python/call, params: {{setup: a.py, mode: {mode}}}"
    return harness.one(entry, *ONE, status=status).case


class TestCallables:
    def test_a_cold_call_has_nothing_in_l2_and_no_launch_in_its_time(self, harness):
        case = kernel(harness, "launch(1e-5, host_seconds=1e-3, when_cold=3)", "cold")
        assert case["time"]["max"] == pytest.approx(3e-5, rel=0.001)
        assert case["counters"]["bandwidth"] == pytest.approx(1e6 / 3e-5, rel=0.001)
        assert not messages(case, "launch") + messages(case, "unwaited")

    def test_a_batch_shares_the_cache(self, harness):
        case = kernel(harness, "launch(1e-3, when_cold=3)", "batch")
        assert case["time"]["min"] == pytest.approx(1e-3, rel=0.001)

    def test_a_batch_shows_slow_launches(self, harness):
        case = kernel(harness, "launch(5e-4, host_seconds=2e-3)", "batch")
        assert case["time"]["median"] >= 1.99e-3

    def test_one_that_waits_is_told(self, harness):
        assert ".item()" in messages(kernel(harness, "(launch(1e-4), item())", "cold"), "launch")[0]

    def test_with_no_cuda_it_skips(self, harness):
        write("a.py", "import torch\ndef build(): return int")
        entry = "use: python/call, params: {setup: a.py, mode: cold}"
        case = harness.one(entry, env={"CUDA_VISIBLE_DEVICES": ""}).case
        assert case["status"] == "skipped"
        assert "CUDA_VISIBLE_DEVICES hides it" in case["message"]


def model(forward, loading=0, first_line=""):
    source(
        "a.py",
        f"""
        {first_line}
        class Net(torch.nn.Linear):
            def forward(self, x):
                {forward}
                return super().forward(x)

        def collate(items):
            time.sleep({loading})
            return [torch.ones(2, 2)]

        def build():
            data = dict(dataset=range(10_000), collate=collate, loss=lambda y, batch: y.sum())
            return dict(model=Net(2, 2), batch=[torch.ones(2, 2)], **data)
        """,
    )


def diagnosed(harness):
    run = harness.run(
        """
        defaults: {params: {model: a.py, batch: 2}}
        benchmarks:
          - {name: compute, use: torch-train/compute, params: {profile: true}}
          - {name: iteration, use: torch-train/iteration, params: {workers: 0}}
        analyzers: [torch-train/diagnose]
        """,
        "--quick",
    )
    return run.cases, messages(run.results, "bottleneck")[0]


class TestStages:
    def test_loading_overlaps_with_the_gpu(self, harness):
        model("launch(0.03)", loading=0.015)
        cases, verdict = diagnosed(harness)
        (process,) = cases["iteration"]["processes"]
        assert cases["iteration"]["time"]["median"] == pytest.approx(0.03, rel=0.02)
        assert min(process["data"]["torch-train"]["waits"]) == 0
        assert process["iterations"] == 6
        assert 0.85 < cases["compute"]["counters"]["gpu_busy"] <= 1.01
        timed = [row for row in table(cases["compute"], "Top ops") if row["Self time"]]
        assert [row["Self time"] for row in timed] == [pytest.approx(0.03)]
        assert verdict.startswith("compute")
        assert "'amp'" in verdict

    def test_a_gpu_that_waits_for_data(self, harness):
        model("launch(0.01)", loading=0.05)
        assert diagnosed(harness)[1].startswith("input")

    def test_a_gpu_that_waits_for_launches(self, harness):
        model("[launch(1e-5, host_seconds=1e-4) for _ in range(200)]")
        cases, verdict = diagnosed(harness)
        assert cases["compute"]["counters"]["gpu_busy"] < 0.11
        assert verdict.startswith("launch")
        assert "200 kernels a step of 10.0 µs each" in verdict
        assert "CUDA graph" in verdict

    def test_the_line_that_waits_for_the_gpu(self, harness):
        model("[(launch(5e-5, host_seconds=5e-5), item()) for _ in range(200)]")
        cases, verdict = diagnosed(harness)
        assert table(cases["compute"], "Waits for the GPU") == [
            {"Place": "a.py:7", "Calls a step": 200}
        ]
        assert "waits for it at a.py:7 (200 a step)" in verdict
        assert "keep values on the GPU" in verdict

    def test_a_wait_in_a_library_is_named_but_not_blamed_for_slow_launches(self, harness):
        write("lib/site-packages/layers.py", "def run(wait):\n    wait()")
        first = "sys.path.append('lib/site-packages'); import layers"
        model("launch(1e-3, host_seconds=0.02); layers.run(item)", first_line=first)
        verdict = diagnosed(harness)[1]
        assert "at layers.py:2 (under a.py:7)" in verdict
        assert "keep values" not in verdict

    def test_the_file_chooses_its_gpu_and_the_suite_its_precision(self, harness):
        first = "os.environ['CUDA_VISIBLE_DEVICES'] = '3'; torch.backends.cudnn.benchmark = True"
        model("print(gpu.visible, file=open('log', 'w'))", first_line=first)
        entry = "use: torch-train/infer, params: {model: a.py}, matrix: {tf32: [null, false, true]}"
        cases = harness.one(entry, "--quick").cases.values()
        assert Path("log").read_text() == "3\n"
        names = "cuDNN autotuning", "TF32 in convolutions", "TF32 in matrix products"
        assert [[items(case, "LibTorch")[name] for name in names] for case in cases] == [
            [True, True, False],
            [True, False, False],
            [True, True, True],
        ]
        assert all("saw no kernel" in messages(case, "profile")[0] for case in cases)


def profiled(harness, forward, after="pass", loading=0, items=100_000, **options):
    command = train(
        WITH_GPU
        + textwrap.dedent(f"""
        from simulated_gpu import OnGpu, item, launch

        class Net(nn.Module):
            def __init__(self):
                super().__init__()
                self.weight = OnGpu(torch.ones(4))

            def forward(self, x):
                {forward}  # model
                return x * self.weight

        model = Net()
        optimizer = torch.optim.SGD(model.parameters(), 0.1, foreach=False)
        for batch in DataLoader(Items({loading}, {items})):
            model(batch).sum().backward()
            {after}  # after
            optimizer.step()
        """)
    )
    return Profiled(harness, command, **options)


class TestScripts:
    def test_bound_by_compute_though_it_waits_for_each_loss(self, harness):
        run = profiled(harness, "launch(0.04)", after="item()")
        assert run.verdict.startswith("compute")
        assert run.step["counters"]["gpu_busy"] > 0.9
        assert "waits for the GPU" not in run.verdict
        assert table(run.step, "Waits for the GPU")[0]["Line"] == place("after")

    def test_bound_by_input(self, harness):
        run = profiled(harness, "launch(0.005)", loading=0.04)
        assert run.verdict.startswith("input")
        assert run.step["counters"]["gpu_busy"] == pytest.approx(0.12, abs=0.02)

    def test_bound_by_launches(self, harness):
        run = profiled(harness, "[launch(5e-6, 4e-5) for _ in range(500)]", after="item()")
        headline, cause, remedy = run.verdict.splitlines()[:3]
        assert headline.startswith("launch")
        assert place("model") in headline
        assert "500 kernels a step, of 5.00 µs each" in cause
        assert "CUDA graph" in remedy
        assert f"Also: the host waits for the GPU 1 time a step at {place('after')}" in run.verdict

    def test_bound_by_waits_in_the_model(self, harness):
        run = profiled(harness, "[(launch(2e-5, 5e-5), item()) for _ in range(300)]")
        headline, cause, remedy = run.verdict.splitlines()[:3]
        assert headline.startswith("launch")
        assert f"The host waits for the GPU 300 times a step at {place('model')}" in cause
        assert "keep values on the GPU" in remedy

    def test_bound_by_waits_outside_it(self, harness):
        waits = "[(launch(5e-6, 5e-5), torch.cuda.synchronize()) for _ in range(400)]"
        run = profiled(harness, "launch(0.002)", after=waits)
        assert run.verdict.startswith("host")
        assert f"400 times a step at {place('after')}" in run.verdict

    def test_other_work_in_the_model(self, harness):
        run = profiled(harness, "launch(0.002); item(); time.sleep(0.03)")
        assert run.verdict.startswith("launch")
        assert "make that line cheaper" in run.verdict

    def test_smaller_batches_under_the_profiler_are_no_idling(self, harness):
        run = profiled(harness, "launch(0.01 if torch.autograd._profiler_enabled() else 0.04)")
        assert run.verdict.startswith("compute")

    def test_one_that_ends_before_its_kernels_are_traced_is_unclear(self, harness):
        run = profiled(harness, "launch(1e-4, host_seconds=0.02)", items=40, steps=None)
        assert run.verdict.startswith("unclear")
        assert "give --steps 1" in run.verdict

    @needs_stand_in
    def test_its_gpus_state(self, harness):
        run = profiled(harness, "launch(0.02)", env=node(slowdowns=0x20))
        assert items(run.step, "GPU")["id"] == uuid(0)
        assert messages(run.step, "throttled")[0].startswith("20 of 20 samples")
