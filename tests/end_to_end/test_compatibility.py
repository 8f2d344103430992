"""What users of each release have keeps working. tests/compatibility/README.md has the layout."""

import contextlib
import html
import json
import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from driver import (
    BRIEF,
    BUILD,
    PROGRAM,
    ROOT,
    messages,
    needs_libtorch,
    read_comparison,
    read_results,
)
from release import ENV, SDK, SIDES, SUITE, checksums, compile_plugins, interface, lay_out

FROZEN = sorted(file.parent for file in (ROOT / "tests/compatibility").glob("*/SHA256SUMS"))
RELEASES = [folder for folder in FROZEN if (folder / "stored").exists()]
OF_COMMITS = [
    file
    for folder in RELEASES
    for name in ("history", "bisection")
    for file in folder.glob(f"stored/{name}.json")
]
SETTINGS = ("id", "use", "params", "env", "measure", "threshold", "traced_by")
VALUES = ("status", "timing", "sample_input", "counter_info", "sections")


@pytest.fixture(scope="module", params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture(scope="module")
def laid_out(release, tmp_path_factory):
    folder = tmp_path_factory.mktemp(release.name)
    with contextlib.chdir(folder):
        lay_out(release)
    return folder


@pytest.fixture
def stored(harness, release, laid_out, monkeypatch):
    """The stored files' folder. The current one has the suites and the built plugins."""
    shutil.copytree(laid_out, ".", dirs_exist_ok=True)
    for name, text in ENV.items():
        monkeypatch.setenv(name, text)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)  # for python3
    return release / "stored"


def load(file):
    return json.loads(Path(file).read_text())


def leaves(value, path=""):
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from leaves(inner, f"{path}.{key}")
    elif isinstance(value, list):
        yield f"{path} has", len(value)
        for index, inner in enumerate(value):
            yield from leaves(inner, f"{path}[{index}]")
    else:
        yield path, value


def expect_kept(old, new):
    """`new` has all that `old` has, and perhaps more keys."""
    now = dict(leaves(new))
    pairs = {path: (then, now.get(path, "is gone")) for path, then in leaves(old)}
    assert {
        path: (then, found)
        for path, (then, found) in pairs.items()
        if found != pytest.approx(then, rel=1e-9, abs=0)
    } == {}


def only(holder, *keys):
    return {key: holder[key] for key in keys if key in holder}


def gating(holder):
    """The plugin's own findings, and how many errors there are. Advice may change."""
    findings = holder["findings"]
    own = [one for one in findings if one["check"].startswith("frozen")]
    return own, sum(one["severity"] == "error" for one in findings)


def repeatable(case):
    """What of a case is the same in every run."""
    kept = only(case, *SETTINGS, *VALUES)
    kept["findings"], kept["errors"] = gating(case)
    kept["ranges"] = {one["name"]: one["calls"] for one in case["ranges"]}
    kept["processes"] = [[one["iterations"], len(one["samples"])] for one in case["processes"]]
    kept["reason"] = "frozen reason" in case["message"]
    if case["use"].startswith("frozen"):  # it reports its times
        kept |= only(case, "counters", "relative")
        kept["reported"] = [only(one, "data", "service_time") for one in case["processes"]]
        if "rate" not in case["measure"]:  # the arrivals differ between standard libraries
            kept |= only(case, "time")
    if case["use"] == "frozen-bodies/fresh":  # it reports its usage
        kept |= only(case, "cpu_time", "peak_memory")
    return kept


def verdicts(comparison):
    keys = ("id", "metric", "unit", "verdict", "fails", "base", "new", "ratio", "threshold")
    return [only(row, *keys) for row in comparison["cases"]]


def test_the_first_release_is_there():
    assert "0.1" in [folder.name for folder in RELEASES]


@pytest.mark.parametrize("folder", FROZEN, ids=lambda folder: folder.name)
def test_no_frozen_file_was_edited(folder):
    assert checksums(folder) == (folder / "SHA256SUMS").read_text()


@needs_libtorch
@pytest.mark.parametrize("headers", ["then", "now"])
@pytest.mark.parametrize("name", [folder.name for folder in FROZEN if (folder / "torch").exists()])
def test_checkers_watch_a_libtorch_plugin(harness, name, headers):
    Path("built").mkdir()
    shutil.copy(BUILD / f"tests/{name}-{headers}.so", "built/frozen-torch.so")
    checks = ("--check", "debug-nans", "--check", "rank-promotion", "--plugin-path", "built")
    case = harness.one("use: frozen-torch/root", *BRIEF, *checks, status=1).case
    (message,) = messages(case, "debug-nans")
    assert message.startswith("aten::sqrt in frozen scope (frozen phase, warm-up step 0) gave NaN")
    assert messages(case, "rank-promotion") == [], "the weight's broadcast is meant"


def test_every_flag_suite_key_and_json_field_is_still_there(release):
    then = set((release / "interface.txt").read_text().splitlines())
    assert then - set(interface(PROGRAM)) == set()


def test_the_plugins_compile_against_todays_sdk(harness, release):
    compile_plugins(release, SDK, "-fsyntax-only")


def test_the_suite_and_the_built_plugins_give_the_same_results(harness, stored):
    run = harness("run", SUITE, status=3)
    old, new = load(stored / "run.json"), read_results("results.json")
    expect_kept(list(map(repeatable, old["cases"])), list(map(repeatable, new["cases"])))
    expect_kept(only(old, "schema", "suite", "title", "complete", "sections"), new)
    assert gating(new) == gating(old)
    for then, now in zip(old["plugins"], new["plugins"], strict=True):
        expect_kept(only(then, "name", "version", "optimized", "libraries"), now)
    assert "frozen log line" in run.err
    assert Path("harness-results/frozen.txt").read_text() == (stored / "run.txt").read_text()


def test_the_journal_resumes(harness, stored):
    journal = Path("harness-results/frozen.journal")
    journal.parent.mkdir()
    shutil.copy(stored / "run.journal", journal)
    assert "damaged" not in harness("run", SUITE, "--resume", status=3).err
    # That run's lines come last, with the fingerprints of this machine and folder.
    here = {
        one.get("id"): one.get("fingerprint")
        for one in map(json.loads, journal.read_text().splitlines())
    }
    lines = (stored / "run.journal").read_text().splitlines(keepends=True)
    entries = [one for one in map(json.loads, lines) if "id" in one]
    text = "".join(lines)
    for entry in entries:
        text = text.replace(entry["fingerprint"], here[entry["id"]])
    journal.write_text(text)

    done = sum(len(one["replicate"]["processes"]) if "replicate" in one else 1 for one in entries)
    assert f"has {done} of" in harness("run", SUITE, "--resume", status=3).err
    old, new = load(stored / "run.json"), read_results("results.json")
    for case in old["cases"] + new["cases"]:
        case["findings"] = list(gating(case))
    expect_kept(old["cases"], new["cases"])


@pytest.mark.parametrize(("command", "read"), [("run", read_results), ("ab", read_comparison)])
def test_merging_shards_loses_nothing(harness, stored, command, read):
    files = sorted(stored.glob(f"{command}.shard-*.json"))
    harness("merge", *files, "--plugin-path", "built", "--json", "whole.json", status=3)
    parts, whole = list(map(load, files)), read("whole.json")
    cases = {
        one["id"]: {**one, "machine": part["machine"]} for part in parts for one in part["cases"]
    }
    expect_kept([cases[placed["id"]] for placed in parts[0]["shard"]["plan"]], whole["cases"])
    expect_kept(only(parts[0], "suite", "title", "date", "machine", "git"), whole)
    if command == "run":
        plugins = {one["name"]: one for part in parts for one in part["plugins"]}
        expect_kept(plugins, {one["name"]: one for one in whole["plugins"]})
        assert gating(whole) == gating(load(stored / "run.json"))
    else:
        expect_kept(
            [only(parts[0][side], "source", "git") for side in ("base", "new")],
            [whole["base"], whole["new"]],
        )


def test_stored_runs_compare_as_they_did(harness, stored):
    runs = stored / "base.json", stored / "new.json"
    harness("compare", *runs, "--metric", "counters.items", "--json", "both.json", status=3)
    expect_kept(verdicts(load(stored / "compare.json")), verdicts(read_comparison("both.json")))


def test_two_live_sides_compare_as_they_did(harness, stored):
    harness("ab", SUITE, *SIDES, status=3)
    old = [row for file in stored.glob("ab.shard-*.json") for row in verdicts(load(file))]
    new = verdicts(read_comparison())
    expect_kept({row["id"]: row for row in old}, {row["id"]: row for row in new})


@pytest.mark.parametrize("name", ["run", "run.shard-1", "compare", "ab.shard-1"])
def test_every_reporter_shows_every_case(harness, stored, name):
    old = load(stored / f"{name}.json")
    reporters = ["json", "console", "markdown", "html", "csv", "junit", "frozen/listing"]
    reporters += ["gbench-json"] * name.startswith("run")
    files = {reporter: Path(reporter.replace("/", "-")) for reporter in reporters}
    reports = [f"--report={reporter}={file}" for reporter, file in files.items()]
    harness("report", stored / f"{name}.json", "--plugin-path", "built", *reports)
    assert load("json") == old
    for reporter, file in files.items():
        # Google Benchmark's format has no row for a case that only reports facts.
        shown = [case for case in old["cases"] if reporter != "gbench-json" or "time" in case]
        text = html.unescape(file.read_text())
        assert [case["id"] for case in shown if case["id"] not in text] == [], reporter


@pytest.mark.parametrize("file", OF_COMMITS, ids=lambda file: f"{file.parts[-3]}-{file.stem}")
def test_a_history_or_a_bisection_still_names_its_commit(harness, file):
    old = load(file)
    changes, key = ("changes", "commit") if file.stem == "history" else ("cases", "culprit")
    (commit,) = [one[key] for one in old[changes] if one["metric"] == "time"]
    reporters = ["json", "console", "markdown", "html"]
    harness("report", file, *[f"--report={reporter}={reporter}" for reporter in reporters])
    assert load("json") == old
    texts = {one: re.sub(r"--bad \w+", "", Path(one).read_text()) for one in reporters}
    assert [one for one, text in texts.items() if commit[:7] not in text] == []
