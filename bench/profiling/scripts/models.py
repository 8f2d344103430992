"""Models that are slow in themselves."""

import itertools

import torch
from common import CAUSE, Clock, has, perceptron
from torch import nn


class Smoothing(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.first, self.last = nn.Linear(256, 1024), nn.Linear(1024, 10)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        x = self.first(x)
        if has("python-loop"):
            sums = [x[:, 0]]
            for column in range(1, x.shape[1]):
                sums.append(sums[-1] + x[:, column])  # planted: python-loop
            return self.last(torch.stack(sums, 1))
        return self.last(x.cumsum(1))


class Wide(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Conv2d(1, 16, 3, padding="same")
        self.context = nn.Conv2d(16, 16, 15 if has("wide-kernel") else 3, padding="same")
        self.head = nn.Linear(16 * 256, 10)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        x = self.stem(x.view(-1, 1, 16, 16)).relu()
        x = self.context(x).relu()  # planted: wide-kernel
        return self.head(x.flatten(1))


def main() -> None:
    if has("threads"):
        torch.set_num_threads(32)  # planted: threads
    model = {"python-loop": Smoothing, "wide-kernel": Wide}.get(CAUSE, perceptron)()
    optimizer, clock = torch.optim.SGD(model.parameters(), 1e-4), Clock()

    def loss_of(x: torch.Tensor, y: torch.Tensor, tag: str) -> torch.Tensor:  # planted: recompile
        return nn.functional.cross_entropy(model(x), y) / len(tag)

    if CAUSE == "recompile":
        torch._dynamo.config.recompile_limit = 200
        loss_of = torch.compile(loss_of, backend="aot_eager")
    for step in itertools.count():
        tag = f"step {step}" if has("recompile") else "step"
        loss_of(torch.randn(64, 256), torch.randint(10, (64,)), tag).backward()
        optimizer.step()
        optimizer.zero_grad()
        if clock.is_over():
            return


if __name__ == "__main__":
    main()
