"""Loops with several optimizers, a closure or a GradScaler."""

import copy

import numpy as np
import torch
from common import CAUSE, Clock, has, perceptron
from torch import nn


def adversarial(clock: Clock) -> None:
    maker = nn.Sequential(
        *(nn.Sequential(nn.Linear(32, 32), nn.ReLU()) for _ in range(12)), nn.Linear(32, 256)
    )
    critic, history = perceptron(64), [maker] * 8
    first, second = (torch.optim.SGD(one.parameters(), 1e-3) for one in (critic, maker))
    while not clock.is_over():
        fake = maker(torch.randn(64, 32))
        first.zero_grad()
        (critic(fake.detach()).mean() - critic(torch.randn(64, 256)).mean()).tanh().backward()
        first.step()
        second.zero_grad()
        (-critic(fake).mean()).tanh().backward()
        second.step()
        if has("snapshots"):
            history = [copy.deepcopy(one) for one in (*history[1:], maker)]  # planted: snapshots


def second_order(clock: Clock) -> None:
    model, inputs, labels = perceptron(64), torch.randn(512, 256), torch.randint(10, (512,))
    optimizer = torch.optim.LBFGS(model.parameters(), 1e-3, max_iter=2, history_size=3)

    def closure() -> torch.Tensor:
        optimizer.zero_grad()
        loss = nn.functional.cross_entropy(model(inputs), labels)
        if has("text-dump"):
            np.savetxt("weights.csv", model[0].weight.detach().numpy())  # planted: text-dump
        loss.backward()
        return loss

    while not clock.is_over():
        optimizer.step(closure)


def scaled(clock: Clock) -> None:
    model, scaler = perceptron(128), torch.amp.GradScaler("cpu")
    optimizer = torch.optim.SGD(model.parameters(), 1e-3)
    confusion = np.zeros((10, 10))
    while not clock.is_over():
        logits, labels = model(torch.randn(2048, 256)), torch.randint(10, (2048,))
        scaler.scale(nn.functional.cross_entropy(logits, labels)).backward()
        scaler.step(optimizer)
        scaler.update()
        optimizer.zero_grad()
        if has("metric-loop"):
            for row, label in zip(logits, labels, strict=True):
                confusion[label.item(), row.argmax().item()] += 1  # planted: metric-loop
        else:
            np.add.at(confusion, (labels.numpy(), logits.argmax(1).numpy()), 1)


if __name__ == "__main__":
    {"snapshots": adversarial, "text-dump": second_order, "metric-loop": scaled}[CAUSE](Clock())
