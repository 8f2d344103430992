"""The cache of generated samples, when it is shared, full, read-only or left half written."""

import ctypes
import os
import signal
import sys
import time
from pathlib import Path

import pytest
from driver import BRIEF, needs, needs_libtorch, read_results, script, wait_until, write

pytestmark = needs("taco-loader")

SAMPLES = Path("cache/samples")
OWN_CACHE = {"HARNESS_CACHE_DIR": "cache"}
DATASET = "use: taco-loader/sample, params: {past: 1, future: 0, evict: false}"


def names():
    return sorted(path.name for path in SAMPLES.iterdir())


def drafts():
    return list(SAMPLES.glob(".draft-*"))


def stop_while_generating(harness):
    """A run, and the id of its worker, which is stopped in the middle of the sample."""
    suite = write("first.yaml", f"benchmarks: [{{{DATASET}}}]")
    run = harness.start("run", suite, *BRIEF, env=OWN_CACHE)
    wait_until(drafts)
    worker = int(drafts()[0].name.split("-")[1])
    os.kill(worker, signal.SIGSTOP)
    assert not (SAMPLES / "taco-1").exists()
    return run, worker


def test_two_runs_generate_it_at_once(harness):
    first, worker = stop_while_generating(harness)
    harness.one(DATASET, *BRIEF, env=OWN_CACHE)
    assert len(drafts()) == 1
    os.kill(worker, signal.SIGCONT)
    assert first.wait(timeout=60) == 0
    assert read_results("harness-results/first.json")["cases"][0]["status"] == "ok"
    assert names() == ["taco-1"]


def test_a_killed_workers_draft_is_never_used_and_goes_after_a_day(harness):
    first, worker = stop_while_generating(harness)
    os.kill(worker, signal.SIGKILL)
    assert first.wait(timeout=60) == 3
    harness.one(DATASET, *BRIEF, env=OWN_CACHE)
    assert len(drafts()) == 1

    long_ago = time.time() - 25 * 3600
    for path in SAMPLES.iterdir():
        os.utime(path, (long_ago, long_ago))
    harness.one(DATASET, *BRIEF, env=OWN_CACHE)
    assert names() == ["taco-1"]
    assert (SAMPLES / "taco-1").stat().st_mtime == pytest.approx(long_ago, abs=1)


@pytest.mark.parametrize(
    "use",
    [
        "taco-loader/clip",
        "taco-loader/info",
        pytest.param("onnx-gpu/infer", marks=needs("onnx-gpu")),
        pytest.param("torch-train/dataload", marks=needs_libtorch),
    ],
)
def test_a_full_disk_leaves_nothing(harness, use):
    full = script("full", """trap '' XFSZ; ulimit -f 8; exec "$@" """)
    case = harness.one(f"use: {use}", *BRIEF, "--wrap", full, env=OWN_CACHE, status=3).case
    assert case["status"] == "failed"
    assert case["message"].startswith("can't write the sample ")
    assert case["message"].endswith("set HARNESS_CACHE_DIR to a writable folder with room")
    assert not names()


def heed_permissions():
    """For a child process. Root would write anywhere."""
    drop_capability, override_permissions = 24, 1
    if os.geteuid() == 0 and sys.platform == "linux":
        ctypes.CDLL(None).prctl(drop_capability, override_permissions, 0, 0, 0)


def test_a_read_only_cache_gives_what_it_has(harness):
    harness.one(DATASET, *BRIEF, env=OWN_CACHE)
    SAMPLES.chmod(0o555)
    suite = f"benchmarks: [{{{DATASET}}}, {{use: taco-loader/clip}}]"
    run = harness.run(suite, *BRIEF, env=OWN_CACHE, preexec_fn=heed_permissions, status=3)
    cached, absent = run.results["cases"]
    assert cached["status"] == "ok"
    assert "Permission denied; set HARNESS_CACHE_DIR" in absent["message"]
