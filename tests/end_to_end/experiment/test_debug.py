"""--debug."""

import os
import pty
import select
import shutil
import signal
import time

import pytest
from driver import PROGRAM, TEST_PLUGINS, items, messages, needs_libtorch, script, write

SLEEP = (
    "use: command/run, params: {cmd: sleep 0.2}, measure: {timeout: 50ms, warmup: 0, samples: 1}"
)


def test_one_worker_with_no_timeout(harness):
    wrap = script("wrap", 'echo started >> starts; read word; echo "got $word"; exec "$@"')
    with write("typed", "hello\n").open() as typed:
        run = harness.one(SLEEP, "--debug", "--wrap", wrap, stdin=typed)
    assert write("expected", "started\n").read_text() == (wrap.parent / "starts").read_text()
    assert "got hello" in run.err
    assert len(run.case["processes"]) == 1
    for checker in ("debug-nans", "compile-log", "rank-promotion"):
        assert messages(run.case, checker)[0].startswith("checked nothing")
    assert '"cmd":"sleep 0.2"' in run.err
    assert 'debug-nans {"steps":3,"inf":false}' in run.err
    assert messages(run.results, "debug")


@needs_libtorch
def test_loaders_work_inline(harness):
    params = "{batch: 2, imgsz: 32, workers: 2, annotate: {dataset: true}}"
    entry = f"use: torch-train/iteration, params: {params}, measure: {{warmup: 1, samples: 1}}"
    case = harness.one(entry, "--debug").case
    assert "data wait/ImageSet" in [one["name"] for one in case["ranges"]]
    assert items(case, "Checked by debug-nans")["steps"] == 3


class Terminal:
    """The harness as a shell's foreground job."""

    def __init__(self, entry, *arguments):
        suite = write("suite.yaml", f"benchmarks: [{{{entry}}}]")
        self.pid, self.end = pty.fork()
        if self.pid == 0:
            command = [PROGRAM, "run", suite, "--debug", "--plugin-path", TEST_PLUGINS, *arguments]
            os.execv(PROGRAM, command)
        self.seen = b""

    def answer(self, prompt, reply):
        deadline = time.monotonic() + 60
        while prompt not in self.seen:
            if time.monotonic() > deadline:
                os.kill(self.pid, signal.SIGKILL)
                pytest.fail(f"no {prompt} in {self.seen}")
            if select.select([self.end], [], [], 1)[0]:
                self.seen += os.read(self.end, 65536)
        self.seen = self.seen.partition(prompt)[2]
        os.write(self.end, reply)

    def status(self):
        self.answer(b"suite.json", b"")
        return os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])


@pytest.mark.usefixtures("harness")
class TestOnATerminal:
    @pytest.mark.skipif(not shutil.which("gdb"), reason="gdb isn't installed")
    def test_gdb_can_stop_in_the_worker(self, monkeypatch):
        monkeypatch.setenv("LSAN_OPTIONS", "detect_leaks=0")  # it can't work under a debugger
        gdb = "gdb -q -nx -iex 'set debuginfod enabled off' -ex 'set breakpoint pending on' --args"
        terminal = Terminal("use: wrapped/spanning", "--wrap", gdb)
        terminal.answer(b"(gdb) ", b"\x03")  # at its prompt, Ctrl-C is gdb's alone
        terminal.answer(b"Quit", b"break harness_plugin_entry\n")
        terminal.answer(b"pending.", b"run\n")
        terminal.answer(b"Breakpoint 1, ", b"delete 1\n")
        terminal.answer(b"(gdb) ", b"continue\n")
        terminal.answer(b"exited normally", b"quit\n")
        assert terminal.status() == 0

    def test_ctrl_c_interrupts_the_run(self):
        terminal = Terminal(
            "use: command/run, params: {cmd: 'echo waiting > /dev/tty; exec sleep 100'}"
        )
        terminal.answer(b"waiting\r\n", b"\x03")
        assert terminal.status() == 130
