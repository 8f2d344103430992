"""`harness history`, and the reporter that files runs for it."""

import json
import random
import shlex
import shutil
from pathlib import Path

import pytest
from browser import chromium
from driver import ROOT, messages, validate, write
from repositories import commit, git

STATISTICS = ("median", "mean", "stddev", "min", "max", "p10", "p90", "p99")


def store(day, time=1.0, id="work", top=None, **more):
    time *= 1 + random.Random(day).uniform(-0.005, 0.005)
    case = {"id": id, "status": "ok", "time": dict.fromkeys(STATISTICS, time), **more}
    run = {"schema": "harness.results/1", "suite": "s", "date": f"2026-01-{day + 1:02}T00:00:00Z"}
    run |= {"cases": [case], **(top or {})}
    return write(f"runs/{random.random()}.json", json.dumps(run))


def history(harness, *options, **more):
    harness.last = harness("history", "runs", *options, **more)
    document = json.loads(Path("harness-results/history.json").read_text())
    validate(document, "history")
    return document


def test_filed_runs_go_by_commit_and_their_command_finds_the_culprit(harness, repository):
    write(".git/info/exclude", "runs\nseconds\nharness-results")
    commits = [commit({"cost": 1 if index < 9 else 1.2}) for index in range(16)]
    for index in (14, 2, 10, 0, 6, 12, 4):
        git("switch", "--quiet", "--detach", commits[index])
        shutil.copy("cost", "bench/seconds")
        harness("run", "bench/suite.yaml", "--report", "history=runs", "--quick")
    assert len(list(Path("runs").iterdir())) == 7
    (change,) = [one for one in history(harness)["changes"] if one["metric"] == "time"]
    assert (change["previous"], change["commit"]) == (commits[6], commits[10])
    assert change["ratio"] == pytest.approx(1.2)
    assert change["bisect"] in harness.last.out.splitlines()
    assert commits[9][:12] in harness(*shlex.split(change["bisect"])[1:]).out.splitlines()[-1]


def test_short_hashes_and_a_threshold_of_ones_own(harness, repository):
    for index in range(12):
        store(12 - index, 1 if index < 6 else 1.3, top={"git": {"commit": commit()[:7]}})
    (change,) = history(harness, "--threshold", "1.5%")["changes"]
    assert change["worse"]
    assert change["bisect"].endswith("--threshold '1.5%'")


def test_memory_and_counters_but_no_rate_that_repeats_the_time(harness):
    info = {"items": {"unit": "1/s", "better": "higher"}}
    for day in range(20):
        time = 1 if day < 5 else 1.5
        counters = {"items": 1 / time, "misses": 0 if day < 15 else 4}
        store(
            day, time, peak_memory=1000 if day < 10 else 800, counters=counters, counter_info=info
        )
    changes = history(harness)["changes"]
    assert [(one["metric"], one["run"], one["worse"]) for one in changes] == [
        ("counters.misses", 15, None),
        ("peak_memory", 10, False),
        ("time", 5, True),
    ]
    assert changes[0]["ratio"] is None


@pytest.mark.parametrize(
    "other",
    [
        {"top": {"machine": {"cpu": "Another"}}},
        {"top": {"suite": "another"}},
        {"params": {"size": 2}},
        {"env": {"THREADS": "1"}},
    ],
    ids=str,
)
def test_unlike_runs_are_kept_apart(harness, other):
    for day in range(20):
        store(day, 1, params={"size": 1}) if day < 10 else store(
            day, 2, **{"params": {"size": 1}, **other}
        )
    found = history(harness)
    assert found["changes"] == []
    assert [len(one["runs"]) for one in found["series"]] == [10, 10]
    assert found["series"][1]["apart"]


@pytest.mark.parametrize(
    ("slow", "status"), [(range(17, 20), 1), (range(8, 20), 0), (range(12, 16), 0)]
)
def test_only_a_recent_and_lasting_change_fails(harness, slow, status):
    for day in range(20):
        store(day, 1.3 if day in slow else 1)
    assert history(harness)["changes"]
    history(harness, "--fail-on-recent", 10, status=status)


def test_damaged_files_are_named_and_copies_count_once(harness):
    whole = store(0, processes=[{"samples": [1, 2]}]).read_text()
    damaged = {"cut": whole[: whole.index("1, 2")], "empty": "", "other": "[1]", "binary": "\0\1\2"}
    for name, text in damaged.items():
        write(f"runs/deep/{name}.json", text)
    Path("runs/copy.json").write_text(whole, encoding="utf-16")
    for _ in range(2):
        harness("history", "runs", "--out", "runs")
    found = history(harness)
    assert len(found["runs"]) == 1
    assert {text.split("'")[1] for text in messages(found, "damaged")} == {
        f"deep/{name}.json" for name in damaged
    }
    assert "no run below" in harness("history", "runs/deep", status=2).err


def test_google_benchmarks_files_go_by_their_dates_in_any_zone(harness):
    for hour in range(12):
        zone = hour % 3 * 5
        context = {"date": f"2026-01-01T{hour + zone:02}:00:00+{zone:02}:00", "num_cpus": 2}
        row = {"name": "BM_sum", "real_time": 10 if hour < 6 else 20, "time_unit": "ns"}
        write(f"runs/{random.random()}.json", json.dumps({"context": context, "benchmarks": [row]}))
    (change,) = history(harness)["changes"]
    assert (change["run"], change["commit"], change["ratio"]) == (6, None, pytest.approx(2))


def test_released_results_are_read(harness):
    shutil.copytree(ROOT / "tests/compatibility/0.1/stored", "runs")
    found = history(harness)
    assert messages(found, "damaged") == []
    assert {"run.json", "base.json", "new.json"} <= {run["file"] for run in found["runs"]}


def test_the_page_in_a_browser(harness):
    name = "<img src=x onerror=alert(1)>'s $(id)"
    for day in range(30):
        top = {"git": {"commit": f"{day:02}" * 20}}
        store(day, 1 if day < 12 else 1.3, name, top)
        store(day, 2, "steady", top, peak_memory=1000)
    (change,) = history(harness)["changes"]
    assert shlex.split(change["bisect"])[-1] == r"^<img src=x onerror=alert\(1\)>'s \$\(id\)$"
    with chromium() as page:
        page.open("harness-results/history.html")
        assert page.texts("figure h3") == [name, "steady"]
        assert page.texts("pre") == []
        page.click("figure circle")
        assert page.texts("pre") == [change["bisect"]]
        page.open("harness-results/history.html", width=390)
        assert page.fits()
        assert page.complaints() == []
