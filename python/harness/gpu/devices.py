"""Which GPUs the runtimes in this process use, and why they use none."""

import os
import sys
from typing import Any, NamedTuple

from .. import events
from ..state import State

CUDA_VARIABLE = "CUDA_VISIBLE_DEVICES"


class Unused(NamedTuple):
    why: str  # with the way out
    may_be_meant: bool = False

    def report(self, state: State) -> None:
        """The harness drops this on a machine with no GPU."""
        (state.note if self.may_be_meant else state.warn)(self.why, "unused-gpu")


def drain_torch() -> None:
    """Waits for the devices that PyTorch has used, if it is in use at all."""
    torch = sys.modules.get("torch")
    if torch is None:
        return
    if torch.cuda.is_initialized():
        for index in range(torch.cuda.device_count()):
            if torch._C._cuda_hasPrimaryContext(index):
                torch.cuda.synchronize(index)
    elif torch.xpu.is_initialized():
        for index in range(torch.xpu.device_count()):
            torch.xpu.synchronize(index)
    elif sys.platform == "darwin" and torch.backends.mps.is_available():
        torch.mps.synchronize()


def id_of(torch: Any, device: Any) -> str:
    """An NVIDIA GPU's UUID, which PyTorch gives from 2.5 on, or else the device's name."""
    if device.type == "cuda" and not torch.version.hip:
        uuid = getattr(torch.cuda.get_device_properties(device), "uuid", None)
        if uuid is not None:
            return f"GPU-{uuid}"
    return str(device)


def name_other_makers_gpus(state: State) -> None:
    """The harness finds NVIDIA's by itself."""
    if torch := sys.modules.get("torch"):
        if torch.version.hip and torch.cuda.is_initialized():
            state.use_gpu("hip")
        elif torch.xpu.is_initialized():
            state.use_gpu("xpu")
    if events.has_used_jax():
        device = sys.modules["jax"].devices()[0]
        if device.platform != "cpu" and "cuda" not in repr(device).lower():
            state.use_gpu(repr(device))


def hidden_by_variable() -> Unused | None:
    if os.environ.get(CUDA_VARIABLE, "all").strip() not in ("", "-1", "NoDevFiles"):
        return None
    return Unused(f"{CUDA_VARIABLE} hides it; unset that, or give the job a GPU", may_be_meant=True)


def torch_build_lacks_gpu(torch: Any) -> Unused | None:
    """It starts no driver, and so is safe in a process that may fork."""
    if hidden := hidden_by_variable():
        return hidden
    if torch.version.cuda or torch.version.hip or getattr(torch.version, "xpu", None):
        return None
    return Unused(
        f"PyTorch {torch.__version__} was built for CPUs only; install a build for that GPU, as "
        "pytorch.org shows, or choose another Python with --python PATH"
    )


def why_torch_is_on_the_cpu(torch: Any) -> Unused:
    if cause := torch_build_lacks_gpu(torch):
        return cause
    for kind in ("cuda", "xpu"):
        if getattr(torch, kind).is_available():
            way_out = f'move the model and the data with .to("{kind}")'
            return Unused(f"PyTorch can use it, but was given no tensor there; {way_out}", True)
    built_for = f"CUDA {torch.version.cuda}" if torch.version.cuda else "another kind of GPU"
    return Unused(
        f"PyTorch {torch.__version__} was built for {built_for}, and can't start it; update the "
        "driver, or install a build that suits the GPU and the driver"
    )


def why_none_is_used() -> Unused | None:
    """None if the process has no runtime that could use one."""
    if events.has_used_jax():
        return hidden_by_variable() or Unused(
            'JAX has only its CPU backend; unset JAX_PLATFORMS, or pip install "jax[cuda13]", or '
            "the extra for your GPU"
        )
    if torch := sys.modules.get("torch"):
        return why_torch_is_on_the_cpu(torch)
    if onnxruntime := sys.modules.get("onnxruntime"):
        if "CUDAExecutionProvider" in onnxruntime.get_available_providers():
            return Unused('give the session providers=["CUDAExecutionProvider"]', may_be_meant=True)
        return Unused("this ONNX Runtime has no CUDA provider; pip install onnxruntime-gpu")
    return None
