"""Models with one fault each, which suites/debug.yaml has the checkers find."""

from typing import Any

import torch


class Spread(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, fault: str) -> None:
        super().__init__()
        self.fault = fault

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        if self.fault == "nan-forward":
            return (x - x.max()).sqrt()
        if self.fault == "nan-backward":
            return x + 0 * (x - x).sqrt()  # the root's slope at 0 is infinite
        return x


def build(fault: str) -> dict[str, Any]:
    model = torch.nn.Sequential(torch.nn.Linear(8, 8), Spread(fault), torch.nn.Linear(8, 1))

    def loss(output: torch.Tensor, batch: list[torch.Tensor]) -> torch.Tensor:
        prediction = output if fault == "rank" else output.squeeze(1)
        return (prediction - batch[1]).square().mean()

    return {"model": model, "batch": [torch.rand(4, 8), torch.rand(4)], "loss": loss}
