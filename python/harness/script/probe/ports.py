"""Gives each launch of a distributed script its own ports, so that two can be alive together."""

import contextlib
import socket
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

from ..messages import PORTS
from .wrapping import wrap


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def use_own(folder: Path) -> None:
    """Every way to meet goes through a TCPStore. Only a port on this machine is changed."""

    def agree(port: int, proposal: int) -> int:
        """The first of the launch's processes to ask decides."""
        link = folder / PORTS / str(port)
        with contextlib.suppress(FileExistsError):
            link.symlink_to(str(proposal))
        return int(str(link.readlink()))

    def construct(init: Callable[..., None], store: Any, *args: Any, **keywords: Any) -> None:
        keywords |= dict(zip(("host_name", "port"), args, strict=False))
        host, port = keywords.pop("host_name"), keywords.pop("port")
        if port and (host in ("localhost", "::1") or host.startswith("127.")):
            port = agree(port, free_port())
            agree(port, port)  # the launcher may tell its ranks the port that it got
        init(store, host, port, *args[2:], **keywords)
        agree(store.port, store.port)

    if torch.distributed.is_available():
        wrap(torch.distributed.TCPStore, "__init__", construct)
