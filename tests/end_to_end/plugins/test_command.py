"""command/run: its parameters, its warnings, and programs that can't start."""

from pathlib import Path

import pytest
from driver import BRIEF, brief, messages, script, write


def test_a_list_is_not_for_the_shell(harness):
    script("show.sh", 'printf "%s\\n" "$@" > seen')
    brief(harness, "command/run", "cmd: [./show.sh, '$HOME; a b', 007, no]")
    assert Path("seen").read_text() == "$HOME; a b\n007\nno\n"


def test_a_string_is(harness):
    brief(harness, "command/run", "cmd: echo a | tr a b >> seen")
    assert Path("seen").read_text() == "b\nb\n"


@pytest.mark.parametrize(
    ("cmd", "said"),
    [
        ("echo oh no >&2; exit 4", "exited with status 4"),
        ("kill -9 $$", "killed by signal 9"),
        ("[no-such-program]", "can't start 'no-such-program': No such file"),
        ("[echo hello]", "an item of its own"),
        ("[]", "'cmd' is empty"),
    ],
)
def test_failures(harness, cmd, said):
    case = brief(harness, "command/run", f"cmd: {cmd}", status=3)
    assert case["status"] == "failed"
    assert said in case["message"]
    assert case["stderr"] == ("oh no\n" if "oh no" in cmd else "")


@pytest.mark.parametrize("cmd", ["[./tool]", "./tool --flag"])
@pytest.mark.parametrize(
    ("text", "mode", "said"),
    [
        (b"#!/bin/sh\r\ntrue\r\n", 0o755, "carriage return (CRLF)"),
        (b"#!/usr/bin/env sh\r\ntrue\r\n", 0o755, "carriage return (CRLF)"),
        (b"#!/no/such/python -u\n", 0o755, "its interpreter '/no/such/python' doesn't exist"),
        (b"#!/usr/bin/env no-such-python\n", 0o755, "'no-such-python' isn't on PATH"),
        (b"#!/bin/sh\n", 0o644, "chmod +x"),
    ],
)
def test_a_program_that_cannot_start_has_its_cause_named(harness, cmd, text, mode, said):
    Path("tool").write_bytes(text)
    Path("tool").chmod(mode)
    assert said in brief(harness, "command/run", f"cmd: {cmd}", status=3)["message"]


@pytest.mark.parametrize(
    ("text", "cmd", "said"),
    [
        (b"true\n", "./tool", "add one, such as #!/bin/sh"),
        (b"\xef\xbb\xbf#!/bin/sh\n", "./tool", "byte order mark"),
        (b"\x7fELF" + bytes(100), "./tool", "another kind of CPU"),
        (b"#!/bin/sh\n", "tool", "write ./tool"),
        (b"", "/", "it is a folder"),
    ],
)
def test_causes_without_a_shell(harness, text, cmd, said):
    Path("tool").write_bytes(text)
    Path("tool").chmod(0o755)
    assert said in brief(harness, "command/run", f"cmd: [{cmd}]", status=3)["message"]


def test_the_folder_the_streams_and_the_statuses(harness):
    write("in.txt", "text")
    Path("data").mkdir()
    params = "cmd: 'cat >> seen; exit 1', stdin: in.txt, output: pipe, cwd: data, cleanup: null"
    case = brief(harness, "command/run", f"{params}, exit: [0, 1], prepare: [mkdir, -p, made]")
    assert Path("data/seen").read_text() == "texttext"
    assert Path("data/made").is_dir()
    assert not messages(case, "unread-parameter") + messages(case, "exit")
    assert "status 0" in brief(harness, "command/run", "cmd: 'true', exit: 2", status=3)["message"]
    failed = brief(harness, "command/run", "cmd: 'true', prepare: exit 5", status=3)
    assert failed["message"] == "in 'prepare', the command exited with status 5"


def test_the_output_cannot_replace_the_input(harness):
    write("in.txt", "text")
    case = brief(harness, "command/run", "cmd: sort, stdin: in.txt, output: ./in.txt", status=3)
    assert "would empty" in case["message"]
    assert Path("in.txt").read_text() == "text"


@pytest.mark.parametrize(
    ("params", "leaves"),
    [
        ("cmd: 'sleep 3 &'", True),
        ("cmd: 'setsid sleep 1 &'", True),
        ("cmd: 'sleep 0.01 & wait'", False),
        ("cmd: 'true', setup: 'sleep 3 &', prepare: 'sleep 3 &'", False),
    ],
)
def test_a_command_that_leaves_a_process_is_warned_of(harness, params, leaves):
    assert bool(messages(brief(harness, "command/run", params), "left-running")) == leaves


def test_a_time_that_is_mostly_the_shells_is_warned_of(harness):
    script("slow-shell", 'sleep 0.1; exec sh "$@"')
    for cmd, is_warned in (("'true'", True), ("sleep 0.25", False), ("['true']", False)):
        case = brief(harness, "command/run", f"cmd: {cmd}, shell: ./slow-shell")
        assert any(one.startswith("most") for one in messages(case, "shell")) == is_warned


def test_a_reset_for_several_iterations_is_warned_of(harness):
    entry = "use: command/run, params: {cmd: ['true'], prepare: 'true'}"
    assert not messages(harness.one(entry, *BRIEF).case, "reset")
    case = harness.one(entry, *BRIEF, "--measure", "iterations=3").case
    assert "first of a sample's 3" in messages(case, "reset")[0]
