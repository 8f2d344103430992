"""Git projects whose time is written in a file, so that every comparison is exact."""

import subprocess
from pathlib import Path

from driver import write

# The plugin reports what `seconds` says, which only the build gives it.
SUITE = """
    build: echo built >> "$BUILDS" && cat ../cost > seconds
    benchmarks: [{name: work, use: costed}]
"""


def git(*words, folder="."):
    settings = ("user.name=test", "user.email=test@example.com", "protocol.file.allow=always")
    command = ["git", *(word for one in settings for word in ("-c", one)), *map(str, words)]
    return subprocess.check_output(command, cwd=folder, text=True).strip()


def commit(files=None, message="Change", folder="."):
    for name, text in (files or {}).items():
        write(Path(folder, name), str(text))
    git("add", ".", folder=folder)
    git("commit", "--quiet", "--allow-empty", "--message", message, folder=folder)
    return git("rev-parse", "HEAD", folder=folder)


def start(folder):
    Path(folder).mkdir()
    git("init", "--quiet", "--initial-branch=main", folder=folder)


def builds():
    return len(Path("../builds").read_text().split())
