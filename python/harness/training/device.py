"""The device that a stage runs on, and PyTorch's settings for it."""

from collections.abc import Callable
from functools import partial

import torch

from ..gpu.devices import why_torch_is_on_the_cpu
from ..state import State

ACCELERATORS = ("cuda", "xpu", "mps")  # in the order of preference


def is_available(kind: str) -> bool:
    return bool(getattr(torch.backends if kind == "mps" else torch, kind).is_available())


def prefer_device(state: State) -> None:
    """So that a plain "cuda" in the user's file means the chosen one, as that file is imported.

    It doesn't start CUDA, since the file may yet set CUDA_VISIBLE_DEVICES.
    """
    kind, _, index = state.param("device").partition(":")
    if kind == "cuda" and torch.cuda.device_count() == 0:  # which asks NVML, and not CUDA
        state.skip(f"this PyTorch can't find {state.param('device')}")
    if kind == "cuda" and index:

        def choose() -> None:
            if int(index) < torch._C._cuda_getDeviceCount():
                torch.cuda.set_device(int(index))

        torch.cuda._lazy_call(choose)


def choose_device(state: State) -> torch.device:
    name = state.param("device")
    if name == "auto":
        name = next(filter(is_available, ACCELERATORS), "cpu")
        if name == "cpu":
            why_torch_is_on_the_cpu(torch).report(state)
    device = torch.device(f"{name}:0" if name in ("cuda", "xpu") else name)
    if device.type == "cpu":
        return device
    backend = getattr(torch, device.type)
    if not is_available(device.type) or (device.index and device.index >= backend.device_count()):
        state.skip(f"this PyTorch can't find {name}")
    if device.index is not None:
        backend.set_device(device)
    if device.type != "cuda" or torch.version.hip:  # the harness finds NVIDIA's by itself
        state.use_gpu(str(device))
    return device


def drain_of(device: torch.device) -> Callable[[], None] | None:
    if device.type == "cpu":
        return None
    backend = getattr(torch, device.type)
    return partial(backend.synchronize, *([] if device.index is None else [device]))


def apply_cuda_settings(state: State) -> None:
    """Those that the suite leaves out stay as PyTorch or the user's code has them."""
    if (autotunes := state.param("cudnn_benchmark")) is not None:
        torch.backends.cudnn.benchmark = autotunes
    if (tf32 := state.param("tf32")) is not None:
        torch.backends.cudnn.allow_tf32 = tf32
        # Not matmul.allow_tf32, after which the compiler fails if the user's code called this.
        torch.set_float32_matmul_precision("high" if tf32 else "highest")


def cuda_settings() -> dict[str, bool]:
    cudnn, matmul = torch.backends.cudnn, torch.backends.cuda.matmul
    # From 2.9 on there is a second way to set these, after which reading the first is an error.
    if hasattr(cudnn, "conv"):
        in_convolutions, in_products = (
            one.fp32_precision == "tf32" for one in (cudnn.conv, matmul)
        )
    else:
        in_convolutions, in_products = cudnn.allow_tf32, matmul.allow_tf32
    return {
        "cuDNN autotuning": cudnn.benchmark,
        "TF32 in convolutions": in_convolutions,
        "TF32 in matrix products": in_products,
    }
