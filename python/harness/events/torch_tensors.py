"""PyTorch's tensors, as events have them."""

from collections.abc import Iterable, Iterator
from typing import Any

import torch
from torch.multiprocessing.reductions import StorageWeakRef

from ..host import Tensor


def is_ordinary(tensor: Any) -> bool:
    """Not sparse, nested or quantized, nor a stand-in that tracers and vmap compute with."""
    return (
        isinstance(tensor, torch.Tensor)
        and not torch.nn.parameter.is_lazy(tensor)
        and type(tensor).__torch_dispatch__ is torch.Tensor.__torch_dispatch__
        and tensor.layout == torch.strided
        and not (
            tensor.is_meta or tensor.is_nested or tensor.is_quantized or tensor._is_zerotensor()
        )
        and not torch._C._functorch.is_functorch_wrapped_tensor(tensor)
    )


def ordinary_in(values: Iterable[Any]) -> Iterator[torch.Tensor]:
    """Among an op's arguments or results, and in the lists among them."""
    for value in values:
        if isinstance(value, list | tuple):
            yield from ordinary_in(value)
        elif is_ordinary(value):
            yield value


def to_tensor(tensor: torch.Tensor, is_parameter: bool = False) -> Tensor:
    def read() -> tuple[int, object]:
        with torch._C.DisableTorchFunction():
            dense = tensor.detach().resolve_conj().resolve_neg().cpu().contiguous()
            return dense.data_ptr(), dense

    return Tensor(str(tensor.dtype).removeprefix("torch."), tensor.shape, read, is_parameter)


def storage_of(tensor: torch.Tensor) -> StorageWeakRef:
    """While it lives, no other storage can be mistaken for that one."""
    return StorageWeakRef(tensor.untyped_storage())


class Weights:
    """Which tensors are a model's own, and not data. It goes by storage, so views count too."""

    def __init__(self) -> None:
        self.known: set[StorageWeakRef] = set()
        self.next_sweep = 1024

    def add(self, tensors: Iterable[Any]) -> None:
        self.known.update(map(storage_of, ordinary_in(tensors)))
        if len(self.known) >= self.next_sweep:
            self.known = {storage for storage in self.known if not storage.expired()}
            self.next_sweep = max(self.next_sweep, 2 * len(self.known))

    def has(self, tensor: torch.Tensor) -> bool:
        whole = tensor if tensor._base is None else tensor._base
        is_trained = whole.requires_grad and whole.is_leaf
        return (
            is_trained or isinstance(whole, torch.nn.Parameter) or storage_of(tensor) in self.known
        )
