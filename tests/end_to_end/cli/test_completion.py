"""--help, and Tab in real shells."""

import os
import pty
import re
import select
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from driver import PROGRAM, TEST_PLUGINS, write


def offered(harness, *words):
    return [line.split("\t")[0] for line in harness("__complete", *words).out.splitlines()[1:]]


def test_each_command_has_examples_and_completes_the_flags_in_its_help(harness):
    commands = offered(harness, "")
    assert {"run", "ab", "completion"} <= set(commands)
    for command in commands:
        options, examples = harness(command, "--help").out.split("EXAMPLES:")
        flags = set(offered(harness, command, "--"))
        assert flags == set(re.findall(r"^ {2,10}(?:-\w, *)?(--[\w-]+)", options, re.M))
        lines = re.findall(rf"^  [^#\n]*harness {command}\b(.*)", examples, re.M)
        assert lines, command
        own = " ".join(line.partition(" -- ")[0] for line in lines)  # without a script's
        assert {word for word in own.split() if re.fullmatch(r"--[\w-]+", word)} <= flags


def test_a_value_is_not_taken_for_the_suite(harness):
    assert offered(harness, "run", "--filter", "x", "--quick", "qu") == ["quick"]
    assert offered(harness, "run", "suite.yaml", "qu") == []
    assert offered(harness, "ab", "suite.yaml", "qu") == ["quick"]
    assert offered(harness, "nonsense", "") == []


def test_an_unknown_shell_is_refused(harness):
    assert "choose bash, zsh or fish" in harness("completion", "csh", status=2).err


SHELLS = {
    "bash": (["--norc"], 'eval "$(harness completion bash)"'),
    "zsh": (["-f"], 'autoload compinit; compinit -uD; eval "$(harness completion zsh)"'),
    "fish": (["--no-config"], "harness completion fish | source"),
}
COMPLETED = {
    "compa": "compare",
    "run --stri": "run --strict",
    "run qui": "run quick",
    "run my": "run 'my suite.yaml'",
    "run my\\ suite.yaml --report jun": "run 'my suite.yaml' --report junit",
    "run quick --report=jun": "run quick --report=junit",
    "run quick --report json=mod": "run quick --report json=model.onnx",
    "run quick --var model=mod": "run quick --var model=model.onnx",
    "run quick --measure warm\t3": "run quick --measure warmup=3",
    "run quick --out mo": "run quick --out more",
    "plugins prob": "plugins probe",
    "completion z": "completion zsh",
}


def read_until(terminal, mark):
    seen = b""
    while mark not in seen:
        assert select.select([terminal], [], [], 60)[0], seen
        seen += os.read(terminal, 4096)


@pytest.mark.parametrize("shell", SHELLS)
def test_tab(harness, shell):
    if not shutil.which(shell):
        pytest.skip(f"{shell} isn't installed")
    for name in ("my suite.yaml", "model.onnx", "more/file"):
        write(name, "")
    # Each line is entered after its Tab, and this notes what it had become.
    write(
        "bin/harness",
        f"""
        #!/bin/sh
        [ -e armed ] && [ "$1" != __complete ] || exec {shlex.quote(str(PROGRAM))} "$@"
        printf '%s\\n' "$@" >entered
        echo noted
        """,
    ).chmod(0o755)
    options, set_up = SHELLS[shell]
    terminal, far = pty.openpty()
    env = {
        "PATH": f"{Path('bin').resolve()}:{os.environ['PATH']}",
        "HOME": Path("bin").resolve(),
        "TERM": "dumb",
        "HARNESS_PLUGIN_PATH": TEST_PLUGINS,
    }
    command = ["setsid", "--ctty", shell, *options]
    harness.started.append(subprocess.Popen(command, stdin=far, stdout=far, stderr=far, env=env))
    os.write(terminal, f"{set_up}; touch armed; harness\n".encode())
    read_until(terminal, b"noted")
    for typed, whole in COMPLETED.items():
        keys = typed if "\t" in typed else typed + "\t"
        os.write(terminal, f"harness {keys}\n".encode())
        read_until(terminal, b"noted")
        entered = Path("entered").read_text().splitlines()
        assert [word.rstrip("/") for word in entered] == shlex.split(whole)
    os.close(far)
    os.close(terminal)
