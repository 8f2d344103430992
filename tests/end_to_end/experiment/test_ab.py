"""Comparing two live sides: verdicts, and how the sides take turns."""

import json
import re
import shutil
import signal
from pathlib import Path
from xml.etree import ElementTree

import pytest
from driver import BUILD, is_alive, messages, read_comparison, script, wait_until, write

LETTERS = ("--base-set", "letter=a", "--new-set", "letter=b")
RIVALS = ("--new-set", "mine=b", "--new-set", "theirs=a")


def suite(name, *entries):
    return write(name, "benchmarks:\n" + "".join(f"  - {{{entry}}}\n" for entry in entries))


def ab(harness, base, new, *arguments, **options):
    """Compares two entries that are both named a."""
    files = suite("base.yaml", f"name: a, {base}"), suite("new.yaml", f"name: a, {new}")
    harness("ab", *files, "--no-profile", *arguments, **options)
    return read_comparison()["cases"]


def short(harness, entry, *arguments, **options):
    harness("ab", suite("suite.yaml", entry), "--no-profile", *arguments, **options)
    return read_comparison()["cases"]


def takes(seconds, more=""):
    return f"use: probe/scripted, params: {{seconds: {seconds}}}, {more}"


CRASHES = "use: faulty/bad, params: {fault: segfault}"


@pytest.mark.parametrize(
    ("base", "new", "arguments", "verdict", "status"),
    [
        (takes(1), takes(1.1), [], "slower", 1),
        (takes(1), takes(1.1), ["--threshold", "15%"], "same", 0),
        (takes(1), takes(0.9), [], "faster", 0),
        (takes(1), takes(1.01), ["--strict"], "same", 0),
        (takes(1, "threshold: 20%"), takes(1.1), [], "same", 0),
        (takes(1), takes(1.1, "threshold: 20%"), [], "slower", 1),
        (takes(1), CRASHES, [], "failed", 3),
        (CRASHES, takes(1), ["--strict"], "added", 0),
        (takes(1), "use: probe/skips", [], "skipped", 0),
        (takes(1), "use: probe/skips", ["--strict"], "skipped", 1),
        (takes(1), "use: probe/echo", [], "missing", 1),
    ],
)
def test_verdicts(harness, base, new, arguments, verdict, status):
    (row,) = ab(harness, base, new, *arguments, status=status)
    assert (row["verdict"], row["fails"]) == (verdict, status != 0)
    if verdict in ("slower", "faster", "same"):
        assert row["ratio"] == pytest.approx(float(re.search(r"seconds: ([\d.]+)", new)[1]))
        assert row["pairs"] == (6 if verdict == "same" else 13), "there was nothing more to learn"
    else:
        assert (row["ratio"], row["ci"]) == (None, None)


def test_a_changed_threshold_is_reported(harness):
    ab(harness, takes(1), takes(1, "threshold: 20%"))
    assert any("20" in finding["message"] for finding in read_comparison()["findings"])


def test_noise_is_inconclusive_and_says_what_would_settle_it(harness):
    # Each new process takes a second longer than the one before, and they pass the base halfway.
    growing = "use: probe/scripted, params: {log: log, seconds: 0.1, spread: 1, tag: x}"
    steady = "use: probe/scripted, params: {log: other, seconds: 3, tag: x}"
    (row,) = ab(harness, steady, growing, "--measure", "processes=5", "--strict", status=1)
    assert (row["verdict"], row["pairs"]) == ("inconclusive", 5)
    assert "settle it" in row["reason"]


def test_a_stall_on_every_tenth_call_is_slower(harness):
    (row,) = short(harness, "use: sides/turns", "--new-set", "tenth=2", status=1)
    assert (row["verdict"], row["ratio"]) == ("slower", 1)
    assert row["mean"]["ratio"] == pytest.approx(1.1, abs=0.05)
    assert "stall" in row["reason"]
    assert re.search(r"slower +\| +mean \+", Path("harness-results/comparison.md").read_text())


def test_a_rename(harness):
    kept = "name: kept, use: probe/scripted"
    base = suite("base.yaml", kept, "name: old, use: probe/scripted")
    new = suite("new.yaml", kept, "name: new, use: probe/scripted")
    harness("ab", base, new, status=1)
    verdicts = {row["id"]: row["verdict"] for row in read_comparison()["cases"]}
    assert verdicts == {"kept": "same", "old": "missing", "new": "added"}
    harness("ab", base, new, "--allow-missing")


def test_sides_that_cannot_be_compared_are_refused(harness):
    base = suite("base.yaml", "name: one, use: probe/scripted")
    new = suite("new.yaml", "name: two, use: probe/scripted")
    assert "in common" in harness("ab", base, new, "--allow-missing", status=2).err
    assert "two sides" in harness("ab", base, status=2).err
    assert "harness ab SUITE --base-ref HEAD~1" in harness("ab", "HEAD~1", "HEAD", status=2).err
    assert "secnds" in harness("ab", base, "--new-set", "secnds=1", status=2).err
    assert "counters.nil" in harness("ab", base, base, "--metric", "counters.nil", status=2).err


def test_the_ranges_that_moved_are_in_every_report(harness):
    file = suite("suite.yaml", "name: step, use: probe/phased")
    out = harness("ab", file, "--new-set", "backward=0.59", "--report", "junit=j.xml", status=1).out
    failure = ElementTree.parse("j.xml").find(".//failure")
    for text in (out, Path("harness-results/comparison.md").read_text(), failure.get("message")):
        assert "backward +18.0%" in text
        assert "forward" not in text


def test_short_forms(harness):
    def ratio(text, *arguments):
        harness("ab", write("suite.yaml", text), *arguments, status=1)
        (row,) = read_comparison()["cases"]
        return row["ratio"]

    by_variable = "vars: {t: 1}\nbenchmarks: [{use: probe/scripted, params: {seconds: '${t}'}}]"
    assert ratio(by_variable, "--new-var", "t=2") == pytest.approx(2)
    by_axis = "benchmarks: [{use: probe/scripted, matrix: {seconds: [1, 2]}}]"
    assert ratio(by_axis, "--base-set", "seconds=2", "--new-set", "seconds=3") == pytest.approx(1.5)
    command = "benchmarks: [{use: command/run, params: {cmd: 'sleep $T'}, measure: {samples: 2}}]"
    arguments = ["--base-env", "T=0", "--new-env", "T=0.05", "--measure", "warmup=0"]
    assert ratio(command, *arguments) > 2


def test_counters_and_memory(harness):
    rows = ab(harness, takes(1), takes(2), "--metric", "counters.items", status=1)
    assert [(row["verdict"], row["ratio"]) for row in rows] == [
        ("slower", pytest.approx(2)),
        ("slower", pytest.approx(0.5)),
    ]
    arguments = ["--new-set", "mib=100", "--metric", "peak_memory", "--measure", "processes=5"]
    _, row = short(harness, "use: probe/hungry, params: {mib: 20}", *arguments, status=1)
    assert (row["metric"], row["verdict"]) == ("peak_memory", "slower")
    assert row["new"] - row["base"] == pytest.approx(80 << 20, rel=0.05)


def test_only_the_new_sides_budgets_can_fail_it(harness):
    limited = takes(1, "budgets: {median: 500ms}")
    ab(harness, limited, takes(1))
    (row,) = ab(harness, takes(1), limited, status=1)
    assert row["verdict"] == "same"
    assert "500 ms" in messages(row, "budget")[0]


def test_a_google_benchmark_program(harness):
    entry = f"use: gbench/run, params: {{executable: {BUILD}/tests/gbench_program}}"
    arguments = ["--filter", "takes/20|fails", "--new-env", "A=1", "--measure", "processes=5"]
    timed, broken = short(harness, entry, *arguments, status=3)
    assert (timed["verdict"], timed["base"]) == ("same", pytest.approx(0.02))
    assert broken["verdict"] == "failed"
    assert "no input file" in broken["reason"]


def test_a_program_that_cannot_list_its_benchmarks_on_one_side(harness):
    whole = f"use: gbench/run, params: {{executable: {BUILD}/tests/gbench_program, filter: takes/}}"
    broken = f"use: gbench/run, params: {{executable: {script('broken', 'exit 1')}}}"
    assert [row["verdict"] for row in ab(harness, broken, whole)] == ["added"] * 2
    assert [row["verdict"] for row in ab(harness, whole, broken, status=3)] == ["failed"] * 2


def test_a_base_that_fails_late_does_not_hide_a_regression(harness):
    script("flaky", 'echo >> "starts$B"; [ "$B" = 0 ] || [ $(wc -l < starts1) -lt 8 ] && exec "$@"')
    arguments = ["--base-env", "B=1", "--new-env", "B=0", "--measure", "processes=20"]
    (row,) = ab(harness, takes(1), takes(2), *arguments, "--wrap", "./flaky", status=1)
    assert (row["verdict"], row["pairs"]) == ("slower", 6)
    assert "the base failed" in messages(row, "base")[0]


def test_blocks_alternate_in_a_balanced_order_and_each_rewarms(harness):
    entry = "use: sides/turns, measure: {processes: 6, samples: 8}"
    short(harness, entry, *LETTERS)
    log = Path("turns").read_text().removeprefix("(aAa)(bBb)")
    assert log.count("(a") == log.count("(b") == 6
    assert not re.search("[^aA]A|[^bB]B", log), "a block began cold"
    blocks = "".join(re.findall("[AB]", log)).replace("AA", "A").replace("BB", "B")
    assert re.fullmatch("(ABBA|BAAB){12}", blocks)


def test_one_at_a_time(harness):
    short(harness, "use: sides/turns, measure: {processes: 6}", *LETTERS, "--one-at-a-time")
    log = Path("turns").read_text()
    assert re.fullmatch(r"(\([aA]+\)|\([bB]+\))+", log), "both were alive at once"
    assert re.fullmatch("ab(ab|ba){7}", "".join(re.findall(r"\((.)", log))), "one is the long pair"


def test_a_coin_decides_which_side_starts_each_pair(harness):
    short(
        harness,
        "use: sides/turns, measure: {processes: 40, samples: 4}",
        *LETTERS,
        "--one-at-a-time",
    )
    starters = re.findall(r"\((.)", Path("turns").read_text())[2::2]
    assert len(starters) == 40
    assert set(starters) == {"a", "b"}
    assert starters not in (["a", "b"] * 20, ["b", "a"] * 20), "they took turns"


def test_a_seed_repeats_the_order(harness):
    def order(*seed):
        Path("turns").unlink(missing_ok=True)
        (row,) = short(
            harness, "use: sides/turns, measure: {processes: 12, samples: 4}", *LETTERS, *seed
        )
        starters = re.findall(r"\((.)", Path("turns").read_text())[2::2]
        assert [pair["first"] for pair in row["per_pair"]] == [
            {"a": "base", "b": "new"}[letter] for letter in starters
        ]
        return re.sub("(?<![(])[ab](?![)])", "", Path("turns").read_text())

    first = order()
    assert order("--seed", read_comparison()["seed"]) == first
    assert order() != first
    assert "--seed must be" in harness("ab", "suite.yaml", *LETTERS, "--seed", "-1", status=2).err


def test_each_pairs_figures_are_kept(harness):
    time, items = ab(harness, takes(1), takes(2), "--metric", "counters.items", status=1)
    keys = ("base", "new", "mean_base", "mean_new")
    assert [[pair[key] for key in keys] for pair in time["per_pair"]] == [[1, 2, 1, 2]] * time[
        "pairs"
    ]
    assert [(pair["base"], pair["new"]) for pair in items["per_pair"]] == [(10, 5)] * items["pairs"]


def test_it_resumes_after_an_interrupt(harness):
    quick = "name: a, use: probe/scripted, params: {log: a.log}"
    slow = "name: b, use: sides/turns, measure: {processes: 30, samples: 4}"
    command = ("ab", suite("s.yaml", quick, slow), "--new-set", "seconds=0.002", "--no-profile")
    process = harness.start(*command)
    journal = Path("harness-results/comparison.journal")
    wait_until(lambda: journal.exists() and journal.read_text().count('"id":"b"') >= 3)
    process.send_signal(signal.SIGINT)
    assert "--resume" in process.communicate()[1]
    done = journal.read_text().count('"id":"b"')
    assert (process.returncode, read_comparison()["complete"]) == (130, False)

    Path("turns").unlink()
    Path("a.log").unlink()
    harness(*command, "--resume", status=1)
    assert Path("a.log").read_text().count("\n") == 2, "only its dry runs are repeated"
    assert Path("turns").read_text().count("(") == 2 + 2 * (30 + 5 - done), "five confirm it"
    comparison = read_comparison()
    assert [(row["verdict"], row["ratio"]) for row in comparison["cases"]] == [("slower", 2)] * 2
    assert (comparison["complete"], len(comparison["cases"][1]["per_pair"])) == (True, 30)


def test_resuming_notices_a_rebuilt_program(harness):
    shutil.copy(shutil.which("true"), "program")
    entry = "use: command/run, params: {cmd: [./program]}, threshold: 900%"
    arguments = ("--new-env", "A=1", "--measure", "processes=5", "--resume")
    command = ("ab", suite("s.yaml", entry), *arguments)
    harness(*command)
    assert "has 12 of" in harness(*command).err
    shutil.copy(shutil.which("echo"), "program")
    assert "command/run runs again" in harness(*command).err


def test_it_needs_no_journal_unless_it_resumes(harness):
    write("taken", "a file, where the folder would be")
    command = ("ab", suite("s.yaml", takes(1)), "--new-env", "A=1", "--out", "taken")
    command += ("--json", "c.json", "--markdown", "c.md")
    assert "can't be resumed" in harness(*command).err
    assert "taken" in harness(*command, "--resume", status=2).err


def test_the_idle_side_is_frozen_with_its_threads_and_children(harness):
    (row,) = short(harness, "use: sides/busy", *RIVALS)
    assert row["verdict"] == "same"
    assert set(Path("a").read_text()) == set(Path("b").read_text()) == set("tcg")
    # The fixture does notice work in the background.
    (row,) = short(harness, "use: sides/busy", "--new-set", "theirs=a", status=3)
    assert "at work" in row["reason"]


def test_the_device_is_drained_before_each_switch(harness):
    entry = "use: device/launch, params: {seconds: 0.002}, budgets: {counters.overlapped: 0}"
    arguments = ["--new-env", "A=1", "--measure", "processes=5", "--threshold", "900%"]
    (row,) = short(harness, entry, *arguments, "--measure", "span=100ms")
    assert row["base"] >= 0.002


def test_frozen_time_does_not_count_towards_a_timeout(harness):
    rules = "measure: {processes: 5, samples: 2, warmup: 0"
    quick = f"use: sides/turns, {rules}, timeout: 600ms}}"
    (row,) = ab(harness, f"use: sides/turns, params: {{sleep: 0.4}}, {rules}}}", quick)
    assert row["verdict"] == "same"


def test_a_side_that_hangs_times_out(harness):
    hangs = "use: faulty/bad, params: {fault: hang}, measure: {timeout: 300ms}"
    (row,) = ab(harness, takes(1), hangs, status=3)
    assert row["verdict"] == "failed"


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_no_process_outlives_it_frozen_or_not(harness, number):
    endless = "name: b, use: sides/busy, measure: {samples: 100000}"
    process = harness.start("ab", suite("s.yaml", "name: a, use: probe/scripted", endless), *RIVALS)
    pids = Path("pids")
    wait_until(lambda: pids.exists() and len(pids.read_text().split()) == 12)
    process.send_signal(number)
    process.wait()
    wait_until(lambda: not any(is_alive(pid) for pid in pids.read_text().split()))
    if number == signal.SIGINT:
        comparison = read_comparison()
        assert (process.returncode, comparison["complete"]) == (130, False)
        assert [row["verdict"] for row in comparison["cases"]] == ["same", "inconclusive"]


def test_both_sides_get_the_bases_cpus_and_bound_threads(harness):
    command = "echo $OMP_PROC_BIND $(grep Cpus_allowed_list /proc/self/status) >> seen"
    entry = f"use: command/run, params: {{cmd: {json.dumps(command)}}}, threshold: 900%"
    first = re.search(r"Cpus_allowed_list:\s*(\d+)", Path("/proc/self/status").read_text())[1]
    ab(harness, f"{entry}, measure: {{cpus: [{first}], processes: 5, samples: 1}}", entry)
    assert set(Path("seen").read_text().splitlines()) == {f"true Cpus_allowed_list: {first}"}
