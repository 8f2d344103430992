"""The changes that `harness profile --try` makes to a running script."""

import copy
import random
import sys
from collections.abc import Callable, MutableMapping
from functools import partial
from typing import Any

import torch
from torch.utils._pytree import tree_map_only

from ...imports import after_import
from ..messages import Optimizer
from ..sizing import threads_for, workers_for
from . import resources
from .padding import named_tensors
from .trainer import Trainer


class Experiment:
    """The hooks call these. As they stand, they change nothing."""

    def __init__(self, trainer: Trainer) -> None:
        self.trainer = trainer
        self.facts = trainer.facts

    def forward(self, call: Callable[..., Any], module: Any, args: Any, keywords: Any) -> Any:
        return call(module, *args, **keywords)

    def before_epoch(self, loader: Any, place: str) -> None:
        pass

    def take_batch(self, take: Callable[[Any], Any], batches: Any) -> Any:
        return take(batches)

    def before_first_step(self, optimizer: Any, described: Optimizer) -> None:
        pass

    def after_step(self) -> None:
        pass

    def made(self, change: str, place: str) -> None:
        if not self.facts.change:
            self.facts.change, self.facts.change_place, self.facts.refusal = change, place, ""

    def refuse(self, reason: str) -> None:
        if not self.facts.change:
            self.facts.refusal = reason


def fresh_containers(batch: Any) -> Any:
    """Scripts take keys out of their batches, and put others in."""
    if isinstance(batch, MutableMapping):
        copied = copy.copy(batch)
        for key in batch:
            copied[key] = fresh_containers(batch[key])
        return copied
    return type(batch)(map(fresh_containers, batch)) if type(batch) in (list, tuple) else batch


class CachedInput(Experiment):
    """Keeps a loader's first batches, and hands those out again. An epoch keeps its length."""

    ALIKE, VARYING = 4, 32  # batches, by whether their shapes differ

    def __init__(self, trainer: Trainer) -> None:
        super().__init__(trainer)
        self.caches: dict[int, list[Any]] = {}
        self.lengths: dict[int, int] = {}  # of the epochs
        self.full: set[int] = set()
        self.is_filling = False
        self.turn = 0
        self.refuse("the script takes no batch from a DataLoader")

    def before_epoch(self, loader: Any, place: str) -> None:
        if self.caches_for(loader):
            self.made("a loader that costs nothing, which is the most that any could gain", place)
            vars(loader).update(num_workers=0, persistent_workers=False, timeout=0)

    def caches_for(self, loader: Any) -> bool:
        """Not for a validation, which would never end if its loader had no length."""
        key = id(loader.dataset)
        try:
            length = len(loader)
        except (TypeError, NotImplementedError):
            length = self.lengths.get(key, sys.maxsize if self.trainer.count == 0 else 0)
        if length and torch.is_grad_enabled():
            self.lengths[key] = length
        return key in self.lengths

    def take_batch(self, take: Callable[[Any], Any], batches: Any) -> Any:
        key = id(batches._dataset)
        if key not in self.lengths:
            return take(batches)
        cache = self.caches.setdefault(key, [])
        if key not in self.full:
            self.is_filling = True
            cache.append(take(batches))
            shapes = {tuple(one.shape for _, one in named_tensors(batch)) for batch in cache}
            if len(cache) >= (self.ALIKE if len(shapes) == 1 else self.VARYING):
                self.full.add(key)
            return fresh_containers(cache[-1])
        if batches._num_yielded >= self.lengths[key]:
            raise StopIteration
        batches._num_yielded += 1
        self.turn += 1
        return fresh_containers(cache[self.turn % len(cache)])

    def after_step(self) -> None:
        self.facts.is_changing = self.is_filling and self.full != set(self.caches)
        self.is_filling = False


class Workers(Experiment):
    def __init__(self, trainer: Trainer) -> None:
        super().__init__(trainer)
        self.refuse("the script takes no batch from a DataLoader")

    def before_epoch(self, loader: Any, place: str) -> None:
        if vars(loader).get("_has_tried_workers"):
            return
        count = workers_for(self.facts.cpus, resources.ranks()[1], loader.num_workers)
        if isinstance(loader.dataset, torch.utils.data.IterableDataset) and not loader.num_workers:
            self.refuse(
                "each worker would repeat the whole IterableDataset, unless it shards itself"
            )
        elif count == loader.num_workers and loader.persistent_workers:
            self.refuse(f"it has {count} persistent workers already, which suits its CPUs")
        else:
            self.made(f"DataLoader(num_workers={count}, persistent_workers=True)", place)
            vars(loader).update(num_workers=count, persistent_workers=True, _has_tried_workers=True)
            loader.prefetch_factor = loader.prefetch_factor or 2


def is_trainable(module: Any) -> bool:
    return any(one.requires_grad for one in module.parameters())


class MixedPrecision(Experiment):
    """In bfloat16, which needs no GradScaler. The script's own code still gets float32."""

    def __init__(self, trainer: Trainer) -> None:
        super().__init__(trainer)
        self.refuse("the script calls no nn.Module outside torch.compile")

    def forward(self, call: Callable[..., Any], module: Any, args: Any, keywords: Any) -> Any:
        weight = next(module.parameters(), None)
        if weight is None:
            return call(module, *args, **keywords)
        device = weight.device.type
        if self.facts.uses_autocast or weight.dtype != torch.float32:
            self.refuse("the script uses autocast already, or its weights aren't float32")
            return call(module, *args, **keywords)
        self.made(f'with torch.autocast("{device}", torch.bfloat16)', self.facts.forward_place)
        with torch.autocast(device, torch.bfloat16):
            output = call(module, *args, **keywords)
        return tree_map_only(
            torch.Tensor, lambda one: one.float() if one.dtype == torch.bfloat16 else one, output
        )


class Compile(Experiment):
    def __init__(self, trainer: Trainer) -> None:
        super().__init__(trainer)
        self.compiled: dict[int, Any] = {}  # each keeps its module, and so its id
        self.refuse("the script calls no nn.Module outside torch.compile")

    def forward(self, call: Callable[..., Any], module: Any, args: Any, keywords: Any) -> Any:
        is_new = self.trainer.count == 0 and id(module) not in self.compiled
        if is_new and torch.is_grad_enabled() and is_trainable(module):
            if any(
                hasattr(one, "_orig_mod") or one._compiled_call_impl for one in module.modules()
            ):
                self.refuse("the model is compiled already")
            else:
                self.made("model = torch.compile(model)", self.facts.forward_place)
                self.compiled[id(module)] = torch.compile(module)
        return self.compiled.get(id(module), partial(call, module))(*args, **keywords)


class Fused(Experiment):
    def before_first_step(self, optimizer: Any, described: Optimizer) -> None:
        if not described.could_be_fused:
            state = "is fused already" if "fused" in optimizer.defaults else "has no fused form"
            self.refuse(f"{described.name} {state}")
            return
        self.made(f"{described.name}(..., fused=True)", described.place)
        for group in optimizer.param_groups:
            group.update(fused=True, foreach=None)
        for weight, state in optimizer.state.items():  # of a run that was resumed
            if isinstance(state.get("step"), torch.Tensor):
                state["step"] = state["step"].to(weight.device, torch.float32)


class Threads(Experiment):
    def after_step(self) -> None:
        if self.trainer.count > 0:
            return
        facts = self.facts
        facts.local_ranks, facts.threads = resources.ranks()[1], torch.get_num_threads()
        count, place = threads_for(facts), facts.threads_place or facts.forward_place
        if count == facts.threads:
            self.refuse(f"its number of threads, {count}, suits its CPUs and workers already")
            return
        self.made(f"torch.set_num_threads({count})", place)
        torch.set_num_threads(count)


EXPERIMENTS: dict[str, type[Experiment]] = {
    "": Experiment,
    "input": CachedInput,
    "workers": Workers,
    "amp": MixedPrecision,
    "compile": Compile,
    "fused": Fused,
    "threads": Threads,
}


def experiment_named(name: str, trainer: Trainer) -> Experiment:
    if (
        trainer.settings.redirects
    ):  # so that their losses can be compared; the script's own seed wins
        seed = resources.ranks()[0]
        torch.manual_seed(seed)
        random.seed(seed)
        after_import("numpy.random", lambda numpy_random: numpy_random.seed(seed))
    return EXPERIMENTS[name](trainer)
