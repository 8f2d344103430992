"""A training script for the kit to profile: `kit_script.py DEVICE compute|input|launch|item`."""

import sys
import time
from pathlib import Path

import torch


def main(device: str, cause: str) -> None:
    def collate(_items: object) -> torch.Tensor:
        time.sleep(0.2 if cause == "input" else 0)
        return batch

    large = (4096 if device == "cuda" else 384), 4
    width, depth = {"launch": (32, 200), "item": (32, 4)}.get(cause, large)
    batch = torch.rand(width, width, device=device)
    model = torch.nn.Sequential(*(torch.nn.Linear(width, width) for _ in range(depth))).to(device)
    optimizer = torch.optim.SGD(model.parameters(), 1e-6)
    logged = 50 * list(model.parameters()) if cause == "item" else []
    for step, inputs in enumerate(torch.utils.data.DataLoader(range(60), collate_fn=collate)):
        if step == 10:
            if device == "cuda":
                torch.cuda.synchronize()
            start = time.monotonic()
        loss = model(inputs).mean()
        loss.backward()
        sum(one.grad.norm().item() for one in logged)
        optimizer.step()
    loss.item()
    Path("step.txt").write_text(str((time.monotonic() - start) / 50))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2])
