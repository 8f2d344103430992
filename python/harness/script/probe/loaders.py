"""Wraps DataLoader, in the training process and in its workers. Its iterators keep their types."""

import time
from collections.abc import Callable, Sized
from pathlib import Path
from typing import Any

import torch
from torch.utils.data import DataLoader, get_worker_info
from torch.utils.data._utils import fetch
from torch.utils.data.dataloader import _BaseDataLoaderIter

from ...places import is_users, users_line
from ..messages import EPOCH, FETCH, NO_GRAD, SCRIPT, TRAIN, Loader, Loading
from .experiments import Experiment
from .padding import PaddingCounter
from .sampler import Sampler
from .trainer import Trainer
from .wrapping import wrap

SENDS_EVERY = 0.05  # seconds, in a worker


def name_of(dataset: Any) -> str:
    is_counted = isinstance(dataset, Sized) and not isinstance(
        dataset, torch.utils.data.IterableDataset
    )
    return f"{type(dataset).__name__} {len(dataset) if is_counted else ''}"


def place_of(function: Any) -> str:
    function = getattr(function, "data_collator", function)  # inside Trainer's own
    code = getattr(function, "__code__", None)
    is_theirs = code and is_users(code.co_filename)
    return f"{Path(code.co_filename).name}:{code.co_firstlineno}" if code and is_theirs else ""


class LoaderHooks:
    """A loader goes by its dataset, since Lightning and Accelerate make the user's anew."""

    def __init__(self, trainer: Trainer, experiment: Experiment, padding: PaddingCounter) -> None:
        self.trainer, self.experiment, self.padding = trainer, experiment, padding
        self.places: dict[int, str] = {}
        self.worker: WorkerProbe | None = None
        wrap(DataLoader, "__init__", self.construct)
        wrap(DataLoader, "__iter__", self.begin_epoch)
        # ultralytics' subclass has an __iter__ of its own, which calls this.
        wrap(DataLoader, "_get_iterator", self.begin_epoch)
        wrap(_BaseDataLoaderIter, "__next__", self.take_batch)
        if trainer.settings.samples_stacks:
            for fetcher in (fetch._MapDatasetFetcher, fetch._IterableDatasetFetcher):
                wrap(fetcher, "fetch", self.fetch)

    def construct(
        self, init: Callable[..., None], loader: Any, /, *args: Any, **keywords: Any
    ) -> None:
        init(loader, *args, **keywords)
        self.places.setdefault(id(loader.dataset), users_line())

    def is_timed(self) -> bool:
        return self.trainer.is_here() and self.trainer.timeline.phase == SCRIPT

    def enter(self, phase: str, dataset: Any) -> int:
        mode = TRAIN if torch.is_grad_enabled() else NO_GRAD
        return self.trainer.timeline.enter(phase, mode, id(dataset))

    def begin_epoch(self, begin: Callable[[Any], Any], loader: Any) -> Any:
        if not self.is_timed() or get_worker_info():
            return begin(loader)
        dataset = loader.dataset
        place = self.places.get(id(dataset)) or users_line()
        facts = Loader(place, place_of(loader.collate_fn), name_of(dataset))
        self.experiment.before_epoch(loader, facts.place)
        facts.workers, facts.is_persistent = loader.num_workers, loader.persistent_workers
        facts.queue = loader.num_workers * (loader.prefetch_factor or 0)
        known = self.trainer.facts.loaders
        known[id(dataset)] = facts
        if len(known) > 64:  # a script may make a dataset for each step
            del known[next(iter(known))]
        depth = self.enter(EPOCH, dataset)
        try:
            return begin(loader)
        finally:
            self.trainer.timeline.leave(depth)

    def take_batch(self, take: Callable[[Any], Any], batches: Any) -> Any:
        if not self.is_timed() or get_worker_info():
            return take(batches)
        timeline, step = self.trainer.timeline, self.trainer.step
        # With workers, an epoch's first batch waits for them to start, and for an empty queue.
        is_cold = batches._num_workers > 0 and batches._num_yielded == 0
        depth = self.enter(EPOCH if is_cold else FETCH, batches._dataset)
        cpu_time = time.thread_time()
        try:
            batch = self.experiment.take_batch(take, batches)
            if torch.is_grad_enabled():
                self.padding.count(batch)
            return batch
        except StopIteration:
            timeline.rename(EPOCH)
            raise
        finally:
            step.loading_cpu_seconds += time.thread_time() - cpu_time
            timeline.leave(depth)

    def fetch(self, load: Callable[..., Any], fetcher: Any, indices: Any) -> Any:
        if get_worker_info() is None:
            return load(fetcher, indices)
        if self.worker is None:
            self.worker = WorkerProbe(self.trainer, name_of(fetcher.dataset))
        return self.worker.fetch(load, fetcher, indices)


class WorkerProbe:
    def __init__(self, trainer: Trainer, dataset: str) -> None:
        self.link, self.dataset = trainer.link, dataset
        self.phase = ""
        self.sampler = Sampler(trainer.thread, lambda: self.phase)
        self.sampler.hasten_handover(True)
        self.sampler.start()
        self.seconds = self.cpu_seconds = self.sent_at = 0.0

    def fetch(self, load: Callable[..., Any], fetcher: Any, indices: Any) -> Any:
        if self.phase:  # a dataset that has a loader of its own
            return load(fetcher, indices)
        start, cpu_time = time.monotonic(), time.thread_time()
        self.phase = FETCH
        try:
            return load(fetcher, indices)
        finally:
            self.phase = ""
            now = time.monotonic()
            self.seconds += now - start
            self.cpu_seconds += time.thread_time() - cpu_time
            if now > self.sent_at + SENDS_EVERY:
                samples, stacks = self.sampler.take(), self.sampler.stacks.take_new()
                self.link.send(
                    Loading(self.dataset, now, self.seconds, self.cpu_seconds, samples, stacks)
                )
                self.seconds, self.cpu_seconds, self.sent_at = 0, 0, now
