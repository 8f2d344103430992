"""--slurm, against the real Slurm that tests/slurm.sh starts."""

import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest
from driver import (
    BRIEF,
    ROOT,
    items,
    messages,
    read_comparison,
    read_results,
    script,
    wait_until,
    write,
)

HELD = """
benchmarks:
  - {name: free, use: spread/held}
  - {name: held, use: spread/held, params: {hold: wait}}
"""
SLURM = ("--slurm", *BRIEF)


@pytest.fixture(scope="module")
def slurm_conf():
    # Not under pytest's folder, whose path may be too long for a socket.
    with tempfile.TemporaryDirectory(prefix="slurm-") as folder:
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        with subprocess.Popen([ROOT / "tests/slurm.sh", folder], text=True, **pipes) as script:
            conf = script.stdout.readline().strip()
            if not conf:
                pytest.skip(f"Slurm can't start here: {script.stderr.read().strip()}")
            yield conf
            script.communicate()


@pytest.fixture
def slurm(slurm_conf, monkeypatch):
    """Runs one of Slurm's commands."""

    def command(*words):
        return subprocess.run(words, check=True, capture_output=True, text=True).stdout.strip()

    for name in list(os.environ):
        if name.startswith(("SLURM_", "SBATCH_", "SQUEUE_", "SCANCEL_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("SLURM_CONF", slurm_conf)
    yield command
    command("scancel", "--me")


def started():
    return sorted(Path("started").read_text().split()) if Path("started").exists() else []


def start_held(harness, slurm, *arguments, command="run"):
    """Returns once `free` is done and `held` is running, with the process and the latter's job."""
    write("wait", "")
    process = harness.start(command, write("suite.yaml", HELD), *arguments, *SLURM)
    wait_until(lambda: "held" in started() and list(Path().glob("*/*.slurm/shard-1-of-2.json")))
    array = slurm("squeue", "--noheader", "--format=%F").split()[-1]
    return process, f"{array}_2"


def statuses():
    return [case["status"] for case in read_results()["cases"]]


def test_a_run_is_spread_and_merged_and_text_stays_text(harness, slurm, monkeypatch):
    text = 'it\'s "$(touch ran)" `touch ran` ; %j \\ \n#SBATCH --hold'
    folder = Path(text.replace("\n", ""))
    folder.mkdir()
    monkeypatch.chdir(folder)
    suite = """
    benchmarks:
      - name: a
        use: probe/surroundings
        params: {variables: [SLURM_JOB_NAME, SLURM_ARRAY_TASK_ID, GIVEN]}
        env: {GIVEN: "${env:TOKEN}", N: "${n}"}
        matrix: {n: [1, 2, 3]}
    analyzers: [{use: spread, params: {note: "${env:TOKEN}"}}]
    reporters: [console, json, spread]
    """
    options = ("--sbatch", "--time 5 --job-name='my $(touch ran)'", "--title", text, "--wrap", "")
    env = {"TOKEN": "hunter2", "SQUEUE_PARTITION": "another", "SBATCH_WAIT": "1"}
    env["SBATCH_EXPORT"] = "NONE"
    run = harness.run(suite, *SLURM, "--shards", 2, "-v", *options, env=env)

    seen = [items(case) for case in run.cases.values()]
    assert [one["SLURM_ARRAY_TASK_ID"] for one in seen] == ["1", "2", "1"]
    assert {(one["SLURM_JOB_NAME"], one["GIVEN"]) for one in seen} == {
        ("my $(touch ran)", "${env:TOKEN}")
    }
    assert run.results["title"] == text
    assert messages(run.results, "census")[0].startswith("3 cases")
    assert Path("harness-results/suite.count").read_text() == "3"
    assert len(list(Path("harness-results/suite.slurm").glob("shard-[12]-of-2.log"))) == 2
    files = [file for file in Path("..").rglob("*") if file.is_file()]
    assert [file for file in files if file.name == "ran" or b"hunter2" in file.read_bytes()] == []


def test_a_cancelled_job_fails_its_cases_and_resume_submits_only_it(harness, slurm):
    process, job = start_held(harness, slurm)
    assert "another run is using" in harness("run", "suite.yaml", *SLURM, status=2).err
    slurm("scancel", job)
    assert process.wait(60) == 3
    assert statuses() == ["ok", "failed"]
    assert f"job {job} ended as CANCELLED" in read_results()["cases"][1]["message"]

    Path("wait").unlink()
    assert "submitted 1 of 2" in harness("run", "suite.yaml", *SLURM, "--resume").err
    assert statuses() == ["ok", "ok"]
    assert "submitted" not in harness("run", "suite.yaml", *SLURM, "--resume").err
    assert started() == ["free", "held", "held"]

    harness("run", "suite.yaml", *SLURM, "--resume", "--set", "hold=other")
    assert started() == ["free", "free", "held", "held", "held"]


def test_jobs_that_never_start_fail_their_cases(harness, slurm):
    process = harness.start("run", write("suite.yaml", HELD), *SLURM, "--sbatch=--hold")
    assert any("2 pending (JobHeld" in line for line in process.stderr)
    slurm("scancel", "--me")
    assert process.wait(60) == 3
    assert statuses() == ["failed", "failed"]


def test_an_interrupt_cancels_the_jobs(harness, slurm):
    process, _ = start_held(harness, slurm)
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 130
    assert slurm("squeue", "--noheader") == ""
    assert not read_results()["complete"]
    assert statuses() == ["ok", "skipped"]


def test_jobs_outlive_a_killed_harness_and_resume_takes_them_up(harness, slurm):
    process, _ = start_held(harness, slurm)
    process.kill()
    process.wait()
    assert "add --resume to wait for it" in harness("run", "suite.yaml", *SLURM, status=2).err
    process = harness.start("run", "suite.yaml", *SLURM, "--resume")
    assert "waiting for job" in process.stderr.readline()
    Path("wait").unlink()
    assert process.wait(60) == 0
    assert started() == ["free", "held"]


def test_ab_survives_a_job_that_is_killed(harness, slurm):
    process, job = start_held(harness, slurm, "suite.yaml", command="ab")
    slurm("scancel", "--batch", "--signal=KILL", job)
    assert process.wait(60) == 3
    free, held = read_comparison()["cases"]
    assert (free["pairs"], held["verdict"]) == (5, "failed")

    Path("wait").unlink()
    harness("ab", "suite.yaml", "suite.yaml", *SLURM, "--resume")
    assert read_comparison()["cases"][0] == free
    assert read_comparison()["cases"][1]["pairs"] == 5


def wrap(monkeypatch, name, text):
    script(f"wrappers/{name}", text.replace("REAL", shutil.which(name)))
    monkeypatch.setenv("PATH", f"{Path('wrappers').resolve()}:{os.environ['PATH']}")


@pytest.mark.usefixtures("slurm")
def test_a_job_is_found_though_sbatch_timed_out_and_squeue_is_spared(harness, monkeypatch):
    said = "sbatch: error: Batch job submission failed: Socket timed out on send/recv operation"
    wrap(monkeypatch, "sbatch", f'REAL "$@" > /dev/null; echo "{said}" >&2; exit 1')
    wrap(monkeypatch, "squeue", f'date +%s.%N >> {Path.cwd()}/asked; exec REAL "$@"')
    write("wait", "")
    process = harness.start("run", write("suite.yaml", HELD), *SLURM)
    assert any(" running" in line for line in process.stderr)
    Path("wait").unlink()
    assert process.wait(60) == 0
    assert started() == ["free", "held"]
    first, second = map(float, Path("asked").read_text().split())
    assert second - first >= 10


@pytest.mark.usefixtures("slurm")
def test_sbatchs_refusal_is_passed_on(harness):
    run = harness.run(HELD, *SLURM, "--sbatch", "-p nowhere", status=2)
    assert "nvalid partition" in run.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--slurm", "--debug"], "excludes"),
        (["--slurm", "--shard", "1/2"], "excludes"),
        (["--shards", "2"], "requires --slurm"),
        (["--sbatch=--hold"], "requires --slurm"),
        (["--slurm", "--shards", "0"], "must be a count"),
        (["--slurm", "--sbatch", "-a1-3"], "can't take --array"),
        (["--slurm", "--sbatch", "--time=5 gpu"], "'gpu' isn't an option"),
        (["--slurm", "--sbatch", "--comment='open"], "never closed"),
        (["--slurm"], "needs Slurm's commands on PATH"),
    ],
)
def test_bad_usage(harness, arguments, message):
    assert message in harness.run(HELD, *arguments, env={"PATH": "/nowhere"}, status=2).err
