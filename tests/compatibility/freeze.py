"""Adds the SDK's headers and the built harness's files to a release's folder. See README.md."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from release import ENV, ROOT, SDK, SIDES, SUITE, checksums, interface, lay_out

PROGRAM = ROOT / "build/bin/harness"
MACHINE = {
    "host": "example",
    "os": "Linux",
    "cpu": "Example CPU",
    "gpus": [{"name": "Example GPU", "driver": "1.0", "memory": 1 << 30}],
    "env": {"OMP_NUM_THREADS": "2"},
}


def harness(*arguments, status=3):
    result = subprocess.run([PROGRAM, *arguments], env={**os.environ, **ENV}, check=False)
    assert result.returncode == status, arguments


def anonymous(key, value):
    """A top-level member of a document, with nothing of this machine's."""
    if key == "machine":
        return {**value, **MACHINE}
    if key in ("base", "new") and "loaded" in value:
        loaded = value["loaded"].items()
        files = {kind: [f"/example/{Path(one).name}" for one in paths] for kind, paths in loaded}
        return {**value, "loaded": files}
    return value


def store(source, target):
    """Keeps the harness's own text, but for the lines that describe the machine."""
    lines = []
    for line in Path(source).read_text().splitlines():
        if line.startswith('"') and line.endswith(","):
            ((key, value),) = json.loads(f"{{{line[:-1]}}}").items()
            if (other := anonymous(key, value)) != value:
                line = f'"{key}": {json.dumps(other, separators=(",", ":"))},'
        lines.append(line + "\n")
    text = "".join(lines)
    for private in (Path.cwd(), Path.home(), ROOT):
        assert str(private) not in text, f"{source} names {private}"
    target.write_text(text)


def git(*arguments):
    author = ("-c", "user.name=example", "-c", "user.email=example@example.org")
    subprocess.run(["git", *author, *arguments], check=True)


def store_runs(stored):
    harness("run", SUITE)
    store("results.json", stored / "run.json")
    store("harness-results/frozen.journal", stored / "run.journal")
    store("harness-results/frozen.txt", stored / "run.txt")
    for name, seconds in (("base", 0.002), ("new", 0.003)):
        settings = ("--set", f"seconds={seconds}", "--measure", "processes=6")
        harness("run", SUITE, "--filter", "timed|ends", *settings, "--json", "side.json")
        store("side.json", stored / f"{name}.json")
        shutil.copy(stored / f"{name}.json", ".")
    harness("compare", "base.json", "new.json", "--metric", "counters.items", "--json", "both.json")
    store("both.json", stored / "compare.json")
    for command, arguments in (("run", ()), ("ab", SIDES)):
        for index in (1, 2):
            part = f"{command}.shard-{index}.json"
            shard = ("--shard", f"{index}/2", "--together", "timed/scale=1|ends", "--json", part)
            subprocess.run(
                [PROGRAM, command, SUITE, *arguments, *shard],
                env={**os.environ, **ENV},
                check=False,
            )
            store(part, stored / part)


def store_commits(stored):
    """A history and a bisection of ten commits, of which the sixth is slower."""
    Path("steps.yaml").write_text("benchmarks: [{use: frozen-bodies/committed}]\n")
    for number in range(10):
        Path("ticks.txt").write_text("2" if number < 5 else "3")
        git("add", "steps.yaml", "ticks.txt")
        git("commit", "-q", "--allow-empty", "-m", f"Change {number + 1}")
        harness("run", "steps.yaml", "--plugin-path", "built", "--report", "history=runs", status=0)
    harness("history", "runs", status=0)
    harness("bisect", "steps.yaml", "--plugin-path", "built", "--good", "HEAD~9", status=0)
    for name in ("history.json", "bisection.json"):
        store(f"harness-results/{name}", stored / name)


def main(release):
    if (release / "SHA256SUMS").exists():
        sys.exit(f"{release} is frozen already")
    shutil.copytree(SDK, release / "include")
    (release / "interface.txt").write_text("".join(line + "\n" for line in interface(PROGRAM)))
    (release / "stored").mkdir()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        lay_out(release)
        git("init", "-q")
        git("commit", "-q", "--allow-empty", "-m", "Start")
        store_runs(release / "stored")
        store_commits(release / "stored")
    (release / "SHA256SUMS").write_text(checksums(release))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
