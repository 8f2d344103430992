"""Counts what a model is made of, and how much arithmetic it does."""

import bisect
import math
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode

from ..errors import describe
from ..events.torch_tensors import is_ordinary
from ..ranges import modules
from . import batches, formulas
from .trainer import Trainer
from .weights import weightless


def describe_parameters(trainer: Trainer) -> list[dict[str, Any]]:
    with_statistics = trainer.state.param("statistics")
    described = []
    for name, tensor in trainer.parts.parameters().items():
        facts = {
            "name": name,
            "shape": list(tensor.shape),
            "dtype": str(tensor.dtype).removeprefix("torch."),
            "count": tensor.numel(),
            "is_trained": tensor.requires_grad,
        }
        if (
            with_statistics
            and tensor.numel() > 0
            and not tensor.is_complex()
            and is_ordinary(tensor)
        ):
            numbers = tensor.detach().cpu().double()
            moments = {"mean": numbers.mean().item(), "deviation": numbers.std(correction=0).item()}
            facts |= {key: value for key, value in moments.items() if math.isfinite(value)}
        described.append(facts)
    return described


class Count(TorchDispatchMode):  # type: ignore[misc]
    """Of multiply-adds. A backward op belongs to the module that made its autograd node."""

    def __init__(self) -> None:
        super().__init__()
        self.by_module: dict[str, float] = defaultdict(float)
        self.by_op: dict[str, float] = defaultdict(float)
        self.by_convention: set[str] = set()
        self.without_formula: set[str] = set()
        self.open = [""]
        self.changes = [(0, "")]  # the module that makes the nodes from each number on

    def enter(self, path: str) -> None:
        self.open.append(path)
        self.changes.append((torch._C._autograd._get_sequence_nr(), path))

    def leave(self) -> None:
        self.open.pop()
        self.changes.append((torch._C._autograd._get_sequence_nr(), self.open[-1]))

    def module(self) -> str:
        node = torch._C._current_autograd_node()
        if node is None or len(self.open) > 1:  # a checkpoint runs its forward pass again
            return self.open[-1]
        after = bisect.bisect(self.changes, node._sequence_nr(), key=lambda change: change[0])
        return self.changes[after - 1][1]

    def __torch_dispatch__(self, op: Any, _types: Any, args: Any = (), keywords: Any = None) -> Any:
        result = op(*args, **(keywords or {}))
        name = op._schema.name
        if (cost := formulas.multiply_adds(op, args, result)) is not None:
            self.by_module[self.module()] += cost
            self.by_op[name] += cost
        elif formulas.does_arithmetic(op):
            is_free = formulas.is_free_by_convention(op)
            (self.by_convention if is_free else self.without_formula).add(name)
        return result

    def facts(self, divisor: float = 1) -> dict[str, Any]:
        return {
            "by_module": {name: cost / divisor for name, cost in self.by_module.items()},
            "by_op": {name: cost / divisor for name, cost in self.by_op.items()},
            "by_convention": sorted(self.by_convention),
            "without_formula": sorted(self.without_formula),
        }


@contextmanager
def as_written(trainer: Trainer, is_weightless: bool) -> Iterator[None]:
    """The model uncompiled and unfused, and if asked on the meta device, with no arithmetic."""
    parts = trainer.parts
    with ExitStack() as scope:
        if "torch._dynamo" in sys.modules and hasattr(torch.compiler, "set_stance"):
            scope.enter_context(torch.compiler.set_stance("force_eager"))
        scope.enter_context(torch.jit.optimized_execution(False))
        attention = torch.backends.mha
        scope.callback(attention.set_fastpath_enabled, attention.get_fastpath_enabled())
        attention.set_fastpath_enabled(False)
        if is_weightless:
            scope.enter_context(weightless(parts.model))
            scope.callback(setattr, parts, "device", parts.device)
            parts.device = torch.device("meta")
        yield


def first_line(error: Exception) -> str:
    return describe(error).splitlines()[0][:200]


class Counting:
    def __init__(self, trainer: Trainer) -> None:
        self.trainer = trainer
        self.has_run = False
        self.size = 1.0  # of the last batch

    def attempt(self, run: Callable[[Any], None], size: int | None, is_weightless: bool) -> Count:
        count = Count()
        with as_written(self.trainer, is_weightless):
            given = batches.example(self.trainer, size)
            self.size = given.size
            hooks = modules.follow(self.trainer.parts.model, count.enter, count.leave)
            try:
                with count:
                    run(given.all[0])
            finally:
                for hook in hooks:
                    hook.remove()
        return count

    def count(self, run: Callable[[Any], None], size: int | None) -> Count:
        try:
            return self.attempt(run, size, is_weightless=True)
        except Exception as error:
            count = self.attempt(run, size, is_weightless=False)
            if not self.has_run:
                self.trainer.state.note(
                    f"the model was really run, since with shapes alone: {first_line(error)}"
                )
            self.has_run = True
            return count

    def forward(self) -> dict[str, Any]:
        self.trainer.parts.model.eval()
        try:
            return self.count(self.trainer.infer, 1).facts()
        except Exception as error:
            whole = self.count(self.trainer.infer, None)
            self.trainer.state.note(
                f"the forward pass is that of a batch of {self.size:.0f}, divided, since one of 1 "
                f"failed: {first_line(error)}"
            )
            return whole.facts(divisor=self.size)

    def step(self) -> dict[str, Any] | None:
        try:
            self.trainer.make_trainable()
            return self.count(
                lambda batch: self.trainer.surrogate_forward(batch).backward(), None
            ).facts()
        except Exception as error:
            self.trainer.state.note(f"a training step isn't counted: {first_line(error)}")
            return None


def count_passes(trainer: Trainer) -> dict[str, Any]:
    trainer.stop_annotating_modules()
    counting = Counting(trainer)
    passes = {"forward": counting.forward(), "step": counting.step()}
    return {**passes, "batch": round(counting.size), "has_run": counting.has_run}
