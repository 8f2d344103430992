"""Lightning."""

from typing import Any

import lightning
import torch
from common import Clock, has, perceptron, vectors
from torch import nn
from torch.utils.data import DataLoader


class Classifier(lightning.LightningModule):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.net = perceptron()
        self.clock = Clock()

    def training_step(self, batch: list[torch.Tensor]) -> torch.Tensor:
        return nn.functional.cross_entropy(self.net(batch[0]), batch[1])

    def on_before_optimizer_step(self, _optimizer: object) -> None:
        if has("spectra"):
            for layer in self.net[::2]:
                self.log("top", torch.linalg.svdvals(layer.weight.grad)[0])  # planted: spectra

    def on_train_batch_end(self, *_: Any) -> None:
        self.trainer.should_stop = self.clock.is_over()

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return torch.optim.SGD(self.parameters(), 0.01)


def main() -> None:
    trainer = lightning.Trainer(
        max_epochs=-1, accelerator="cpu", logger=False, enable_checkpointing=False
    )
    trainer.fit(Classifier(), DataLoader(vectors(), 128))


if __name__ == "__main__":
    main()
