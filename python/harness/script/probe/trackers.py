"""Keeps an experiment's figures out of the user's experiment trackers."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ...imports import after_import
from .. import notes
from .wrapping import wrap

TRACKERS = ("wandb", "mlflow", "comet_ml", "neptune", "clearml", "swanlab")


def take_offline(scratch: Path) -> None:
    folder = str(scratch / "trackers")
    Path(folder).mkdir(parents=True, exist_ok=True)
    store = f"sqlite:///{folder}/mlflow.db"
    os.environ.update(
        WANDB_MODE="offline",
        WANDB_DIR=folder,
        MLFLOW_TRACKING_URI=store,
        COMET_START_ONLINE="0",
        COMET_OFFLINE_DIRECTORY=folder,
        NEPTUNE_MODE="offline",
        CLEARML_OFFLINE_MODE="1",
        SWANLAB_MODE="offline",
        SWANLAB_LOG_DIR=folder,
    )

    # A script's own arguments would win over those variables.
    def start_wandb(init: Callable[..., Any], *args: Any, **keywords: Any) -> Any:
        mode = "disabled" if keywords.get("mode") == "disabled" else "offline"
        return init(*args, **{**keywords, "mode": mode, "dir": folder})

    def keep_store(resolve: Callable[[str], str], *_given: Any, **_named: Any) -> str:
        return resolve(store)

    def hold_mlflow(module: Any) -> None:
        wrap(module, "_resolve_tracking_uri", keep_store)
        module.get_tracking_uri = lambda: store

    after_import("wandb", lambda wandb: wrap(wandb, "init", start_wandb))
    after_import("mlflow.tracking._tracking_service.utils", hold_mlflow)
    for name in TRACKERS:
        after_import(name, lambda module: notes.write(notes.TRACKER, module.__name__))
