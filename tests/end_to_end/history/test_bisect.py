"""`harness bisect`."""

import json
import signal
from pathlib import Path

import pytest
from driver import messages, validate, wait_until
from repositories import SUITE, builds, commit, git

COMMAND = ("bisect", "bench/suite.yaml", "--no-profile", "--good")


def found():
    document = json.loads(Path("harness-results/bisection.json").read_text())
    validate(document, "bisection")
    return document


def bisect(harness, good, *options):
    harness.last = harness(*COMMAND, good, *options)
    (case,) = found()["cases"]
    return case


def costs(*values):
    return [commit({"cost": value}, f"Cost {value}") for value in values]


def test_the_culprit_its_size_and_every_report(harness, repository):
    commits = costs(*[1] * 5, *[1.1] * 11)
    case = bisect(harness, repository, "--report", "html", "--report", "csv")
    assert (case["culprit"], case["after"]) == (commits[5], commits[4])
    assert case["ratio"] == pytest.approx(1.1)
    assert builds() == len(found()["built"]) <= 8
    answer = f"The culprit is {commits[5][:12]} (Cost 1.1)"
    assert harness.last.out.splitlines()[-1] == answer
    assert answer in harness("report", "harness-results/bisection.json").out
    for kind in ("md", "html"):
        assert "Cost 1.1" in Path(f"harness-results/bisection.{kind}").read_text()


def test_no_commit_is_named_unless_the_ends_differ_that_way(harness, repository):
    commits = costs(2, 1, 0.5, 0.5)
    assert bisect(harness, repository, "--bad", commits[1])["culprit"] is None
    assert builds() == 2
    assert "--faster" in bisect(harness, commits[1])["reason"]
    assert bisect(harness, commits[1], "--faster")["culprit"] == commits[2]
    assert "is newer than --bad" in harness(*COMMAND, "HEAD", "--bad", repository, status=2).err


def test_two_steps(harness, repository):
    commits = costs(1, 1.1, 1.1, 1.1, 1.1, 1.32, 1.32)
    steps = bisect(harness, repository)["steps"]
    assert [step["culprit"] for step in steps] == [commits[5], commits[1]]


def test_a_commit_that_was_reverted_is_not_the_culprit(harness, repository):
    reverted, *_ = costs(*[2] * 10)
    git("revert", "--no-edit", reverted)
    (culprit,) = costs(2)
    assert bisect(harness, repository)["culprit"] == culprit


def test_commits_that_do_not_build_or_run_give_a_range(harness, repository):
    costs(1, 1)
    hidden = [
        commit({"bench/suite.yaml": "build: exit 1"}),
        commit({"bench/suite.yaml": "nonsense: ["}),
    ]
    hidden += [commit({"bench/suite.yaml": SUITE, "cost": "none"}), *costs(2)]
    costs(2, 2)
    case = bisect(harness, repository)
    assert (case["culprit"], case["range"]) == (None, hidden)
    assert len(messages(found(), "passed-over")) == 3


def test_a_merge_is_followed_into_its_branch(harness, repository):
    git("switch", "--quiet", "--create", "feature")
    _, culprit, _ = costs(1, 1.5, 1.5)
    git("switch", "--quiet", "main")
    commit({"other": 1})
    good = commit({"other": 2})
    git("merge", "--quiet", "--no-edit", "feature")
    merge = git("rev-parse", "HEAD")
    commit()
    case = bisect(harness, good)
    assert (case["culprit"], case["merged_by"]) == (culprit, merge)
    assert bisect(harness, good, "--bad", "feature")["culprit"] == culprit


def test_a_merge_that_did_it_itself(harness, repository):
    git("switch", "--quiet", "--create", "feature")
    commit({"other": 1})
    git("switch", "--quiet", "main")
    git("merge", "--quiet", "--no-ff", "--no-commit", "feature")
    (merge,) = costs(2)
    assert bisect(harness, repository)["culprit"] == merge


def test_it_resumes_after_an_interrupt(harness, repository):
    # The fifth build waits, once.
    waits = SUITE.replace("&&", """&& ([ $(wc -l < "$BUILDS") != 5 ] || sleep 100) &&""")
    good = commit({"bench/suite.yaml": waits})
    commits = costs(*[1] * 5, *[1.1] * 11)
    process = harness.start(*COMMAND, good)
    wait_until(lambda: builds() == 5)
    process.send_signal(signal.SIGINT)
    assert "add --resume" in process.communicate()[1]
    assert process.returncode == 130
    assert not found()["complete"]
    assert bisect(harness, good, "--resume")["culprit"] == commits[5]
    assert "the journal has 3 of" in harness.last.err
    assert "comparing the two ends" not in harness.last.err
