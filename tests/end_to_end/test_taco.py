"""taco-loader, on generated samples and on files made here."""

import shutil
import subprocess

import pytest
from driver import brief, items, needs, write


@needs("taco-loader")
class TestClip:
    @pytest.fixture
    def video(self, harness):
        source = ["-f", "lavfi", "-i", "testsrc=size=66x50", "-frames:v", "10"]
        subprocess.run(["ffmpeg", "-v", "error", *source, "-bf", "2", "made.avi"], check=True)
        return shutil.move("made.avi", "http:a (b), c.avi")

    def test_a_users_video(self, harness, video):
        case = brief(harness, "taco-loader/clip", f"video: '{video}', start: 7")
        assert items(case) == {"codec": "mpeg4", "size": "66x50", "frames": 10, "keyframes": 1}
        assert case["counters"]["frames"] == 3
        assert {one["name"]: one["calls"] for one in case["ranges"]} == {
            "seek": 1,
            "decode": 3,
            "colour": 3,
        }

    def test_too_few_frames(self, harness, video):
        case = brief(
            harness, "taco-loader/clip", f"video: '{video}', start: 7, frames: 4", status=3
        )
        assert "has 10 frames, too few for 4 from frame 7" in case["message"]

    def test_a_broken_file(self, harness):
        write("broken.mp4", "not a video")
        case = brief(harness, "taco-loader/clip", "video: broken.mp4", status=3)
        assert case["status"] == "failed"
        assert "broken.mp4" in case["message"]

    def test_an_unwritable_cache(self, harness):
        env = {"HARNESS_CACHE_DIR": str(write("file", "").resolve())}
        case = harness.one("use: taco-loader/clip", env=env, status=3).case
        assert "HARNESS_CACHE_DIR" in case["message"]

    def test_real_videos(self, harness, real_data):
        videos = sorted(real_data.glob("video/*.mp4"))
        assert videos
        for file in videos:
            assert "time" in brief(
                harness, "taco-loader/clip", f"video: {file}, start: 3, frames: 5"
            )
