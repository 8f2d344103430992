"""The callables that the kit times and checks."""

import itertools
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


def jax_nan() -> Callable[[], Any]:
    import jax

    negative, logarithm = -jax.numpy.ones(1000), jax.jit(jax.numpy.log)
    return lambda: logarithm(negative)


def jax_recompiling() -> Callable[[], Any]:
    import jax

    sizes, total = itertools.count(1), jax.jit(jax.numpy.sum)
    return lambda: total(jax.numpy.ones(next(sizes)))
