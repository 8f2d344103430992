"""A training script for the kit to profile: `kit_script.py DEVICE SECONDS_TO_LOAD_A_BATCH`."""

import sys
import time
from pathlib import Path

import torch


def main(device: str, loading: float) -> None:
    def collate(_items: object) -> torch.Tensor:
        time.sleep(loading)
        return batch

    width = 4096 if device == "cuda" else 384
    batch = torch.rand(width, width, device=device)
    model = torch.nn.Sequential(*(torch.nn.Linear(width, width) for _ in range(4))).to(device)
    optimizer = torch.optim.SGD(model.parameters(), 1e-6)
    for step, inputs in enumerate(torch.utils.data.DataLoader(range(60), collate_fn=collate)):
        if step == 10:
            if device == "cuda":
                torch.cuda.synchronize()
            start = time.monotonic()
        loss = model(inputs).mean()
        loss.backward()
        optimizer.step()
    loss.item()
    Path("step.txt").write_text(str((time.monotonic() - start) / 50))


if __name__ == "__main__":
    main(sys.argv[1], float(sys.argv[2]))
