"""Git repositories of a small Make project, whose library both the harness and asv can time."""

import json
import random
import shutil
import subprocess
from collections.abc import Iterable
from pathlib import Path

PLUGIN = """#include <harness/plugin.hpp>
extern "C" unsigned work();
HARNESS_PLUGIN("mine", "1");
static void body(harness::State& state) { state.measure([] { harness::keep(work()); }); }
HARNESS_BENCHMARK(body);
"""
MAKEFILE = """mine.so: other.o work.o plugin.o
\tc++ -shared $^ -o $@
%.o: %.cpp
\tccache c++ -O2 -fPIC -I$(HARNESS_PREFIX)/include -c $< -o $@
"""
SUITE = "build: make\nplugin_path: [.]\nbenchmarks: [{use: mine/body}]\n"
PEER_BENCHMARK = """import ctypes, os
work = ctypes.CDLL(os.environ["ASV_ENV_DIR"] + "/mine.so").work
def time_work(): work()
"""


def sorting(percent: int) -> str:
    """Its speed depends on where its loops lie."""
    return f"""#include <algorithm>
#include <random>
#include <vector>
extern "C" unsigned work() {{
  static const auto numbers = [] {{
    std::vector<unsigned> drawn(2000);
    std::generate(drawn.begin(), drawn.end(), std::mt19937(1));
    return drawn;
  }}();
  unsigned total = 0;
  for (int round = 0; round < {percent // 5}; ++round) {{
    auto copy = numbers;
    std::sort(copy.begin(), copy.end());
    total += copy[round];
  }}
  return total;
}}
"""


def arithmetic(percent: int) -> str:
    return f"""extern "C" unsigned work() {{
  unsigned long state = 1;
  for (int i = 0; i < {percent} * 5000; ++i) state = (state ^ (state >> 29)) * 6364136223846793005;
  return state;
}}
"""


def unrelated(chance: random.Random) -> str:
    """A function of some length that nothing calls, which is linked before the work."""
    lines = (
        f"  x = x * {chance.randrange(3, 999)} + (x >> 3);\n" for _ in range(chance.randrange(60))
    )
    return f"unsigned other(unsigned x) {{\n{''.join(lines)}  return x;\n}}\n"


def git(folder: Path, *words: str) -> str:
    command = ["git", "-c", "user.name=bench", "-c", "user.email=bench@example.com", *words]
    return subprocess.check_output(command, cwd=folder, text=True).strip()


def make_project(folder: Path, works: Iterable[str], chance: random.Random) -> list[str]:
    """A commit for each of the works, with other unrelated code in each. Returns their hashes."""
    (folder / "benchmarks").mkdir(parents=True)
    git(folder, "init", "--quiet", "--initial-branch=main")
    peer = {
        "version": 1,
        "project": "mine",
        "repo": ".",
        "branches": ["main"],
        "environment_type": "virtualenv",
        "env_dir": str(folder.parent / "asv-env"),
        "build_command": [f"{shutil.which('make')} -C {{build_dir}}"],
        "install_command": [f"{shutil.which('cp')} {{build_dir}}/mine.so {{env_dir}}"],
        "uninstall_command": [],
    }
    files = {
        "plugin.cpp": PLUGIN,
        "Makefile": MAKEFILE,
        "suite.yaml": SUITE,
        "asv.conf.json": json.dumps(peer),
        "benchmarks/__init__.py": "",
        "benchmarks/timed.py": PEER_BENCHMARK,
    }
    commits: list[str] = []
    for work in works:
        for name, text in {**files, "work.cpp": work, "other.cpp": unrelated(chance)}.items():
            (folder / name).write_text(text)
        git(folder, "add", ".")
        git(folder, "commit", "--quiet", "--allow-empty", "--message", f"Change {len(commits)}")
        commits.append(git(folder, "rev-parse", "HEAD"))
    return commits
