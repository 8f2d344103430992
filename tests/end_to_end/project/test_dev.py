"""./dev on machines with no conda tool. Scripts stand in for apt, so that nothing is installed."""

import shutil
import subprocess
from pathlib import Path

import pytest
from driver import ROOT, script

TOOLS = ("basename", "bash", "cut", "dirname", "env", "getconf", "rm", "sed", "sha256sum", "dpkg")
needs_dpkg = pytest.mark.skipif(not shutil.which("dpkg"), reason="there is no dpkg")


@pytest.fixture
def dev(tmp_path, monkeypatch):
    """Runs a copy of ./dev that is expected to stop, and returns what it said."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "packaging", "packaging")
    for name in ("dev", "environment.yml"):
        shutil.copy(ROOT / name, name)
    Path("bin").mkdir()
    for tool in filter(shutil.which, TOOLS):
        Path("bin", tool).symlink_to(shutil.which(tool))

    def run(*arguments):
        env = {"PATH": tmp_path / "bin", "HOME": tmp_path}
        done = subprocess.run(["./dev", *arguments], env=env, text=True, capture_output=True)
        assert done.returncode == 2, done.stderr
        return done.stderr

    return run


def apt_that_fails(fmt_version):
    script("bin/apt-cache", f'[ "$2" != libfmt-dev ] || echo "  Candidate: {fmt_version}"')
    script("bin/dpkg-query", 'case "$4" in ccache|libfmt-dev) exit 1;; esac; echo installed')
    script("bin/apt-get", 'echo "$@" >>asked; exit 100')
    script("bin/sudo", 'exec "$@"')


def test_another_system_gets_one_message(dev):
    (message,) = dev("run", "quick").splitlines()
    assert "micromamba" in message
    assert "yaml-cpp" in message


@needs_dpkg
def test_a_release_that_is_too_old_installs_nothing(dev):
    apt_that_fails("8.1.1+ds1-2")
    (message,) = dev("build").splitlines()
    assert "older than those of Debian 12" in message
    assert not Path("asked").exists()


@needs_dpkg
def test_it_names_the_missing_packages_and_the_command(dev):
    apt_that_fails("9.1.0+ds1-2")
    said = dev("test")
    assert "installing with apt: ccache libfmt-dev\n" in said
    assert "As root, run: apt-get install ccache libfmt-dev\n" in said
    assert Path("asked").read_text().endswith("--no-install-recommends ccache libfmt-dev\n")


def test_mistakes(dev):
    assert "needs the conda environment" in dev("lint")
    assert "install needs one folder" in dev("install")


@pytest.mark.skipif(not shutil.which("clang++"), reason="there is no Clang")
def test_a_preset_with_several_sanitizers_configures(tmp_path):
    command = ["cmake", "-S", ROOT, "-B", tmp_path, "--preset", "asan"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
