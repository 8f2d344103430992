"""The kit's checks of kernel timing, of the GPU's state and of LibTorch. All need a GPU."""

import json
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from kit_host import (
    BODIES,
    HARNESS,
    KIT,
    Check,
    CheckSkippedError,
    expect,
    messages,
    needs,
    needs_gpu,
)

KERNELS = BODIES.with_name("kit_kernels.py")
CYCLES_A_SECOND = 1.7e9  # about
HOLD_A_CONTEXT = (
    "import sys, torch; torch.ones(1, device='cuda'); print(flush=True); sys.stdin.read()"
)


def needs_programs(check: Check, *names: str) -> None:
    needs_gpu(check)
    for name in names:
        if not shutil.which(name):
            raise CheckSkippedError(f"there is no {name} on PATH")


def spin_plugin(check: Check) -> Path:
    """It is built once, outside the results."""
    needs_programs(check, "nvcc")
    library = Path(check.env["HARNESS_CACHE_DIR"]).with_name("spin.so")
    if not library.exists():
        flags = ("-std=c++17", "-O2", "-arch=native", "-shared", "-Xcompiler=-fPIC")
        source = KERNELS.with_suffix(".cu")
        check.run("nvcc", *flags, "-I", KIT / "harness/include", source, "-o", library)
    return library


def beside_do_bench(check: Check, case: Any, function: str, **keywords: object) -> str:
    peer = check.run(sys.executable, KERNELS, function, json.dumps(keywords))
    ratio = case["time"]["median"] / float(peer.split()[-1])
    seen = f"{case['time']['median'] * 1e6:.2f} µs, {ratio:.3f} of do_bench's"
    doubts = messages(case, "launch") + messages(case, "unwaited")
    expect(abs(ratio - 1) <= 0.05 and not doubts, "; ".join([seen, *doubts]))
    return seen


def in_python(function: str, **keywords: object) -> dict[str, Any]:
    params = {"setup": f"{KERNELS}:{function}", "args": keywords, "mode": "cold"}
    return {"use": "python/call", "params": params, "measure": {"processes": 2}}


def kernel_beside_peer(language: str, seconds: float, check: Check) -> str:
    needs_gpu(check)
    needs("triton")
    cycles = round(seconds * CYCLES_A_SECOND)
    if language == "Python":
        return beside_do_bench(
            check, check.case(in_python("spin", cycles=cycles)), "spin", cycles=cycles
        )
    library = spin_plugin(check)
    entry = {"use": "spin", "params": {"cycles": cycles}, "measure": {"processes": 3}}
    case = check.case(entry, "--plugin-path", library.parent)
    return beside_do_bench(check, case, "spin", cycles=cycles, library=str(library))


def share_of_bandwidth(case: Any) -> str:
    """A kernel that only streams far more than L2 holds gets most of the peak."""
    share = case["counters"]["bandwidth_of_peak"]
    seen = f"{share:.0%} of the peak bandwidth"
    expect(0.5 < share <= 1, seen)
    return seen


def triton_kernel(check: Check) -> str:
    needs_gpu(check)
    needs("triton")
    case = check.case(in_python("doubling", size=1 << 27))
    return f"{beside_do_bench(check, case, 'doubling', size=1 << 27)}, {share_of_bandwidth(case)}"


def new_project(check: Check) -> str:
    needs_programs(check, "nvcc", "cmake")
    check.run(HARNESS, "new", "mine", "--cuda")
    check.run("sh", "-c", "cd mine && cmake -B build && cmake --build build")
    cases = check.harness("run", "mine/suite.yaml", "--strict", "--filter", "67108864")["cases"]
    shutil.rmtree(check.folder / "mine/build")
    return "; ".join(f"{case['params']['mode']}: {share_of_bandwidth(case)}" for case in cases)


def gates(factor: float, wanted: str, check: Check) -> str:
    library, cycles = spin_plugin(check), 1e-3 * CYCLES_A_SECOND
    suite = check.suite({"use": "spin", "params": {"cycles": round(cycles)}})
    options = ("--plugin-path", library.parent, "--new-set", f"cycles={round(factor * cycles)}")
    verdicts = Counter(
        check.harness("ab", suite, *options, "--no-profile", statuses=(0, 1))["cases"][0]["verdict"]
        for _ in range(20)
    )
    seen = ", ".join(f"{count} {verdict}" for verdict, count in verdicts.items())
    expect(verdicts[wanted] >= 19 and (wanted == "slower" or not verdicts["slower"]), seen)
    return seen


def products(**rules: object) -> dict[str, Any]:
    params = {"setup": f"{BODIES}:products", "args": {"device": "cuda", "count": 10}}
    return {"use": "python/call", "params": params, "measure": {"processes": 1, **rules}}


def state(check: Check) -> str:
    needs_gpu(check)
    case = check.case(products(span="3s"))
    (gpu,) = case["processes"][0]["gpus"]
    listed = check.run("nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader").split()
    expect(gpu["id"] in listed, f"nvidia-smi lists no {gpu['id']}")
    is_sound = 300 < gpu["clock_mhz"] <= gpu["max_clock_mhz"] and 10 < gpu["celsius"] < 110
    expect(
        is_sound
        and gpu["watts"] > 0.3 * gpu["watts_limit"]
        and gpu["peak_memory_of_all"] > 32 << 20,
        str(gpu),
    )
    return json.dumps(gpu)


def second_process(check: Check) -> str:
    needs_gpu(check)
    alone = messages(check.harness("run", check.suite(products())), "busy-gpu")
    if alone:
        raise CheckSkippedError(alone[0])
    command = [sys.executable, "-c", HOLD_A_CONTEXT]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        expect(other.stdout and other.stdout.readline(), "the second process didn't start")
        said = messages(check.harness("run", check.suite(products())), "busy-gpu")
    expect(said, "nothing was said of it")
    return said[0]


def shards(check: Check) -> str:
    """With one GPU they take turns."""
    needs_gpu(check)
    suite = check.suite(*({"name": name, **products(span="2s")} for name in "ab"))
    both = 'for i in 1 2; do "$0" run "$1" --shard $i/2 --own-gpu --json $i.json & done; wait'
    output = check.run("sh", "-c", both, HARNESS, suite)
    cases = [json.loads((check.folder / f"{i}.json").read_text())["cases"][0] for i in (1, 2)]
    used = {case["processes"][0]["gpus"][0]["id"] for case in cases}
    expect(len(used) == 2 or "waiting for another run" in output, "they shared a GPU")
    return f"they used {', '.join(sorted(used))}"


def hidden_gpu(check: Check) -> str:
    needs_gpu(check)
    entry = products()
    entry["params"]["args"]["device"] = "cpu"
    said = [
        *messages(check.case(entry), "unused-gpu"),
        *messages(check.case(entry, CUDA_VISIBLE_DEVICES=""), "unused-gpu"),
    ]
    expect(len(said) == 2 and "no tensor there" in said[0] and "hides it" in said[1], str(said))
    return said[1]


def built_in_model(check: Check) -> str:
    needs_programs(check, "cmake", "g++")
    home = {"XDG_DATA_HOME": str(Path(check.env["HARNESS_CACHE_DIR"]).with_name("setup"))}
    check.run(HARNESS, "setup", "--python", sys.executable, statuses=(0,), **home)
    entry = {"use": "torch-train/loss", "measure": {"processes": 1}}
    small, large = (
        check.case({**entry, "params": {"profile": True, **size}}, "--strict", **home)
        for size in ({"batch": 2, "imgsz": 32}, {"model": "seg-l", "batch": 32, "imgsz": 512})
    )
    busy = [case["counters"]["gpu_busy"] for case in (small, large)]
    top = large["processes"][0]["data"]["torch-train"]["ops"][0]["name"]
    seen = f"the GPU is {busy[0]:.0%} busy with a small one and {busy[1]:.0%} with a large; {top}"
    expect(busy[0] < 0.6 and 0.85 < busy[1] < 1.05 and "convolution" in top, seen)
    return seen
