"""--shard and merge."""

import json
from pathlib import Path

import pytest
from driver import BRIEF, messages, read_comparison, read_results, wait_until, write

SUITE = """
vars: {seconds: 0.001}
defaults: {measure: {processes: 2, samples: 3, warmup: 0, iterations: 1}}
benchmarks:
  - {name: a, use: probe/scripted, params: {seconds: "${seconds}"}, matrix: {tag: [p, q, r]}}
  - {name: b, use: probe/scripted, matrix: {tag: [p, q]}}
"""
IDS = ["a/tag=p", "a/tag=q", "a/tag=r", "b/tag=p", "b/tag=q"]
ANALYZED = """
benchmarks:
  - {name: alone, use: probe/family, params: {members: 4}}
  - {name: one, use: spread/held}
  - {name: other, use: spread/held, matrix: {hold: [x, y]}}
analyzers: [{use: spread, params: {note: "$${kept} ${env:NOTE}"}}]
"""


def shards(harness, count, *arguments, command="run", statuses=None, **options):
    files = [f"{index}.json" for index in range(1, count + 1)]
    for index, file in enumerate(files, 1):
        status = statuses[index - 1] if statuses else 0
        split = ("--shard", f"{index}/{count}", "--json", file)
        harness(command, "suite.yaml", *split, *arguments, status=status, **options)
    return files


def edit(file, change):
    document = json.loads(Path(file).read_text())
    change(document)
    Path(file).write_text(json.dumps(document))


def dealt(harness, suite, count, *arguments):
    return [harness.ids(suite, "--shard", f"{i + 1}/{count}", *arguments) for i in range(count)]


@pytest.mark.parametrize("count", [1, 2, 3, 7])
def test_shards_are_even_and_have_each_case_once(harness, count):
    parts = dealt(harness, SUITE, count)
    assert sorted(one for part in parts for one in part) == IDS
    assert max(map(len, parts)) - min(map(len, parts)) <= 1


def test_cases_that_are_compared_share_a_shard(harness, monkeypatch):
    monkeypatch.setenv("NOTE", "")
    parts = dealt(harness, ANALYZED, 3)
    assert parts[0] == ["one", "other/hold=x", "other/hold=y"]
    assert list(map(len, parts)) == [3, 2, 2]
    parts = dealt(harness, ANALYZED, 3, "--together", "member[01]", "--together", "member1|^one")
    assert parts[1:] == [["alone/member2"], ["alone/member3"]]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        *[(["--shard", text], "I from 1 to N") for text in ("0/2", "3/2", "1", "1/2/3", "a/b", "")],
        (["--together", "a"], "needs --shard or --slurm"),
        (["--shard", "1/2", "--together", "("], "--together '(' isn't a regular expression"),
        (["--shard", "1/2", "--together", "zebra"], "matches no case"),
    ],
)
def test_bad_options(harness, arguments, message):
    assert message in harness.mistakes(SUITE, *arguments)[0]


def test_merging_gives_the_whole_run_with_each_cases_machine(harness):
    write("suite.yaml", SUITE)
    files = shards(harness, 6)
    assert read_results("6.json")["cases"] == []
    edit("2.json", lambda part: part["machine"].update(host="far", cpu="Other"))
    run = harness("merge", *reversed(files), "--report", "junit", "--title", "All", "--details")
    assert list(run.cases) == IDS
    assert "shard" not in run.results
    assert run.cases["a/tag=q"]["processes"] == read_results("2.json")["cases"][0]["processes"]
    assert [one["machine"]["host"] == "far" for one in run.cases.values()] == [0, 1, 0, 0, 0]
    assert "is Other" in messages(run.results, "shards")[0]
    assert "Host: far" in run.out
    assert 'name="All" tests="5"' in Path("harness-results/suite.xml").read_text()
    assert "a file being read" in harness("merge", *files, "--json", "1.json", status=2).err


def test_analyzers_run_once_on_the_whole(harness):
    write("suite.yaml", ANALYZED)
    env = {"NOTE": "hunter2"}
    files = shards(harness, 2, *BRIEF, "--together", "alone", env=env)
    assert messages(read_results("2.json"), "census") == []
    assert "hunter2" not in Path("2.json").read_text()
    edit("2.json", lambda part: part["machine"].update(host="far"))
    run = harness("merge", *files, env=env)
    assert messages(run.results, "census") == ["7 cases on far, ${kept} ${env:NOTE} (15)"]
    assert "'NOTE' isn't set" in harness("merge", *files, status=2).err
    lost = harness("merge", *files, env={**env, "HARNESS_PLUGIN_PATH": ""}, status=2)
    assert "unknown plugin 'spread'" in lost.err


def test_merging_gates(harness):
    write("suite.yaml", "benchmarks: [{use: probe/empty}, {use: probe/skips}]")
    harness("merge", *shards(harness, 2, *BRIEF, "--strict", statuses=[0, 1]), status=1)
    write("suite.yaml", "benchmarks: [{use: faulty/bad, matrix: {fault: [abort, none]}}]")
    harness("merge", *shards(harness, 2, *BRIEF, statuses=[3, 0]), status=3)


def test_what_is_not_one_whole_is_refused(harness):
    def refusal(*files):
        err = harness("merge", *files, "--json", "all.json", status=2).err
        assert not Path("all.json").exists()
        return err

    def beside(suite, *arguments, shard="2/2"):
        harness.run(suite, "--shard", shard, "--json", "other.json", *arguments)
        return refusal("1.json", "other.json")

    write("suite.yaml", SUITE)
    shards(harness, 2)
    assert "shard 2 of 2 is missing" in refusal("1.json")
    assert "both are shard 1 of 2" in refusal("1.json", "2.json", "./1.json")
    assert "into 2 and 3 shards" in beside(SUITE, shard="2/3")
    assert "the suites 'suite' and 'else'" in beside(SUITE + "name: else")
    assert "only one of their suites has the case 'b/tag=p'" in beside(SUITE, "--filter", "^a")
    assert "divide the cases differently" in beside(SUITE, "--together", "^b")
    assert "differ in parameters." in beside(SUITE, "--var", "seconds=1")
    assert "differ in measuring rules." in beside(SUITE, "--quick")
    assert "differ in --strict." in beside(SUITE, "--strict")
    assert "differ in analyzers." in beside(SUITE + "analyzers: [readers]")
    harness.run(SUITE, "--json", "whole.json")
    assert "'whole.json' isn't a shard" in refusal("1.json", "whole.json")

    edit("1.json", lambda part: part.update(git={"commit": "abc"}))
    for change, message in [
        (lambda part: part["cases"].pop(), "lacks the case 'b/tag=p'"),
        (lambda part: part["cases"].append(part["cases"][0]), "twice"),
        (lambda part: part["cases"][0].update(id="a/tag=p"), "which isn't shard 2 of 2's"),
        (lambda part: part["shard"].update(index=3), "damaged"),
        (lambda part: part.update(complete=False), "finish it with --resume"),
        (lambda part: part.update(git={"commit": "def"}), "the commits abc and def"),
    ]:
        write("other.json", Path("2.json").read_text())
        edit("other.json", change)
        assert message in refusal("1.json", "other.json")


def test_shards_share_a_folder(harness):
    suite = """
    benchmarks: [{name: c, use: spread/held, matrix: {hold: [wait, free]}}]
    reporters: [spread, {use: json, params: {path: own.json}}]
    """
    hold = write("wait", "")
    first = harness.start("run", write("suite.yaml", suite), *BRIEF, "--shard", "1/2")
    wait_until(Path("started").exists)
    harness("run", "suite.yaml", *BRIEF, "--shard", "2/2")
    hold.unlink()
    assert first.wait(60) == 0
    assert [file.read_text() for file in Path("harness-results").glob("*.count")] == ["1", "1"]
    harness("run", "suite.yaml", *BRIEF, "--shard", "1/2", "--resume")
    assert len(Path("started").read_text().split()) == 2
    assert len(harness("merge", "own.shard-1-of-2.json", "own.shard-2-of-2.json").cases) == 2


def test_compare_holds_each_case_against_its_own_machine(harness):
    write("suite.yaml", SUITE)
    files = shards(harness, 2)
    harness("merge", *files, "--json", "alike.json")
    edit("2.json", lambda part: part["machine"].update(cpu="Other"))
    harness("merge", *files, "--json", "mixed.json")
    harness("compare", "mixed.json", "mixed.json")
    err = harness("compare", "alike.json", "mixed.json", status=2).err
    assert "is Other, for a/tag=q and 1 more" in err
    harness("compare", "alike.json", "mixed.json", "--allow-unlike-machines")


def test_compare_takes_no_shard_for_the_whole(harness):
    def confidence(*files):
        harness("compare", *files, "--json", "verdicts.json")
        return read_comparison("verdicts.json")["cases"][0]["confidence"]

    write("suite.yaml", SUITE)
    harness("merge", *shards(harness, 2), "--json", "all.json")
    assert "only shard 1 of 2" in harness("compare", "1.json", "all.json", status=2).err
    assert "2 missing" in harness("compare", "all.json", "1.json", status=1).out
    assert confidence("1.json", "1.json") == confidence("all.json", "all.json")


def test_a_sharded_ab_gives_the_verdicts_of_a_whole_one(harness):
    def verdicts():
        rows = read_comparison()["cases"]
        return [(row["id"], row["verdict"], row["confidence"]) for row in rows]

    write("suite.yaml", SUITE.replace("[p, q, r]", "[p]"))
    write("new.yaml", SUITE.replace("0.001", "0.002").replace("[p, q, r]", "[p, s]"))
    arguments = ("new.yaml", "--measure", "processes=5")
    harness("ab", "suite.yaml", *arguments, status=1)
    whole = verdicts()
    assert [verdict for _, verdict, _ in whole] == ["slower", "added", "same", "same"]
    Path("harness-results/comparison.json").unlink()

    files = shards(harness, 4, *arguments, command="ab", statuses=[1, 0, 0, 0])
    harness("merge", *files, status=1)
    assert verdicts() == whole
    assert all(row["machine"]["host"] for row in read_comparison()["cases"])

    harness("ab", "suite.yaml", *arguments, "--shard=2/4", "--threshold=9%", "--json=2.json")
    assert "differ in --threshold" in harness("merge", *files, status=2).err
    harness("run", "suite.yaml", "--shard=2/4", "--json=2.json")
    assert "is a run and '1.json' a comparison" in harness("merge", *files, status=2).err


def test_a_gated_metric_must_be_in_some_shard(harness):
    write("suite.yaml", "benchmarks: [{use: spread/held}, {use: probe/family}]")
    arguments = ("suite.yaml", *BRIEF, "--metric")
    harness("merge", *shards(harness, 3, *arguments, "counters.member:lower", command="ab"))
    files = shards(harness, 2, *arguments, "counters.misspelt", command="ab")
    assert "no case of any shard measured it" in harness("merge", *files, status=2).err
