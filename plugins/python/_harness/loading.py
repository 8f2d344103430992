"""The user's dataset in PyTorch's DataLoader, without end."""

import cProfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from types import CodeType
from typing import Any

import torch
from torch.utils.data import DataLoader, IterableDataset

from _harness.errors import MistakeError


class Shuffles:
    """One epoch after another, with no pause between them for the workers to restart."""

    def __init__(self, size: int) -> None:
        self.size = size

    def __iter__(self) -> Iterator[int]:
        generator = torch.Generator().manual_seed(torch.initial_seed())
        while True:
            yield from torch.randperm(self.size, generator=generator).tolist()


class Data:
    def __init__(self, dataset: Any, collate: Any, batch_size: int, device: torch.device) -> None:
        is_dataset = hasattr(dataset, "__getitem__") or hasattr(dataset, "__iter__")
        if isinstance(dataset, type) or (callable(dataset) and not is_dataset):
            dataset = dataset()
        if isinstance(dataset, DataLoader):
            dataset, collate = dataset.dataset, collate or dataset.collate_fn
        self.dataset = dataset
        self.options: dict[str, Any] = {
            "batch_size": batch_size,
            "collate_fn": collate,
            "pin_memory": device.type == "cuda",
            "drop_last": True,
        }
        if isinstance(dataset, IterableDataset):
            return
        if not hasattr(dataset, "__getitem__") or not hasattr(dataset, "__len__"):
            raise MistakeError(
                "`dataset` needs __getitem__ and __len__, or to be an IterableDataset"
            )
        if len(dataset) == 0:
            raise MistakeError("`dataset` is empty")
        self.options["sampler"] = Shuffles(len(dataset))

    def batches(self, workers: int, prefetch: int) -> Iterator[Any]:
        parallel = {"num_workers": workers, "prefetch_factor": prefetch, "persistent_workers": True}
        loader = DataLoader(self.dataset, **self.options, **(parallel if workers else {}))
        while True:
            is_empty = True
            for batch in loader:
                is_empty = False
                yield batch
            if is_empty:
                raise MistakeError("`dataset` ends before it fills a batch")

    def profile(self) -> list[tuple[str, float]]:
        """Each function's own seconds in one batch, loaded in this process."""
        batches = self.batches(workers=0, prefetch=0)
        next(batches)
        profiler = cProfile.Profile()
        profiler.runcall(next, batches)
        times: dict[str, float] = defaultdict(float)
        for entry in profiler.getstats():
            if isinstance(entry.code, str):
                continue
            times[place_of(entry.code)] += entry.inlinetime
            for call in entry.calls or []:
                if isinstance(call.code, str):  # built in, so only its caller says where it is
                    name = call.code.strip("<>").removeprefix("built-in method ")
                    times[f"{name}, called by {place_of(entry.code)}"] += call.inlinetime
        return list(times.items())


def place_of(code: CodeType) -> str:
    name = getattr(code, "co_qualname", code.co_name)  # with its class, from Python 3.11 on
    return f"{name} ({Path(code.co_filename).name}:{code.co_firstlineno})"
