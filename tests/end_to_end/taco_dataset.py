"""A tiny dataset in TACO's layout, whose every frame, mask and camera can be told from the rest."""

import csv
import json
import subprocess
from pathlib import Path

import numpy as np

CAMERAS = [f"0{i}" for i in range(1, 9)]
FRAMES = {"(cut, knife, plate)/001": 14, "(pour in some, bowl, cup)/002": 20}
WIDTH, HEIGHT = 64, 48
SNIPPETS = 3 + 9


def ffmpeg(*arguments):
    command = ["ffmpeg", "-v", "error", "-nostdin", "-y", *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def shown(video, width, height):
    """The frames as the ffmpeg program gives them."""
    scale = f"scale={width}:{height}:flags=bilinear"
    pixels = ffmpeg("-i", f"file:{video}", "-vf", scale, "-pix_fmt", "rgb24", "-f", "rawvideo", "-")
    return np.frombuffer(pixels, np.uint8).reshape(-1, height, width, 3)


def masks_of(camera, count=3):
    return np.random.default_rng(int(camera)).integers(0, 100, (count, 6, 8), np.uint8)


def calibration_of(camera):
    rotation = np.arange(9.0) + int(camera)
    nested = int(camera) % 2
    return {
        "K": [[1000, 2, 640], [0, 900 + int(camera), 240], [0, 0, 1]],
        "R": (rotation.reshape(3, 3) if nested else rotation).tolist(),
        "T": [[0.5], [-1], [int(camera)]] if nested else [0.5, -1, int(camera)],
        "imgSize": [1280, 480],
        "distCoeff": [0] * 5,
    }


def row_of(sequence, **changes):
    return {
        "sequence_id": sequence,
        "marker_removed_dir": f"Videos/{sequence}",
        "segmentation_dir": f"Masks/{sequence}",
        "alloc_camera_params_path": f"Cameras/{sequence}/calibration.json",
        "camera_ids": ";".join(CAMERAS),
        "has_segmentation": "True",
        "n_frames": FRAMES.get(sequence, 20),
        "fps": "30.0",
        "calib_status": "good",
        "calib_bad_cams": "",
        **changes,
    }


def write_csv(file, rows, encoding="utf-8", above="", **dialect):
    with Path(file).open("w", newline="", encoding=encoding) as out:
        out.write(above)
        table = csv.DictWriter(out, rows[0], **dialect)
        table.writeheader()
        table.writerows(rows)


def write_dataset(root):
    for number, (sequence, frames) in enumerate(FRAMES.items()):
        videos, masks, cameras = (root / kind / sequence for kind in ("Videos", "Masks", "Cameras"))
        for folder in (videos, masks, cameras):
            folder.mkdir(parents=True)
        outputs = []
        for i, camera in enumerate(CAMERAS):
            size = f"{WIDTH}:{HEIGHT}" if i < 6 else "90:66"
            outputs += ["-vf", f"hue=h={40 * i + 20 * number},scale={size}", "-frames:v", frames]
            outputs += ["-c:v", "libx264", "-g", 10, "-sc_threshold", 0, videos / f"{camera}.mp4"]
            np.save(masks / f"{camera}_masks.npy", masks_of(camera))
        ffmpeg("-f", "lavfi", "-i", "testsrc2=size=96x64:rate=30", *outputs)
        entries = {camera: calibration_of(camera) for camera in CAMERAS}
        (cameras / "calibration.json").write_text(json.dumps(entries))
    write_csv(root / "taco_info.csv", [row_of(sequence) for sequence in FRAMES])
    return root
