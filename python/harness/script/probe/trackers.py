"""Keeps an experiment's figures and weights out of the user's trackers and remote storage."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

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

    def refuse_upload(*_given: Any, **_named: Any) -> NoReturn:
        raise PermissionError("an experiment mustn't upload a checkpoint; have it save locally")

    def hold_hub(module: Any) -> None:
        for name in ("create_repo", "create_commit", "upload_file", "upload_folder"):
            wrap(module.HfApi, name, refuse_upload)
            wrap(module, name, refuse_upload)

    def open_file(
        call: Callable[..., Any],
        system: Any,
        path: Any,
        mode: str = "rb",
        *args: Any,
        **keywords: Any,
    ) -> Any:
        if "r" not in mode and not {"file", "memory"} & {system.protocol, *system.protocol}:
            refuse_upload()
        return call(system, path, mode, *args, **keywords)

    after_import("huggingface_hub.hf_api", hold_hub)
    after_import("fsspec.spec", lambda spec: wrap(spec.AbstractFileSystem, "open", open_file))
    after_import("wandb", lambda wandb: wrap(wandb, "init", start_wandb))
    after_import("mlflow.tracking._tracking_service.utils", hold_mlflow)
    for name in TRACKERS:
        after_import(name, lambda module: notes.write(notes.TRACKER, module.__name__))
