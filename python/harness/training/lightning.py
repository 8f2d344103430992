"""A LightningModule's own training step, optimizer and loader, as the parts of a model."""

import inspect
import itertools
import sys
from collections.abc import Mapping
from typing import Any

import torch

from ..errors import MistakeError
from ..state import State

PACKAGES = ("lightning.pytorch", "pytorch_lightning")
MANY_STEPS = 1_000_000


def package_of(model: Any) -> Any:
    """None unless the model is a LightningModule."""
    packages = filter(None, map(sys.modules.get, PACKAGES))
    return next((one for one in packages if isinstance(model, one.LightningModule)), None)


def overrides(model: Any, method: str) -> bool:
    return getattr(type(model), method) is not getattr(package_of(model).LightningModule, method)


def is_whole_in(given: dict[str, Any]) -> bool:
    """Whether the function returned a LightningModule, and left its step to it."""
    model = given["model"]
    has_own_parts = bool({"forward", "loss", "step"} & given.keys())
    return not has_own_parts and bool(package_of(model)) and overrides(model, "training_step")


def is_data_module(dataset: Any) -> bool:
    packages = filter(None, map(sys.modules.get, PACKAGES))
    return any(isinstance(dataset, one.LightningDataModule) for one in packages)


def loader_of(data_module: Any) -> Any:
    data_module.prepare_data()
    data_module.setup("fit")
    return data_module.train_dataloader()


def attach_trainer(model: Any, device: torch.device) -> Any:
    """It never runs. The module's own code may ask it for the number of steps or the optimizers."""
    # The real property would start the loader, to count its batches.
    fixed = {"estimated_stepping_batches": MANY_STEPS}
    trainer = type("Trainer", (package_of(model).Trainer,), fixed)(
        accelerator=device.type,
        devices=[device.index] if device.type == "cuda" else 1,
        max_epochs=100,
        max_steps=MANY_STEPS,
        barebones=True,
    )
    trainer.strategy.connect(model)
    model.trainer = trainer
    trainer.training = True
    model.log = model.log_dict = lambda *_, **__: None  # which need a loop that is running
    return trainer


def parts_of(state: State, given: dict[str, Any], device: torch.device) -> dict[str, Any]:
    model = given["model"]
    trainer = attach_trainer(model, device)
    if is_data_module(given.get("dataset")):
        trainer.datamodule, given["dataset"].trainer = given["dataset"], trainer
    model.prepare_data()
    model.setup("fit")
    model.configure_model()
    model.to(device)
    indices = itertools.count()
    takes_index = len(inspect.signature(model.training_step).parameters) > 1

    def step(batch: Any) -> Any:
        return (
            model.training_step(batch, next(indices)) if takes_index else model.training_step(batch)
        )

    def forward(_: Any, batch: Any) -> torch.Tensor:
        result = step(batch)
        loss = result.get("loss") if isinstance(result, Mapping) else result
        if not isinstance(loss, torch.Tensor):
            raise MistakeError(f"training_step must return its loss, not {type(result)}")
        return loss

    parts: dict[str, Any] = {"prepare": lambda batch: model.on_after_batch_transfer(batch, 0)}
    if overrides(model, "train_dataloader"):
        parts["dataset"] = model.train_dataloader
    if "optimizer" not in given and overrides(model, "configure_optimizers"):
        trainer.strategy.setup_optimizers(trainer)
        parts["optimizer"] = trainer.optimizers[0]
    if model.automatic_optimization:
        parts |= {"forward": forward, "loss": lambda loss, _: loss}
    else:
        parts["step"] = step
    state.note(
        "the LightningModule's training_step ran as a whole, so its loss counts as part of its "
        "forward pass. The Trainer's callbacks, logging, clipping and schedulers were left out",
        "replaced",
    )
    return parts
