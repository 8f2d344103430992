"""The manual's examples and links."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
import yaml
from driver import (
    BRIEF,
    EXAMPLES,
    ROOT,
    SUITE_SCHEMA,
    TEST_PLUGINS,
    brief,
    needs_python,
    script,
    write,
)
from manual import PAGES, blocks

BUNDLED = [suite.stem for suite in (ROOT / "suites").glob("*.yaml")]
# Each needs more of the machine or a repository, and has tests of its own.
NOT_RUN = {"--base-ref", "--slurm", "--wrap", "bisect", "profile", "setup"}
SUITE = """
    benchmarks:
      - {name: iteration, use: probe/scripted, params: {seconds: 1}, matrix: {workers: [2]},
         env: {WORKERS: "${workers}"}}
"""
TRAIN = """
    import torch

    class Net(torch.nn.Sequential):
        def __init__(self):
            super().__init__(torch.nn.Flatten(), torch.nn.Linear(12, 2))

    class Photos:
        def __len__(self):
            return 64

        def __getitem__(self, index):
            return torch.rand(3, 2, 2), index % 2
"""


def commands(text):
    """The harness's arguments in each line that starts it."""
    text = text.replace("./dev run ", "harness run ")
    lines = re.findall(r"^(?:nsys .* |build/bin/)?harness (.*)", text, re.M)
    return [shlex.split(line, comments=True) for line in lines]


@pytest.fixture
def project(harness, monkeypatch):
    """The files that the examples speak of. Models and videos are empty."""
    monkeypatch.setenv("HOME", str(Path.cwd()))
    script("build/crunch", "")
    Path("data/TACO").mkdir(parents=True)
    for name in ("venv", "old-venv"):
        Path(name).symlink_to(sys.prefix)
    for name in ("base/bench", "work/bench"):
        write(f"{name}/suite.yaml", SUITE)
    Path("work/suites").symlink_to(ROOT / "suites")
    monkeypatch.chdir("work")
    for name in (".", "base/bench", "new/bench"):
        write(f"{name}/suite.yaml", SUITE)
    for name in ("model.pt", "model.onnx", "yolo11n.onnx", "bert.onnx", "clip.mp4", "bench.py"):
        write(name, "")
    for folder in ("old", "build"):
        Path(folder).mkdir()
    for name in ("probe", "sorting", "events", "readers"):
        shutil.copy(TEST_PLUGINS / f"{name}.so", "build")
    shutil.copy(TEST_PLUGINS / "probe.so", "old")
    harness("run", "suite.yaml", "--json", "base.json")
    shutil.copy("base.json", "new.json")
    shutil.copy("base.json", "harness-results/full.json")


@pytest.mark.parametrize("suite", blocks("yaml"), ids=lambda text: text.split()[0])
def test_suites_run(harness, project, suite):
    jsonschema.validate(yaml.safe_load(suite), SUITE_SCHEMA)
    harness("run", write("suite.yaml", suite), "--quick")


@pytest.mark.parametrize("block", [*filter(commands, blocks("sh"))], ids=lambda text: text[:30])
def test_commands_run(harness, project, block):
    for command, *words in commands(block):
        own = words[: words.index("--")] if "--" in words else words
        assert {word for word in own if re.fullmatch(r"--[a-z-]+", word)} <= set(
            re.findall(r"--[a-z-]+", harness(command, "--help").out)
        )
        if NOT_RUN & {command, *words}:
            continue
        if command == "run" and Path(words[0]).stem in BUNDLED:
            # They take minutes, so their variables are only checked.
            pairs = zip(words, words[1:], strict=False)
            harness("list", words[0], *(f"--var={value}" for key, value in pairs if key == "--var"))
        else:
            found = [sorted(Path().glob(word)) if "*" in word else [word] for word in words]
            harness(command, *(word for some in found for word in some))


@needs_python
def test_the_python_examples_run(harness):
    ranges, training = blocks("python")
    write("train.py", TRAIN)
    write("ranges.py", ranges)
    case = brief(harness, "python/call", "setup: 'ranges.py:setup'")
    assert {"predict/Photos", "predict/scale"} <= {one["name"] for one in case["ranges"]}
    write("bench.py", training)
    harness("run", "isolate", "--var", "model=bench.py:build", "--filter", "iteration", *BRIEF)


def test_the_plugin_shown_builds_as_shown(harness):
    (shown,) = blocks("cpp")
    assert shown in (EXAMPLES / "sum.cpp").read_text()
    write("sum.cpp", shown)
    Path("harness").symlink_to(ROOT / "harness")
    (build,) = [text for text in blocks("sh") if text.startswith("g++")]
    subprocess.run(build, shell=True, check=True)
    assert harness.one("use: mine/sum", "--plugin-path", ".", *BRIEF).case["status"] == "ok"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    def anchors(file):
        headings = re.findall(r"^#+ (.*)", file.read_text(), re.M)
        return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}

    prose = re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"^\| \[.*\]\((docs/.*?)\)", (ROOT / "README.md").read_text(), re.M))
    assert listed == {f"docs/{page.name}" for page in (ROOT / "docs").glob("*.md")}
