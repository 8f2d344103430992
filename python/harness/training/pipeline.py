"""A started loader, whose workers deliver a batch each and then fall silent together."""

import time
from types import TracebackType
from typing import Any

from .. import abi, ranges
from ..errors import describe
from ..nested import shapes_in
from .trainer import Trainer


class Pipeline:
    """As a context, it reports on what it loaded and ends its workers."""

    def __init__(self, trainer: Trainer, is_the_loop: bool) -> None:
        self.state = state = trainer.state
        self.data = trainer.data
        workers = state.param("workers")
        self.workers: int = 0 if state.is_serial() else workers
        self.prefetch: int = state.param("prefetch")
        self.batches_a_step = state.param("accumulate") if is_the_loop else 1
        self.items = self.count = 0
        trainer.facts["has_real_batches"] = True
        if self.data.is_own_loader:
            trainer.facts["own_workers"] = self.data.loader.num_workers
            self.say_what_differs(is_the_loop)

        self.source = self.data.batches(self.workers, self.prefetch)
        began = time.perf_counter()
        self.first = self.start(may_skip=not is_the_loop)
        state.counter("first_batch", time.perf_counter() - began, "s", abi.LOWER)
        self.shapes = {shapes_in(self.first)}

    def say_what_differs(self, is_the_loop: bool) -> None:
        own = self.data.loader
        changes = []
        if own.num_workers != self.workers:
            changes.append(
                f"num_workers={own.num_workers}, and this ran with workers: {self.workers}"
            )
        if own.num_workers and self.workers and own.prefetch_factor != self.prefetch:
            changes.append(
                f"prefetch_factor={own.prefetch_factor}, and this ran with "
                f"prefetch: {self.prefetch}"
            )
        for change in changes:
            say = self.state.warn if is_the_loop else self.state.note
            say(f"your DataLoader has {change}", "replaced")

    def start(self, may_skip: bool) -> Any:
        try:
            return self.next()
        except Exception as error:
            if not may_skip or self.workers > 0 or self.data.loader.num_workers == 0:
                raise
            # Such as one whose worker_init_fn opens its files. With workers, the error would stand.
            cause = describe(error).splitlines()[0]
            self.state.skip(f"your DataLoader doesn't work without its workers: {cause}")

    def next(self) -> Any:
        ranges.poll()
        batch = next(self.source)
        ranges.poll()
        self.items += self.data.size_of(batch)
        self.count += 1
        return batch

    def next_noted(self) -> Any:
        """Before the timing, which must know by then whether the batches differ."""
        batch = self.next()
        self.shapes.add(shapes_in(batch))
        return batch

    def empty_queue(self) -> None:
        """Takes what was loaded ahead, which would come faster than the loader can keep up."""
        for _ in range(self.workers * (self.prefetch + 1)):
            self.next_noted()

    def __enter__(self) -> "Pipeline":
        return self

    def __exit__(self, kind: type | None, _error: object, _trace: TracebackType | None) -> None:
        self.source.close()
        if kind is not None:
            return
        size = self.items / self.count
        self.state.counter("batch", size)
        self.state.throughput("items", size * self.batches_a_step)
        own = self.data.loader
        restarts = own.num_workers > 0 and not own.persistent_workers
        if restarts and self.workers > 0 and self.data.epochs_begun > 1:
            self.state.note(
                "your DataLoader starts its workers again for each epoch, and some of these times "
                "include that; persistent_workers=True would spare it",
                "epochs",
            )
