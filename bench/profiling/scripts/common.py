"""What the scripts share. Each is run as `SCRIPT.py CAUSE SECONDS [fixed]`."""

import os
import sys
import time

import torch
from torch import nn
from torch.utils.data import TensorDataset

CAUSE, SECONDS, IS_FIXED = sys.argv[1], float(sys.argv[2]), sys.argv[3:] == ["fixed"]
WARM_UP = 4  # steps


def has(cause: str) -> bool:
    return cause == CAUSE and not IS_FIXED


def perceptron(width: int = 512) -> nn.Module:
    layers = nn.Linear(256, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU()
    return nn.Sequential(*layers, nn.Linear(width, 10))


def convnet() -> nn.Module:
    layers = nn.Conv2d(3, 16, 3, 2), nn.ReLU(), nn.Conv2d(16, 32, 3), nn.ReLU()
    return nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(32, 10))


def vectors(count: int = 16384) -> TensorDataset:
    return TensorDataset(torch.randn(count, 256), torch.randint(10, (count,)))


class Clock:
    """The script's own idea of its step's time. It leaves the end of each step in a file."""

    def __init__(self) -> None:
        self.ends: list[float] = []

    def is_over(self) -> bool:
        """Called once after each step."""
        self.ends.append(time.monotonic())
        is_over = len(self.ends) > 2 * WARM_UP and self.ends[-1] - self.ends[WARM_UP] > SECONDS
        if is_over and os.environ.get("RANK", "0") == "0":
            with open("ends.txt", "w") as file:  # noqa: PTH123
                print(*self.ends[WARM_UP:], file=file)
        return is_over
