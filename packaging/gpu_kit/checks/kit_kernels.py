"""Kernels for the kit. `kit_kernels.py FUNCTION KEYWORDS_AS_JSON` prints do_bench's time of one."""

import ctypes
import json
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
import triton
import triton.language as tl
from triton.testing import do_bench

BLOCK = 1024


def spin(cycles: int, library: str = "") -> Callable[[], object]:
    """By the library's kernel, or else by PyTorch's."""
    torch.zeros(1, device="cuda")
    if not library:
        return partial(torch.cuda._sleep, cycles)
    stream = ctypes.c_void_p(torch.cuda.current_stream().cuda_stream)
    return partial(ctypes.CDLL(library).launch_spin, stream, ctypes.c_longlong(cycles))


@triton.jit  # type: ignore[untyped-decorator]
def double_each(source, target, block: tl.constexpr):  # type: ignore[no-untyped-def]
    places = tl.program_id(0) * block + tl.arange(0, block)
    tl.store(target + places, 2 * tl.load(source + places))


def doubling(size: int) -> Callable[[], object]:
    source, target = torch.rand(2, size, device="cuda")
    call: Any = partial(double_each[size // BLOCK,], source, target, BLOCK)
    call.bytes, call.flops = 8 * size, size
    return call  # type: ignore[no-any-return]


if __name__ == "__main__":
    function = globals()[sys.argv[1]](**json.loads(sys.argv[2]))
    print(do_bench(function, return_mode="median") / 1e3)
