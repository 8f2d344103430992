"""Nothing is lost: misbehaving plugins, interrupts, and places that can't be written."""

import os
import resource
import shutil
import signal
import sys
from pathlib import Path

import pytest
from driver import (
    RESULTS,
    TEST_PLUGINS,
    is_alive,
    messages,
    needs,
    read_results,
    script,
    wait_until,
    write,
)

FAULTS = {
    "segfault": ("crashed", "SIGSEGV"),
    "abort": ("crashed", "SIGABRT"),
    "kill": ("crashed", "run out of memory"),
    "throw": ("failed", "std::out_of_range: boom"),
    "throw-int": ("failed", "of type int"),
    "exit": ("crashed", "exit with status 7"),
    "exit-zero": ("crashed", "exit with status 0"),
    "hang": ("timeout", "timed out after"),
    "flood": ("timeout", "timed out after"),
    "scribble": ("failed", "wrote to descriptor 9"),
}


@pytest.mark.parametrize("fault", ["close", "replace"])
def test_a_plugin_that_closes_the_descriptor_is_told_so(harness, fault):
    case = harness.one(f"use: faulty/bad, params: {{fault: {fault}}}", status=3).case
    assert case["status"] == "failed"
    assert case["message"].startswith("closed descriptor 9, which is the harness's own")
    assert set(case["stderr"].splitlines()) == {"last words"}


def between_healthy_cases(harness, params, fault, **options):
    """The faulty case's result, having checked that it cost the others nothing."""
    timeout = "1s" if fault in ("hang", "flood", "hang-with-child") else "1min"
    cases = harness.run(
        f"""
        defaults: {{measure: {{processes: 2}}}}
        benchmarks:
          - {{name: before, use: probe/scripted}}
          - {{name: bad, use: faulty/bad, params: {{{params}}}, measure: {{timeout: {timeout}}}}}
          - {{name: after, use: probe/scripted}}
        """,
        status=3,
        **options,
    ).cases
    assert cases["before"]["time"]["median"] == cases["after"]["time"]["median"] == 0.001
    assert "time" not in cases["bad"]
    assert 0 < len(cases["bad"]["stderr"]) <= 4096
    assert ("xxxx" if fault == "flood" else "last words") in cases["bad"]["stderr"]
    return cases["bad"]


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("when", ["setup", "body"])
def test_a_fault_costs_its_case_alone(harness, fault, when):
    case = between_healthy_cases(harness, f"fault: {fault}, when: {when}", fault)
    assert case["status"] == FAULTS[fault][0]
    assert FAULTS[fault][1] in case["message"]
    assert (messages(case, "bad"), case["sample_input"]) == (["seen in time"], "made up")


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_at_load_time_costs_its_case_alone(harness, fault):
    case = between_healthy_cases(harness, "fault: none", fault, env={"FAULT_AT_LOAD": fault})
    assert "the plugin 'faulty' didn't load" in case["message"]
    named = {"throw": "boom", "throw-int": "int"}.get(fault, FAULTS[fault][1])
    assert named in case["message"] + case["stderr"]


@pytest.mark.parametrize(
    ("fault", "when", "said"),
    [
        ("throw", "reset", "boom"),
        ("throw", "sync", "boom"),
        ("throw", "teardown", "boom"),
        ("segfault", "setup", "during set-up"),
        ("segfault", "teardown", "during teardown"),
        ("segfault", "unload", "while exiting"),
        ("mixed", "setup", "for some samples but not for others"),
        ("twice", "setup", "measure() was called twice"),
        ("undeclared", "setup", "'nonsense' but doesn't declare it"),
    ],
)
def test_faults_at_other_moments(harness, fault, when, said):
    assert said in between_healthy_cases(harness, f"fault: {fault}, when: {when}", fault)["message"]


def test_a_burst_of_output_is_harmless(harness):
    run = harness.one("use: faulty/bad, params: {fault: burst, when: setup}", "--quick", "-v")
    assert run.case["status"] == "ok"
    assert len(run.err) < 1_000_000


def test_a_file_that_is_no_plugin(harness):
    write("junk.so", "not a library")
    assert "junk.so" in harness.one("use: junk/x", "--plugin-path", ".", status=3).case["message"]
    assert "didn't load" in harness("check", "suite.yaml", "--plugin-path", ".", status=3).err


def wait_for_descendants():
    wait_until(lambda: Path("pids").exists() and Path("pids").read_text().endswith("\n"))
    return Path("pids").read_text().split()


def expect_gone(pids):
    assert len(pids) == 2
    wait_until(lambda: not any(map(is_alive, pids)))


def test_a_timeout_ends_the_whole_process_group(harness):
    between_healthy_cases(harness, "fault: hang-with-child", "hang-with-child")
    expect_gone(wait_for_descendants())


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere only the group is in reach")
@pytest.mark.parametrize("ending", ["timeout", "kill"])
def test_a_process_in_a_group_of_its_own_is_ended_too(harness, ending):
    script("escape.sh", "timeout 100 sh -c 'echo $$ $PPID > pids; exec sleep 100'; true")
    limit = "1s" if ending == "timeout" else "1min"
    entry = f"use: command/run, params: {{cmd: [./escape.sh]}}, measure: {{timeout: {limit}}}"
    process = harness.start("run", write("suite.yaml", f"benchmarks: [{{{entry}}}]"))
    pids = wait_for_descendants()
    if ending == "kill":
        process.kill()
    expect_gone(pids)


def test_a_case_that_ends_well_leaves_no_process_either(harness):
    harness.one("use: faulty/bad, params: {fault: litter, when: setup}", "--quick")
    expect_gone(wait_for_descendants())


STALLING = """
    defaults: {params: {log: log}}
    benchmarks:
      - {name: done, use: probe/scripted, params: {tag: done}, measure: {processes: 1}}
      - {name: begun, use: probe/scripted, params: {tag: begun}, measure: {processes: 2}}
      - name: stalls
        use: faulty/bad
        params: {fault: hang-with-child, unless: mended}
        measure: {processes: 1, warmup: 0, samples: 1}
"""


def stall(harness):
    process = harness.start("run", write("suite.yaml", STALLING))
    return process, wait_for_descendants()


def stall_and_kill(harness):
    process, pids = stall(harness)
    process.kill()
    process.communicate()
    write("mended", "")
    expect_gone(pids)


def tags():
    return [line.split(":")[0] for line in Path("log").read_text().split()]


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_reports_what_is_finished_and_resume_does_the_rest(harness, sent):
    process, pids = stall(harness)
    process.send_signal(sent)
    assert "--resume" in process.communicate()[1]
    assert process.returncode == 130
    expect_gone(pids)
    results = read_results()
    assert not results["complete"]
    assert [case["status"] for case in results["cases"]] == ["ok", "skipped", "skipped"]

    write("mended", "")
    assert harness("run", "suite.yaml", "--resume").results["complete"]
    assert tags() == ["done", "begun", "begun"]


def test_after_kill_9_no_worker_is_left_and_resume_continues(harness):
    write(RESULTS, "the last run's")
    stall_and_kill(harness)
    assert RESULTS.read_text() == "the last run's"
    with Path("harness-results/suite.journal").open("a") as journal:
        journal.write('{"id":"begun","finger')  # as if killed in the middle of a line

    for _ in range(2):
        cases = harness("run", "suite.yaml", "--resume").cases
        assert [len(case["processes"]) for case in cases.values()] == [1, 2, 1]
        assert tags() == ["done", "begun", "begun"]


def test_resume_runs_a_changed_case_again(harness):
    stall_and_kill(harness)
    run = harness.run(STALLING.replace("tag: done", "tag: new"), "--resume")
    assert "done runs again" in run.err
    assert tags() == ["done", "begun", "new", "begun"]


def test_resume_runs_a_changed_plugin_again(harness):
    shutil.copy(TEST_PLUGINS / "probe.so", "probe.so")
    arguments = ("use: probe/scripted, params: {log: log}", "--quick", "--plugin-path", ".")
    harness.one(*arguments, "--resume")
    with Path("probe.so").open("ab") as library:
        library.write(b"rebuilt")
    harness.one(*arguments, "--resume")
    assert len(tags()) == 2


def test_resume_does_not_mix_thread_settings(harness):
    stall_and_kill(harness)
    results = harness("run", "suite.yaml", "--resume", env={"OMP_NUM_THREADS": "1"}).results
    assert tags() == ["done", "begun", "done", "begun", "begun"]
    assert not messages(results, "resumed")
    assert messages(harness("run", "suite.yaml", "--resume").results, "resumed")


def test_a_plugin_rebuilt_during_the_run_fails_its_cases(harness):
    shutil.copy(TEST_PLUGINS / "probe.so", "probe.so")
    suite = """
        defaults: {measure: {processes: 2}}
        benchmarks:
          - {name: a, use: probe/scripted}
          - {use: command/run, params: {cmd: echo >> probe.so}, measure: {samples: 1}}
    """
    assert "rebuilt" in harness.run(suite, "--plugin-path", ".", status=3).cases["a"]["message"]


def test_an_interrupt_during_an_analyzer_still_writes_the_reports(harness):
    suite = """
        benchmarks: [{use: probe/scripted}]
        analyzers: [{use: faulty, params: {fault: hang-with-child}}]
    """
    process = harness.start("run", write("suite.yaml", suite))
    wait_for_descendants()
    process.send_signal(signal.SIGINT)
    assert process.wait() == 130
    assert read_results()["cases"][0]["status"] == "ok"


def test_a_reader_that_never_reads_holds_up_no_measurement(harness):
    suite = "benchmarks: [{use: probe/scripted, measure: {samples: 20000}}]"
    harness.start("run", write("suite.yaml", suite), "-v")
    wait_until(RESULTS.exists)


def test_forgetting_resume_keeps_the_old_journal(harness):
    stall_and_kill(harness)
    journal = Path("harness-results/suite.journal").read_text()
    harness("run", "suite.yaml")
    assert Path("harness-results/suite.journal.old").read_text() == journal


def test_two_runs_cannot_share_a_journal(harness):
    stall(harness)
    assert "another run" in harness("run", "suite.yaml", status=2).err


@pytest.mark.parametrize(
    "arguments",
    [
        ["--out", "file/below"],
        ["--json", "file/below.json"],
        ["--json", "."],
        ["--json", "suite.yaml"],
        ["--json", "harness-results/suite.journal"],
        ["--json", "same", "--markdown", "same"],
    ],
)
def test_an_output_that_cannot_be_written_is_refused_before_the_run(harness, arguments):
    write("file", "")
    harness.one("use: probe/scripted, params: {log: log}", *arguments, status=2)
    assert not Path("log").exists()


def test_a_write_that_fails_leaves_the_old_report_whole(harness):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    write(RESULTS, "the last run's")
    run = harness.one("use: probe/scripted", status=3, preexec_fn=limit_file_size)
    assert "File too large" in run.err
    assert "1.00 ms" in run.out
    assert RESULTS.read_text() == "the last run's"
    assert not list(RESULTS.parent.glob(".*"))


def test_a_crashing_reporter_costs_its_report_alone(harness):
    run = harness.one("use: probe/scripted", "--report", "faulty/reporter", status=3)
    assert "the reporter 'faulty/reporter' failed: killed by SIGSEGV" in run.err
    assert run.case["status"] == "ok"
    assert not Path("harness-results/suite.txt").exists()


def test_a_failing_analyzer_or_checker_is_never_a_pass(harness):
    run = harness.run("benchmarks: [{use: probe/scripted}]\nanalyzers: [faulty]", status=3)
    assert "boom" in messages(run.results, "faulty")[0]
    case = harness.one("use: events/logarithm, checks: [faulty]", "--quick", status=3).case
    assert "checker: threw std::out_of_range: boom" in case["message"]


def test_a_closed_output_pipe_does_not_stop_the_run(harness):
    process = harness.start("run", write("suite.yaml", "benchmarks: [{use: probe/scripted}]"))
    process.stdout.close()
    assert process.wait() == 0
    assert read_results()["complete"]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full")
@pytest.mark.parametrize("command", ["list", "check"])
def test_printing_to_a_full_disk_is_an_error_and_to_a_closed_pipe_is_not(harness, command):
    write("suite.yaml", "benchmarks: [{use: probe/scripted}]")
    with Path("/dev/full").open("w") as full:
        assert "standard output" in harness(command, "suite.yaml", status=2, stdout=full).err
    reader, writer = os.pipe()
    os.close(reader)
    assert harness(command, "suite.yaml", stdout=writer).err == ""
    os.close(writer)


def test_a_journal_that_could_not_be_written_is_not_said_to_hold_the_run(harness):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    run = harness.one("use: probe/scripted", status=3, preexec_fn=limit_file_size)
    assert "the journal isn't whole" in run.err
    assert len(harness("run", "suite.yaml", "--resume").case["processes"]) == 5


def test_a_case_that_removes_the_output_folder_still_gets_its_reports(harness):
    run = harness.one("use: command/run, params: {cmd: rm -rf harness-results}", "--quick")
    assert run.case["status"] == "ok"


@pytest.mark.parametrize("command", ["run", "report"])
def test_an_interrupt_ends_the_wait_for_a_piped_input(harness, command):
    os.mkfifo("pipe")
    process = harness.start(command, "pipe")
    with Path("pipe").open("w"):  # returns once the harness has opened its end
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=60) == 130


def test_the_time_for_analyzers_and_reporters_can_be_set(harness):
    suite = """
        benchmarks: [{use: probe/scripted, params: {log: log}}]
        analyzers: [{use: faulty, params: {fault: hang}}]
        reporters: [json]
    """
    assert "such as 30min" in harness.run(suite, status=2, env={"HARNESS_REPORT_TIMEOUT": "9"}).err
    assert not Path("log").exists()
    run = harness.run(suite, status=3, env={"HARNESS_REPORT_TIMEOUT": "1s"})
    (said,) = messages(run.results, "faulty")
    assert "after 1.00 s; if it needs longer, set HARNESS_REPORT_TIMEOUT" in said


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the file needs a name")
@pytest.mark.parametrize("params", ["filter: all", "benchmark: one"])
def test_a_killed_gbench_case_leaves_no_file(harness, params):
    Path("scratch").mkdir()
    entry = f"use: gbench, params: {{executable: {script('kills', 'kill -9 $PPID')}, {params}}}"
    run = harness.one(entry, status=3, env={"TMPDIR": str(Path("scratch").resolve())})
    assert run.case["status"] == "crashed"
    assert not list(Path("scratch").iterdir())


@needs("taco-loader")
def test_two_runs_can_fill_one_sample_cache(harness):
    write("suite.yaml", "benchmarks: [{use: taco-loader/clip, measure: {samples: 1, warmup: 0}}]")
    arguments = ("run", "suite.yaml", "--measure", "processes=1", "--out")
    runs = {out: harness.start(*arguments, out, env={"HARNESS_CACHE_DIR": "cache"}) for out in "ab"}
    assert [process.wait() for process in runs.values()] == [0, 0]
    one, other = (read_results(f"{out}/suite.json")["cases"][0] for out in runs)
    assert one["sections"] == other["sections"] != []
    assert [file.suffix for file in Path("cache/samples").iterdir()] == [".mp4"]
