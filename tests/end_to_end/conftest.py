import os
import signal
from pathlib import Path

import pytest
from driver import Harness, write
from repositories import SUITE, commit, start


@pytest.fixture
def harness(tmp_path, tmp_path_factory, monkeypatch):
    """The built program, run from an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HARNESS_CACHE_DIR", str(tmp_path_factory.getbasetemp() / "cache"))
    for name in ("NO_COLOR", "HARNESS_PLUGIN_PATH", "OMP_NUM_THREADS"):
        monkeypatch.delenv(name, raising=False)
    driver = Harness()
    yield driver
    for process in driver.started:
        if process.poll() is None:
            process.send_signal(signal.SIGKILL)
        process.communicate()


@pytest.fixture
def real_data():
    folder = os.environ.get("HARNESS_TEST_DATA")
    if not folder:
        pytest.skip("HARNESS_TEST_DATA doesn't name a folder of real models and videos")
    return Path(folder)


@pytest.fixture
def repository(harness, tmp_path, monkeypatch):
    """The current folder, with a suite and a cost of 1 in its first commit, which this is."""
    start("my project")
    monkeypatch.chdir("my project")
    monkeypatch.setenv("HARNESS_CACHE_DIR", str(tmp_path / "the cache"))
    monkeypatch.setenv("BUILDS", str(write(tmp_path / "builds", "")))
    return commit({"bench/suite.yaml": SUITE, "cost": 1})
