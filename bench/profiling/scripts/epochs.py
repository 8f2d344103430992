"""A loop over epochs, with a validation."""

import time

import torch
from common import CAUSE, Clock, has, perceptron, vectors
from torch import nn
from torch.utils.data import DataLoader, Dataset


class Remote(Dataset):  # type: ignore[misc]
    def __init__(self, count: int) -> None:
        self.items = vectors(count)

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, index: int) -> object:
        if has("remote"):
            time.sleep(0.001)  # planted: remote
        return self.items[index]


@torch.no_grad()  # type: ignore[untyped-decorator]
def accuracy(model: nn.Module, loader: DataLoader) -> float:
    model.eval()
    right = [(model(x).argmax(1) == y).float().mean() for x, y in loader]  # planted: validation
    model.train()
    return float(sum(right) / len(right))


def main() -> None:
    data = Remote(128 if CAUSE == "restarts" else 1024)
    workers = 2 if CAUSE == "restarts" else 0
    keeps = workers > 0 and not has("restarts")
    loader = DataLoader(  # planted: restarts
        data, 32, num_workers=workers, persistent_workers=keeps
    )
    held_out = DataLoader(vectors(16384 if has("validation") else 64), 64)
    model, clock = perceptron(), Clock()
    optimizer = torch.optim.SGD(model.parameters(), 0.01)
    while True:
        for inputs, labels in loader:
            nn.functional.cross_entropy(model(inputs), labels).backward()
            optimizer.step()
            optimizer.zero_grad()
            if clock.is_over():
                return
        print(accuracy(model, held_out))  # planted: validation


if __name__ == "__main__":
    main()
