"""An installation, and the ways in which other projects build against the harness."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from driver import BUILD, EXAMPLES, ROOT, needs, needs_libtorch, read_results, write
from manual import blocks

OWN_PYTHON = os.environ.get("HARNESS_TEST_PYTHON")


def call(*command, status=0, env=None):
    """Its output. The compiler cache goes by paths from the current folder, so runs share it."""
    env = {**os.environ, "CCACHE_BASEDIR": str(Path.cwd().parent), **(env or {})}
    if shutil.which("ccache"):
        env["CMAKE_CXX_COMPILER_LAUNCHER"] = "ccache"
    done = subprocess.run(
        command, env=env, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False
    )
    assert done.returncode == status, done.stdout
    return done.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """An installation that has been moved since, so that it can't know its own place."""
    folder = tmp_path_factory.getbasetemp()
    call("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "the prefix")


@pytest.fixture
def installed(harness, prefix, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(Path("data").resolve()))
    return lambda *arguments, **options: call(prefix / "bin/harness", *arguments, **options)


def configure(lines, *options, languages="CXX", status=0):
    start = f"cmake_minimum_required(VERSION 3.16)\nproject(outside {languages})\n"
    write("CMakeLists.txt", start + "\n".join(lines))
    return call("cmake", "-B", "build", *options, status=status)


def only_case(installed, entry, status=0):
    write("suite.yaml", f"plugin_path: [.]\nbenchmarks: [{{{entry}}}]")
    folders = ["--plugin-path", "build"] if Path("build").exists() else []
    installed("run", "suite.yaml", "--quick", *folders, status=status)
    (case,) = read_results()["cases"]
    return case


def test_nothing_leads_back_to_the_checkout(prefix):
    environment = (prefix / "lib/harness/environment.txt").read_bytes().strip()
    files = [file for file in prefix.rglob("*") if not file.is_dir()]
    assert [file for file in files if file.is_symlink()] == []
    for file in files:
        content = file.read_bytes().replace(environment, b"")
        for folder in (ROOT, BUILD):
            assert bytes(folder) + b"/" not in content, file


def test_it_has_what_the_build_folder_has(prefix):
    def below(top, folder):
        walk = os.walk(top / folder, followlinks=True)
        files = (Path(place, name) for place, _, names in walk for name in names)
        return {file.relative_to(top) for file in files if "__pycache__" not in file.parts}

    for folder in ("bin", "include", "lib", "share/harness/template"):
        assert below(BUILD, folder) == below(prefix, folder)
    assert "complete -F" in (prefix / "share/bash-completion/completions/harness").read_text()


def test_a_bundled_suite_runs_by_name(installed):
    installed("run", "quick", "--filter", "command/start|onnx-gpu/cached")
    cases = read_results("harness-results/quick.json")["cases"]
    has_onnx = (BUILD / "lib/harness/plugins/onnx-gpu.so").exists()
    assert [case["status"] for case in cases] == ["ok", "ok" if has_onnx else "skipped"]


@needs("python")
def test_python_finds_the_installed_package(installed):
    write("work.py", "def build():\n    return lambda: None\n")
    assert only_case(installed, "use: python, params: {setup: work.py:build}")["status"] == "ok"


def test_new_writes_a_project_that_finds_the_installation(installed, prefix):
    installed("new", "mine")
    call("cmake", "-S", "mine", "-B", "mine/build")
    assert f"harness_DIR:PATH={prefix}/" in Path("mine/build/CMakeCache.txt").read_text()
    call("cmake", "--build", "mine/build")
    installed("run", "mine/suite.yaml", "--quick")
    cases = read_results("harness-results/mine.json")["cases"]
    assert [case["status"] for case in cases] == ["ok", "ok"]


def test_find_package_as_the_manual_shows_it(installed, prefix):
    shutil.copy(EXAMPLES / "sum.cpp", ".")
    configure(blocks("cmake")[0].splitlines(), f"-DCMAKE_PREFIX_PATH={prefix}")
    call("cmake", "--build", "build")
    assert only_case(installed, "use: mine/sum")["status"] == "ok"


@needs_libtorch
def test_find_package_for_a_libtorch_plugin(installed, prefix):
    shutil.copy(ROOT / "tests/plugins/outsider.cpp", ".")
    lines = [
        "find_package(harness 0.1 REQUIRED COMPONENTS torch)",
        "harness_add_plugin(outsider SOURCES outsider.cpp LIBRARIES harness::torch)",
    ]
    configure(lines, f"-DCMAKE_PREFIX_PATH={prefix}")
    call("cmake", "--build", "build")
    case = only_case(installed, "use: outsider/root, checks: [debug-nans]", status=1)
    assert any("aten::sqrt" in finding["message"] for finding in case["findings"])


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        (["find_package(harness REQUIRED COMPONENTS jax)"], "no component 'jax'"),
        (["find_package(harness REQUIRED)", "harness_add_plugin(a a.cpp)"], "(a SOURCES file"),
    ],
)
def test_a_mistake_in_a_project(installed, prefix, lines, said):
    output = configure(lines, f"-DCMAKE_PREFIX_PATH={prefix}", languages="NONE", status=1)
    assert said in " ".join(output.split())


@pytest.mark.parametrize(("language", "example"), [("CXX", "sum.cpp"), ("C", "plain.c")])
def test_fetch_content_takes_the_sdk_alone(installed, language, example):
    shutil.copy(EXAMPLES / example, ".")
    lines = blocks("cmake")[1].replace("sum.cpp", example).splitlines()
    # No package, library or header can be found.
    blind = [
        f"-DCMAKE_FIND_ROOT_PATH_MODE_{kind}=ONLY" for kind in ("PACKAGE", "LIBRARY", "INCLUDE")
    ]
    fetched = f"-DFETCHCONTENT_SOURCE_DIR_HARNESS={ROOT}"
    configure(lines, fetched, "-DCMAKE_FIND_ROOT_PATH=/nowhere", *blind, languages=language)
    call("cmake", "--build", "build")
    assert [file.name for file in Path("build").rglob("*.so")] == ["mine.so"]
    assert only_case(installed, "use: mine")["status"] == "ok"


def test_a_suite_goes_on_without_a_reporter_that_was_left_out(harness):
    write("fancy.left-out", "it needs libfancy\n")
    suite = "plugin_path: .\nbenchmarks: [{use: command, params: {cmd: ['true']}}]\n"
    assert "it needs libfancy" in harness.run(suite, "--report", "fancy", status=2).err
    run = harness.run(suite + "reporters: [fancy, json]", "--quick")
    assert "it needs libfancy" in run.err
    assert run.case["status"] == "ok"


class TestSetup:
    def test_mistakes(self, installed):
        assert "either --python PATH or --reset" in installed("setup", status=2)
        assert "neither a Python" in installed("setup", "--python", "nowhere", status=2)

    def test_its_module_comes_before_the_installed_one_until_a_reset(self, installed, prefix):
        overlay = Path("data/harness/setup", *prefix.parts[1:], "overlay/lib/harness")
        write(overlay / "modules/torch-libtorch.so", "broken")
        write(overlay / "python/executable.txt", "/some/python\n")
        entry = "use: torch-train/infer, params: {imgsz: 32}"
        assert (
            f"{overlay}/modules/torch-libtorch.so"
            in only_case(installed, entry, status=3)["message"]
        )
        assert "run `harness setup --python /some/python` again" in installed("doctor")
        installed("setup", "--reset")
        assert only_case(installed, entry)["status"] in ("ok", "skipped")

    def test_a_python_without_pytorch(self, installed):
        call(sys.executable, "-m", "venv", "--without-pip", "bare")
        assert "needs PyTorch" in installed("setup", "--python", "bare", status=2)
        assert [file.name for file in Path("data").rglob("*") if file.is_file()] == ["lock"]

    @pytest.mark.skipif(not OWN_PYTHON, reason="HARNESS_TEST_PYTHON names no Python with PyTorch")
    def test_a_model_runs_in_that_python(self, installed):
        write(
            "model.py",
            """
            import pathlib, sys, torch

            def build():
                pathlib.Path("python").write_text(sys.executable)
                return {"model": torch.nn.Linear(8, 1), "batch": [torch.rand(4, 8)]}
            """,
        )
        installed("setup", "--python", OWN_PYTHON)
        case = only_case(installed, "use: torch-train/infer, params: {model: model.py:build}")
        assert case["status"] == "ok"
        assert Path("python").read_text() == OWN_PYTHON
        built_in = only_case(installed, "use: torch-train/infer, params: {imgsz: 32}")
        assert case["libraries"]["libtorch"].startswith(built_in["libraries"]["libtorch"])
        assert f"set up for     {OWN_PYTHON}" in installed("doctor")

        installed("setup", "--reset")
        assert "set up for" not in installed("doctor")
