"""The GitHub Action's main step: chooses the base, runs `harness ab`, and publishes its report."""

import json
import os
import secrets
import shlex
import subprocess
import sys
import tempfile
from collections import deque
from pathlib import Path
from typing import Any

from github_comment import keep_comment


def git(*words: str) -> str | None:
    run = subprocess.run(["git", *words], capture_output=True, text=True, check=False)
    return run.stdout.strip() if run.returncode == 0 else None


def fetch(ref: str) -> str:
    """Its name in this clone, which may be shallow. If it can't be had, the harness says so."""
    if git("cat-file", "-e", "--end-of-options", ref) is not None:
        return ref
    depth = ["--depth=1"] * (git("rev-parse", "--is-shallow-repository") == "true")
    if git("fetch", "--no-tags", *depth, "--", "origin", ref.removeprefix("origin/")) is None:
        return ref
    return git("rev-parse", "FETCH_HEAD") or ref


def base_options(event: dict[str, Any]) -> list[str]:
    if given := os.environ.get("INPUT_BASE_REF"):
        return [f"--base-ref={fetch(given)}"]
    if request := event.get("pull_request"):
        header = (git("cat-file", "commit", "HEAD") or "").partition("\n\n")[0]
        parents = [line.split()[1] for line in header.splitlines() if line.startswith("parent ")]
        # That is GitHub's trial merge. The event's own base may be older than the one it merged.
        if parents[1:] == [request["head"]["sha"]]:
            return [f"--base-ref={fetch(parents[0])}"]
        git("fetch", "--no-tags", "--unshallow", "origin", git("rev-parse", "HEAD") or "HEAD")
        return [f"--base-ref={fetch(request['base']['sha'])}", "--merge-base"]
    before = event.get("merge_group", {}).get("base_sha") or event.get("before", "")
    if not before.strip("0"):
        sys.exit("::error::This event has no commit to compare with; give the input base-ref.")
    return [f"--base-ref={fetch(before)}"]


def run_gate(words: list[str]) -> tuple[int, str]:
    """Its exit status and the end of its output, in which the runner obeys no `::command::`."""
    resume = secrets.token_hex(16)
    print(f"::stop-commands::{resume}", flush=True)
    end: deque[str] = deque(maxlen=40)
    with subprocess.Popen(
        words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
    ) as process:
        for line in process.stdout or ():
            print(line, end="", flush=True)
            end.append(line[:1000].rstrip())
    print(f"::{resume}::", flush=True)
    return process.returncode, "\n".join(end)


def page_for_failure(status: int, output: str) -> str:
    """It replaces the last comment, or an earlier pass would stand."""
    indented = "\n".join(f"    {line}" for line in output.splitlines())
    return f"## harness\n\n**The gate couldn't run.** It exited with {status}:\n\n{indented}\n"


def append(variable: str, text: str) -> None:
    with Path(os.environ[variable]).open("a", encoding="utf-8") as file:
        file.write(text)


def main() -> int:
    token = os.environ.pop("INPUT_TOKEN", "")  # which the pull request's build mustn't inherit
    suite = os.environ["INPUT_SUITE"]
    event = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())
    folder = Path(tempfile.mkdtemp(prefix="harness-results-", dir=os.environ["RUNNER_TEMP"]))
    append("GITHUB_OUTPUT", f"results={folder}\n")
    report = folder / "comparison.md"
    options = [*base_options(event), f"--out={folder}", f"--markdown={report}", "--report=html"]
    more = shlex.split(os.environ.get("INPUT_ARGS", ""))
    status, output = run_gate(["harness", "ab", *options, *more, "--", suite])

    page = (
        report.read_text("utf-8", "replace")
        if report.exists()
        else page_for_failure(status, output)
    )
    append("GITHUB_STEP_SUMMARY", page)
    if "pull_request" in event and os.environ.get("INPUT_COMMENT", "").lower() == "true":
        name = os.environ.get("INPUT_NAME") or f"{os.environ['GITHUB_JOB']} {suite}"
        try:
            keep_comment(token, event["pull_request"]["number"], name, page)
        except OSError as error:
            print(
                f"::warning::No comment was written ({error}). It needs `pull-requests: write`, "
                "which a fork's pull request never gets. The step summary has the same report."
            )
    return status


if __name__ == "__main__":
    sys.exit(main())
