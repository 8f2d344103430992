"""The user's batches, without end: from their own DataLoader, or from their dataset in ours."""

import copy
from collections.abc import Generator, Iterator, Sized
from typing import Any

import torch
from torch.utils.data import DataLoader, IterableDataset
from torch.utils.data.dataloader import _BaseDataLoaderIter

from ..errors import MistakeError
from ..nested import batch_size_of
from . import lightning


class Shuffles:
    """One epoch after another, with no pause between them for the workers to restart."""

    def __init__(self, size: int) -> None:
        self.size = size

    def __iter__(self) -> Iterator[int]:
        generator = torch.Generator().manual_seed(torch.initial_seed())
        while True:
            yield from torch.randperm(self.size, generator=generator).tolist()


def default_loader(dataset: Any, batch_size: int, device: torch.device) -> DataLoader:
    sampler = None
    if not isinstance(dataset, IterableDataset):
        if not hasattr(dataset, "__getitem__") or not hasattr(dataset, "__len__"):
            raise MistakeError(
                "`dataset` must be a DataLoader or an IterableDataset, or have __getitem__ and "
                "__len__"
            )
        if len(dataset) == 0:
            raise MistakeError("`dataset` is empty")
        sampler = Shuffles(len(dataset))
    return DataLoader(
        dataset, batch_size, sampler=sampler, pin_memory=device.type == "cuda", drop_last=True
    )


class Data:
    def __init__(self, source: Any, collate: Any, batch_size: int, device: torch.device) -> None:
        is_dataset = hasattr(source, "__getitem__") or hasattr(source, "__iter__")
        if isinstance(source, type) or (callable(source) and not is_dataset):
            source = source()
        if lightning.is_data_module(source):
            source = lightning.loader_of(source)
        self.is_own_loader = isinstance(source, DataLoader)
        # A copy, since its settings are about to change. It keeps the loader's class.
        self.loader = (
            copy.copy(source) if self.is_own_loader else default_loader(source, batch_size, device)
        )
        if collate is not None:
            self.loader.collate_fn = collate
        # None where a batch sampler or the dataset decides, so that only the batches can tell.
        self.batch_size: int | None = self.loader.batch_size
        self.epochs_begun = 0
        self.counts_by_first_dimension = self.batch_size is None

    def size_of(self, batch: Any) -> int:
        """An epoch's last batch may be short. The first dimension tells, once it has been right."""
        seen = batch_size_of(batch)
        self.counts_by_first_dimension |= seen == self.batch_size
        if self.counts_by_first_dimension or self.batch_size is None:
            return min(seen, self.batch_size or seen)
        sampler = self.loader.sampler
        return min(self.batch_size, len(sampler)) if isinstance(sampler, Sized) else self.batch_size

    def with_workers(self, workers: int, prefetch: int) -> DataLoader:
        """A DataLoader refuses some changes once it is made, so they go into its fields."""
        loader = copy.copy(self.loader)
        fields = vars(loader)
        fields |= {"num_workers": workers, "prefetch_factor": prefetch if workers else None}
        fields["_iterator"] = None
        if workers == 0:
            fields |= {"timeout": 0, "persistent_workers": False}
        elif not self.is_own_loader or self.loader.num_workers == 0:  # the workers are our idea
            fields["persistent_workers"] = True
        # A subclass may keep an iterator started with the old settings, as ultralytics does.
        for name, value in list(fields.items()):
            if isinstance(value, _BaseDataLoaderIter):
                fields[name] = DataLoader.__iter__(loader)
        return loader

    def batches(self, workers: int, prefetch: int = 2) -> Generator[Any, None, None]:
        """Closing it ends the workers."""
        loader = self.with_workers(workers, prefetch)
        while True:
            self.epochs_begun += 1
            is_empty = True
            for batch in loader:
                is_empty = False
                yield batch
            if is_empty:
                raise MistakeError("`dataset` ends before it fills a batch")
