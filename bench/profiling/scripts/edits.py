"""For each experiment, a script that it changes. `fixed` makes that change by hand."""

import itertools
import os
import time

import torch
from common import CAUSE, IS_FIXED, Clock, perceptron, vectors
from torch import nn
from torch.utils.data import DataLoader


def slow_collate(items: list[object]) -> object:
    time.sleep(0.02)
    return torch.utils.data.default_collate(items)


class Gated(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.first, self.last = nn.Linear(256, 1024), nn.Linear(1024, 10)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        x = self.first(x)
        for _ in range(6):
            x = x * (1 + 0.1 * x.abs()).reciprocal() + 0.01
        return self.last(x)


def main() -> None:
    edit = CAUSE if IS_FIXED else ""
    cpus = len(os.sched_getaffinity(0))
    threads = {"threads": cpus if edit else 8 * cpus, "workers": 1}.get(CAUSE, cpus)
    torch.set_num_threads(threads)
    # On a CPU with no bfloat16 instructions, a larger model takes seconds a step under autocast.
    width = {"fused": 2048, "amp": 256}.get(CAUSE, 1024)
    model = Gated() if CAUSE == "compile" else perceptron(width)
    model = torch.compile(model) if edit == "compile" else model
    optimizer = torch.optim.AdamW(model.parameters(), 1e-4, fused=CAUSE != "fused" or bool(edit))
    workers = min(cpus, 8) if edit == "workers" else 0
    loader = DataLoader(
        vectors(1 << 16),
        {"amp": 64, "compile": 512}.get(CAUSE, 32),
        num_workers=workers,
        persistent_workers=workers > 0,
        collate_fn=slow_collate if CAUSE in ("input", "workers") else None,
    )
    batches = list(itertools.islice(loader, 4)) if edit == "input" else loader
    clock = Clock()
    while True:
        for inputs, labels in batches:
            with torch.autocast("cpu", torch.bfloat16) if edit == "amp" else torch.enable_grad():
                logits = model(inputs)
            nn.functional.cross_entropy(logits.float(), labels).backward()
            optimizer.step()
            optimizer.zero_grad()
            if clock.is_over():
                return


if __name__ == "__main__":
    main()
