"""Why a case got slower."""

import shutil
import subprocess
from pathlib import Path

import pytest
from driver import messages, needs, needs_libtorch, needs_package, read_comparison, script, write

BRIEF = ("--measure", "samples=8", "--measure", "warmup=3")


def can_sample():
    command = ["perf", "stat", "-e", "cpu-clock:u", "true"]
    return (
        shutil.which("perf")
        and subprocess.run(command, capture_output=True, check=False).returncode == 0
    )


needs_perf = pytest.mark.skipif(not can_sample(), reason="perf can't sample here")


def first_culprit(harness, entry, *arguments):
    (row,) = harness.ab(entry, *BRIEF, *arguments, status=1)
    assert row.get("culprits"), row["findings"]
    assert f"the first culprit is {row['culprits'][0]['name']}" in harness.last.out
    return row["culprits"][0]


@needs_perf
def test_a_native_function(harness):
    arguments = ("--new-set", "parsing=250000", "--report", "html=page.html")
    culprit = first_culprit(harness, "use: gated/computes", *arguments)
    assert (culprit["name"].split("::")[-1], culprit["kind"]) == ("parse", "function")
    assert culprit["new"] / culprit["base"] == pytest.approx(2.5, rel=0.25)
    page = Path("page.html").read_text()
    assert "Differential flame graph" in page
    assert "parse: from " in page


@needs_perf
def test_a_wait_is_not_blamed_on_a_function(harness):
    culprit = first_culprit(harness, "use: gated/computes", "--new-set", "sleep=0.002")
    assert culprit["name"] == "waiting, off the CPU"


@pytest.mark.parametrize(
    ("perf", "said"), [(None, "isn't on PATH"), ("echo no permission >&2; exit 1", "no permission")]
)
def test_without_a_profile_the_verdict_stands(harness, perf, said):
    if perf:
        script("bin/perf", perf)
    env = {"PATH": str(Path("bin").resolve())}
    (row,) = harness.ab(
        "use: gated/computes", "--new-set", "parsing=900000", *BRIEF, status=1, env=env
    )
    assert (row["verdict"], "culprits" in row) == ("slower", False)
    assert said in messages(row, "culprits")[0]


@needs_package("json")
def test_a_python_line_that_has_moved(harness):
    source = """
        import time
        {}
        def load():
            time.sleep(0.002)
        def score():
            sum(range(20_000))
            time.sleep({})
        def build():
            return lambda: (load(), score())
    """
    for side, more, sleep in (("base", "", 0.001), ("new", "import os\n        import re", 0.003)):
        write(f"{side}/bench.py", source.format(more, sleep))
        write(
            f"{side}/suite.yaml",
            "benchmarks: [{use: python/call, params: {setup: bench.py:build}}]",
        )
    harness("ab", "base/suite.yaml", "new/suite.yaml", *BRIEF, status=1)
    culprit = read_comparison()["cases"][0]["culprits"][0]
    assert (culprit["name"], culprit["kind"]) == ("score (bench.py:8)", "line")


@needs_package("json")
def test_a_slow_operator_is_not_blamed_on_the_next_call(harness):
    source = """
        def build(size):
            numbers = list(range(size))
            def search():
                return -1 in numbers
            def innocent():
                return sum(range(20_000))
            return lambda: (search(), innocent())
    """
    write("größe.py", source)
    entry = "use: python/call, params: {setup: größe.py:build, args: {size: 30000}}"
    culprit = first_culprit(harness, entry, "--new-set", "args.size=120000")
    assert culprit["name"] == "search (größe.py:4)"


@needs_libtorch
def test_a_pytorch_op(harness):
    entry = "use: torch-train/infer, params: {device: cpu, imgsz: 64}, measure: {threads: 1}"
    culprit = first_culprit(harness, entry, "--new-set", "imgsz=128", "--measure", "samples=2")
    assert culprit["kind"] == "op"
    assert "conv" in culprit["name"]


@needs("onnx-gpu")
@pytest.mark.parametrize("backend", ["onnxruntime", "vulkan"])
def test_an_onnx_node(harness, backend):
    models = pytest.importorskip("onnx_models")
    if backend == "vulkan" and not models.FAULTY_VULKAN.exists():
        pytest.skip("the vulkan backend was left out of the build")
    for name, width in (("base", 8), ("new", 512)):
        text = "(float[256, 256] x) => (y, z) { y = Softmax(x) z = MatMul(x, w) }"
        models.onnx.save(models.parse(text, w=models.normal(256, width)), f"{name}.onnx")
    entry = f"use: onnx-gpu/infer, params: {{model: base.onnx, backend: {backend}, verify: no}}"
    culprit = first_culprit(harness, entry, "--new-set", "model=new.onnx", "--measure", "threads=1")
    assert culprit["kind"] == "node"
    assert "MatMul" in culprit["name"]
