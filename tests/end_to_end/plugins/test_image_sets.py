"""The native loader's sets: the manual's, and pictures that declare more than they hold."""

import re
import struct
import zlib
from pathlib import Path

import pytest
from driver import BRIEF, BUILD, ROOT, brief, capped, write

pytestmark = pytest.mark.skipif(
    not (BUILD / "lib/harness/modules/torch-images.so").exists(), reason="OpenCV was left out"
)


def png(width, height):
    """Grey, with the data of 30,000 pixels at most."""

    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    header = struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)
    rows = zlib.compress(bytes((width + 1) * min(height, 30_000 // width)))
    return (
        b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", rows) + chunk(b"IEND", b"")
    )


def jpeg(width, height):
    """Only a header. A decoder fills the rest with grey."""
    frame = b"\xff\xc0" + struct.pack(">HBHHB", 11, 8, height, width, 1) + b"\x01\x11\x00"
    return b"\xff\xd8" + frame + b"\xff\xda\x00\x08\x01\x01\x00\x00\x3f\x00\xff\xd9"


SMALL = png(8, 8)
SETS = {
    "png": (png(60_000, 60_000), SMALL, "read the image", "declares too many pixels"),
    "jpeg": (jpeg(60_000, 60_000), SMALL, "read the image", "declares too many pixels"),
    "within-opencvs-limit": (jpeg(32_000, 32_000), SMALL, "read the image", "32000x32000 pixels"),
    "mask": (SMALL, png(60_000, 60_000), "read the mask", "60000x60000 pixels"),
    "thin": (png(30_000, 1), SMALL, "scale the image", "19200000x640 pixels"),
}


def test_the_manuals_set_loads(harness):
    (shown,) = re.findall(r"```\n(path: .*?)```", (ROOT / "docs/training.md").read_text(), re.S)
    write("data.yaml", shown)
    for folder in ("images", "masks"):
        write(f"cityscapes/{folder}/train/x.png", "").write_bytes(SMALL)
    assert brief(harness, "torch-train/dataload", "data: data.yaml, imgsz: 32")["status"] == "ok"


def test_huge_pictures(harness):
    for name, (image, mask, _, _) in SETS.items():
        write(f"{name}/data.yaml", "train: images\nnames: [a, b]")
        for folder, content in (("images", image), ("masks", mask)):
            write(f"{name}/{folder}/a.png", "").write_bytes(content)
    entry = "use: torch-train/dataload, params: {data: '${set}/data.yaml', imgsz: 640, batch: 1}"
    entry += f", name: a, matrix: {{set: {list(SETS)}}}, measure: {{threads: 1}}"
    cases = harness.one(entry, *BRIEF, status=3, **capped(2560)).cases
    for name, (_, _, doing, why) in SETS.items():
        message = cases[f"a/set={name}"]["message"]
        assert f"can't {doing} {Path.cwd() / name}/" in message
        assert why in message
        assert "as many as 16384x16384" in message
