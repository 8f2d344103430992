"""The kit's checks, by part. Each returns what it saw, or raises that it failed or was skipped."""

import json
import re
import shutil
import statistics
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import kit_cuda
from kit_host import (
    BODIES,
    HARNESS,
    KIT,
    SOURCE,
    Check,
    CheckSkippedError,
    expect,
    fact,
    messages,
    milliseconds,
    needs,
    needs_gpu,
)

CLASSIFIER = str(SOURCE / "plugins/torch-train/examples/classifier.py")
BRIEF = {"processes": 1, "warmup": 1, "samples": 3, "iterations": 1}


def doctor(check: Check) -> str:
    report = check.run(HARNESS, "doctor")
    gpus = re.findall(r"^ +GPU +(.*)", report, re.M)
    expect(check.device == "cuda" or gpus == ["none found"], f"PyTorch can't use {', '.join(gpus)}")
    uses = re.findall(r"^ +(?:PyTorch|JAX|Vulkan) +(.*)", report, re.M)
    expect(check.device == "cpu" or uses[0].startswith("ok"), f"PyTorch: {uses[:1]}")
    return "; ".join([f"every plugin loads; GPU: {', '.join(gpus)}", *uses])


def vulkan_device(check: Check) -> str:
    """Its name. It skips the check if there is none."""
    from onnx import parser, save

    header = '<ir_version: 8, opset_import: ["": 17]>'
    model = parser.parse_model(header + "tiny (float[4] x) => (float[4] y) { y = Relu(x) }")
    save(model, check.folder / "tiny.onnx")
    entry = {"use": "onnx-gpu/infer", "params": {"model": "tiny.onnx"}, "measure": BRIEF}
    (case,) = check.harness("run", check.suite(entry))["cases"]
    if case["status"] == "skipped":
        raise CheckSkippedError(case["message"])
    is_software = bool(messages(case, "software-device"))
    expect(
        check.device == "cpu" or not is_software, "Vulkan finds only a software driver, not the GPU"
    )
    return f"{fact(case, 'name') or fact(case, 'device')}{', on the CPU' if is_software else ''}"


def vulkan_tests(file: str, chosen: str, check: Check) -> str:
    needs("pytest", "onnx", "onnxruntime")
    device = vulkan_device(check)
    tests = SOURCE / "tests/end_to_end/plugins" / file
    output = check.run(
        sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", tests, "-k", chosen
    )
    summary = output.strip().splitlines()[-1]
    expect("passed" in summary and "skipped" not in summary, summary)
    return f"{summary} ({device})"


def vulkan_benchmark(check: Check) -> str:
    needs("onnx", "onnxruntime")
    device = vulkan_device(check)
    # An old software driver takes most of a minute each time that it compiles the shaders.
    rules = ["processes=1", "warmup=0", "samples=1"] if check.device == "cpu" else ["processes=3"]
    measure = [f"--measure={rule}" for rule in rules]
    cases = check.harness("run", "onnx", "--strict", *measure)["cases"]
    expect(not any(messages(case, "verify") for case in cases), "the outputs weren't verified")
    times = ", ".join(f"{case['id'].partition('/')[2]} {milliseconds(case)}" for case in cases)
    return f"{times} ({device})"


def inference_beside_peer(name: str, check: Check) -> str:
    needs("torch", "onnx", *(["ultralytics"] if name == "yolov8n" else []))
    device = vulkan_device(check)
    output = check.run(sys.executable, BODIES.with_name("kit_inference.py"), name, check.device)
    # Untrained weights amplify fp16's rounding. Other parts check the kernels.
    params = {"model": "model.onnx", "precision": "fp16", "verify": False}
    params["tune"] = check.device == "cuda"
    rules = {"processes": 3} if check.device == "cuda" else BRIEF
    case = check.case({"use": "onnx-gpu/infer", "params": params, "measure": rules})
    ratio = case["time"]["median"] / float(output.split()[-1])
    seen = f"{milliseconds(case)}, {ratio:.2f} of PyTorch's ({device})"
    expect(check.device == "cpu" or ratio <= 1.5, seen)
    return seen


def diagnosis(check: Check) -> str:
    needs("torch")
    model = ("--var", f"model={CLASSIFIER}", "--var", f"device={check.device}", "--var", "batch=32")
    results = check.harness("run", "isolate", *model, "--strict", "--measure", "processes=2")
    steps = [
        case for case in results["cases"] if case["use"].endswith(("compute", "loss", "iteration"))
    ]
    for case in steps:
        expect(fact(case, "device").startswith(check.device), f"{case['id']} ran elsewhere")
        expect(case["processes"][0]["data"]["torch-train"]["ops"], f"{case['id']} has no profile")
        expect(
            case["counters"]["peak_tensor_memory"] > 4 * case["counters"]["params"],
            "no memory seen",
        )
    return messages(results, "bottleneck")[0].partition("\n")[0]


def profiled_script(cause: str, area: str, check: Check) -> str:
    needs("torch")
    if area not in ("compute", "input"):
        needs_gpu(check)
    script = BODIES.with_name("kit_script.py")
    # Left to itself, malloc gives large tensors back in some processes only, which slows those.
    malloc = f"MALLOC_MMAP_THRESHOLD_={32 << 20}", f"MALLOC_TRIM_THRESHOLD_={1 << 30}"
    command = "env", *malloc, sys.executable, script, check.device, cause
    check.run(*command)
    own = float((check.folder / "step.txt").read_text())
    check.run(HARNESS, "profile", "--steps", 30, "--json", "last.json", "--", *command)
    results = json.loads((check.folder / "last.json").read_text())
    (step,) = results["cases"]
    ratio = step["time"]["mean"] / own
    verdict = messages(results, "bottleneck")[0]
    seen = f"{verdict.splitlines()[0]} The step is {ratio:.3f} of the script's own."
    expect(verdict.startswith(area) and abs(ratio - 1) <= 0.1, seen)
    if check.device == "cuda":
        busy = step["counters"]["gpu_busy"]
        seen += f" The GPU is {busy:.0%} busy."
        expect((busy > 0.85) == (cause == "compute"), seen)
    if cause == "item":
        lines = enumerate(script.read_text().splitlines(), 1)
        line = next(number for number, text in lines if "one.grad.norm().item()" in text)
        expect(f"a step at kit_script.py:{line}" in verdict, f"it names no wait: {verdict}")
    return seen


def step_beside_peer(function: str, check: Check) -> str:
    needs("torch")
    model = BODIES.with_name("kit_models.py")
    params = {"model": f"{model}:{function}", "device": check.device}
    # The peer's one thread, and its default of a second for a timing.
    rules = {"processes": 1, "threads": 1, "warmup": "1s", "span": "1s"}
    suite = check.suite({"use": "torch-train/loss", "params": params, "measure": rules})
    ratios = []
    for _ in range(5):
        (case,) = check.harness("run", suite)["cases"]
        peer = check.run(sys.executable, model, function, check.device)
        ratios.append(case["time"]["median"] / float(peer.split()[-1]))
    ratio = statistics.median(ratios)
    seen = f"{ratio:.3f} of torch.utils.benchmark's ({min(ratios):.2f} to {max(ratios):.2f})"
    expect(abs(ratio - 1) <= 0.03, seen)
    return f"{milliseconds(case)}, {seen}"


def planted_faults(check: Check) -> str:
    needs("torch")
    chosen = ("--filter", "args.fault", "--set", f"device={check.device}")
    cases = check.harness("run", "debug", *chosen, statuses=(1,))["cases"]
    wanted = (
        ("debug-nans", "aten::sqrt"),
        ("debug-nans", "SqrtBackward"),
        ("rank-promotion", "aten::sub"),
        ("compile-log", "after the warm-up"),
    )
    for case, (checker, words) in zip(cases, wanted, strict=True):
        expect(
            any(words in one for one in messages(case, checker)), f"{checker} missed {case['id']}"
        )
    return "found: a NaN forward, a NaN backward, a rank promotion and a recompilation"


def callable_fault(package: str, function: str, checker: str, words: str, check: Check) -> str:
    needs(package)
    params = {
        "setup": f"{BODIES}:{function}",
        "args": {"device": check.device},
    }
    entry = {"use": "python/call", "params": params, "measure": BRIEF, "checks": [checker]}
    (case,) = check.harness("run", check.suite(entry), statuses=(0, 1))["cases"]
    found = [one for one in messages(case, checker) if words in one]
    expect(found, f"{checker} said {messages(case, checker)}")
    return found[0]


def traced_iteration(check: Check) -> Path:
    needs("torch")
    params = {"model": CLASSIFIER, "device": check.device, "workers": 0}
    return check.suite({"use": "torch-train/iteration", "params": params, "measure": BRIEF})


def nvtx_recorded(check: Check) -> str:
    tool = str(KIT / "harness/tests/libnvtx_recorder.so")
    log = check.folder / "nvtx.log"
    check.harness(
        "run",
        traced_iteration(check),
        "--report",
        "nvtx",
        NVTX_INJECTION64_PATH=tool,
        NVTX_LOG=str(log),
    )
    calls = [line.split("\t") for line in log.read_text().splitlines()]
    calls = [
        call for call in calls if call[3:4] == ["harness"]
    ]  # CUDA's libraries have domains too
    pushed = [call[4] for call in calls if call[2] == "push"]
    expect({"forward", "backward", "optimizer"} <= set(pushed), "the step's ranges are missing")
    expect(len(pushed) == sum(call[2] == "pop" for call in calls), "pushes and pops don't balance")
    return f"{len(pushed)} ranges reached a recording tool"


def nvtx_in_nsight(check: Check) -> str:
    if not shutil.which("nsys") or check.device == "cpu":
        raise CheckSkippedError("it needs nsys and a GPU")
    profile = ("nsys", "profile", "--trace=cuda,nvtx", "--output", "profile")
    check.run(*profile, HARNESS, "run", traced_iteration(check), "--report", "nvtx")
    summary = check.run("nsys", "stats", "--report", "nvtx_sum", "profile.nsys-rep")
    expect("backward" in summary, "Nsight Systems has none of the step's ranges")
    return "Nsight Systems has the step's ranges"


def callable_beside_peer(check: Check) -> str:
    """Without a wait for the device, it would take a small part of the peer's time."""
    needs("torch")
    params = {"setup": f"{BODIES}:products", "args": {"device": check.device, "count": 10}}
    entry = {"use": "python/call", "params": params, "measure": {"threads": 1, "processes": 3}}
    (case,) = check.harness("run", check.suite(entry))["cases"]
    peer = check.run(sys.executable, BODIES, check.device)
    ratio = case["time"]["median"] / float(peer.split()[-1])
    seen = f"{milliseconds(case)}, {ratio:.3f} of torch.utils.benchmark's"
    expect(0.7 < ratio < 1.4, seen)
    return seen


def gate(count: int, wanted: set[str], check: Check) -> str:
    needs("torch")
    params = {"setup": f"{BODIES}:products", "args": {"device": check.device, "count": 10}}
    suite = check.suite(
        {"use": "python/call", "params": params, "measure": {"threads": 1, "max_time": "30s"}}
    )
    (row,) = check.harness("ab", suite, "--new-set", f"args.count={count}", statuses=(0, 1))[
        "cases"
    ]
    seen = f"{row['verdict']}, {row['ratio']:.3f} ({row['ci'][0]:.3f} to {row['ci'][1]:.3f})"
    expect(row["verdict"] in wanted, seen)
    return seen


PARTS: dict[str, dict[str, Callable[[Check], str]]] = {
    "machine": {"doctor": doctor},
    "vulkan-tests": {
        "kernels": partial(vulkan_tests, "test_onnx_kernels.py", ""),
        "the standard's node tests": partial(
            vulkan_tests, "test_onnx_standard.py", "not few_are and not refusal"
        ),
        "the validation layer": partial(vulkan_tests, "test_onnx.py", "validation_layers"),
    },
    "vulkan-benchmark": {"the onnx suite": vulkan_benchmark},
    "vulkan-variants": {
        "kernels for large GPUs": partial(vulkan_tests, "test_onnx_tuning.py", "not is_recorded"),
        "rewritten ops": partial(vulkan_tests, "test_onnx_rewrites.py", "not binding_limit"),
    },
    "inference": {
        "ResNet-50 in fp16 beside PyTorch": partial(inference_beside_peer, "resnet50"),
        "YOLOv8n in fp16 beside PyTorch": partial(inference_beside_peer, "yolov8n"),
    },
    "stages": {
        "isolate": diagnosis,
        "a callable beside its peer": callable_beside_peer,
    },
    "steps": {
        "ResNet-50 beside its peer": partial(step_beside_peer, "resnet50"),
        "a transformer beside its peer": partial(step_beside_peer, "transformer"),
    },
    "libtorch": {"a built-in model": kit_cuda.built_in_model},
    "kernels": {
        **{
            f"{name} in {language}": partial(kit_cuda.kernel_beside_peer, language, seconds)
            for language in ("C++", "Python")
            for name, seconds in (("10 µs", 1e-5), ("100 µs", 1e-4), ("10 ms", 1e-2))
        },
        "a Triton kernel": kit_cuda.triton_kernel,
        "a new project": kit_cuda.new_project,
    },
    "state": {
        "NVML's figures": kit_cuda.state,
        "a second process": kit_cuda.second_process,
        "shards": kit_cuda.shards,
        "a hidden GPU": kit_cuda.hidden_gpu,
    },
    "profile": {
        "bound by compute": partial(profiled_script, "compute", "compute"),
        "bound by input": partial(profiled_script, "input", "input"),
        "bound by launches": partial(profiled_script, "launch", "launch"),
        "bound by item()": partial(profiled_script, "item", "host"),
    },
    "checkers": {
        "planted faults": planted_faults,
        "a NaN in PyTorch": partial(
            callable_fault, "torch", "torch_nan", "debug-nans", "aten::log"
        ),
        "a NaN in JAX": partial(callable_fault, "jax", "jax_nan", "debug-nans", "log"),
        "JAX compiling again": partial(
            callable_fault, "jax", "jax_recompiling", "compile-log", "after the"
        ),
    },
    "nvtx": {"a recording tool": nvtx_recorded, "Nsight Systems": nvtx_in_nsight},
    "ab": {
        "identical work": partial(gate, 10, {"same", "inconclusive"}),
        "20% more work": partial(gate, 12, {"slower"}),
    },
    "ab-same": {"a 1 ms kernel, 20 times": partial(kit_cuda.gates, 1.0, "same")},
    "ab-slower": {"5% more, 20 times": partial(kit_cuda.gates, 1.05, "slower")},
}
