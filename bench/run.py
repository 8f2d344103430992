"""Runs the benches. `./dev bench` calls this inside the environment, after building them."""

import argparse
import tempfile
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from commands import parts as commands
from gate import parts as gate
from gate import relative
from history import parts as history
from in_python import parts as in_python
from inference import parts as inference
from latency import parts as latency
from overhead import growth
from overhead import parts as overhead
from profiling import parts as profiling
from table import HEADER
from training import parts as training
from video import parts as video

type Parts = Mapping[str, Callable[[Path], Iterator[object]]]

BENCHES: dict[str, tuple[str, Parts]] = {
    "overhead": (HEADER, overhead.PARTS),
    "time": (HEADER, commands.PARTS),
    "torch": (HEADER, training.PARTS),
    "profile": (profiling.HEADER, profiling.PARTS),
    "python": (HEADER, in_python.PARTS),
    "onnx": (HEADER, inference.PARTS),
    "load": (latency.HEADER, latency.PARTS),
    "video": (HEADER, video.PARTS),
    "gate": (gate.HEADER, gate.PARTS),
    "history": (history.HEADER, history.PARTS),
    "relative": (relative.HEADER, relative.PARTS),
    "growth": (growth.HEADER, growth.PARTS),
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench")
    parser.add_argument("name", nargs="?", choices=BENCHES, help="by default, all of them")
    parser.add_argument(
        "--only",
        action="append",
        choices=[part for _, parts in BENCHES.values() for part in parts],
        help="run just this part; may be repeated",
    )
    arguments = parser.parse_args()
    for name in [arguments.name] if arguments.name else BENCHES:
        header, parts = BENCHES[name]
        print(f"\n{name}\n\n{header}", flush=True)
        for part, measure in parts.items():
            if arguments.only and part not in arguments.only:
                continue
            with tempfile.TemporaryDirectory() as scratch:
                for row in measure(Path(scratch)):
                    print(row, flush=True)


if __name__ == "__main__":
    main()
