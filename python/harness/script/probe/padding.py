"""Finds how much of a batch of sequences is padding."""

from collections.abc import Iterator, Mapping
from typing import Any

import torch

from .trainer import Trainer

FIRST_BATCHES, THEN_EVERY = 32, 16
SHORTEST = 8
LARGEST = 1 << 22  # elements, so that a look stays cheap


def named_tensors(value: Any, name: str = "", depth: int = 3) -> Iterator[tuple[str, Any]]:
    if isinstance(value, torch.Tensor):
        if value.is_cpu and value.layout == torch.strided and not value.is_nested:
            yield name, value
    elif depth and isinstance(value, Mapping):
        for key in list(value)[:16]:
            yield from named_tensors(value[key], str(key), depth - 1)
    elif depth and isinstance(value, list | tuple):
        for item in value[:16]:
            yield from named_tensors(item, name, depth - 1)


def padding_in(batch: Any) -> tuple[int, int] | None:
    """The positions that are padding, and all of them. None unless it holds sequences."""
    tensors = [(name, one) for name, one in named_tensors(batch) if 0 < one.numel() <= LARGEST]
    for name, tensor in tensors:
        if name == "attention_mask" and tensor.dim() == 2 and not tensor.is_floating_point():
            return tensor.numel() - int(tensor.count_nonzero()), tensor.numel()
    # With no mask, it is a run of one token, or of vectors of zeros, at the end of the rows.
    if not tensors or (first := tensors[0][1]).dim() < 2 or first.shape[1] < SHORTEST:
        return None
    if first.dim() == 2 and first.dtype in (torch.int32, torch.int64) and first.max() > 1:
        is_filler = first == first[:, -1].mode().values
    elif first.dim() == 3 and first.is_floating_point():
        is_filler = (first == 0).all(2)
    else:
        return None
    runs = is_filler.flip(1).cumprod(1).sum(1)
    return int(runs[runs > 1].sum()), is_filler.numel()


class PaddingCounter:
    def __init__(self, trainer: Trainer) -> None:
        self.trainer = trainer
        self.batches = 0

    def count(self, batch: Any) -> None:
        if not self.trainer.settings.watches_waste or self.trainer.inspector:
            return
        self.batches += 1
        if self.batches <= FIRST_BATCHES or self.batches % THEN_EVERY == 0:
            with torch._C.DisableTorchFunction():  # out of the checkers' sight
                found = padding_in(batch)
            if found:
                self.trainer.step.padding.append(found)
