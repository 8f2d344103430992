"""That `ab` compares the right code."""

import shutil
import sys
from pathlib import Path

import pytest
from driver import TEST_PLUGINS, messages, read_comparison, write

BRIEF = ("--measure", "processes=5", "--measure", "samples=1", "--measure", "warmup=0")
SIDES = ("base/bench/suite.yaml", "new/bench/suite.yaml")


def python_project(env="{}"):
    for side in ("base", "new"):
        write(f"{side}/src/model/__init__.py", f"SIDE = '{side}'")
        write(f"{side}/bench/step.py", "import model; print(model.SIDE, file=open('ran', 'a'))")
        write(
            f"{side}/bench/suite.yaml",
            f"""
            benchmarks:
              - use: command/run
                params: {{cmd: [{sys.executable}, -S, step.py]}}
                env: {env}
                threshold: 900%
            """,
        )


def plugin_project(plugin_path):
    for side in ("base", "new"):
        text = f"plugin_path: {plugin_path}\nbenchmarks: [{{use: probe/scripted}}]"
        write(f"{side}/bench/suite.yaml", text)
        Path(f"{side}/build").mkdir()
        shutil.copy(TEST_PLUGINS / "probe.so", f"{side}/build")


def loaded(side, kind):
    return [Path(file) for file in read_comparison()[side]["loaded"][kind]]


def test_each_side_runs_in_its_checkout_and_its_modules_are_recorded(harness):
    python_project("{PYTHONPATH: ../src}")
    harness("ab", *SIDES, *BRIEF)
    for side in ("base", "new"):
        assert set(Path(f"{side}/bench/ran").read_text().split()) == {side}
        assert Path(f"{side}/src/model/__init__.py").resolve() in loaded(side, "python_modules")


@pytest.mark.parametrize("installed", ["base", "new", "elsewhere"])
def test_one_installed_copy_under_both_checkouts_is_refused(harness, installed):
    python_project()
    write("elsewhere/src/model/__init__.py", "SIDE = 'elsewhere'")
    env = {"PYTHONPATH": str(Path(installed, "src").resolve())}
    error = harness("ab", *SIDES, *BRIEF, env=env, status=2).err
    assert f"{installed}/src/model/__init__.py" in error
    assert not Path("harness-results/comparison.json").exists()
    harness("ab", *SIDES, *BRIEF, "--allow-shared-files", env=env)


def test_each_checkouts_plugin_is_recorded(harness):
    plugin_project("[../build]")
    harness("ab", *SIDES)
    for side in ("base", "new"):
        libraries = loaded(side, "libraries")
        assert [file for file in libraries if file.name == "probe.so"] == [
            Path(side, "build/probe.so").resolve()
        ]
        assert any(file.name.startswith("libc.so") for file in libraries)


def test_one_checkouts_plugin_under_both_is_refused(harness):
    plugin_project("[]")
    error = harness("ab", *SIDES, "--plugin-path", "new/build", status=2).err
    assert "new/build/probe.so" in error


def test_two_plugin_folders(harness):
    plugin_project("[]")
    folders = ("--base-plugin-path", "base/build", "--new-plugin-path", "new/build")
    harness("ab", SIDES[0], *folders)
    assert Path("new/build/probe.so").resolve() in loaded("new", "libraries")
    folders = ("--base-plugin-path", "base", "--new-plugin-path", "new")
    assert "same plugins" in harness("ab", SIDES[0], *folders, status=2).err


def test_an_installed_copy_of_the_new_code_under_the_base_is_refused(harness):
    python_project("{PYTHONPATH: ../src}")
    shutil.copytree("new/src", "site-packages")
    text = Path(SIDES[0]).read_text()
    write(SIDES[0], text.replace("../src", "../../site-packages"))
    assert "a copy of" in harness("ab", *SIDES, *BRIEF, status=2).err


def test_checkouts_that_load_nothing_of_their_own_get_a_warning(harness):
    for side in SIDES:
        write(side, "benchmarks: [{use: probe/scripted}]")
    harness("ab", *SIDES)
    assert "neither side loaded" in messages(read_comparison(), "loaded-files")[0]
