"""Runs the parsers under libFuzzer, one after another. `./dev fuzz` builds them and calls this."""

import argparse
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

BUILD = Path(__file__).resolve().parents[2] / "build-fuzz"
PROGRAM = BUILD / "tests/parsers/fuzzers"
CAPS = ["-max_len=8192", "-timeout=10", "-rss_limit_mb=2048", "-malloc_limit_mb=256"]


def fuzz(name: str, seconds: int) -> bool:
    folder = BUILD / "fuzz" / name
    corpus, log = folder / "corpus", folder / "log.txt"
    corpus.mkdir(parents=True, exist_ok=True)
    target = [str(PROGRAM), f"--parser={name}", *CAPS]
    options = [f"--seeds={corpus}", f"-max_total_time={seconds}", f"-artifact_prefix={folder}/"]
    with log.open("w") as out, tempfile.TemporaryDirectory() as scratch:
        command = ["env", f"TMPDIR={scratch}", *target, *options, str(corpus)]
        status = subprocess.run(command, stdout=out, stderr=out, check=False).returncode
    text = log.read_text(errors="replace")
    if status == 0 and (done := re.search(r"^#(\d+)\s+DONE\s+cov: (\d+)", text, re.MULTILINE)):
        print(f"{name}: nothing found in {int(done[1]):,} inputs, which reached {done[2]} edges")
        return True
    print(re.split(r"^#\d+\s.*\n", text, flags=re.MULTILINE)[-1])
    print(f"{name}: FAILED; the whole log is {log}")
    if written := re.search(r"Test unit written to (.*)", text):
        print(f"To see it again: {shlex.join([*target, written[1]])}")
    return False


def main() -> int:
    names = sorted(subprocess.check_output([PROGRAM], text=True).split())
    parser = argparse.ArgumentParser(
        prog="./dev fuzz", epilog="Corpora, logs and findings are kept in build-fuzz/fuzz/NAME/."
    )
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help=f"{', '.join(names)}; by default all"
    )
    parser.add_argument("--seconds", type=int, default=60, metavar="N", help="each; by default 60")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.names if name not in names]:
        parser.error(f"there is no parser '{unknown[0]}'; choose from {', '.join(names)}")
    if arguments.seconds < 1:
        parser.error("--seconds must be at least 1")
    sys.stdout.reconfigure(line_buffering=True)
    passed = [fuzz(name, arguments.seconds) for name in arguments.names or names]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
