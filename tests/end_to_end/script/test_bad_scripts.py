"""Commands that give no steps, and ending those that do."""

import os
import signal
import sys
from pathlib import Path

import pytest
from driver import is_alive, messages, needs_python, script, wait_until, write
from scripts import TORCHRUN, Profiled, place, train

pytestmark = needs_python
LOOP = """
    model = Slow()
    optimizer = torch.optim.SGD(model.parameters(), 0.1)
    for step in range({steps}):
        model(torch.rand(4)).sum().backward()
        optimizer.step()
"""


def failure(harness, command, *options):
    run = Profiled(harness, command, *options, status=3)
    assert messages(run.results, "bottleneck") == []
    return run.step["message"]


@pytest.mark.parametrize(
    ("command", "said"),
    [
        (["sh", "-c", "echo done"], "isn't PyTorch: no Python was seen to start"),
        ([sys.executable, "-c", "print(1)"], "never imported torch"),
        ([sys.executable, "-c", "input('Overwrite? ')"], "waits for input"),
        (
            [sys.executable, "-c", "import sys\nwhile not sys.stdin.readline(): pass"],
            "waits for input",
        ),
        ([sys.executable, "absent.py"], "can't open file"),
        (
            [sys.executable, "-c", "import os; os.abort()"],
            "killed by SIGABRT before its first step",
        ),
        (["train.py"], "give its interpreter too"),
    ],
)
def test_commands_that_never_train(harness, command, said):
    assert said in failure(harness, command)


def test_a_crash_gives_one_traceback_without_our_frames(harness):
    train(LOOP.format(steps=9) + "        assert step < 3, 'too far'  # crash")
    run = Profiled(harness, (*TORCHRUN, "--standalone", "train.py"), status=3)
    assert run.out.count("Traceback") == run.out.count("AssertionError: too far") == 1
    assert "crashed after 4 steps" in run.out
    assert f"line {place('crash').split(':')[1]}" in run.out
    assert "_harness" not in run.out


def test_a_script_that_takes_no_step_says_what_was_seen(harness):
    command = train("""
        model = Slow()
        for _ in range(3):
            model(torch.rand(4)).sum().backward()
        time.sleep(600)  # sleep
    """)
    said = failure(harness, command, "--set", "patience=8s")
    assert "no optimizer step: it made 3 forward passes and 3 backward passes" in said
    assert place("sleep") in said


def test_a_script_that_ends_early(harness):
    assert "ended early, after 2 optimizer steps" in failure(harness, train(LOOP.format(steps=2)))
    run = Profiled(harness, train(LOOP.format(steps=15)), steps=50)
    (said,) = messages(run.step, "ended-early")
    assert "after 15 optimizer steps" in said
    assert "not 50" in said
    assert run.verdict


@pytest.mark.parametrize("options", [("--steps", "0"), ("--try", "fuse"), ("--try", "")])
def test_bad_options_start_nothing(harness, options):
    harness("profile", *options, "--", "touch", "started", status=2)
    assert not Path("started").exists()


def test_the_command_keeps_its_arguments_folder_and_own_sitecustomize(harness):
    write("site/sitecustomize.py", "import builtins; builtins.mark = 'theirs'")
    train(
        "    print(mark, sys.argv[1:], file=open('seen', 'w'), flush=True)" + LOOP.format(steps=99)
    )
    words = ["--steps", "007", "${HOME}", "a 'b' é", "", "--", "-v"]
    start = script("start.sh", f'PYTHONPATH=site exec {sys.executable} train.py "$@"')
    Profiled(harness, (start, *words), steps=3)
    assert Path("seen").read_text() == f"theirs {words}\n"


SAVES_ON_INTERRUPT = """
    import atexit

    def save(*_):
        open("saved", "w").close()

    def note_process(_=None):
        print(os.getpid(), file=open("processes", "a"), flush=True)

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, save)
    atexit.register(save)
    try:
        note_process()
        torch.distributed.init_process_group("gloo")
        model = nn.parallel.DistributedDataParallel(Slow(0.01))
        optimizer = torch.optim.SGD(model.parameters(), 0.1)
        for step, x in enumerate(DataLoader(Items(), num_workers=1, worker_init_fn=note_process)):
            model(x).sum().backward()
            optimizer.step()
            if step == 15:
                open("training", "w").close()
    finally:
        save()
"""


@pytest.mark.parametrize("number", [None, signal.SIGINT, signal.SIGKILL])
def test_ending_leaves_no_process_and_saves_nothing(harness, number):
    train(SAVES_ON_INTERRUPT)
    steps = 100_000 if number else 20
    process = harness.start(
        "profile", "--steps", steps, "--", *TORCHRUN, "--standalone", "train.py"
    )
    wait_until(Path("training").exists)
    if number:
        os.kill(process.pid, number)
    assert process.wait() == {None: 0, signal.SIGINT: 130}.get(number, -signal.SIGKILL)
    pids = Path("processes").read_text().split()
    assert len(pids) == 4
    wait_until(lambda: not any(map(is_alive, pids)))
    assert not Path("saved").exists()


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        (["python train.py"], "separate words"),
        (["OMP_NUM_THREADS=1", "python", "train.py"], "`env OMP_NUM_THREADS=1 ...`"),
    ],
)
def test_a_command_that_only_a_shell_would_take(harness, words, advice):
    assert advice in harness("profile", "--", *words, status=3).out
