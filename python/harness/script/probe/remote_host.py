"""Stands in for the worker's Host, so that the checkers there get this process's events."""

import ctypes
import math
from collections.abc import Sequence

import torch

from ... import abi
from ...host import Tensor
from ..messages import Compilation, Event, Read, Shape
from .trainer import Trainer


def shape_of(tensor: Tensor) -> Shape:
    return Shape(tensor.dtype, list(map(int, tensor.shape)), tensor.is_parameter, bool(tensor.read))


def bytes_of(tensor: Tensor) -> bytes | None:
    try:
        address, _owner = tensor.read() if tensor.read else (0, None)
    except Exception:
        return None
    return ctypes.string_at(
        address, math.prod(tensor.shape) * getattr(torch, tensor.dtype).itemsize
    )


class RemoteHost:
    def __init__(self, trainer: Trainer) -> None:
        self.trainer = trainer

    def wants(self, kinds: int) -> bool:
        """A spawned loader's worker has a probe too, and no step for its ops to belong to."""
        return bool(self.trainer.events & kinds) and torch.utils.data.get_worker_info() is None

    def publish(
        self,
        kind: int,
        name: str,
        scope: str = "",
        *,
        phase: str = "",
        cause: str = "",
        seconds: float = 0,
        inputs: Sequence[Tensor] = (),
        outputs: Sequence[Tensor] = (),
    ) -> None:
        trainer = self.trainer
        if kind == abi.COMPILE:
            trainer.step.compilations.append(Compilation(scope, cause, seconds))
        if not self.wants(kind) or trainer.is_waiting:
            return
        if phase == "forward" and trainer.timeline.phase == "optimizer":
            phase = "optimizer"
        shapes = [*map(shape_of, inputs)], [*map(shape_of, outputs)]
        event = Event(kind, name, scope, phase, cause, seconds, *shapes)
        trainer.link.send(event)
        while event.awaits_reads() and (answer := trainer.link.receive()) is not None:
            if isinstance(answer, Read):
                trainer.link.send(bytes_of((*inputs, *outputs)[answer.tensor]))
            else:
                trainer.obey(answer)
