"""Accelerate, with accumulation."""

import random
import re

import torch
from accelerate import Accelerator
from common import Clock, has
from torch import nn
from torch.utils.data import DataLoader

WORDS = [f"word{number}" for number in range(5000)]
NUMBERS = {word: number for number, word in enumerate(WORDS)}


def collate(texts: list[str]) -> torch.Tensor:
    rows = [re.findall(r"\w+", text) for text in texts]
    if has("lookup"):
        numbers = [[WORDS.index(word) for word in row] for row in rows]  # planted: lookup
        return torch.tensor(numbers)
    return torch.tensor([[NUMBERS[word] for word in row] for row in rows])


def main() -> None:
    accelerator, clock = Accelerator(cpu=True, gradient_accumulation_steps=2), Clock()
    texts = [" ".join(random.choices(WORDS, k=32)) for _ in range(4096)]
    model = nn.Sequential(nn.EmbeddingBag(len(WORDS), 64), nn.Linear(64, 2))
    optimizer = torch.optim.SGD(model.parameters(), 0.01)
    loader = DataLoader(texts, 16, collate_fn=collate)
    model, optimizer, loader = accelerator.prepare(model, optimizer, loader)
    while True:
        for ids in loader:
            with accelerator.accumulate(model):
                accelerator.backward(nn.functional.cross_entropy(model(ids), ids[:, 0] % 2))
                optimizer.step()
                optimizer.zero_grad()
            if accelerator.sync_gradients and clock.is_over():
                return


if __name__ == "__main__":
    main()
