"""Models for the kit. `kit_models.py FUNCTION DEVICE` prints the peer's time of a step."""

import sys
from typing import Any

import torch
from torch import nn


def convolution(before: int, after: int, side: int, stride: int = 1) -> list[Any]:
    return [nn.Conv2d(before, after, side, stride, side // 2, bias=False), nn.BatchNorm2d(after)]


class Bottleneck(nn.Module):  # type: ignore[misc]
    def __init__(self, before: int, width: int, stride: int) -> None:
        super().__init__()
        self.body = nn.Sequential(
            *convolution(before, width, 1),
            nn.ReLU(),
            *convolution(width, width, 3, stride),
            nn.ReLU(),
            *convolution(width, 4 * width, 1),
        )
        changes = convolution(before, 4 * width, 1, stride) if before != 4 * width else []
        self.shortcut = nn.Sequential(*changes)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return (self.body(x) + self.shortcut(x)).relu()


def classifier(layers: list[Any], inputs: torch.Tensor) -> dict[str, Any]:
    return {
        "model": nn.Sequential(*layers),
        "batch": [inputs, torch.randint(1000, (len(inputs),))],
        "loss": lambda logits, batch: nn.functional.cross_entropy(logits, batch[1]),
        "optimizer": lambda parameters: torch.optim.AdamW(parameters, 1e-4),
    }


def resnet50(device: str) -> dict[str, Any]:
    layers, before = [*convolution(3, 64, 7, 2), nn.ReLU(), nn.MaxPool2d(3, 2, 1)], 64
    for width, count in ((64, 3), (128, 4), (256, 6), (512, 3)):
        for block in range(count):
            layers.append(Bottleneck(before, width, 2 if block == 0 and width > 64 else 1))
            before = 4 * width
    layers += [nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(before, 1000)]
    return classifier(layers, torch.rand((2, 3, 32, 32) if device == "cpu" else (64, 3, 224, 224)))


def transformer(device: str) -> dict[str, Any]:
    """Of BERT-base's size on a GPU."""
    count, length, depth = (2, 16, 1) if device == "cpu" else (32, 128, 12)
    blocks = [nn.TransformerEncoderLayer(768, 12, 3072, batch_first=True) for _ in range(depth)]
    head = [nn.Linear(768, 8), nn.Flatten(), nn.Linear(8 * length, 1000)]
    return classifier(
        [nn.Embedding(1000, 768), *blocks, *head], torch.randint(1000, (count, length))
    )


def time_with_peer(function: str, device: str) -> float:
    from torch.utils.benchmark import Timer

    parts = globals()[function](device)
    model, batch = parts["model"].to(device), [one.to(device) for one in parts["batch"]]
    optimizer = parts["optimizer"](model.parameters())

    def step() -> None:
        parts["loss"](model(batch[0]), batch).backward()
        optimizer.step()
        optimizer.zero_grad()

    timer = Timer("step()", globals={"step": step})
    timer.blocked_autorange(min_run_time=1)
    return float(timer.blocked_autorange(min_run_time=1).median)


if __name__ == "__main__":
    print(time_with_peer(*sys.argv[1:]))
