"""What the stages without a running loader are given: real batches, or else an example."""

import contextlib
import copy
import itertools
import statistics
import time
from collections.abc import Iterator, MutableMapping
from dataclasses import dataclass
from typing import Any

from ..errors import MistakeError, describe
from ..nested import batch_size_of, cut, shapes_in, tensors_in
from .inputs import make_arguments
from .parts import Given
from .trainer import Trainer

# Batches that differ in shape differ in cost, so it takes more of them to stand for the dataset.
ALIKE_LIMITS = (8, 1.0)  # batches, and seconds of loading
UNLIKE_LIMITS = (32, 3.0)
MOST_BYTES = 512 << 20


@dataclass
class Batches:
    """Ready on the device."""

    all: list[Any]
    size: float  # their mean
    vary: bool = False

    def without_end(self) -> Iterator[Any]:
        """A step may take its batch apart, as with `labels = batch.pop("labels")`."""
        source = itertools.cycle(self.all)
        return map(copy.copy, source) if isinstance(self.all[0], MutableMapping | list) else source


def example(trainer: Trainer, size: int | None = None) -> Batches:
    """`size` replaces its own."""
    state, parts = trainer.state, trainer.parts
    wanted = state.param("batch")
    if trainer.input is not None:
        arguments = make_arguments(
            trainer.input,
            state.param("unpack"),
            size or wanted,
            parts.device,
            trainer.usable_memory,
        )
        given = Given(arguments, parts.example() if parts.has("batch") else arguments)
        return Batches([given], batch_size_of(arguments))
    if parts.has("batch"):
        own_size = parts.own_size or 1
        if size is None and wanted not in (None, own_size):
            state.warn(
                f"'batch' is {wanted}, but this ran on the function's example of {own_size}; have "
                "it take `batch_size`",
                "batch",
            )
        return Batches([parts.example(size)], size or own_size)
    if not parts.has("dataset"):
        raise MistakeError(
            f"{parts.label} must return an example `batch` or a `dataset`, unless the suite gives "
            "'input'"
        )
    (batch,) = load(trainer, most=1)
    own_size = batch_size_of(batch)
    return Batches([parts.transfer(cut(batch, own_size, size or own_size))], size or own_size)


def load(trainer: Trainer, most: int | None = None) -> list[Any]:
    """The loader's first batches, on the host."""
    loaded: list[Any] = []
    shapes = set()
    held = 0
    # A loader that has workers may not work without one.
    with contextlib.closing(
        trainer.data.batches(min(1, trainer.data.loader.num_workers))
    ) as source:
        began = None
        for batch in itertools.islice(source, most):
            began = began or time.monotonic()
            loaded.append(batch)
            shapes.add(shapes_in(batch))
            held += sum(tensor.numel() * tensor.element_size() for tensor in tensors_in(batch))
            count, seconds = UNLIKE_LIMITS if len(shapes) > 1 else ALIKE_LIMITS
            if len(loaded) >= count or time.monotonic() - began > seconds or held > MOST_BYTES:
                break
    return loaded


def spread_by_size(loaded: list[Any]) -> list[Any]:
    """So that any few in a row cost about the mean. Multiples of the golden ratio spread evenly."""
    by_size = sorted(loaded, key=lambda batch: sum(one.numel() for one in tensors_in(batch)))
    places = sorted(range(len(loaded)), key=lambda place: place * 0.618034 % 1)
    placed = dict(zip(places, by_size, strict=True))
    return [placed[place] for place in range(len(loaded))]


def real_or_example(trainer: Trainer) -> Batches:
    state, parts = trainer.state, trainer.parts
    if not state.param("real_batches") or trainer.input is not None or not parts.has("dataset"):
        return example(trainer)
    try:
        loaded = load(trainer)
    except Exception as error:
        if not parts.has("batch"):
            raise
        cause = describe(error).splitlines()[0]
        state.warn(
            f"this ran on the example batch, as the dataset didn't load: {cause}", "replaced"
        )
        return example(trainer)
    trainer.facts["has_real_batches"] = True
    size = statistics.fmean(map(trainer.data.size_of, loaded))
    vary = len(set(map(shapes_in, loaded))) > 1
    if vary:  # each process goes on where the last one stopped
        loaded = spread_by_size(loaded)
        start = state.iterations_before() % len(loaded)
        loaded = loaded[start:] + loaded[:start]
    return Batches([parts.transfer(batch) for batch in loaded], size, vary)
