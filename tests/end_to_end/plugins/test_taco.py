"""taco-loader, on generated samples and on files made here."""

import csv
import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from driver import brief, items, messages, needs, read_results, table, write
from taco_dataset import (
    CAMERAS,
    FRAMES,
    HEIGHT,
    SNIPPETS,
    WIDTH,
    calibration_of,
    masks_of,
    row_of,
    shown,
    write_csv,
    write_dataset,
)

pytestmark = needs("taco-loader")

SHORT, LONG = FRAMES
SMALL = f"root: data, resolution: [{HEIGHT}, {WIDTH}]"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return write_dataset(tmp_path_factory.mktemp("taco"))


@pytest.fixture
def data(harness, original):
    return shutil.copytree(original, Path("data"))


def run(harness, benchmark, params="", measure="processes: 1", status=0):
    entry = f"use: taco-loader/{benchmark}, params: {{{SMALL}, {params}}}, measure: {{{measure}}}"
    return harness.one(entry, status=status).case


def drawn(folder):
    files = sorted(Path(folder).glob("*/sample.json"), key=lambda file: int(file.parent.name))
    return [json.loads(file.read_text()) for file in files]


def snippets(folder):
    return [(sample["sequence"], sample["start"]) for sample in drawn(folder)]


def contents(folder):
    files = [file for file in Path(folder).rglob("*") if file.is_file()]
    return {file.relative_to(folder): file.read_bytes() for file in files}


class TestSamples:
    def test_what_a_sample_holds(self, harness, data):
        run(harness, "sample", "masks: true, save: out")
        assert len(set(snippets("out"))) == SNIPPETS
        videos = {file: shown(file, WIDTH, HEIGHT) for file in data.rglob("*.mp4")}
        for number, sample in enumerate(drawn("out")):
            assert len(set(sample["context"] + sample["target"])) == 7
            for role, views, count in (("context", 4, 4), ("target", 3, 12)):
                assert len(sample[role]) == views
                frames = np.arange(count) + sample["start"]
                for i, camera in enumerate(sample[role]):
                    prefix = f"out/{number}/{role}{i}_"
                    video = videos[data / sample["videos"] / f"{camera}.mp4"]
                    assert np.array_equal(np.load(prefix + "frames.npy"), video[frames])
                    given = calibration_of(camera)
                    scaled = np.diag([WIDTH / 1280, HEIGHT / 480, 1]) @ given["K"]
                    assert np.allclose(np.load(prefix + "K.npy"), scaled)
                    pose = np.c_[np.reshape(given["R"], (3, 3)), np.ravel(given["T"])]
                    assert np.array_equal(np.load(prefix + "RT.npy"), pose)
                    assert Path(prefix + "masks.npy").exists() == (role == "context")
                    if role == "context":
                        masks = masks_of(camera)[np.minimum(np.round(frames / 5).astype(int), 2)]
                        larger = masks.repeat(8, 1).repeat(8, 2)
                        assert np.array_equal(np.load(prefix + "masks.npy"), larger)

    def test_the_seed_alone_decides(self, harness, data):
        for folder, params, threads in (
            ("none", "workers: 0", 1),
            ("three", "workers: 3", 1),
            ("threads", "workers: 1", 3),
            ("other", "seed: 1", 1),
            ("in-order", "shuffle: false", 1),
        ):
            params += f", masks: true, save: {folder}"
            run(harness, "throughput", params, f"threads: {threads}")
        assert contents("none") == contents("three") == contents("threads")
        assert snippets("other") != snippets("none") != sorted(snippets("none"))
        assert snippets("in-order") == sorted(snippets("none"))

    def test_each_case_and_process_draws_its_own(self, harness, data):
        entry = f"use: taco-loader/sample, params: {{{SMALL}, samples: 7, save: '${{to}}'}}"
        for case in harness.one(entry + ", matrix: {to: [a, b]}").cases.values():
            assert [len(process["samples"]) for process in case["processes"]] == [2, 2, 1, 1, 1]
            assert {process["warmup_calls"] for process in case["processes"]} == {0}
        assert len(set(snippets("a"))) == len(set(snippets("b"))) == 7
        assert snippets("a") != snippets("b")

    def test_more_samples_than_exist(self, harness, data):
        case = run(harness, "sample", "samples: 1000", measure="")
        assert sum(len(process["samples"]) for process in case["processes"]) == SNIPPETS
        assert f"only {SNIPPETS}, so all of them" in messages(case, "samples")[0]

    def test_the_kind_of_cold(self, harness, data):
        assert "left as it was" in items(run(harness, "sample", "evict: false"))["page cache"]
        case = run(harness, "sample", "samples: 1")
        # Where the tests' folder is in memory, it can only say so.
        said = "stayed" if messages(case, "page-cache") else "checked to be gone"
        assert said in items(case)["page cache"]

    def test_a_cold_load_is_never_repeated_warm(self, harness, data):
        assert "'iterations'" in run(harness, "sample", "", "iterations: 2", status=3)["message"]

    def test_masks_of_every_type(self, harness, data):
        types = ["?", "i1", "<u2", ">i2", ">u4", "<i4", ">i8", "<u8"]
        masks = {}
        for i, (camera, kind) in enumerate(zip(CAMERAS, types, strict=True)):
            wide = masks_of(camera, 1).astype(np.int64) * 1_000_003
            masks[camera] = wide.astype(kind, order="CF"[i % 2])
            for sequence in FRAMES:
                with (data / "Masks" / sequence / f"{camera}_masks.npy").open("wb") as file:
                    np.lib.format.write_array(file, masks[camera], version=(1 + i % 3, 0))
        params = "masks: true, save: out, samples: 1, context_views: 8, target_views: 0"
        brief(harness, "taco-loader/sample", f"root: data, resolution: [2, 8], {params}")
        for i, camera in enumerate(drawn("out")[0]["context"]):
            assert np.array_equal(np.load(f"out/0/context{i}_masks.npy")[0], masks[camera][0, 1::3])

    @pytest.mark.parametrize(
        ("array", "said"),
        [
            (np.full((1, 2, 2), None), "object array"),
            (np.zeros((1, 2, 2)), "holds floats"),
            (np.zeros((2, 2), int), "shape (2, 2)"),
        ],
    )
    def test_masks_that_are_refused(self, harness, data, array, said):
        for file in data.rglob("*.npy"):
            np.save(file, array)
        message = run(harness, "sample", "masks: true", status=3)["message"]
        assert said in message
        assert "_masks.npy" in message

    @pytest.mark.parametrize(
        ("text", "said"),
        [
            (json.dumps({"01": calibration_of("01")}), "has no camera 0"),
            (json.dumps({camera: {"K": [1] * 9} for camera in CAMERAS}), "has no 'R'"),
            (json.dumps({camera: {"K": [1] * 4} for camera in CAMERAS}), "4 numbers in 'K'"),
            (json.dumps({camera: {"K": ["1.5"] * 9} for camera in CAMERAS}), 'it holds "1.5"'),
            ('{"01": ', "isn't valid JSON"),
        ],
        ids=["camera", "key", "size", "text", "syntax"],
    )
    def test_a_calibration_is_never_made_up(self, harness, data, text, said):
        for file in data.rglob("*.json"):
            file.write_text(text)
        message = run(harness, "throughput", "workers: 2", status=3)["message"]
        assert said in message
        assert "calibration.json" in message
        assert said in messages(run(harness, "info"), "faulty-files")[0]

    def test_files_as_windows_saves_them(self, harness, data):
        run(harness, "sample", "samples: 4, save: clean")
        table = data / "taco_info.csv"
        table.write_text(table.read_text(), "utf-32", newline="\r\n")
        for file, encoding in zip(data.rglob("*.json"), ("utf-8-sig", "utf-16"), strict=True):
            text = json.dumps(json.loads(file.read_text()), indent="\t")
            file.write_text(text.replace("\n", " \n"), encoding, newline="\r\n")
        run(harness, "sample", "samples: 4, save: saved")
        assert len(drawn("saved")) == 4
        assert contents("saved") == contents("clean")

    def test_a_video_shorter_than_its_row(self, harness, data):
        write_csv(data / "taco_info.csv", [row_of(SHORT, n_frames=15)])
        message = run(harness, "sample", status=3)["message"]
        assert ".mp4 has no frame 14" in message
        assert "line 2 of the CSV" in message
        assert "has no frame 14" in messages(run(harness, "info"), "faulty-files")[0]


class TestCsv:
    @pytest.mark.parametrize(
        "saved",
        [
            {"encoding": "utf-8-sig", "lineterminator": "\r\n", "quoting": csv.QUOTE_ALL},
            {"encoding": "utf-16", "delimiter": "\t"},
            {"delimiter": ";", "above": 'TACO, the "resized" one;;\n;;\n\n', "point": ","},
            {"lineterminator": "\r", "above": "sep=,\r"},
        ],
        ids=["bom", "utf-16", "semicolons", "mac"],
    )
    def test_a_spreadsheets_version(self, harness, data, saved):
        options = dict(saved)
        point = options.pop("point", ".")
        rows = []
        for sequence, frames in FRAMES.items():
            row = row_of(sequence, n_frames=f"{frames}{point}0", has_segmentation="TRUE")
            row = {f" {name.replace('_', ' ').title()}": row[name] for name in reversed(row)}
            rows += [{**row, "Notes": 'two\nlines, "quoted"'}, {}]
        write_csv("other.csv", rows, **options)
        counters = run(harness, "info", "csv: other.csv, masks: true, probe: 1")["counters"]
        assert (counters["samples"], counters["rows_left_out"]) == (SNIPPETS, 0)

    @pytest.mark.parametrize(
        ("change", "said"),
        [
            (lambda text: "", "is empty"),
            (lambda text: text.splitlines()[0], "has no rows"),
            (lambda text: text.replace("n_frames", "length"), "the column n_frames"),
            (lambda text: text.replace("fps", "N Frames"), "two columns are called n_frames"),
            (lambda text: text.replace('"', ""), "taco_info.csv:2: the row has 17 cells"),
            (lambda text: text[: text.rindex('"')], "taco_info.csv:3: a quote is never closed"),
            (lambda text: text.replace("Videos/", "V/"), "2 because the video folder is missing"),
        ],
    )
    def test_one_that_cannot_be_read(self, harness, data, change, said):
        file = data / "taco_info.csv"
        file.write_text(change(file.read_text()))
        assert said in run(harness, "info", status=3)["message"]

    def test_rows_that_are_left_out(self, harness, data):
        for name in ("gap", "empty"):
            shutil.copytree(data / "Videos" / LONG, data / name)
        (data / "gap/08.mp4").unlink()
        (data / "empty/03.mp4").write_text("")
        reasons = {
            "no videos are listed": {"marker_removed_dir": ""},
            "the video folder is missing": {"marker_removed_dir": "concat:Videos|Videos"},
            "a path is a URL, and only local files are read": {"marker_removed_dir": "file:///x"},
            "a camera's video file is missing": {"marker_removed_dir": "gap"},
            "a camera's video file is empty": {"marker_removed_dir": "empty"},
            "the calibration file is missing": {"alloc_camera_params_path": "none.json"},
            "no masks are listed": {"has_segmentation": "FALSE"},
            "a camera's mask file is missing": {"segmentation_dir": "gap"},
            "calib_status is bad": {"calib_status": "Bad"},
            "n_frames isn't a plain count": {"n_frames": "1,000"},
            "there are fewer frames than a sample's 12": {"n_frames": 11},
            "there are fewer cameras than a sample's 7": {"calib_bad_cams": "01;05"},
        }
        rows = [row_of(LONG, **change) for change in reasons.values()] * 2
        write_csv(data / "taco_info.csv", [*rows, row_of(SHORT, calib_status="unsure")])
        case = run(harness, "info", "masks: true")
        left_out = table(case, "Rows left out")
        assert {row["Because"]: row["Rows"] for row in left_out} == dict.fromkeys(reasons, 2)
        assert left_out[3]["The first"] == "line 5: gap/08.mp4"
        assert case["counters"]["samples"] == 3
        assert "24 of 25 rows" in messages(case, "left-out")[0]
        assert run(harness, "info", "calib_status: any")["counters"]["sequences"] == 9
        assert run(harness, "info", "calib_status: good")["counters"]["sequences"] == 4

    def test_the_real_table(self, harness, data, real_data):
        file = real_data / "taco/taco_info.csv"
        (row,) = csv.DictReader(file.read_text().splitlines())
        for name in (
            row["alloc_camera_params_path"],
            *(f"{row['marker_removed_dir']}/{id}.mp4" for id in row["camera_ids"].split(";")),
        ):
            write(data / name, "only looked for")
        assert run(harness, "info", f"csv: {file}")["counters"]["samples"] == 198 - 11


class TestProfile:
    def test_the_suite(self, harness, data):
        before = contents(data)
        variables = ["root=data", "samples=4", "reencode=true"]
        small = ["--set", f"resolution=[{HEIGHT}, {WIDTH}]", "--set", "scratch=scratch"]
        harness("run", "taco", *(f"--var={one}" for one in variables), *small)
        assert contents(data) == before
        assert not list(Path("scratch").iterdir())
        results = read_results("harness-results/taco.json")
        cases = {case["id"]: case for case in results["cases"]}
        for case in cases.values():
            assert case["status"] == "ok"
            assert "sample_input" not in case
            assert not messages(case, "unread-parameter")

        info = cases["info"]
        assert items(info)["frames per sample"] == 52
        assert [list(row.values()) for row in table(info, "Native sizes")] == [
            ["64x48", 6, 12],
            ["90x66", 2, 4],
        ]
        (codec,) = table(info, "Codecs")
        assert (codec["Codec"], codec["Mean keyframe spacing"], codec["Longest"]) == (
            "h264",
            8.5,
            10,
        )
        sizes = {row["Folder"]: row["Size"] for row in table(info, "Size on disk")}
        assert sizes["total"] == sum(map(len, before.values()))
        assert sizes["Masks"] == sum(map(len, contents(data / "Masks").values()))
        assert 1 < info["counters"]["decoded_per_delivered"] < 3
        stored, _ = table(info, f"Re-encoding {SHORT}")
        assert stored["On disk"] == sum(map(len, contents(data / "Videos" / SHORT).values()))

        assert [row["Samples"] for row in table(results, "Loading one sample from cold")] == [4, 4]
        rates = table(results, "Throughput")
        assert [row["Samples"] for row in rates] == [12, 8, 4, 4, 4, 4], "each process starts cold"
        processes = cases["throughput/workers=2"]["processes"]
        assert rates[1]["Wall time"] == sum(one["counters"]["cold_wall_time"] for one in processes)
        *parts, total, whole = table(results, "Where the time goes in components")
        names = {"open and seek", "decode", "resize and colour", "calibration", "masks"}
        assert {part["Part"] for part in parts} == names
        assert total["Mean"] == pytest.approx(sum(part["Mean"] for part in parts))
        assert 0 < total["Mean"] <= whole["Mean"]
        (conclusion,) = messages(results, "bottleneck")
        assert f"is '{parts[0]['Part']}'" in conclusion
        assert "\nNext: " in conclusion
        page = Path("harness-results/taco.md").read_text()
        assert "## Throughput" in page
        assert str(Path.cwd()) not in page

    def test_a_download_without_masks(self, harness, data):
        shutil.rmtree(data / "Masks")
        case = run(harness, "sample", "masks: true")
        assert case["status"] == "skipped"
        assert "the mask folder is missing" in case["message"]
        case = run(harness, "components")
        assert len(case["ranges"]) == 4
        assert messages(case, "masks")

    def test_a_scan_that_runs_out_of_time(self, harness, data):
        case = run(harness, "info", "scan_limit: 0s")
        assert table(case, "Size on disk")[-1]["Scanned"] == "in part"
        assert messages(case, "disk-scan")
        assert "disk_size" not in case["counters"]

    @pytest.mark.parametrize(
        ("benchmark", "params"),
        [
            ("info", "reencode: true, scratch: link/x"),
            ("sample", "save: data"),
            ("clip", "save: data/a"),
        ],
    )
    def test_the_dataset_is_never_written_to(self, harness, data, benchmark, params):
        Path("link").symlink_to(data)
        before = sorted(data.rglob("*"))
        assert "never written to" in run(harness, benchmark, params, status=3)["message"]
        assert sorted(data.rglob("*")) == before

    def test_the_generated_dataset(self, harness):
        case = brief(harness, "taco-loader/info", "masks: true, probe: 1")
        assert "sample_input" in case
        assert [row["Cameras"] for row in table(case, "Native sizes")] == [8, 4]
        assert [(row["Codec"], row["B-frames"]) for row in table(case, "Codecs")] == [
            ("h264", "yes")
        ]
        (file,) = Path(os.environ["HARNESS_CACHE_DIR"]).glob("samples/taco-*/taco_info.csv")
        assert {len(row) for row in csv.reader(file.read_text().splitlines())} == {31}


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

    @pytest.mark.parametrize(("params", "size"), [("", (66, 50)), ("resolution: [9, 20]", (20, 9))])
    def test_saving(self, harness, video, params, size):
        brief(harness, "taco-loader/clip", f"video: '{video}', start: 7, save: a/b.npy, {params}")
        assert np.array_equal(np.load("a/b.npy"), shown(video, *size)[7:])

    def test_the_video_is_not_saved_over(self, harness, video):
        case = brief(harness, "taco-loader/clip", f"video: '{video}', save: '{video}'", status=3)
        assert "the video itself" in case["message"]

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


class TestOddVideos:
    @staticmethod
    def encode(name, size):
        source = ["-f", "lavfi", "-i", f"testsrc=size={size}:rate=10:duration=1"]
        subprocess.run(["ffmpeg", "-v", "error", *source, "-c:v", "mpeg2video", name], check=True)

    @pytest.mark.parametrize(
        "text",
        [
            "ffconcat version 1.0\nfile part.ts\n",
            "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\npart.ts\n#EXT-X-ENDLIST\n",
        ],
    )
    @pytest.mark.parametrize("name", ["list.mp4", "list.m3u8"])
    def test_a_list_of_files_is_refused(self, harness, text, name):
        self.encode("part.ts", "64x48")
        message = brief(harness, "taco-loader/clip", f"video: {write(name, text)}", status=3)[
            "message"
        ]
        assert "a video is one file" in message

    def test_a_stream_that_changes_size_keeps_its_first(self, harness):
        self.encode("first.m2v", "64x48")
        self.encode("second.m2v", "96x80")
        Path("both.m2v").write_bytes(
            b"".join(Path(f"{one}.m2v").read_bytes() for one in ("first", "second"))
        )
        for start in (8, 12):
            params = f"video: both.m2v, start: {start}, frames: 6, save: {start}.npy"
            assert items(brief(harness, "taco-loader/clip", params))["size"] == "64x48"
        early, late = np.load("8.npy"), np.load("12.npy")
        assert late.shape == (6, 48, 64, 3)
        assert (early[4:] == late[:2]).all()
