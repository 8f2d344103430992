"""A GPU that goes unused is said, with the cause and the way out."""

import pytest
from driver import BRIEF, ROOT, messages, needs, needs_libtorch, needs_package, needs_python, write
from gpus import needs_stand_in, node
from scripts import Profiled, train

pytestmark = needs_stand_in

MODEL = f"model: '{ROOT}/suites/faults.onnx'"
CPU_BUILD = "was built for CPUs only; install"


def said(harness, entry, **env):
    case = harness.one(entry, *BRIEF, env=env).case
    return [
        (finding["severity"], finding["message"])
        for finding in case["findings"]
        if finding["check"] == "unused-gpu"
    ]


@pytest.mark.parametrize(
    ("entry", "severity", "words"),
    [
        pytest.param(entry, severity, words, marks=marks, id=name)
        for name, entry, severity, words, marks in [
            (
                "call",
                "use: python/call, params: {setup: 'a.py:pytorch'}",
                "warning",
                CPU_BUILD,
                needs_python,
            ),
            (
                "jax",
                "use: python/call, params: {setup: 'a.py:jax'}",
                "warning",
                "jax[cuda",
                needs_package("jax"),
            ),
            (
                "pytest",
                "use: python/pytest, params: {tests: a.py}",
                "warning",
                CPU_BUILD,
                needs_python,
            ),
            (
                "stage",
                "use: torch-train/infer, params: {model: a.py}",
                "warning",
                CPU_BUILD,
                needs_python,
            ),
            (
                "libtorch",
                "use: torch-train/infer, params: {imgsz: 32}",
                "warning",
                "without CUDA; build for",
                needs_libtorch,
            ),
            (
                "vulkan",
                f"use: onnx-gpu/infer, params: {{{MODEL}, verify: false}}",
                "warning",
                "NVIDIA_DRIVER_CAPABILITIES",
                needs("onnx-gpu"),
            ),
            (
                "onnxruntime",
                f"use: onnx-gpu/infer, params: {{{MODEL}, backend: onnxruntime}}",
                "info",
                "onnxruntime-gpu",
                needs("onnx-gpu"),
            ),
        ]
    ],
)
def test_each_plugin_says_so(harness, entry, severity, words):
    write(
        "a.py",
        (ROOT / "suites/doctor/gpu.py").read_text()
        + "def test_it(benchmark): benchmark(pytorch())\n"
        + "def build(): import torch; return dict(model=torch.nn.ReLU(), batch=[torch.ones(1)])",
    )
    ((level, message),) = said(harness, entry, **node())
    assert message.startswith("it ran on the CPU, and not on Simulated A100: ")
    assert (level, words in message) == (severity, True)


@needs_libtorch
def test_not_where_there_is_none_or_the_cpu_was_chosen(harness):
    entry = "use: torch-train/infer, params: {imgsz: 32, device: %s}"
    assert not said(harness, entry % "auto", **node(count=0))
    assert not said(harness, entry % "cpu", **node())
    ((severity, message),) = said(harness, entry % "auto", CUDA_VISIBLE_DEVICES="", **node(count=1))
    assert (severity, "CUDA_VISIBLE_DEVICES hides it" in message) == ("info", True)


@needs_python
def test_not_for_a_callable_that_has_no_runtime_or_uses_the_gpu_by_other_means(harness):
    write(
        "a.py",
        """
        def plain():
            return int

        def other():
            import ctypes, torch
            ctypes.CDLL("libcuda.so.1").cudaStreamCreate(ctypes.byref(ctypes.c_void_p()))
            return int
        """,
    )
    for name in ("plain", "other"):
        assert not said(harness, f"use: python/call, params: {{setup: 'a.py:{name}'}}", **node())


@needs_python
def test_a_script_says_so(harness):
    command = train("""
        model = Slow()
        optimizer = torch.optim.SGD(model.parameters(), 0.1)
        while True:
            model(torch.ones(4)).backward()
            optimizer.step()
        """)
    assert CPU_BUILD in messages(Profiled(harness, command, env=node()).step, "unused-gpu")[0]


@needs_python
@needs_libtorch
def test_doctor_says_so_for_each_runtime(harness):
    section = harness("doctor", env=node()).out.partition("Use of the GPU\n")[2]
    rows = dict(line.split(maxsplit=1) for line in section.partition("Plugins")[0].splitlines())
    assert list(rows) == ["PyTorch", "JAX", "LibTorch", "Vulkan"]
    assert CPU_BUILD in rows["PyTorch"]
    assert "harness setup --python" in rows["LibTorch"]
    assert "Use of the GPU" not in harness("doctor", env=node(count=0)).out
