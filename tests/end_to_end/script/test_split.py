"""How `harness profile` divides a step, in each kind of loop."""

import re
import subprocess
from pathlib import Path

import pytest
from browser import chromium
from driver import messages, needs, needs_package, needs_python, table
from scripts import TORCHRUN, Profiled, about, place, train
from timelines import NVTX_TOOL, nvtx_paths, read_trace, trace_paths

pytestmark = needs_python


@needs("nvtx")
def test_a_plain_loop_and_what_stands_apart(harness):
    command = train("""
        model, kept = Slow(0.01), []
        optimizer = torch.optim.SGD(model.parameters(), 0.1)
        time.sleep(0.5)
        for step, x in enumerate(DataLoader(Items(0.05)), 1):
            model(x).sum().backward()
            optimizer.step()
            kept.append(torch.ones(1 << 18))
            if step % 10 == 0:
                time.sleep(0.15)  # stall
            if step % 20 == 0:
                model.eval()
                with torch.no_grad():
                    for x in DataLoader(Items(0.02, 5)):
                        model(x)
                model.train()
    """)
    reports = "--report", "trace", "--report", "nvtx"
    run = Profiled(harness, command, *reports, steps=60, env=NVTX_TOOL)
    parts, apart, step = run.parts, run.apart, run.step
    assert len(step["processes"][0]["samples"]) == 60
    assert (parts["data wait"], parts["forward"]) == (about(0.05), about(0.01))
    assert parts["script"] == about(0.015)
    assert step["time"]["median"] == about(0.06)
    outermost = [one["mean"] for one in step["ranges"] if len(one["path"]) == 1]
    assert sum(outermost) == pytest.approx(step["time"]["mean"], rel=1e-4)
    assert parts.pop("the step") == pytest.approx(sum(parts.values()))
    assert (apart["validation"], apart["stalls"]) == (about(3 * 0.15), about(6 * 0.15))
    assert 0.5 < apart["start-up"] == pytest.approx(step["setup_time"])
    assert step["counters"]["memory_growth"] == pytest.approx(1 << 20, rel=0.1)

    assert run.verdict.startswith("input")
    assert place("item") in run.verdict.splitlines()[0]
    assert f"a stall every 10 steps in script at {place('stall')}" in run.verdict
    assert "memory grows by" in run.verdict

    traced = trace_paths(read_trace("harness-results/profile.trace.json"))["rank 0"]
    assert {"step 30/data wait", "step 30/forward", "step 40/validation: forward"} <= set(traced)
    assert any({"step 30/fetch", "step 30/backward"} <= set(paths) for paths in nvtx_paths())

    with chromium() as page:
        page.open("harness-results/profile.html")
        assert len(page.boxes("#profile rect.part")) >= 2 * 60
        frames = page.each("#profile .flame div[title]", "e.title")
        assert page.complaints() == []
    assert any(f"Items.__getitem__ ({place('item')})" in title for title in frames)


def test_two_optimizers_accumulation_a_scaler_and_a_teacher(harness):
    command = train("""
        student, critic, teacher = Slow(0.005), Slow(0.01), Slow(0.005).eval()
        first, second = (torch.optim.SGD(one.parameters(), 0.1) for one in (student, critic))
        scaler = torch.amp.GradScaler("cpu")
        for step in itertools.count():
            student.train(step < 10)  # as when a script forgets to leave eval mode
            for _ in range(2):
                x = torch.rand(2, 4)
                with torch.no_grad():
                    target = teacher(x)
                loss = (student(x) - target).sum() * (torch.inf if step % 4 == 3 else 1)
                scaler.scale(loss).backward()
            scaler.step(first)
            scaler.update()
            first.zero_grad()
            critic(x).sum().backward()
            second.step()
    """)
    run = Profiled(harness, command)
    assert run.parts["forward"] == about(0.03)
    assert run.step["time"]["p90"] == about(0.033)  # a skipped step is a step
    assert run.apart["validation"] == 0
    assert run.verdict.startswith("compute")
    assert place("forward") in run.verdict.splitlines()[0]


def test_a_closure_is_not_the_optimizer_and_plain_functions_are_the_model(harness):
    command = train("""
        weights, x = torch.rand(400, 400, requires_grad=True), torch.rand(400, 400)
        optimizer = torch.optim.SGD([weights], 1e-6)

        def closure():
            time.sleep(0.05)  # chore
            y = torch.linalg.matrix_exp(x @ weights / 1e5)  # model
            y.sum().backward(inputs=[weights])

        while True:
            optimizer.step(closure)
    """)
    run = Profiled(harness, command, steps=30)
    assert run.parts["script"] == pytest.approx(0.05, rel=0.25)
    assert run.parts["optimizer"] < run.parts["forward"]
    assert table(run.step, "Ops in a step, under PyTorch's profiler")[0]["Line"] == place("model")


@needs_package("lightning")
def test_lightning(harness):
    command = train("""
        import lightning

        class Module(lightning.LightningModule):
            def __init__(self):
                super().__init__()
                self.net = Slow(0.005)

            def training_step(self, batch):
                return self.net(batch).sum()

            def validation_step(self, batch):
                self.net(batch)

            def on_train_batch_end(self, *_):
                gc.collect()  # collect

            def configure_optimizers(self):
                return torch.optim.SGD(self.parameters(), 0.1)

        trainer = lightning.Trainer(max_epochs=-1, logger=False, enable_checkpointing=False)
        trainer.fit(Module(), DataLoader(Items(count=5)), DataLoader(Items(0.02, 2)))
    """)
    run = Profiled(harness, command, steps=10)
    assert run.verdict.startswith("host")
    assert place("collect") in run.verdict.splitlines()[0]
    assert run.apart["garbage collection"] > 10 * run.parts["script"] / 2
    assert 2 * 0.045 < run.apart["validation"] < 4 * 0.045
    assert run.parts["data wait"] < 0.005


def test_workers_and_their_epoch_boundaries(harness):
    command = train("""
        def start_slowly(_):
            time.sleep(0.2)

        model = Slow()
        optimizer = torch.optim.SGD(model.parameters(), 0.1)
        loader = DataLoader(Items(count=5), num_workers=1, worker_init_fn=start_slowly)  # loader
        while True:
            for x in loader:
                model(x).sum().backward()
                optimizer.step()
    """)
    run = Profiled(harness, command, steps=15)
    assert run.apart["epoch boundaries"] >= 3 * 0.2
    assert run.verdict.startswith("input")
    assert place("loader") in run.verdict
    assert "persistent_workers=True" in run.verdict


def test_compilation_is_unchanged_and_recompilation_is_named(harness):
    command = train("""
        graphs = []

        def backend(graph, _inputs):
            graphs.append(graph)
            print(len(graphs), len(graph.graph.nodes), file=open("graphs", "a"), flush=True)
            return graph.forward

        class Net(nn.Linear):
            def forward(self, x, name):  # net
                return super().forward(x) * len(name)

        model = torch.compile(Net(4, 1), backend=backend, fullgraph=True)
        optimizer = torch.optim.SGD(model.parameters(), 0.1)
        for step in range(40):
            model(torch.rand(2, 4), "x" * (step // 8)).sum().backward()
            optimizer.step()
    """)
    subprocess.run(command, check=True)
    unwatched = Path("graphs").read_text()
    Path("graphs").unlink()
    run = Profiled(harness, command, steps=None)
    assert Path("graphs").read_text() == unwatched
    assert run.verdict.startswith("compute")
    assert "recompiled forward 4 times" in run.verdict
    assert place("net") in run.verdict
    assert messages(run.step, "ended-early")


def test_ranks_side_by_side_with_the_straggler_named(harness):
    train("""
        torch.distributed.init_process_group("gloo")
        rank = torch.distributed.get_rank()
        model = nn.Sequential(nn.parallel.DistributedDataParallel(Slow()))
        optimizer = torch.optim.SGD(model.parameters(), 0.1)
        batches = iter(DataLoader(Items(0.02 * rank)))
        while True:
            for _ in range(2):
                model(next(batches)).sum().backward()  # backward
            optimizer.step()
    """)
    run = Profiled(harness, (*TORCHRUN, "--standalone", "train.py"))
    first, second = table(run.step, "Ranks")
    assert (first["communication"], second["data wait"]) == (about(0.04), about(0.04))
    assert first["backward"] < 0.01
    assert run.verdict.startswith("input")
    assert "The straggler is rank 1" in run.verdict
    assert f"every micro-batch, 2 times a step ({place('backward')})" in run.verdict


def test_the_usual_wastes(harness):
    command = train("""
        torch.set_num_threads(2 * os.cpu_count())  # threads
        model = nn.Sequential(nn.Embedding(20_000, 64), nn.Linear(64, 2))
        optimizer = torch.optim.AdamW(model.parameters())  # optimizer
        rows = torch.randint(1, 20_000, (1000, 40))
        rows[:, 10:] = 0
        for x in DataLoader(rows, 4):
            model(x).sum().backward()
            optimizer.step()
    """)
    verdict = Profiled(harness, command, steps=10).verdict
    assert "75% of the positions in its batches are padding" in verdict
    assert f"AdamW isn't fused ({place('optimizer')})" in verdict
    assert "call torch.set_num_threads(" in verdict
    assert place("threads") in verdict


@pytest.mark.parametrize("kept", [0, 100_000])
def test_a_leak_is_told_from_what_malloc_keeps(harness, kept):
    command = train(f"""
        model, kept = Slow(0.02), []
        optimizer = torch.optim.SGD(model.parameters(), 0.1)
        torch.ones(30 << 20, dtype=torch.uint8)  # after which malloc keeps smaller blocks for reuse
        passing = [torch.ones(1 << 20) for _ in range(20)]
        kept.append(bytearray(1 << 20))  # on top of those, so that they can't be given back
        del passing
        while True:
            model(torch.rand(4)).sum().backward()
            optimizer.step()
            kept.append(torch.ones({kept}))
    """)
    counters = Profiled(harness, command, steps=120).step["counters"]
    assert counters.get("memory_growth", 0) == pytest.approx(4 * kept, rel=0.1)


def test_a_loader_that_keeps_its_own_iterator(harness):
    command = train("""
        class Endless(DataLoader):
            def __iter__(self):
                yield from self._get_iterator()

        model = Slow()
        optimizer = torch.optim.SGD(model.parameters(), 0.1)
        for x in Endless(Items(0.03)):  # loader
            model(x).sum().backward()
            optimizer.step()
    """)
    verdict = Profiled(harness, command).verdict
    assert place("item") in verdict.splitlines()[0]
    assert f"num_workers=2 at {place('loader')}" in re.sub(r"workers=\d+", "workers=2", verdict)


def test_indexing_in_a_loop_is_told_from_a_large_op(harness):
    command = train("""
        model = nn.Linear(8, 4096)
        optimizer = torch.optim.SGD(model.parameters(), 0.1)
        while True:
            y = model(torch.rand(1024, 8))
            sum(y[:, column].sum() for column in range(24)).backward()  # loop
            optimizer.step()
    """)
    headline, _, remedy, *_ = Profiled(harness, command, steps=6).verdict.splitlines()
    assert place("loop") in headline
    assert "replace the Python loop" in remedy
