"""A model that has shapes and no numbers, on which ops do no arithmetic."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import torch


@contextmanager
def weightless(model: torch.nn.Module) -> Iterator[None]:
    """Puts its parameters and buffers on the meta device for a while. Tied ones stay tied.

    Whatever its modules keep meanwhile, such as a table made at first use, is forgotten too.
    """
    twins: dict[int, torch.Tensor] = {}
    with ExitStack() as undo:
        for module in model.modules():
            for holder in (vars(module), *vars(module).values()):
                if isinstance(holder, dict | list):
                    undo.callback(refill, holder, holder.copy())
            for table in (module._parameters, module._buffers):
                for name, tensor in list(table.items()):
                    if tensor is not None and not tensor.is_meta:
                        table[name] = twins.setdefault(id(tensor), twin_of(tensor))
                        undo.callback(table.__setitem__, name, tensor)  # TorchScript's is no dict
        yield


def refill(holder: Any, content: Any) -> None:
    holder.clear()
    (holder.update if isinstance(holder, dict) else holder.extend)(content)


def twin_of(tensor: torch.Tensor) -> torch.Tensor:
    empty = torch.empty_like(tensor, device="meta")
    if isinstance(tensor, torch.nn.Parameter):
        return torch.nn.Parameter(empty, tensor.requires_grad)
    return empty
