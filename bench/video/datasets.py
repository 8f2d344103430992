"""Datasets in TACO's layout, whose rows are links to one sequence."""

import csv
import json
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from peers import CACHE

FRAMES = 198
CAMERAS = [str(22139901 + i) for i in range(12)]
SEQUENCES = 2317


@dataclass(frozen=True)
class Format:
    name: str
    size: str
    encoder: str

    def __str__(self) -> str:
        return f"{self.name} at {self.size.replace('x', ' × ')}"

    def video(self) -> Path:
        """FFmpeg's test pattern under a sensor's noise, at the encoder's own defaults."""
        file = CACHE / f"peers/video-1/{self.name}-{self.size}.mp4"
        if not file.exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            draft = file.with_suffix(".draft.mp4")
            source = f"testsrc2=size={self.size}:rate=30,noise=alls=4:allf=t"
            command = f"ffmpeg -v error -y -f lavfi -i {source} -frames:v {FRAMES} {self.encoder}"
            subprocess.run([*command.split(), draft], check=True)
            draft.rename(file)
        return file


H264 = Format("H.264", "512x376", "-c:v libx264")
LARGE_H264 = Format("H.264", "2048x1500", "-c:v libx264")
MPEG4 = Format("MPEG-4", "512x376", "-c:v mpeg4 -q:v 3")


def write_sequence(folder: Path, kind: Format) -> None:
    folder.mkdir(parents=True)
    video = shutil.copy(kind.video(), folder / "video")
    np.save(folder / "masks.npy", np.zeros((-(-FRAMES // 5), 750, 1024), np.uint8))
    for camera in CAMERAS:
        (folder / f"{camera}.mp4").hardlink_to(video)
        (folder / f"{camera}_masks.npy").hardlink_to(folder / "masks.npy")
    entry = {"K": np.eye(3).tolist(), "R": np.eye(3).tolist(), "T": [0, 0, 1], "imgSize": [4, 3]}
    (folder / "calibration.json").write_text(json.dumps(dict.fromkeys(CAMERAS, entry)))


def write_dataset(root: Path, kind: Format, rows: int = SEQUENCES) -> Path:
    """With TACO's number of videos, no loader gains by keeping files open."""
    write_sequence(root / "sequence", kind)
    with (root / "taco_info.csv").open("w", newline="") as file:
        table = csv.writer(file)
        paths = ["marker_removed_dir", "segmentation_dir", "alloc_camera_params_path"]
        others = [f"other_{i}" for i in range(25)]
        table.writerow(["sequence_id", *paths, "camera_ids", "n_frames", *others])
        for row in range(rows):
            name = f"Videos/(pour in some, bowl, plate {row // 100})/20230927_{row:05}"
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).symlink_to("../../sequence")
            cells = [name, name, name, f"{name}/calibration.json", ";".join(CAMERAS), FRAMES]
            table.writerow([*cells, *[name] * 6, *[True] * 19])
    return root
