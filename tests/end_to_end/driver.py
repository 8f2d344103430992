"""Runs the built harness as a user would."""

import json
import os
import re
import resource
import subprocess
import sys
import textwrap
import time
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("HARNESS_BUILD", ROOT / "build"))
PROGRAM = BUILD / "bin/harness"
TEST_PLUGINS = BUILD / "tests/plugins"
EXAMPLES = ROOT / "harness/sdk/examples"
RESULTS = Path("harness-results/suite.json")
SUITE_SCHEMA = json.loads((ROOT / "suites/suite.schema.json").read_text())
BRIEF = ("--measure", "processes=1", "--measure", "warmup=1", "--measure", "samples=1")


def needs(plugin):
    built = (BUILD / f"lib/harness/plugins/{plugin}.so").exists()
    return pytest.mark.skipif(not built, reason=f"{plugin} was left out of the build")


def needs_package(name):
    """In this Python, which is the build's too."""
    can_run = (BUILD / "lib/harness/plugins/python.so").exists() and find_spec(name)
    return pytest.mark.skipif(not can_run, reason=f"this build has no Python with {name}")


needs_python = needs_package("torch")
needs_libtorch = pytest.mark.skipif(
    not (BUILD / "lib/harness/modules/torch-libtorch.so").exists(), reason="LibTorch was left out"
)


def capped(mib):
    """Options for a process with that much memory. A sanitizer reserves more, so it gets no cap."""
    if sys.platform != "linux" or "-fsanitize=" in (BUILD / "compile_commands.json").read_text():
        return {}
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_AS, (mib << 20, mib << 20))}


def brief(harness, use, params, status=0):
    return harness.one(f"use: {use}, params: {{{params}}}", *BRIEF, status=status).case


def write(name, text):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text).lstrip("\n"))
    return path


def script(name, text):
    path = write(name, "#!/bin/sh\n" + textwrap.dedent(text))
    path.chmod(0o755)
    return path.resolve()


@cache
def validator(kind):
    import jsonschema

    schema = ROOT / f"harness/results/{kind}.schema.json"
    return jsonschema.Draft7Validator(json.loads(schema.read_text()))


def validate(document, kind):
    # The GPU kit sets that, for hosts that have no jsonschema.
    if not os.environ.get("HARNESS_TEST_WITHOUT_SCHEMAS"):
        validator(kind).validate(document)


def read_results(path=RESULTS):
    def refuse(constant):
        raise AssertionError(f"bare {constant} in {path}")

    results = json.loads(Path(path).read_text(), parse_constant=refuse)
    validate(results, "results")
    return results


def read_comparison(path="harness-results/comparison.json"):
    comparison = json.loads(Path(path).read_text())
    validate(comparison, "comparison")
    return comparison


def items(case, title=None):
    """A case's first section, or the one with that title, as a dict of its keys and values."""
    section = next(one for one in case["sections"] if title in (None, one["title"]))
    return {item["name"]: item["value"] for item in section["items"]}


def table(holder, title):
    """The rows of the section with that title, as dicts."""
    (section,) = [one for one in holder["sections"] if one["title"] == title]
    names = [column["name"] for column in section["columns"]]
    return [dict(zip(names, row, strict=True)) for row in section["rows"]]


def messages(holder, check):
    return [finding["message"] for finding in holder["findings"] if finding["check"] == check]


def without_files(out):
    """The console's text, less the line that says where the other reports are."""
    return re.sub(r"^Reports: .*\n", "", out, flags=re.M)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


def is_alive(pid):
    command = ["ps", "-o", "stat=", "-p", str(pid)]
    state = subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()
    return bool(state) and not state.startswith("Z")


@dataclass
class Run:
    out: str
    err: str

    @property
    def results(self):
        return read_results()

    @property
    def cases(self):
        return {case["id"]: case for case in self.results["cases"]}

    @property
    def case(self):
        (only,) = self.results["cases"]
        return only


class Harness:
    def __init__(self):
        self.started = []

    def start(self, *arguments, env=None, **options):
        env = {**os.environ, "HARNESS_PLUGIN_PATH": str(TEST_PLUGINS), **(env or {})}
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        command = [PROGRAM, *map(str, arguments)]
        self.started.append(subprocess.Popen(command, env=env, text=True, **options))
        return self.started[-1]

    def __call__(self, *arguments, status=0, **options):
        process = self.start(*arguments, **options)
        out, err = process.communicate(timeout=300)
        assert process.returncode == status, f"{out}\n{err}"
        return Run(out, err)

    def run(self, suite, *arguments, **options):
        return self("run", write("suite.yaml", suite), *arguments, **options)

    def one(self, entry, *arguments, **options):
        """Runs a suite of one entry, given in flow style without its braces."""
        return self.run(f"benchmarks: [{{{entry}}}]", *arguments, **options)

    def ab(self, entry, *arguments, **options):
        """Compares a suite of one entry with itself, and returns the rows."""
        suite = write("suite.yaml", f"benchmarks: [{{{entry}}}]")
        self.last = self("ab", suite, *arguments, **options)
        return read_comparison()["cases"]

    def ids(self, suite, *arguments):
        return self("list", write("suite.yaml", suite), *arguments).out.splitlines()

    def mistakes(self, suite, *arguments):
        lines = self.run(suite, *arguments, status=2).err.splitlines()
        assert not Path("harness-results").exists(), "something ran"
        return lines
