"""Deterministic mode, which lists the ops that have no such form and doesn't fail on them."""

import os
import re

import torch

from .. import abi
from ..events.warning_hook import on_warning
from ..state import State

WARNING = r"(?s)(.*?) (does not have a deterministic|defaults to a non-deterministic)"


class Determinism:
    """It begins by only warning. Attention then keeps its faster kernel, though it has a
    deterministic one, so the mode becomes strict after a step in which no op lacked one."""

    def __init__(self, is_on: bool) -> None:
        self.is_on = is_on
        self.lacking: set[str] = set()
        self.opted_out: set[str] = set()
        self.has_stepped = False
        if is_on:
            os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")  # before cuBLAS starts

    def apply(self) -> None:
        # Only if needed, since that function imports the compiler, which takes seconds.
        if self.is_on or torch.are_deterministic_algorithms_enabled():
            torch.use_deterministic_algorithms(self.is_on, warn_only=True)
        torch.backends.cudnn.deterministic = self.is_on

    def listen(self) -> None:
        def note(found: re.Match[str]) -> None:
            (self.opted_out if found[2].startswith("defaults") else self.lacking).add(found[1])

        on_warning(WARNING, note)

    def after_step(self) -> None:
        if self.is_on and self.opted_out and not self.lacking and not self.has_stepped:
            torch.use_deterministic_algorithms(True)
            self.opted_out.clear()
        self.has_stepped = True

    def report(self, state: State) -> None:
        if not self.is_on:
            return
        state.counter("nondeterministic_ops", len(self.lacking | self.opted_out), better=abi.LOWER)
        if self.lacking:
            message = "these ops have no deterministic form, so runs can still differ: "
            state.warn(message + ", ".join(sorted(self.lacking)), "determinism")
        if self.opted_out:
            message = (
                "these have a deterministic form, which wasn't timed, as PyTorch uses it only "
                "where it may fail every op that has none: "
            )
            state.warn(message + ", ".join(sorted(self.opted_out)), "determinism")
