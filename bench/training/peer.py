"""Prints the seconds that a peer takes: `peer.py step` or `loader DATA WORKERS SIDE`."""

import sys
import time
from pathlib import Path

import torch
from torch.utils.benchmark import Timer
from torch.utils.data import DataLoader

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "plugins/torch-train/examples"))

BATCH = 8


def step() -> float:
    from classifier import build

    parts = build(BATCH)
    model, batch = parts["model"], parts["batch"]
    optimizer = torch.optim.AdamW(model.parameters(), lr=1e-4)

    def once() -> None:
        parts["loss"](model(batch[0]), batch).backward()
        optimizer.step()
        optimizer.zero_grad()

    timer = Timer("once()", globals={"once": once}, num_threads=1)
    timer.timeit(20)
    return float(timer.blocked_autorange(min_run_time=0.5).median)


def loader(data: str, workers: int, side: int) -> float:
    from yolo_sem import build

    parts = build(data, BATCH, side, overrides={"degrees": 10.0})
    dataset, warm, timed = parts["dataset"](), 10, 24
    sampler = torch.utils.data.RandomSampler(dataset, num_samples=100 * BATCH)
    batches = iter(
        DataLoader(
            dataset, BATCH, sampler=sampler, num_workers=workers, collate_fn=parts["collate"]
        )
    )
    for _ in range(warm):
        next(batches)
    start = time.perf_counter()
    for _ in range(timed):
        next(batches)
    return (time.perf_counter() - start) / timed


if __name__ == "__main__":
    print(
        step() if sys.argv[1] == "step" else loader(sys.argv[2], int(sys.argv[3]), int(sys.argv[4]))
    )
