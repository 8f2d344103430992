"""python/script under `run`, `ab` and the checkers."""

import sys

from driver import messages, needs_python, read_comparison, write
from scripts import about, place, train

pytestmark = needs_python
ENTRY = "name: train, use: python/script, params: {cmd: [python, train.py]}"
CHOSEN = ("--python", sys.executable)


def test_a_short_script_is_started_again_and_its_start_up_is_not_timed(harness):
    train("""
        model = Slow(0.02)
        optimizer = torch.optim.SGD(model.parameters(), 0.1)
        for step in range(8):
            time.sleep(0.3 if step == 0 else 0)
            model(torch.rand(4)).sum().backward()
            optimizer.step()
    """)
    case = harness.one(ENTRY + ", measure: {processes: 1, samples: 10}", *CHOSEN).case
    assert len(case["processes"][0]["samples"]) == 10
    assert case["time"]["mean"] == about(0.02)
    assert {one["name"]: one["mean"] for one in case["ranges"]}["forward"] == about(0.02)
    assert "ends after 8 steps" in messages(case, "restarted")[0]


def test_ab_fails_a_slower_step_and_more_memory_and_names_the_line(harness):
    loop = """
        kept = torch.ones({size} << 18)
        model = Slow(0.01)
        optimizer = torch.optim.SGD(model.parameters(), 0.1)
        while True:
            model(torch.rand(4)).sum().backward()
            optimizer.step()
            time.sleep({seconds})  # chore
    """
    for side, size, seconds in (("base", 1, 0), ("new", 100, 0.01)):
        train(loop.format(size=size, seconds=seconds), f"{side}/train.py")
        write(
            f"{side}/suite.yaml",
            f"benchmarks: [{{{ENTRY}, measure: {{processes: 4, samples: 8}}}}]",
        )
    harness("ab", "base/suite.yaml", "new/suite.yaml", "--metric", "peak_memory", *CHOSEN, status=1)
    time, memory = read_comparison()["cases"]
    assert (time["verdict"], memory["verdict"]) == ("slower", "slower")
    assert time["new"] - time["base"] == about(0.01)
    assert 90 << 20 < memory["new"] - memory["base"] < 110 << 20
    assert "train.py:" in time["culprits"][0]["name"]


def test_the_checkers_see_its_ops_and_compilations(harness):
    train("""
        model = nn.Linear(4, 4)
        optimizer = torch.optim.SGD(model.parameters(), 0.1)
        scale = torch.compile(lambda x, name: x * len(name), backend="eager")
        for step in itertools.count():
            y = scale(model(torch.rand(3, 4)), "x" * min(step, 4))
            y = y + torch.rand(4)  # promoted
            torch.sqrt(y.abs() - 1e9 * (step > 2)).sum().backward()  # nan
            optimizer.step()
    """)
    entry = (
        ENTRY
        + ", measure: {processes: 1, samples: 3}, checks: [debug-nans, compile-log, rank-promotion]"
    )
    case = harness.one(entry, *CHOSEN, status=1).case
    (nan,) = messages(case, "debug-nans")
    assert "aten::sqrt" in nan
    assert place("nan") in nan
    assert any("after the warm-up" in one for one in messages(case, "compile-log"))
    assert any(place("promoted") in one for one in messages(case, "rank-promotion"))


def test_workers_that_wait_for_a_disk_gain_nothing_from_a_pause(harness):
    train("""
        model = Slow(0.014)
        optimizer = torch.optim.SGD(model.parameters(), 0.1)
        for x in DataLoader(Items(0.04), num_workers=2):
            model(x).sum().backward()
            optimizer.step()
    """)
    entry = ENTRY + ", measure: {processes: 1, samples: 20}"
    suite = f"benchmarks: [{{{entry}}}, {{{entry.replace('train,', 'again,')}, baseline: train}}]"
    first, second = harness.run(suite, *CHOSEN).results["cases"]
    assert min(first["time"]["mean"], second["time"]["mean"]) > 0.95 * 0.04 / 2
