"""`harness ab --base-ref`."""

import os
import shutil
from pathlib import Path

import pytest
from driver import messages, read_comparison, write
from repositories import SUITE, builds, commit, git, start


def gate(harness, *options, base="main", **more):
    harness.last = harness(
        "ab", "bench/suite.yaml", f"--base-ref={base}", "--no-profile", *options, **more
    )
    return read_comparison()["cases"][0]


def error_of(harness, *options, suite="bench/suite.yaml"):
    return harness("ab", suite, *options, status=2).err


def everything():
    files = (
        one for one in Path().rglob("*") if one.is_file() and "harness-results" not in one.parts
    )
    return {one: (one.read_bytes(), one.stat().st_mtime_ns) for one in files}


def test_the_working_tree_is_the_new_side_and_stays_as_it_is(harness, repository):
    commit({"bench/suite.yaml": SUITE.replace("../cost", "../cost*"), "cost0": ".0"})
    Path("cost0").unlink()
    write("cost1", ".2")
    git("add", "cost1")
    write("cost2 untracked", "5")
    before = everything()
    # As in a git hook.
    hook = {"GIT_DIR": str(Path(".git").resolve()), "GIT_INDEX_FILE": ".git/index"}
    row = gate(harness, status=1, env=hook)
    assert row["ratio"] == pytest.approx(1.25)
    assert everything() == before
    comparison = read_comparison()
    assert comparison["base"]["git"] == {"commit": git("rev-parse", "main"), "dirty": False}
    assert comparison["new"]["git"]["dirty"]


def test_builds_are_kept_until_something_that_they_rest_on_changes(harness, repository):
    tool = Path(shutil.copy(shutil.which("cat"), "../cat")).resolve()
    commit({"bench/suite.yaml": SUITE.replace("cat", f"'{tool}'")})
    gate(harness)
    gate(harness)
    assert builds() == 2
    write("cost", "0.5")
    assert gate(harness)["verdict"] == "faster"
    assert builds() == 3
    tool.touch()
    gate(harness)
    assert builds() == 5
    gate(harness, env={"OPTIMIZE": "1"})
    assert builds() == 7
    gate(harness, "--cache-size", "1kB")
    assert list(Path(os.environ["HARNESS_CACHE_DIR"], "builds").iterdir()) == []


def test_a_kept_build_follows_what_it_read_and_what_is_shared(harness, repository):
    suite = SUITE.replace("../cost", "../data/cost") + "    share: ../data\n"
    commit({".gitignore": "cost", "data/.keep": "", "bench/suite.yaml": suite})
    write("data/cost", "1")
    gate(harness)
    write("data/cost", "2.5")
    write("notes", "")
    assert (gate(harness)["base"], builds()) == (pytest.approx(2.5), 4)
    write("data/more", "")
    gate(harness)
    assert (len(list(Path(os.environ["HARNESS_CACHE_DIR"]).rglob("more"))), builds()) == (2, 4)


def test_a_cache_of_no_size_builds_afresh_and_keeps_what_is_not_ours(harness, repository):
    mine = write(Path(os.environ["HARNESS_CACHE_DIR"], "builds/release/file"), "")
    gate(harness)
    gate(harness, "--cache-size", "0")
    assert builds() == 4
    assert mine.exists()


def test_changes_that_are_easy_to_miss(harness, repository):
    commit({"bench/suite.yaml": SUITE.replace("../cost", "../cost*")})
    git("update-index", "--assume-unchanged", "cost")
    write("cost", "2")
    write("cost, more", ".5")
    for _ in range(2):
        harness("ab", "bench/suite.yaml", "--base-ref=main", "--no-profile", "--out", ".", status=1)
        assert read_comparison("comparison.json")["cases"][0]["ratio"] == pytest.approx(2.5)
    assert builds() == 2


def test_a_suite_at_the_root_lends_only_what_it_needs(harness, repository):
    write("timing.yaml", "build: sh prepare.sh\nbenchmarks: [{use: costed}]")
    write("prepare.sh", "sh helper.sh")
    write("helper.sh", "cat cost* > seconds")
    write("cost-added", ".5")
    harness("ab", "timing.yaml", "--base-ref", "main", "--no-profile", status=1)
    assert messages(read_comparison(), "revision")[0].endswith("helper.sh, prepare.sh, timing.yaml")


def test_the_oldest_builds_go_first(harness, repository):
    big = SUITE.replace("echo built", "head -c 1000000 /dev/zero > big; echo built")
    first, second, third = (commit({"bench/suite.yaml": big}) for _ in range(3))
    for base in (first, second, second):
        gate(harness, "--new-ref", third, "--cache-size", "2.5MB", base=base)
    assert builds() == 3
    assert len(list(Path(os.environ["HARNESS_CACHE_DIR"]).rglob("big"))) == 2


def test_two_refs_and_their_merge_base(harness, repository):
    git("branch", "feature")
    commit({"cost": 0.5})
    assert gate(harness, "--new-ref", "feature", status=1)["ratio"] == pytest.approx(2)
    assert gate(harness, "--new-ref", "feature", "--merge-base")["verdict"] == "same"


def test_each_side_has_its_own_commit_of_a_submodule(harness, repository):
    start("../library")
    commit({"cost": 1}, folder="../library")
    git("submodule", "--quiet", "add", "../library", "lib")
    old = commit({"bench/suite.yaml": SUITE.replace("../cost", "../lib/cost")})
    commit({"cost": 2}, folder="lib")  # which is nowhere else
    assert gate(harness, status=1)["ratio"] == pytest.approx(2)
    write("lib/cost", "3")
    assert gate(harness, status=1)["ratio"] == pytest.approx(3)
    git("rm", "--quiet", "--force", "lib")
    commit({"bench/suite.yaml": SUITE, "cost": 4})
    assert gate(harness, base=old, status=1)["ratio"] == pytest.approx(4)


def test_a_base_that_is_older_than_the_suite(harness, repository):
    git("rm", "--quiet", "-r", "bench")
    old = commit()
    write("bench/suite.yaml", SUITE)
    write("cost", "2")
    assert gate(harness, status=1)["ratio"] == pytest.approx(2)
    assert "older than the suite" in messages(read_comparison(), "revision")[0]

    commit({"bench/suite.yaml": SUITE.replace("../cost", "../new"), "new": 1})
    assert gate(harness, base=old)["verdict"] == "added"
    assert "../new: No such file" in messages(read_comparison(), "build")[0]
    gate(harness, "--require-compared", base=old, status=1)


def test_ignored_files_come_only_by_share(harness, repository):
    commit(
        {
            ".gitignore": "data/",
            "data/cost": 1,
            "bench/suite.yaml": SUITE.replace("../cost", "../data/cost"),
        }
    )
    assert "lacks what git ignores, such as data/" in error_of(harness, "--base-ref", "main")
    commit({"bench/suite.yaml": Path("bench/suite.yaml").read_text() + "share: ../data\n"})
    assert gate(harness, "--cache-size", "0")["verdict"] == "same"
    assert Path("data/cost").exists()


def test_a_failed_build_gives_the_end_of_its_log_and_is_not_kept(harness, repository):
    bad = commit({"bench/suite.yaml": SUITE.replace("cat ../cost > seconds", "seq 1000 && exit 7")})
    commit({"bench/suite.yaml": SUITE})
    for _ in range(2):
        said = error_of(harness, "--base-ref", bad)
        assert f"the build of {bad[:12]} failed" in said
        assert "status 7" in said
        assert "999\n    1000" in said
        assert "\n    900\n" not in said


@pytest.mark.parametrize(
    "ref", ["nope", "--output=written", "$(touch written)", "HEAD:cost", "HEAD\nHEAD", ""]
)
def test_a_ref_is_only_ever_a_name(harness, repository, ref):
    assert "names no commit" in error_of(
        harness, f"--base-ref={ref}" if ref else "--base-ref", *[""] * (not ref)
    )
    assert list(Path("..").rglob("written")) == []


def test_a_clone_that_lacks_the_base(harness, repository, monkeypatch):
    git("branch", "old")
    commit()
    git("clone", "--quiet", "--depth=1", "--no-single-branch", Path.cwd().as_uri(), "../shallow")
    monkeypatch.chdir("../shallow")
    assert "git fetch --unshallow" in error_of(harness, "--base-ref", "HEAD~1")
    assert "did you mean 'origin/old'?" in error_of(harness, "--base-ref", "old")
    assert "shallow clone" in error_of(harness, "--base-ref", "origin/old", "--merge-base")
    assert gate(harness, base="origin/old")["verdict"] == "same"


def test_a_suite_outside_any_repository(harness):
    assert "isn't in a git repository" in error_of(
        harness, "--base-ref=main", suite=write("s.yaml", SUITE)
    )
