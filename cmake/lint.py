"""Runs the formatters and linters. `./dev lint` calls this inside the environment.

A pass is remembered under a hash of all that the tool reads, so an unchanged file costs nothing.
The hashes hold no path of the checkout, so clones share them.
"""

import argparse
import hashlib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PASSED = Path(os.environ["HARNESS_CACHE_DIR"]) / "lint"
FROZEN = re.compile(r"tests/compatibility/[^/]+/")  # a release's files, which never change
INCLUDE = re.compile(r'^\s*#\s*include\s*[<"]([^>"]+)[>"]', re.MULTILINE)


@dataclass(frozen=True)
class Check:
    command: Sequence[str]
    reads: Sequence[str]
    settings: str = ""

    def marker(self) -> Path:
        """The file that records a pass. environment.yml stands for the tools and libraries."""
        files = [(name, digest_of(name)) for name in sorted({*self.reads, "environment.yml"})]
        key = json.dumps([self.command, self.settings.replace(str(ROOT), ""), files])
        return PASSED / hashlib.sha256(key.encode()).hexdigest()

    def run(self) -> bool:
        marker = self.marker()
        result = subprocess.run(
            self.command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False
        )
        if result.returncode != 0:
            print(f"$ {shlex.join(self.command)}\n{result.stdout}", flush=True)
            return False
        marker.touch()
        return True


@cache
def digest_of(name: str) -> str:
    return hashlib.sha256(Path(name).read_bytes()).hexdigest()


def project_files() -> list[str]:
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = subprocess.check_output(command, text=True).split("\0")
    return sorted({name for name in names if Path(name).is_file() and not FROZEN.match(name)})


def with_includes(source: str, headers: Sequence[str]) -> list[str]:
    """The source and every project header that it might include, going by the names alone."""
    found = [source]
    for name in found:
        for included in INCLUDE.findall(Path(name).read_text()):
            tail = "/" + included.replace("../", "")
            found.extend(h for h in headers if h.endswith(tail) and h not in found)
    return found


def changed_since_release() -> set[str] | None:
    """None if this clone doesn't have that commit."""
    release = Path("tests/compatibility/last_release.txt").read_text().strip()
    changed = ["git", "diff", "-z", "--name-only", "--no-renames", release, "--"]
    untracked = ["git", "ls-files", "-z", "--others", "--exclude-standard"]
    runs = [
        subprocess.run(one, capture_output=True, text=True, check=False)
        for one in (changed, untracked)
    ]
    if any(run.returncode != 0 for run in runs):
        return None
    return {name for run in runs for name in run.stdout.split("\0")}


def translation_units(files: Sequence[str]) -> Iterator[tuple[str, list[str], str]]:
    """Each one's file, the project's sources in it, and its command. Most are unity files."""
    for entry in json.loads(Path("build/compile_commands.json").read_text()):
        unit = os.path.relpath(entry["file"])
        included = INCLUDE.findall(Path(unit).read_text()) if "/Unity/" in unit else [unit]
        if sources := [name for name in map(os.path.relpath, included) if name in files]:
            yield unit, sources, entry["command"]


def tidy_checks(files: Sequence[str], is_thorough: bool) -> Iterator[Check]:
    """clang-tidy spends its time on the headers, so it is given the build's unity files.

    Unless it `is_thorough`, those are only the ones with a source that changed since the last
    release, and one for each header that did.
    """
    headers = [name for name in files if name.endswith((".h", ".hpp"))]
    configs = [name for name in files if name.endswith(".clang-tidy")]
    since = None if is_thorough else changed_since_release()
    changed = since if since is not None and since.isdisjoint(configs) else set(files)
    units = sorted(translation_units(files), key=lambda unit: changed.isdisjoint(unit[1]))
    for unit, sources, command in units:
        reads = {name for source in sources for name in with_includes(source, headers)}
        if not changed.isdisjoint(reads):
            changed = changed - reads
            # A unity file isn't beside its sources, so it wouldn't find their settings.
            config = max(
                (one for one in configs if sources[0].startswith(one[: -len(".clang-tidy")])),
                key=len,
            )
            tidy = ["clang-tidy", "--quiet", f"--config-file={config}", "-p", "build", unit]
            yield Check(tidy, [*reads, *configs], command + " ".join(sources))


def all_checks(files: Sequence[str], is_thorough: bool) -> Iterator[Check]:
    python = [name for name in files if name.endswith(".py")]
    typed = [name for name in python if not name.startswith("tests/")]
    for name in files:
        if name.endswith((".c", ".cpp", ".cu", ".h", ".hpp")):
            yield Check(["clang-format", "--dry-run", "--Werror", name], [name, ".clang-format"])
        elif name.endswith(".sh") or name in ("dev", ".ci/run", "packaging/gpu_kit/run"):
            yield Check(["shellcheck", name], [name])
        elif name.endswith(".js") and shutil.which("eslint"):
            # Debian's ESLint keeps its modules where only Debian's own Node looks.
            command = ["env", "NODE_PATH=/usr/share/nodejs", "eslint", "--format", "unix", name]
            yield Check(command, [name, "reporters/html/.eslintrc.json"])
    yield Check(["ruff", "format", "--check", *python], [*python, "pyproject.toml"])
    yield Check(["ruff", "check", *python], [*python, "pyproject.toml"])
    yield Check(["mypy", *typed], [*typed, "pyproject.toml"])
    yield from tidy_checks(files, is_thorough)


def reformat(files: Sequence[str]) -> None:
    native = [name for name in files if name.endswith((".c", ".cpp", ".cu", ".h", ".hpp"))]
    python = [name for name in files if name.endswith(".py")]
    subprocess.run(["clang-format", "-i", *native], check=True)
    subprocess.run(["ruff", "check", "--quiet", "--fix-only", *python], check=True)
    subprocess.run(["ruff", "format", "--quiet", *python], check=True)


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev lint")
    parser.add_argument("--fix", action="store_true", help="reformat the files first")
    parser.add_argument(
        "--all", action="store_true", help="give clang-tidy every source, changed or not"
    )
    arguments = parser.parse_args()
    os.chdir(ROOT)
    PASSED.mkdir(parents=True, exist_ok=True)
    files = project_files()
    if arguments.fix:
        reformat(files)

    checks = list(all_checks(files, arguments.all))
    due = [check for check in checks if not check.marker().exists()]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        failures = list(pool.map(Check.run, due)).count(False)
    print(f"lint: {len(checks)} checks, {len(checks) - len(due)} cached, {failures} failing")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
