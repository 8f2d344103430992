"""`harness profile --try`."""

import os
import signal
import sys
import time
from pathlib import Path

import pytest
from driver import messages, needs_python, wait_until, write
from scripts import TORCHRUN, Profiled, place, train

pytestmark = needs_python
BRIEFLY = ("--measure", "processes=2", "--measure", "samples=8")


def experiments(run):
    return {text.split(":")[0]: text for text in messages(run.results, "experiment")}


def test_auto_measures_the_advice_and_keeps_the_users_files(harness):
    write("last.pt", "precious")
    write("wandb.py", "def init(mode, dir):\n    print(mode, file=open('mode', 'a'))")
    command = train("""
        import wandb

        wandb.init(mode="online")
        os.mkdir("runs")
        torch.jit.script(nn.ReLU()).save("last.pt")
        model = Slow(0.02)
        optimizer = torch.optim.SGD(model.parameters(), 0.01)
        loader = DataLoader(Items(0.06))  # loader
        torch.save(model.state_dict(), "last.pt")
        model.load_state_dict(torch.load("last.pt"))
        for x in loader:
            model(x).square().sum().backward()
            optimizer.step()
            optimizer.zero_grad()
    """)
    run = Profiled(harness, command, "--try", "auto", *BRIEFLY, steps=8)
    assert list(run.cases) == ["step", "step/try=input", "step/try=workers"]
    cached = run.cases["step/try=input"]["relative"]
    assert cached["to"] == "step"
    assert cached["ratio"] == pytest.approx(0.02 / 0.08, rel=0.2)
    assert cached["ci"][0] <= cached["ratio"] <= cached["ci"][1]
    said = experiments(run)
    assert f"persistent_workers=True)` at {place('loader')}" in said["workers"]
    assert "The loss is finite" in said["input"]
    assert Path("last.pt").read_text() == "precious"
    assert set(Path("mode").read_text().split()) == {"offline"}
    (redirected,) = messages(run.results, "redirected")
    assert "last.pt" in redirected
    assert "offline: wandb" in redirected


def test_one_that_fails_or_spoils_the_loss_is_reported_and_the_rest_go_on(harness):
    command = train("""
        class Touchy(Slow):
            def forward(self, x):
                assert torch.get_num_threads() == 3 * os.cpu_count(), "wrong threads"
                y = super().forward(x)
                return y / 0 if y.dtype == torch.bfloat16 else y

        torch.set_num_threads(3 * os.cpu_count())
        model = Touchy(0.01)
        optimizer = torch.optim.Adam(model.parameters())  # optimizer
        while True:
            model(torch.rand(3, 4)).square().sum().backward()
            optimizer.step()
    """)
    run = Profiled(
        harness, command, "--try", "threads,amp,workers,fused", *BRIEFLY, steps=8, status=3
    )
    assert "wrong threads" in run.cases["step/try=threads"]["message"]
    assert run.cases["step/try=workers"]["status"] == "skipped"
    said = experiments(run)
    assert "no longer finite" in said["amp"]
    assert (
        f"`Adam(..., fused=True)` at {place('optimizer')}. The loss is finite and close"
        in said["fused"]
    )
    assert run.verdict


def test_two_launches_of_torchrun_take_turns_though_they_name_one_port(harness):
    train("""
        torch.distributed.init_process_group("gloo")
        model = nn.parallel.DistributedDataParallel(Slow(0.01))
        optimizer = torch.optim.Adam(model.parameters())
        while True:
            model(torch.rand(3, 4)).sum().backward()
            optimizer.step()
    """)
    command = *TORCHRUN, "--master-addr=127.0.0.1", "--master-port=29873", "train.py"
    run = Profiled(harness, command, "--try", "fused", "--measure", "processes=1", steps=4)
    assert run.cases["step/try=fused"]["relative"]["ratio"] == pytest.approx(1, rel=0.3)
    assert messages(run.step, "one-at-a-time") == []


def test_checkpoints_are_read_back_and_rotated_without_touching_the_users(harness):
    originals = {
        "out/checkpoint-1/config.json": "first",
        "out/best.bin": "best",
        "out/results.csv": "old",
        "old/notes.txt": "notes",
        "out/touched.csv": "touched",
        "out/cut.log": "cut",
        "out/ahead.txt": "ahead",
    }
    for name, text in originals.items():
        write(name, text)
    os.utime("out/ahead.txt", (time.time() + 600,) * 2)
    write(
        "saves.py",
        """
        import glob, os, pathlib, shutil

        os.makedirs("out/checkpoint-2/more")
        pathlib.Path("out/checkpoint-2/config.json").write_text("second")
        assert sorted(glob.glob("out/checkpoint-*")) == ["out/checkpoint-1", "out/checkpoint-2"]
        shutil.rmtree("out/checkpoint-1")
        assert [one for one in os.listdir("out") if "checkpoint" in one] == ["checkpoint-2"]
        pathlib.Path("out/touched.csv").touch()
        for name in ("out/touched.csv", "out/ahead.txt"):
            pathlib.Path(name).write_text("new")
        os.truncate("out/cut.log", 0)
        assert open("out/cut.log").read() == ""
        shutil.copy("out/checkpoint-2/config.json", "partial")
        os.replace("partial", "out/last.ckpt")
        os.rename("out/best.bin", "out/previous.bin")
        assert open("out/previous.bin").read() == "best" and not os.path.exists("out/best.bin")
        assert open("out/last.ckpt").read() == "second"
        print("new", file=open("out/results.csv", "w"), flush=True)
        assert open("out/results.csv").read() == "new\\n"
        print("more", file=open("old/notes.txt", "a"), flush=True)
        assert open("old/notes.txt").read() == "notesmore\\n"
        os.removedirs("out/checkpoint-2/more")
        assert os.path.exists("out/results.csv")
        shutil.rmtree("old")
        os.mkdir("old")
        assert os.listdir("old") == []
        open("finished", "w").close()
        """,
    )
    entry = f"use: python/script, params: {{cmd: [{sys.executable}, saves.py], redirect: true}}"
    assert "never imported torch" in harness.one(entry, status=3).case["message"]
    files = {
        str(one): one.read_text()
        for top in ("out", "old")
        for one in Path(top).rglob("*")
        if one.is_file()
    }
    assert files == originals
    assert not Path("out/checkpoint-2").exists()
    assert Path("finished").exists()


def test_an_interrupt_during_the_experiments_keeps_the_verdict(harness):
    command = train("""
        os.system("echo >> launches")
        model = Slow(0.02)
        optimizer = torch.optim.Adam(model.parameters())
        while True:
            model(torch.rand(3, 4)).sum().backward()
            optimizer.step()
    """)
    launches = write("launches", "")
    process = harness.start("profile", "--steps", 5, "--try", "fused", "--", *command)
    wait_until(lambda: len(launches.read_text()) > 1)
    process.send_signal(signal.SIGINT)
    out, err = process.communicate()
    assert process.returncode == 130
    assert "[bottleneck]: compute" in out
    assert "--resume" not in out + err
