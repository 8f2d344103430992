"""DDP on gloo, under torchrun."""

import contextlib
import json

import torch
from common import CAUSE, Clock, has, perceptron, vectors
from torch import distributed, nn
from torch.utils.data import DataLoader


def main() -> None:
    distributed.init_process_group("gloo")
    model = nn.parallel.DistributedDataParallel(
        perceptron(2048 if CAUSE == "micro-batches" else 256)
    )
    optimizer, clock = torch.optim.SGD(model.parameters(), 0.01), Clock()
    accumulated = 4 if CAUSE == "micro-batches" else 1
    while True:
        for index, (inputs, labels) in enumerate(DataLoader(vectors(), 4), 1):
            is_last = index % accumulated == 0
            with contextlib.nullcontext() if is_last or has("micro-batches") else model.no_sync():
                loss = nn.functional.cross_entropy(model(inputs), labels)
                loss.backward()  # planted: micro-batches
            if not is_last:
                continue
            optimizer.step()
            optimizer.zero_grad()
            if has("straggler") and distributed.get_rank() == 1:
                json.dumps(model.module[0].weight.tolist())  # planted: straggler
            if has("gather"):
                copies = [torch.empty(4_000_000) for _ in range(distributed.get_world_size())]
                distributed.all_gather(copies, torch.empty(4_000_000))  # planted: gather
            is_over = torch.tensor(int(clock.is_over()))
            distributed.broadcast(is_over, 0)
            if is_over:
                return


if __name__ == "__main__":
    main()
    # A thread of gloo's that frees its last tensor while Python exits would abort the process.
    distributed.barrier()
    distributed.destroy_process_group()
