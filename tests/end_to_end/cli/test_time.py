"""`harness time`, and `harness run` on a file that is no suite."""

import json
import re
import shutil
from pathlib import Path

import pytest
from driver import BRIEF, BUILD, TEST_PLUGINS, messages, read_results, script, write


def timed(harness, *arguments, **options):
    harness.last = harness("time", *arguments, **options)
    return {case["id"]: case for case in read_results("harness-results/time.json")["cases"]}


def logged():
    return "".join(Path("log").read_text().split())


def test_it_ends_with_which_is_faster(harness):
    cases = timed(harness, "sleep 0.09", "sleep 0.03", "--runs", 10)
    assert cases["sleep 0.03"]["relative"]["to"] == "sleep 0.09"
    last = harness.last.out.splitlines()[-1]
    ratio = re.fullmatch(r"sleep 0.03 ran (.*)× faster than sleep 0.09, ±[\d.]+%", last)[1]
    assert float(ratio) == pytest.approx(1 / cases["sleep 0.03"]["relative"]["ratio"], abs=0.01)
    timed(harness, "sleep 0.01", "sleep 0.03", "--runs", 1)
    assert re.search(r"sleep 0.01 ran about .* too few runs", harness.last.out.splitlines()[-1])


@pytest.mark.parametrize(("runs", "warmup"), [(1, 0), (7, 2), (23, 1)])
def test_each_runs_as_often_as_asked(harness, runs, warmup):
    cases = timed(harness, "echo a >> log", "echo b >> log", "-r", runs, "-w", warmup)
    assert [logged().count(letter) for letter in "ab"] == [runs + warmup] * 2
    for case in cases.values():
        assert sum(len(process["samples"]) for process in case["processes"]) == runs
    assert runs < 7 or logged().count("ab") >= 3, "they take turns"


def test_the_other_commands_run_around_it_and_are_not_timed(harness):
    steps = [
        (option, f"sleep 0.25; echo {option[1]} >> log") for option in ("-s", "-p", "-C", "-c")
    ]
    (case,) = timed(harness, "echo x >> log", "-r", 1, "-w", 1, *sum(steps, ())).values()
    assert logged() == "spxCpxCc"
    assert case["time"]["max"] < 0.25


def test_one_commands_steps_never_nest_in_anothers(harness):
    steps = [(option, f"echo {option[1]} >> log") for option in ("-s", "-p", "-C", "-c")]
    timed(harness, "true", "echo", "-r", 5, "-w", 1, *sum(steps, ()))
    assert logged() == "spCpCc" * 10
    Path("log").unlink()
    timed(harness, "true", "echo", "-r", 10, *steps[1], *steps[2])
    assert logged() == "pC" * 20


def test_all_are_set_against_the_fastest(harness):
    timed(harness, "sleep 0.08", "sleep 0.01", "sleep 0.04", "--runs", 10)
    said = [re.sub(r" [\d.]+×|, ±.*", "", line) for line in harness.last.out.splitlines()[-2:]]
    assert said == [f"sleep 0.01 ran faster than sleep {other}" for other in ("0.04", "0.08")]


def test_a_setup_is_not_undone_by_that_of_another(harness):
    check = "test $(cat built) = {cc}"
    cases = timed(harness, "-L", "cc", "gcc,clang", "-s", "echo {cc} > built", check, "-r", 5)
    assert not any(messages(case, "one-at-a-time") for case in cases.values())
    assert [case["status"] for case in cases.values()] == ["ok", "ok"]


@pytest.mark.parametrize(
    ("arguments", "ids"),
    [
        (["-P", "n", "-1", "1", "echo {n}"], ["echo -1", "echo 0", "echo 1"]),
        (["echo {n}", "-P", "n", "0.1", "0.3", "-D", "0.1"], ["echo 0.1", "echo 0.2", "echo 0.3"]),
        (["-L", "a", r"x\,y,{b}", "-L", "b", "1", "echo {a} {b}"], ["echo x,y 1", "echo {b} 1"]),
        (["-L", "a", "1,2", "-p", "echo {a}", "true"], ["true (a=1)", "true (a=2)"]),
        (["-L", "a", "1", "-n", "x{a}", "-n", "y", "true", "echo {a}"], ["x1", "y (a=1)"]),
        (["-n", "x", "true", "echo"], ["x", "echo"]),
        (["-L", "a", "1,2", "-L", "b", "x,y", ": {a}{b}"], [": 1x", ": 2x", ": 1y", ": 2y"]),
        (["[ a,b ]", "-L", "n", "[1]", "-p", "[ {n} ]"], ["[ a,b ] (n=[1])"]),
        (["true", "true"], ["true", "true #2"]),
        (["echo ${HOME} $${x}", "echo 'a: [b'"], ["echo ${HOME} $${x}", "echo 'a: [b'"]),
    ],
)
def test_parameters_and_names(harness, arguments, ids):
    assert list(timed(harness, *arguments, "-r", 1)) == ids


@pytest.mark.parametrize(
    ("arguments", "shell"),
    [
        (["true", "echo 'a b'"], "none"),
        (["true", "echo a | cat"], None),
        (["cd ."], None),
        (["A=1 true"], None),
        (["-N", "echo a | nowhere"], "none"),
        (["-S", "bash --norc", "[[ a ]]"], "bash --norc"),
    ],
)
def test_all_get_a_shell_if_one_needs_it(harness, arguments, shell):
    cases = timed(harness, *arguments, "-r", 1)
    assert {case["params"]["shell"] for case in cases.values()} == {shell}


def test_input_and_output(harness):
    write("in put", "some text")
    timed(harness, "cat", "--input", "in put", "--output", "copy", "-r", 6)
    assert Path("copy").read_text() == "some text"
    timed(harness, "test -p /dev/stdout && seq 100000", "--output", "pipe", "-r", 6)
    timed(harness, "cat", "--input", "in put", "--show-output", "-r", 2)
    assert harness.last.err.count("some text") == 2


def test_a_failure_fails_it_unless_it_is_ignored(harness):
    cases = timed(harness, "true", "false", "-r", 2, status=3)
    assert cases["false"]["message"] == "the command exited with status 1"
    assert "faster" not in harness.last.out
    assert "status 1" in messages(timed(harness, "-i", "false", "-r", 2)["false"], "exit")[0]
    assert timed(harness, "-i", "no-such-program", status=3)["no-such-program"]["stderr"]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ([" "], "a command is empty"),
        (["true", "-r", "0"], "--runs must be a whole number from 1 on"),
        (["true", "-L", "n", "1,2"], "no command has {n}"),
        (["echo {n}", "-P", "n", "3", "1"], "3 to 1 by 1"),
        (["echo {n}", "-P", "n", "1", "2", "-L", "n", "1"], "given twice"),
        (["true", "-p", "a", "-p", "b"], "--prepare is given 2 times"),
        (["cat", "--input", "nowhere"], "nowhere"),
    ],
)
def test_mistakes(harness, arguments, said):
    assert said in harness("time", *arguments, status=2).err


def test_resume_notices_a_rebuilt_program(harness):
    script("sub/tool", "echo a >> log")
    script("sub/other", "echo c")
    write("sub/work.sh", "echo b >> log")
    suite = """
    benchmarks:
      - {name: a, use: command/run, params: {cmd: [./tool], cwd: sub}}
      - {name: b, use: command/run, params: {cmd: "true;sh sub/work.sh log"}}
      - {name: c, use: command/run, params: {cmd: "sh -c 'cd sub && ./other>out'"}}
    """
    harness.run(suite, *BRIEF)
    assert "runs again" not in harness.run(suite, *BRIEF, "--resume").err
    for case, file in (("a", "sub/tool"), ("b", "sub/work.sh"), ("c", "sub/other")):
        Path(file).write_text(Path(file).read_text() + "\n")
        err = harness.run(suite, *BRIEF, "--resume").err
        assert re.findall(r"(\w+) runs again", err) == [case]


def test_run_takes_a_plugin(harness):
    Path("some where").mkdir()
    shutil.copy(TEST_PLUGINS / "bodies.so", "some where/libmine.so")
    harness("run", "some where/libmine.so", *BRIEF)
    assert [case["id"] for case in read_results("harness-results/mine.json")["cases"]] == [
        "mine/sort_four",
        "mine/contend/team=1",
        "mine/contend/team=2",
    ]
    command = BUILD / "lib/harness/plugins/command.so"
    assert "needs the parameter 'cmd'" in harness("run", command, status=2).err
    assert harness("list", command, "--set", "cmd=true").out == "command/run\n"


def test_run_takes_a_google_benchmark_program_and_no_other(harness):
    run = harness("run", BUILD / "tests/gbench_main", "--quick", "--filter", "copy", "--json", "-")
    cases = json.loads(run.out)["cases"]
    assert [case["time"]["median"] for case in cases] == pytest.approx([1e-3, 9e-3])
    assert "`harness time` times any" in harness("run", shutil.which("touch"), status=2).err
