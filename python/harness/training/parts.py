"""What a model's function returned, checked, with the defaults filled in."""

import random
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import torch

from ..errors import MistakeError
from ..functions import Function, suggestion
from ..nested import batch_size_of, cut, moved
from ..state import State
from . import lightning

CALLABLES = ["forward", "loss", "prepare", "collate", "step"]
KEYS = ["model", "batch", "dataset", "optimizer", *CALLABLES]
DEFAULT_BATCH, DEFAULT_IMGSZ = 4, 128


def checked(parts: Any, label: str) -> dict[str, Any]:
    if isinstance(parts, torch.nn.Module):
        return {"model": parts}
    if not isinstance(parts, Mapping):
        raise MistakeError(
            f"{label} must return a dict with `model` and `batch`, not {type(parts)}"
        )
    given = {key: value for key, value in parts.items() if value is not None}
    for key, value in given.items():
        if key not in KEYS:
            raise MistakeError(
                f"{label} returned the unknown key '{key}'{suggestion(str(key), KEYS)}"
            )
        if key in CALLABLES and not callable(value):
            raise MistakeError(f"the `{key}` that {label} returned isn't callable")
    if not isinstance(given.get("model"), torch.nn.Module):
        raise MistakeError(f"{label} must return a torch.nn.Module as `model`")
    return given


@dataclass
class Given:
    """The suite's `input`, and what the user's `loss` and `step` take for the batch."""

    arguments: list[Any] | dict[str, Any]
    batch: Any


def own(batch: Any) -> Any:
    return batch.batch if isinstance(batch, Given) else batch


def default_forward(model: torch.nn.Module, batch: Any) -> Any:
    if isinstance(batch, Mapping):
        return model(**batch)
    return model(batch if isinstance(batch, torch.Tensor) else batch[0])


def offer_parameters(state: State, function: Function, device: torch.device) -> None:
    """A parameter that the function has no room for stays unread, so the user is told."""
    offers = (
        ("batch_size", "batch", DEFAULT_BATCH),
        ("imgsz", "imgsz", DEFAULT_IMGSZ),
        ("data", "data", None),
    )
    for name, parameter, fallback in offers:
        if not function.takes(name):
            continue
        if (value := state.param(parameter)) is not None:
            function.keywords[name] = str(state.path("data") or "") if name == "data" else value
        elif not function.has_default(name):
            function.keywords[name] = fallback
    if function.takes("device"):
        function.keywords["device"] = str(device)


class Parts:
    def __init__(
        self, state: State, function: Function, device: torch.device, takes_input: bool
    ) -> None:
        self.device = device
        offer_parameters(state, function, device)
        random.seed(torch.initial_seed())
        if numpy := sys.modules.get("numpy"):
            numpy.random.seed(torch.initial_seed() % 2**32)
        self.label = function.label
        self.given = checked(function.call(), function.label)
        self.model = self.given["model"]
        self.has_only_a_step = False  # whose forward pass and optimizer can't be run apart
        if not takes_input and lightning.is_whole_in(self.given):
            self.given = {**lightning.parts_of(state, self.given, device), **self.given}
            self.has_only_a_step = "step" in self.given
        self.model.to(device)
        if isinstance(self.given.get("loss"), torch.nn.Module):
            self.given["loss"].to(device)
        self.own_forward = self.given.get("forward", default_forward)

        told = function.value_of("batch_size")
        # None if the function gave neither a size nor an example.
        self.own_size: int | None = told if isinstance(told, int) else None
        if self.own_size is None and "batch" in self.given:
            self.own_size = batch_size_of(self.given["batch"])

    def has(self, key: str) -> bool:
        return key in self.given

    def example(self, size: int | None = None) -> Any:
        """On the device, and cut to `size` if one is given."""
        batch = self.given["batch"]
        return self.transfer(batch if size is None else cut(batch, self.own_size or 1, size))

    def transfer(self, batch: Any) -> Any:
        batch = moved(batch, self.device)
        prepared = self.given["prepare"](batch) if "prepare" in self.given else None
        return batch if prepared is None else prepared

    def forward(self, batch: Any) -> Any:
        if not isinstance(batch, Given):
            return self.own_forward(self.model, batch)
        if isinstance(batch.arguments, dict):
            return self.model(**batch.arguments)
        return self.model(*batch.arguments)

    def loss(self, output: Any, batch: Any) -> torch.Tensor:
        loss = self.given["loss"](output, own(batch))
        if isinstance(loss, list | tuple) and loss:
            loss = loss[0]
        if not isinstance(loss, torch.Tensor):
            raise MistakeError(
                f"`loss` must give a tensor, or a tuple that starts with one, not {type(loss)}"
            )
        return loss.sum() if loss.dim() > 0 else loss

    def step(self, batch: Any) -> None:
        self.given["step"](own(batch))

    def parameters(self) -> dict[str, torch.Tensor]:
        named = self.model.named_parameters()
        return {name.replace("_orig_mod.", ""): parameter for name, parameter in named}
