"""Prints the seconds that a peer takes for a sample: `peer.py SETTING ROOT SAVED COUNT [check]`.

SAVED is a folder that taco-loader saved its samples in, and the peer loads the first COUNT of them.
"""

import json
import os
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

HEIGHT, WIDTH = 376, 512
FRAMES = {"context": 4, "target": 12}

type Read = Callable[[str, int, int], Any]


def with_decord(file: str, start: int, count: int, *, batch: bool) -> Any:
    import decord

    reader = decord.VideoReader(file, width=WIDTH, height=HEIGHT, num_threads=1)
    if batch:
        return reader.get_batch(range(start, start + count))
    reader.seek_accurate(start)
    return [reader.next() for _ in range(count)]


def with_torchcodec(file: str, start: int, count: int, *, seek: str, resize: str) -> Any:
    import torch
    from torchcodec.decoders import VideoDecoder
    from torchcodec.transforms import Resize

    transforms = [Resize((HEIGHT, WIDTH))] if resize == "inside" else None
    decoder = VideoDecoder(file, num_ffmpeg_threads=1, seek_mode=seek, transforms=transforms)
    frames = decoder.get_frames_in_range(start, start + count).data
    if frames.shape[2:] != (HEIGHT, WIDTH):
        frames = torch.nn.functional.interpolate(
            frames, (HEIGHT, WIDTH), mode="bilinear", antialias=True
        )
    return frames.permute(0, 2, 3, 1)


SETTINGS: dict[str, Read] = {
    "decord/batch": partial(with_decord, batch=True),
    "decord/next": partial(with_decord, batch=False),
    **{
        f"torchcodec/{seek}/{resize}": partial(with_torchcodec, seek=seek, resize=resize)
        for seek in ("approximate", "exact")
        for resize in ("inside", "after")
    },
}


def load(read: Read, root: Path, saved: Path) -> dict[str, Any]:
    sample = json.loads((saved / "sample.json").read_text())
    return {
        f"{role}{i}": read(str(root / sample["videos"] / f"{camera}.mp4"), sample["start"], count)
        for role, count in FRAMES.items()
        for i, camera in enumerate(sample[role])
    }


def as_array(frames: Any) -> Any:
    if isinstance(frames, list):
        return np.stack([as_array(frame) for frame in frames])
    return (frames.asnumpy() if hasattr(frames, "asnumpy") else frames.numpy()).astype(np.int16)


def check(views: dict[str, Any], saved: Path) -> None:
    """Each of the peer's frames must be nearer to ours of the same number than to the others."""
    for name, frames in views.items():
        ours = np.load(saved / f"{name}_frames.npy")
        nearest = [np.abs(ours - frame).mean((1, 2, 3)).argmin() for frame in as_array(frames)]
        if nearest != list(range(len(ours))):
            raise SystemExit(f"the peer's frames of {saved}/{name} are our {nearest}")


def main(setting: str, root: str, saved: str, count: str, *options: str) -> None:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    read = SETTINGS[setting]
    folders = [Path(saved, str(i)) for i in range(int(count))]
    first = json.loads((folders[0] / "sample.json").read_text())
    read(str(Path(root, first["videos"], first["target"][0] + ".mp4")), 0, 1)  # for the imports
    elapsed = 0.0
    for folder in folders:
        start = time.perf_counter()
        views = load(read, Path(root), folder)
        elapsed += time.perf_counter() - start
        if "check" in options:
            check(views, folder)
    print(elapsed / len(folders))


if __name__ == "__main__":
    main(*sys.argv[1:])
