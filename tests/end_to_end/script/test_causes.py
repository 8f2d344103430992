"""Scripts whose cause looks like another."""

import pytest
from driver import needs_python
from scripts import Profiled, place, train

pytestmark = needs_python


@pytest.mark.parametrize(
    ("chore", "area"),
    [
        ("log_batch()", "host"),
        ("pool.submit(time.sleep, 0.03).result()", "host"),
        ("x = pool.submit(get_batch).result()", "input"),
    ],
)
def test_only_what_brings_a_batch_is_input(harness, chore, area):
    command = train(f"""
        from concurrent.futures import ThreadPoolExecutor

        def log_batch():
            time.sleep(0.03)

        def get_batch():
            time.sleep(0.03)
            return torch.rand(4)

        model, pool, x = Slow(), ThreadPoolExecutor(1), torch.rand(4)
        optimizer = torch.optim.SGD(model.parameters())
        while True:
            model(x).sum().backward()
            optimizer.step()
            {chore}
    """)
    assert Profiled(harness, command).verdict.startswith(area)


def test_workers_that_wait_are_not_too_many(harness):
    command = train("""
        model, workers = Slow(), 2 * os.cpu_count() + 2
        optimizer = torch.optim.SGD(model.parameters())
        for x in DataLoader(Items(0.03 * workers), num_workers=workers):
            model(x).sum().backward()
            optimizer.step()
    """)
    verdict = Profiled(harness, command, steps=24).verdict
    assert "loading mostly waits" in verdict
    assert "workers share" not in verdict


def test_validation_in_every_step_and_anomaly_detection(harness):
    command = train("""
        torch.autograd.set_detect_anomaly(True)  # anomaly
        model = Slow()
        optimizer = torch.optim.SGD(model.parameters())
        while True:
            model.train().seconds = 0
            model(torch.rand(4)).sum().backward()
            optimizer.step()
            with torch.no_grad():
                model.eval().seconds = 0.03
                model(torch.rand(4))  # validation
    """)
    verdict = Profiled(harness, command).verdict
    assert f"of every step ({place('validation')})" in verdict
    assert f"for every op ({place('anomaly')})" in verdict


def test_a_loader_that_is_started_for_every_batch(harness):
    command = train("""
        model, loader = Slow(), DataLoader(Items(count=1_000_000), shuffle=True)
        optimizer = torch.optim.SGD(model.parameters())
        while True:
            model(next(iter(loader))).sum().backward()  # again
            optimizer.step()
    """)
    assert f"starts the loader again at {place('again')}" in Profiled(harness, command).verdict
