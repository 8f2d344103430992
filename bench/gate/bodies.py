"""The gate bench's Python bodies. Workers import this file; the bench doesn't."""

from collections.abc import Callable
from typing import Any


def five(slower: int = 0) -> Callable[[], None]:
    """Five equal functions. The one with the number `slower` does half as much again."""
    sizes = [4500 if number == slower else 3000 for number in range(6)]

    def stage1() -> int:
        return add_up(sizes[1])

    def stage2() -> int:
        return add_up(sizes[2])

    def stage3() -> int:
        return add_up(sizes[3])

    def stage4() -> int:
        return add_up(sizes[4])

    def stage5() -> int:
        return add_up(sizes[5])

    def body() -> None:
        for stage in (stage1, stage2, stage3, stage4, stage5):
            stage()

    return body


def add_up(count: int) -> int:
    total = 0
    for number in range(count):
        total += number * number
    return total


def classifier(leaks: bool = False) -> dict[str, Any]:
    """A small model. If it `leaks`, its loss keeps each step's 192 KiB of images."""
    import torch

    nn = torch.nn
    kept = []

    def loss(output: torch.Tensor, batch: tuple[torch.Tensor, torch.Tensor]) -> torch.Tensor:
        if leaks:
            kept.append(batch[0].clone())
        return nn.functional.cross_entropy(output, batch[1])

    model = nn.Sequential(nn.Conv2d(3, 16, 3, stride=2), nn.ReLU(), nn.Flatten(), nn.LazyLinear(10))
    batch = torch.rand(16, 3, 32, 32), torch.randint(10, (16,))
    return {"model": model, "batch": batch, "loss": loss}
