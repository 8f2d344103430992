"""The callables that the kit times and checks."""

import itertools
import sys
from collections.abc import Callable
from typing import Any


def products(device: str, count: int) -> Callable[[], Any]:
    import torch

    side = 2048 if device == "cuda" else 128
    matrix = torch.rand(side, side, device=device)
    result = torch.empty_like(matrix)
    return lambda: [torch.mm(matrix, matrix, out=result) for _ in range(count)]


def torch_nan(device: str) -> Callable[[], Any]:
    import torch

    negative = -torch.ones(1000, device=device)
    return lambda: negative.log()


def import_jax(device: str) -> Any:
    import jax

    if device == "cuda" and jax.default_backend() != "gpu":
        raise RuntimeError("this JAX doesn't use the GPU")
    return jax


def jax_nan(device: str) -> Callable[[], Any]:
    jax = import_jax(device)
    negative, logarithm = -jax.numpy.ones(1000), jax.jit(jax.numpy.log)
    return lambda: logarithm(negative)


def jax_recompiling(device: str) -> Callable[[], Any]:
    jax = import_jax(device)
    sizes, total = itertools.count(1), jax.jit(jax.numpy.sum)
    return lambda: total(jax.numpy.ones(next(sizes)))


if __name__ == "__main__":  # the peer's seconds for ten products, with its own wait for the device
    from torch.utils.benchmark import Timer

    timer = Timer("body()", globals={"body": products(sys.argv[1], 10)}, num_threads=1)
    timer.timeit(10)
    print(timer.blocked_autorange(min_run_time=1).median)
