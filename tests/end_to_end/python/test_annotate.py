"""The `annotate` parameter, and harness.Range in Python."""

import subprocess
import sys

import pytest
from driver import BRIEF, BUILD, ROOT, brief, needs, needs_libtorch, needs_python, table, write
from timelines import NVTX_TOOL, nvtx_paths, read_trace, trace_paths

MODELS = ROOT / "tests/fixtures/annotated.py"
CHAIN = ["", "/Flip", "/Maybe(Flip)", "/halve", "/Flip_2"]


def calls(case):
    return {one["name"]: one["calls"] for one in case["ranges"]}


@needs_python
def test_a_python_model(harness):
    annotate = "{modules: 2, model: [scale], optimizer: true, dataset: true, transforms: true}"
    params = f"model: '{MODELS}:plain', workers: 0, annotate: {annotate}"
    case = brief(harness, "torch-train/iteration", params)
    forward = ["Sequential", "Sequential/Sequential_2", "Sequential/ReLU", "Linear", "Linear_2"]
    backward = ["Linear_2", "Linear", "Sequential", "Sequential/ReLU", "Sequential/Sequential_2"]

    def under(way, paths):
        whole = ["Net", *(f"Net/{path}" for path in paths)]
        return ["/".join([way, *(f"{name}.{way}" for name in path.split("/"))]) for path in whole]

    net, *modules = under("forward", forward)
    assert list(calls(case).items()) == [
        ("data wait", 1),
        ("data wait/Rows", 2),
        *((f"data wait/Rows/Compose{end}", 2) for end in CHAIN),
        *((name, 1) for name in ["transfer", "forward", net, f"{net}/Net.scale", *modules, "loss"]),
        *((name, 1) for name in ["backward", *under("backward", backward)]),
        ("optimizer", 1),
        ("optimizer/AdamW", 1),
    ]
    assert table(case, "Annotated modules")[-1] == {"Range": "Linear_2", "Module": "blocks.2"}


@needs_python
@needs("nvtx")
@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_a_loaders_processes(harness, start):
    entry = f"""use: torch-train/dataload, measure: {{processes: 1, samples: 20}}, params: {{
        model: '{MODELS}:plain', args: {{start: {start}}}, workers: 1,
        annotate: {{dataset: true, transforms: true}}}}"""
    case = harness.one(entry, "--report", "trace", "--report", "nvtx", env=NVTX_TOOL).case
    expected = ["Rows", *(f"Rows/Compose{end}" for end in CHAIN)]
    assert sorted(calls(case)) == sorted(expected)
    assert trace_paths(read_trace())["loader process 1"][:6] == expected
    assert any(paths[:6] == expected for paths in nvtx_paths()) == (start == "fork")


@needs_python
def test_the_decorator(harness):
    entry = f"use: python/call, params: {{setup: '{MODELS}:decorated'}}, measure: {{iterations: 1}}"
    found = calls(harness.one(entry, *BRIEF).case)
    assert found.pop("far") == 100
    assert set(found.values()) == {1}
    assert [name.removeprefix("step/") for name in found] == [
        "step",
        "Rows.__getitem__",
        *(f"Rows.__getitem__/augment{end}" for end in CHAIN),
        "model.forward",
        "model.forward/Linear.forward",
        "Double.forward",
        "Double.backward",
        "model.backward",
        "model.backward/Linear.backward",
        "SGD.step",
        "SGD.zero_grad",
        "broken",
        "loading",
    ]


@needs("python")
def test_outside_the_harness_it_does_nothing():
    code = "import harness\nwith harness.Range('a'): print(harness.Range(lambda: 3)())"
    env = {"PYTHONPATH": str(BUILD / "lib/harness/python")}
    assert subprocess.check_output([sys.executable, "-c", code], env=env) == b"3\n"


@needs("python")
def test_generators_methods_and_no_name(harness):
    code = """
        import harness

        class Source:
            @harness.Range()
            @staticmethod
            def items():
                yield from range(3)

        def setup():
            def body():
                with harness.Range():
                    assert list(Source().items()) == [0, 1, 2]
            return body
        """
    case = brief(harness, "python/call", f"setup: '{write('mine.py', code)}:setup'")
    assert calls(case) == {"body:11": 1, "body:11/items": 4}


@needs_libtorch
def test_a_built_in_model(harness):
    annotate = "{modules: 2, optimizer: [step, zero_grad], dataset: true, transforms: true}"
    params = f"batch: 2, imgsz: 32, workers: 0, annotate: {annotate}"
    found = calls(brief(harness, "torch-train/iteration", params))
    assert found["data wait/ImageSet/affine"] == 2
    for way in ("forward", "backward"):
        assert found[f"{way}/layer 2.{way}"] == found[f"{way}/layer 2.{way}/conv_2.{way}"] == 1
    assert max(name.count("/") for name in found) == 2
    assert found["optimizer/AdamW.step"] == found["optimizer/AdamW.zero_grad"] == 1


@needs_libtorch
@pytest.mark.parametrize(
    ("annotate", "said"),
    [("{module: 2}", "has no 'module'"), ("{optimizer: [stp]}", "no method 'stp'")],
)
def test_mistakes(harness, annotate, said):
    assert said in brief(harness, "torch-train/compute", f"annotate: {annotate}", 3)["message"]
