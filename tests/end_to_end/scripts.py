"""Training scripts for `harness profile`. Sleeps stand for work, so that each time is known."""

import sys
import textwrap
from pathlib import Path

from driver import messages, read_results, table

PREAMBLE = """\
import gc, itertools, os, signal, sys, time
import torch
from torch import nn
from torch.utils.data import DataLoader, Dataset

class Slow(nn.Linear):
    def __init__(self, seconds=0):
        super().__init__(4, 1)
        self.seconds = seconds

    def forward(self, x):
        time.sleep(self.seconds)  # forward
        return super().forward(x)

class Items(Dataset):
    def __init__(self, seconds=0, count=100_000):
        self.seconds, self.count = seconds, count

    def __len__(self):
        return self.count

    def __getitem__(self, index):
        time.sleep(self.seconds)  # item
        return torch.rand(4)

"""
TORCHRUN = (sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2")


def train(body, name="train.py"):
    """Writes it, and returns its command."""
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(PREAMBLE + textwrap.dedent(body).lstrip("\n"))
    return sys.executable, name


def place(comment):
    """Of the line that ends with that comment."""
    lines = Path("train.py").read_text().splitlines()
    (number,) = [i for i, line in enumerate(lines, 1) if line.endswith(f"# {comment}")]
    return f"train.py:{number}"


class Profiled:
    def __init__(self, harness, command, *options, steps=20, **more):
        limit = ("--steps", steps) if steps else ()
        self.out = harness("profile", *limit, *options, "--", *command, **more).out
        self.results = read_results("harness-results/profile.json")
        self.cases = {case["id"]: case for case in self.results["cases"]}
        self.step = self.cases["step"]

    @property
    def verdict(self):
        (only,) = messages(self.results, "bottleneck")
        assert len(only.splitlines()) <= 10
        return only

    @property
    def parts(self):
        return {row["Part"]: row["Time"] for row in table(self.step, "The mean step")}

    @property
    def apart(self):
        return {row["What"]: row["Time"] for row in table(self.step, "Apart")}


def about(seconds):
    """A sleep is never short, and may be long."""

    class Range:
        def __eq__(self, other):
            return 0.9 * seconds <= other <= 1.3 * seconds + 0.008

        def __repr__(self):
            return f"about({seconds})"

    return Range()
