"""Runs the kit's parts, and leaves table.md and results.tar.gz in OUT_DIR.

Parts that are run one at a time into the same OUT_DIR add up.
"""

import argparse
import json
import re
import shutil
import signal
import sys
import tarfile
import tempfile
import time
import traceback
from collections.abc import Callable
from pathlib import Path

from kit_host import (
    Check,
    CheckFailedError,
    CheckSkippedError,
    cuda_device_name,
    make_environment,
    unpack_libraries,
)
from kit_parts import PARTS

SECONDS_A_PART = 450


def outcome_of(run: Callable[[Check], str], check: Check) -> tuple[str, str]:
    try:
        return "ok", run(check)
    except CheckSkippedError as reason:
        return "skipped", str(reason)
    except CheckFailedError as complaint:
        return "FAILED", str(complaint)
    except Exception as error:
        (check.folder / "traceback.txt").write_text(traceback.format_exc())
        return "FAILED", repr(error)


def run_part(part: str, folder: Path, env: dict[str, str], gpu: str) -> bool:
    """False if a check failed."""
    shutil.rmtree(folder, ignore_errors=True)
    deadline = time.monotonic() + SECONDS_A_PART
    rows = []
    for name, run in PARTS[part].items():
        check = Check(folder / re.sub(r"\W+", "-", name), env, "cuda" if gpu else "cpu", deadline)
        check.folder.mkdir(parents=True)
        began = time.monotonic()
        result, seen = outcome_of(run, check)
        rows.append(
            [part, name, gpu or "no GPU", result, seen, f"{time.monotonic() - began:.0f} s"]
        )
        print(f"{part}: {name}: {result}: {seen}", flush=True)
    (folder / "rows.json").write_text(json.dumps(rows))
    return all(row[3] != "FAILED" for row in rows)


def table_of(results: Path) -> str:
    files = [results / part / "rows.json" for part in PARTS]
    rows = [row for file in files if file.exists() for row in json.loads(file.read_text())]
    lines = ["| Part | Check | GPU | Result | Seen | Took |", "|---|---|---|---|---|--:|"]
    for row in rows:
        cells = (re.sub(r"([|<*`\\])", r"\\\1", " ".join(cell.split())) for cell in row)
        lines.append(f"| {' | '.join(cells)} |")
    if any(row[2] == "no GPU" for row in rows):
        lines += [
            "",
            "PyTorch found no GPU, so those rows ran on the CPU and say nothing of a GPU.",
        ]
    return "\n".join(lines) + "\n"


def main() -> int:
    parser = argparse.ArgumentParser(prog="run", description=__doc__)
    parser.add_argument("out", metavar="OUT_DIR", type=Path)
    parser.add_argument("part", metavar="PART", nargs="?", choices=PARTS, help=", ".join(PARTS))
    arguments = parser.parse_args()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # which ends the running check too
    arguments.out.mkdir(parents=True, exist_ok=True)
    archive, table = arguments.out / "results.tar.gz", arguments.out / "table.md"

    gpu = cuda_device_name()
    print(f"On {gpu}" if gpu else "PyTorch finds no GPU, so this runs on the CPU", flush=True)
    has_passed = True
    with tempfile.TemporaryDirectory() as scratch:
        results = Path(scratch, "results")
        unpack_libraries()
        env = make_environment(Path(scratch))
        if archive.exists():
            with tarfile.open(archive) as earlier:
                earlier.extractall(scratch)
        for part in [arguments.part] if arguments.part else PARTS:
            has_passed &= run_part(part, results / part, env, gpu)
            # After each part, so that a run which is cut off keeps the earlier ones.
            table.write_text(table_of(results))
            with tarfile.open(archive, "w:gz") as packed:
                packed.add(results, results.name)
    print(f"\n{table.read_text()}\nWrote {table} and {archive}")
    return 0 if has_passed else 1


if __name__ == "__main__":
    sys.exit(main())
