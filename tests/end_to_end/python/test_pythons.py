"""Choosing the Python that a case runs in."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from driver import BRIEF, BUILD, messages, needs, read_comparison, read_results, script, write

pytestmark = needs("python")
ENTRY = "use: python/call, params: {setup: body.py}"
# Those that are loaded into the user's Python.
LOADED = (
    "python-worker plugins/python plugins/torch-train plugins/trace plugins/debug-nans "
    "plugins/compile-log plugins/rank-promotion"
)


@pytest.fixture
def pythons(harness):
    """Two environments, and a body that logs which one it is in."""
    for name in ("one", "other place"):
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", name], check=True)
    write(
        "body.py",
        """
        import pathlib, sys, time

        def build():
            name = pathlib.Path(sys.prefix).name
            print(name, file=open("ran in", "a"))
            return lambda: time.sleep(0.001 if name == "one" else 0.004)
        """,
    )
    return lambda: Path("ran in").read_text().splitlines()


def test_the_option_comes_before_the_entry_and_that_before_the_suite(harness, pythons):
    suite = f"""
        python: one
        benchmarks:
          - {{name: a, {ENTRY}}}
          - {{name: b, {ENTRY}, python: "${{env}}/bin/python", matrix: {{env: [other place]}}}}
        """
    cases = harness.run(suite, *BRIEF).results["cases"]
    assert [case["python"] for case in cases] == [
        str(Path(name, "bin/python").absolute()) for name in pythons()
    ]
    assert cases[0]["libraries"]["python"] == sys.version.split()[0]
    assert "matrix axis" in harness.run(suite, "--python", "one", status=2).err
    harness.one(f"{ENTRY}, python: one", *BRIEF, "--python", "other place")
    assert pythons() == ["one", "other place", "other place"]


def test_a_bad_one_from_the_environment_is_not_shown(harness, pythons):
    run = harness.one(f"{ENTRY}, python: '${{env:WHERE}}'", env={"WHERE": "/a/secret"}, status=2)
    assert "${env:WHERE}" in run.err
    assert "/a/secret" not in run.err


def test_a_merge_keeps_every_shards_libraries(harness):
    for version in "12":
        write(f"{version}/numpy.py", f"__version__ = '{version}'")
    write("b.py", "import numpy\ndef build(): return int")
    entry = "use: python, params: {setup: b.py}, matrix: {v: [1, 2]}, env: {PYTHONPATH: '${v}'}"
    for shard in "12":
        harness.one(entry, *BRIEF, "--shard", f"{shard}/2", "--json", f"{shard}.json")
    harness("merge", "1.json", "2.json", "--json", "whole.json")
    plugins = {one["name"]: one for one in read_results("whole.json")["plugins"]}
    assert plugins["python"]["libraries"]["numpy"] == "1, 2"


def test_each_side_of_ab_has_its_own(harness, pythons):
    suite = write("suite.yaml", f"benchmarks: [{{{ENTRY}}}, {{use: probe/scripted}}]")
    sides = ("--base-python", "one", "--new-python", "other place")
    harness("ab", suite, *sides, "--measure", "processes=6", status=1)
    comparison = read_comparison()
    assert [row["verdict"] for row in comparison["cases"]] == ["slower", "same"]
    assert "'probe/scripted' didn't run in them" in messages(comparison, "python")[0]


def test_resuming_notices_a_package_that_was_installed(harness, pythons):
    harness.one(ENTRY, *BRIEF, "--python", "one")
    assert "has 1 of" in harness.one(ENTRY, *BRIEF, "--python", "one", "--resume").err
    (next(Path("one").glob("lib/*/site-packages")) / "new.py").touch()
    assert "runs again" in harness.one(ENTRY, *BRIEF, "--python", "one", "--resume").err


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ("nowhere", "neither a Python program"),
        ("true", "doesn't answer as a Python"),
        ("old", "CPython 3.10 or later"),
    ],
)
def test_mistakes(harness, pythons, given, said):
    aged = "import sys; sys.version_info = (3, 9); exec(sys.argv[1])"
    script("old", f'exec "{sys.executable}" -c "{aged}" "$2"')
    assert said in harness.mistakes(f"benchmarks: [{{{ENTRY}}}]", "--python", given)[0]


@pytest.mark.skipif(
    sys.platform != "linux" or not shutil.which("readelf"), reason="it needs readelf"
)
@pytest.mark.parametrize("name", LOADED.split())
def test_what_python_loads_needs_only_the_c_library_and_exports_only_c(name):
    def read(option):
        command = ["readelf", "--wide", option, BUILD / f"lib/harness/{name}.so"]
        return [line.split() for line in subprocess.check_output(command, text=True).splitlines()]

    needed = {
        line[-1].strip("[]").partition(".")[0] for line in read("--dynamic") if "(NEEDED)" in line
    }
    assert {one for one in needed if not one.startswith("ld-")} <= {
        "libc",
        "libdl",
        "libm",
        "libpthread",
        "librt",
    }
    exported = [
        line[7]
        for line in read("--dyn-syms")
        if len(line) > 7 and line[6].isdigit() and line[4] != "LOCAL"
    ]
    assert exported in (["harness_plugin_entry"], ["harness_worker_main"])
