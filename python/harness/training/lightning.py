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
# What a Trainer would call in its loop, and the stages don't.
HOOKS_LEFT_OUT = """
    on_fit_start on_train_start on_train_epoch_start on_train_batch_start on_before_batch_transfer
    transfer_batch_to_device on_before_backward backward on_after_backward on_before_optimizer_step
    configure_gradient_clipping optimizer_step on_before_zero_grad optimizer_zero_grad
    on_train_batch_end on_train_epoch_end
"""


def package_of(model: Any) -> Any:
    """None unless the model is a LightningModule."""
    packages = filter(None, map(sys.modules.get, PACKAGES))
    return next((one for one in packages if isinstance(model, one.LightningModule)), None)


def overrides(owner: Any, method: str) -> bool:
    """Whether a class of the user's defines it."""
    classes = (one for one in type(owner).__mro__ if method in vars(one))
    source = next(classes, None)
    return source is not None and not source.__module__.startswith((*PACKAGES, "torch."))


def is_whole_in(given: dict[str, Any]) -> bool:
    """Whether the function returned a LightningModule, and left its step to it."""
    model = given["model"]
    has_own_parts = bool({"forward", "loss", "step"} & given.keys())
    if has_own_parts or not package_of(model) or not overrides(model, "training_step"):
        return False
    # An input alone is for `forward`: a training step would want its labels too.
    has_data = "dataset" in given or overrides(model, "train_dataloader")
    is_only_an_input = isinstance(given.get("batch"), torch.Tensor) and not has_data
    return not (is_only_an_input and overrides(model, "forward"))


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
    owners = [model]  # of hooks, the one that Lightning prefers first
    if is_data_module(given.get("dataset")):
        owners.insert(0, given["dataset"])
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

    preparer = next((one for one in owners if overrides(one, "on_after_batch_transfer")), model)
    parts: dict[str, Any] = {"prepare": lambda batch: preparer.on_after_batch_transfer(batch, 0)}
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
    if hooks := [one for one in HOOKS_LEFT_OUT.split() if any(overrides(o, one) for o in owners)]:
        state.warn(
            f"these hooks of yours weren't called, so their time is missing: {', '.join(hooks)}. "
            "Return a `step` that calls them",
            "replaced",
        )
    return parts
