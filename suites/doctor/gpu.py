"""A little work for each Python runtime, on a GPU if it can have one."""

from collections.abc import Callable


def pytorch() -> Callable[[], object]:
    import torch

    kinds = [kind for kind in ("cuda", "xpu") if getattr(torch, kind).is_available()]
    ones = torch.ones(8, device=kinds[0] if kinds else "cpu")
    return lambda: ones.sum()


def jax() -> Callable[[], object]:
    from jax import numpy

    return lambda: numpy.ones(8).sum()
