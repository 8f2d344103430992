"""A plain loop over vectors."""

import gc
import random

import torch
from common import CAUSE, Clock, has, perceptron, vectors
from torch import nn
from torch.utils.data import DataLoader


def get_batch() -> tuple[torch.Tensor, torch.Tensor]:
    if not has("no-loader"):
        return torch.randn(128, 256), torch.randint(10, (128,))
    rows = [[random.gauss(0, 1) for _ in range(256)] for _ in range(128)]  # planted: no-loader
    return torch.tensor(rows), torch.randint(10, (128,))


def main() -> None:
    model = perceptron(2048 if CAUSE in ("unfused", "saving") else 512)
    is_fused = not has("unfused")
    optimizer = torch.optim.AdamW(model.parameters(), 1e-3, fused=is_fused)  # planted: unfused
    loader, clock = DataLoader(vectors(), 8 if CAUSE in ("unfused", "saving") else 128), Clock()
    while True:
        batches = iter(get_batch, None) if CAUSE == "no-loader" else loader
        for step, (inputs, labels) in enumerate(batches):
            loss = nn.functional.cross_entropy(model(inputs), labels)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            if has("collect"):
                gc.collect()  # planted: collect
            if has("saving") and step % 4 == 3:
                for copy in ("last", "best"):
                    torch.save(optimizer.state_dict(), f"{copy}.pt")  # planted: saving
            if clock.is_over():
                return


if __name__ == "__main__":
    main()
