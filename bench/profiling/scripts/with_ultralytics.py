"""ultralytics, on photographs that are far larger than what it trains on."""

import os
from pathlib import Path

import numpy as np
from common import Clock, has
from PIL import Image


def make_dataset(root: Path, size: tuple[int, int]) -> None:
    pixels = np.random.default_rng(0).integers(0, 255, (60, 80, 3), dtype=np.uint8)
    for kind in ("images", "labels"):
        (root / kind).mkdir(parents=True)
    Image.fromarray(pixels).resize(size).save(root / "photo.jpg", quality=95)
    for number in range(512):
        (root / f"images/{number}.jpg").hardlink_to(root / "photo.jpg")
        (root / f"labels/{number}.txt").write_text("0 0.5 0.5 0.4 0.4\n")
    (root / "data.yaml").write_text(f"path: {root}\ntrain: images\nval: images\nnames: [thing]\n")
    (root / "Ultralytics").mkdir()
    (root / "Ultralytics/Arial.ttf").touch()  # or it would fetch that


def main() -> None:
    root = Path("large" if has("large-photos") else "small").absolute()
    if not root.exists():
        make_dataset(root, (3200, 2400) if has("large-photos") else (80, 60))
    os.environ.update(YOLO_OFFLINE="true", YOLO_CONFIG_DIR=str(root))
    from ultralytics import YOLO

    def end_if_over(_trainer: object) -> None:
        if clock.is_over():
            raise SystemExit

    model, clock = YOLO("yolo11n.yaml"), Clock()
    model.add_callback("on_train_batch_end", end_if_over)
    model.train(
        data=root / "data.yaml", imgsz=64, batch=8, nbs=8, plots=False, val=False, device="cpu"
    )


if __name__ == "__main__":
    main()
