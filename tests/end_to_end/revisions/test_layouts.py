"""That the sides of `ab --base-ref` are relinked for each pair."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from driver import messages, read_comparison, write
from repositories import commit, git

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux records links")
BRIEF = ("--measure", "processes=8", "--measure", "samples=1", "--measure", "warmup=0")
# It logs where three functions lie, as distances, which address randomization leaves alone.
PROGRAM = r"""
    #include <stdio.h>
    #include <stdlib.h>
    int first(int x) { return x + %d; }
    int second(int x) { return x * 3; }
    int third(int x) { return x ^ 5; }
    int main(void) {
      FILE* log = fopen(getenv("PLACES"), "a");
      return fprintf(log, "%%ld,%%ld\n", (long)second - (long)first, (long)third - (long)first) < 0;
    }
"""
MAKEFILE = "CFLAGS = -O1\napp: app.o\n.INTERMEDIATE: app.o\n"
CMAKE = "cmake_minimum_required(VERSION 3.16)\nproject(app C)\nadd_executable(app app.c)\n"


def project(build):
    suite = f"""
        build: {build}
        benchmarks: [{{use: command/run, params: {{cmd: [./app]}}, threshold: 900%}}]
    """
    commit({"suite.yaml": suite, "app.c": PROGRAM % 1, "CMakeLists.txt": CMAKE})
    Path("Makefile").write_text(MAKEFILE)
    commit()
    write("app.c", PROGRAM % 2)


def gate(harness, *options):
    places = write("../places", "").resolve()
    harness("ab", "suite.yaml", "--base-ref", "main", *BRIEF, *options, env={"PLACES": places})
    return read_comparison()["cases"][0], set(places.read_text().split())


@pytest.mark.parametrize(
    ("build", "tool"),
    [
        ("make", "make"),
        ("cmake -B build && cmake --build build && cp build/app .", "cmake"),
        ("cc -O1 app.c -o draft && strip draft && mv draft app", "strip"),
        ("echo app.c > words && cc -static @words -o app", "cc"),
        ("cc -O1 -flto app.c -o app", "cc"),
        ("clang -Werror app.c -o app", "clang"),
        ("/usr/bin/gcc -fuse-ld=lld app.c -o app", "ld.lld"),
        ("/usr/bin/gcc -fuse-ld=gold app.c -o app", "ld.gold"),
    ],
)
def test_functions_move_whatever_builds_them(harness, repository, build, tool):
    if not shutil.which(tool):
        pytest.skip(f"it needs {tool}")
    project(build)
    row, places = gate(harness)
    assert row["layouts"] >= 8, row["findings"]
    assert len(places) > 2


def test_a_kept_build_is_as_it_was_built_and_is_relinked_with_no_compiler(harness, repository):
    project('echo built >> "$BUILDS" && make')
    _, as_built = gate(harness, "--one-layout")
    assert len(as_built) == 1
    assert len(gate(harness)[1]) > 2
    row, places = gate(harness, "--one-layout")
    assert (row["layouts"], places) == (1, as_built)
    assert Path("../builds").read_text().split() == ["built"] * 2


def test_the_users_own_stale_build_is_not_used(harness, repository):
    project("make")
    subprocess.run(["make"], check=True, capture_output=True)
    assert "?? app" in git("status", "--short")
    assert gate(harness)[0]["layouts"] >= 8


def test_what_cannot_be_relinked_is_said(harness, repository):
    project("make && sed -i s/%ld,/%ld:/ app")
    row, places = gate(harness)
    assert (row["layouts"], len(places)) == (1, 1)
    assert "changes it after the link" in messages(row, "layout")[0]


def test_prebuilt_sides_cover_one_layout(harness):
    for number, side in enumerate(("base", "new")):
        write(f"{side}/app.c", PROGRAM % number)
        write(
            f"{side}/s.yaml",
            "benchmarks: [{use: command/run, params: {cmd: [./app]}, threshold: 900%}]",
        )
        subprocess.run(["cc", "app.c", "-o", "app"], cwd=side, check=True)
    run = harness("ab", "base/s.yaml", "new/s.yaml", *BRIEF, env={"PLACES": "/dev/null"})
    assert "a verdict covers one layout" in run.out
    assert read_comparison()["cases"][0]["layouts"] == 1
