"""The wheel in a fresh environment, with no compiler and no conda environment in reach."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from driver import BUILD, EXAMPLES, ROOT, messages, needs_python, read_results, write
from onnx_models import needs_engine

IS_PORTABLE = bool((BUILD / "lib/harness/environment.txt").read_text().strip())


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    command = [
        sys.executable,
        ROOT / "packaging/make_wheel.py",
        BUILD,
        tmp_path_factory.mktemp("dist"),
    ]
    return Path(subprocess.check_output(command, text=True).strip())


@pytest.fixture(scope="module")
def venv(wheel, tmp_path_factory):
    """It takes this Python's PyTorch, which spares the gigabytes of pip's."""
    folder = tmp_path_factory.mktemp("installed") / "my venv"
    options = ["--system-site-packages", "--without-pip"]
    subprocess.run([sys.executable, "-m", "venv", *options, folder], check=True)
    subprocess.run(
        [folder / "bin/python", "-m", "pip", "install", "-q", "--no-index", wheel], check=True
    )
    return folder


@pytest.fixture
def installed(harness, venv):
    def run(*arguments, status=0, program="harness", **more):
        env = {"PATH": "", "HOME": str(Path.cwd()), **more}
        done = subprocess.run(
            [venv / "bin" / program, *arguments], env=env, text=True, capture_output=True
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    return run


@pytest.mark.skipif(not IS_PORTABLE, reason="this build has the system's libraries")
def test_it_is_small_and_whole_with_its_licences(wheel, venv):
    assert wheel.name.startswith("harness_ml-")
    assert "-py3-none-manylinux_2_28_" in wheel.name
    assert wheel.stat().st_size <= 30e6
    names = zipfile.ZipFile(wheel).namelist()
    licensed = {name.split("/")[2] for name in names if "/licenses/" in name}
    assert {"LICENSE", "NOTICE", "benchmark", "fmt", "libstdcxx", "yaml-cpp"} <= licensed
    for binary in [
        venv / "bin/harness",
        venv / "lib/harness/harness-worker",
        *venv.glob("lib/harness/plugins/*.so"),
    ]:
        loaded = subprocess.check_output(["ldd", binary], text=True)
        assert sys.prefix not in loaded
        assert "not found" not in loaded


def test_every_plugin_loads_or_says_how_to_get_it(installed, venv):
    report = installed("doctor")
    assert f"cases run in   {venv}/bin/python" in report
    built = {file.stem for file in (BUILD / "lib/harness/plugins").glob("*.so")}
    assert {name for name in built if f"{name:<14} ok" not in report} <= {"taco-loader"}
    Path("true").symlink_to(shutil.which("true"))
    installed("run", "quick", "--filter", "command/start|infer$|clip", PATH=str(Path.cwd()))
    cases = {case["id"]: case for case in read_results("harness-results/quick.json")["cases"]}
    assert cases["command/start"]["status"] == "ok"
    assert "harness setup --python" in cases["torch-train/infer"]["message"]
    assert "./dev install" in cases["taco-loader/clip/start=0"]["message"]


@needs_python
def test_a_python_model_runs_in_its_own_interpreter(installed, venv):
    # The user's own modules, one with our name, on a PYTHONPATH that is relative.
    shutil.copy(ROOT / "plugins/torch-train/examples/classifier.py", write("src/harness.py", ""))
    write("bench.py", "from harness import build")
    installed(
        "run",
        "isolate",
        "--var",
        "model=bench.py:build",
        "--quick",
        "--filter",
        "compute|iteration",
        PYTHONPATH="src",
    )
    results = read_results("harness-results/isolate.json")
    assert {(case["status"], case["python"]) for case in results["cases"]} == {
        ("ok", f"{venv}/bin/python")
    }
    assert messages(results, "bottleneck")
    assert (
        installed("-c", "import harness\nwith harness.Range('a'): print(1)", program="python")
        == "1\n"
    )


@needs_engine
@pytest.mark.skipif(not IS_PORTABLE, reason="the system has an ONNX Runtime")
def test_onnx_runtime_comes_from_the_python(installed, venv):
    suite = write(
        "suite.yaml", "benchmarks: [{use: onnx-gpu/infer, params: {backend: onnxruntime}}]"
    )
    installed("run", suite, "--quick")
    assert "pip install" in read_results()["cases"][0]["message"]
    oldest = "onnxruntime==1.19.2"  # which has none of the calls that the headers have gained since
    subprocess.run(
        [venv / "bin/python", "-m", "pip", "install", "-q", "--no-deps", oldest], check=True
    )
    installed("run", suite, "--quick")
    version = next(venv.glob("lib/*/site-packages/onnxruntime-*")).stem.partition("-")[2]
    assert [(case["status"], case["libraries"]) for case in read_results()["cases"]] == [
        ("ok", {"onnxruntime": version})
    ]


def test_the_sdk_and_its_cmake_package(installed, venv):
    shutil.copy(EXAMPLES / "sum.cpp", ".")
    lines = [
        "cmake_minimum_required(VERSION 3.16)",
        "project(mine CXX)",
        "find_package(harness REQUIRED)",
    ]
    write("CMakeLists.txt", "\n".join([*lines, "harness_add_plugin(mine SOURCES sum.cpp)"]))
    env = {**os.environ, "PATH": f"{venv}/bin:{os.environ['PATH']}"}  # as activating it does
    for command in (["cmake", "-B", "build"], ["cmake", "--build", "build"]):
        subprocess.run(command, env=env, check=True)
    installed(
        "run",
        write("suite.yaml", "benchmarks: [{use: mine/sum}]"),
        "--plugin-path",
        "build",
        "--quick",
    )
    assert read_results()["cases"][0]["status"] == "ok"
