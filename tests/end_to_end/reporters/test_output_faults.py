"""Every command's reports under signals, full disks, closed pipes and a second writer."""

import contextlib
import json
import os
import resource
import signal
import sys
import time
from pathlib import Path

import pytest
from driver import (
    is_alive,
    read_comparison,
    script,
    wait_until,
    write,
)

MEASURING = {
    "run": ("run", "suite.yaml"),
    "ab": ("ab", "suite.yaml", "--new-set", "tag=new", "--measure", "processes=5"),
}
READING = {
    "compare": ("compare", "whole.json", "whole.json"),
    "report": ("report", "whole.json"),
    "merge": ("merge", "part.json"),
}
COMMANDS = MEASURING | READING
OLD = "the last one's"
REPORTS = Path("out/a.json"), Path("out/a.md")


def prepare(harness, command):
    """Its arguments, with its inputs made and with old reports in the way."""
    write("suite.yaml", "benchmarks: [{name: a, use: probe/scripted}]")
    if command in READING:
        harness("run", "suite.yaml", "--shard", "1/1", "--json", "part.json")
        harness("merge", "part.json", "--json", "whole.json")
    for file in REPORTS:
        write(file, OLD)
    reports = ("--markdown", REPORTS[1], "--json", REPORTS[0], "--report", "console")
    return (*COMMANDS[command], "--out", "out", *reports)


def is_whole(file):
    document = json.loads(file.read_text())
    return document["complete"] and [case["id"] for case in document["cases"]] == ["a"]


def processes_in(folder):
    found = []
    for link in Path("/proc").glob("[0-9]*/cwd"):
        with contextlib.suppress(OSError):
            if link.readlink() == folder and link.parent.name != str(os.getpid()):
                found.append(link.parent.name)
    return found


@pytest.mark.skipif(sys.platform != "linux", reason="it looks for processes in /proc")
@pytest.mark.parametrize("command", COMMANDS)
def test_a_signal_at_any_moment_leaves_whole_files_and_no_process(harness, command):
    arguments = prepare(harness, command)
    start = time.monotonic()
    harness(*arguments)
    duration, moments = time.monotonic() - start, 12
    for moment in range(moments):
        sent = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL)[moment % 4]
        for file in REPORTS:
            write(file, OLD)
        process = harness.start(*arguments)
        time.sleep(duration * moment / moments)
        process.send_signal(sent)
        process.communicate(timeout=60)
        assert process.returncode in (0, 130, -sent)
        wait_until(lambda: not processes_in(Path.cwd()))
        results, page = (file.read_text() for file in REPORTS)
        assert results == OLD or json.loads(results)["cases"][0]["id"] == "a"
        assert page == OLD or (results != OLD and page.endswith("\n"))
        assert process.returncode != 0 or is_whole(REPORTS[0])
    harness(*arguments)
    assert is_whole(REPORTS[0])


def start_waiting(harness, command):
    """With a reporter that waits for `go`, and one after it."""
    reporters = ("--report", "faulty/waiter", "--report", "csv=out/last.csv")
    process = harness.start(*prepare(harness, command), *reporters)
    wait_until(lambda: Path("waiting").exists() and Path("waiting").read_text())
    return process


@pytest.mark.parametrize("command", MEASURING)
@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_first_interrupt_lets_the_reports_of_a_measurement_finish(harness, command, sent):
    process = start_waiting(harness, command)
    process.send_signal(sent)
    write("go", "")
    assert "1.00 ms" in process.communicate()[0]
    assert process.returncode == 130
    assert is_whole(REPORTS[0])
    assert Path("out/last.csv").exists()


@pytest.mark.parametrize("command", COMMANDS)
def test_a_second_interrupt_skips_the_remaining_reports(harness, command):
    process = start_waiting(harness, command)
    process.send_signal(signal.SIGINT)
    process.send_signal(signal.SIGTERM)
    assert process.wait(timeout=60) == 130
    assert not is_alive(Path("waiting").read_text().strip())
    assert is_whole(REPORTS[0])
    assert not Path("out/last.csv").exists()


@pytest.mark.parametrize("command", MEASURING)
def test_no_number_of_interrupts_costs_the_json(harness, command):
    write(
        "suite.yaml",
        """
        benchmarks:
          - {name: done, use: probe/scripted, measure: {processes: 1}}
          - {name: stalls, use: command/run, params: {cmd: ./stall.sh}, measure: {samples: 1}}
        """,
    )
    # `ab` rehearses each side once before it measures anything.
    script("stall.sh", "echo >> calls; [ $(wc -l < calls) -le 2 ] || { touch stalled; sleep 100; }")
    sides = ("--new-env", "A=1") if command == "ab" else ()
    process = harness.start(command, "suite.yaml", *sides, "--json", "a.json")
    wait_until(Path("stalled").exists)
    while process.poll() is None:
        process.send_signal(signal.SIGINT)
        time.sleep(0.0005)
    document = json.loads(Path("a.json").read_text())
    assert (process.returncode, document["complete"]) == (130, False)
    done = document["cases"][0]
    assert (done["base"] if command == "ab" else done["time"]["median"]) == pytest.approx(0.001)


@pytest.mark.parametrize("command", ["ab", *READING])
def test_a_full_disk_leaves_the_old_reports_and_the_console(harness, command):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50, 50))

    run = harness(*prepare(harness, command), status=3, preexec_fn=limit_file_size)
    assert "out/a.json': File too large" in run.err
    assert "1.00 ms" in run.out
    left = [file for file in Path("out").iterdir() if file.suffix != ".journal"]
    assert {file: file.read_text() for file in left} == dict.fromkeys(REPORTS, OLD)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full")
@pytest.mark.parametrize("command", COMMANDS)
def test_a_full_or_closed_output_costs_no_file(harness, command):
    arguments = prepare(harness, command)
    with Path("/dev/full").open("w") as full:
        assert "No space left" in harness(*arguments, status=3, stdout=full).err
    assert is_whole(REPORTS[0])
    write(REPORTS[0], OLD)
    reader, writer = os.pipe()
    os.close(reader)
    harness(*arguments, stdout=writer, stderr=writer)
    os.close(writer)
    assert is_whole(REPORTS[0])


def test_two_comparisons_cannot_share_a_report(harness):
    first = start_waiting(harness, "ab")
    second = (*MEASURING["ab"], "--title", "second", "--out", "out")
    said = harness(*second, "--json", REPORTS[0], status=2).err
    assert "another comparison is going to write" in said
    harness(*second)  # with files of its own
    assert read_comparison(REPORTS[0])["title"] == "suite"

    first.kill()
    first.wait()
    harness(*second, "--json", REPORTS[0])
    assert read_comparison(REPORTS[0])["title"] == "second"
    assert not list(Path("out").glob(".a.json*"))
