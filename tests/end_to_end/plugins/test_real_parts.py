"""A Python model's stages measure the user's own parts, or say what they replaced."""

from pathlib import Path

import pytest
from driver import BRIEF, brief, items, messages, needs_package, needs_python, table, write

pytestmark = needs_python

LOADERS = """
    import torch
    from torch.utils.data import DataLoader, IterableDataset, get_worker_info

    def note(text):
        print(text, file=open("log", "a"))

    class Items:
        is_open = False

        def __len__(self):
            return 64

        def __getitem__(self, index):
            assert self.is_open, "worker_init_fn didn't run"
            return torch.full((2,), float(index))

    class Whole(IterableDataset):
        def __iter__(self):
            return iter([torch.ones(5, 2)] * 100)

    class Own(DataLoader):
        def __iter__(self):
            for batch in super().__iter__():
                note(batch[:, 0].int().tolist())
                yield batch

    def open_items(_):
        get_worker_info().dataset.is_open = True

    def build(kind):
        if kind == "planned":
            plan = [[9, 8, 7], [1]] * 50
            loader = Own(Items(), batch_sampler=plan, num_workers=3, prefetch_factor=5,
                         worker_init_fn=open_items)
        else:
            loader = Own(Whole(), batch_size=None)
        return {"model": torch.nn.Linear(2, 1), "dataset": loader}
    """


def logged():
    return Path("log").read_text().splitlines()


def test_their_loader_keeps_all_but_its_workers_and_prefetch(harness):
    source = f"model: {write('train.py', LOADERS)}, args: {{kind: planned}}"
    entry = f"use: torch-train/dataload, params: {{{source}}}, matrix: {{workers: [2, 0]}}"
    with_workers, without = harness.one(entry, *BRIEF).results["cases"]
    assert logged()[:4] == ["[9, 8, 7]", "[1]"] * 2
    assert with_workers["counters"]["batch"] == pytest.approx(2, abs=0.2)
    assert messages(with_workers, "replaced") == [
        "your DataLoader has num_workers=3, and this ran with workers: 2",
        "your DataLoader has prefetch_factor=5, and this ran with prefetch: 2",
    ]
    assert without["status"] == "skipped"
    assert "worker_init_fn didn't run" in without["message"]


def test_a_loader_of_whole_batches_is_not_batched_again(harness):
    params = f"model: {write('train.py', LOADERS)}, args: {{kind: whole}}, workers: 0, batch: 8"
    case = brief(harness, "torch-train/iteration", params)
    assert set(logged()) == {"[1, 1, 1, 1, 1]"}
    assert case["counters"]["batch"] == 5
    assert "makes its own batches" in messages(case, "batch")[0]
    assert items(case)["optimizer"] == "AdamW (the harness's default)"
    assert messages(case, "replaced") == [
        "train.py:build returns no `optimizer`, so this ran the harness's default, AdamW"
    ]


def test_short_batches_that_a_step_takes_apart(harness):
    source = """
        import torch

        def build():
            return {
                "model": torch.nn.Linear(2, 1),
                "batch": {"x": torch.ones(64, 2)},
                "forward": lambda model, batch: model(batch.pop("x")),
                "dataset": torch.utils.data.DataLoader([{"x": torch.ones(2)}] * 40, 32),
            }
        """
    entry = f"use: torch-train/compute, params: {{model: {write('train.py', source)}}}"
    case = harness.one(entry, *BRIEF, "--measure", "samples=40").case
    assert case["counters"]["batch"] == 20
    assert "the example has 64 items" in messages(case, "batch")[0]


def test_workers_that_the_user_never_had_are_started_once(harness):
    source = """
        import torch

        def build():
            note = lambda _: print("started", file=open("log", "a"))
            loader = torch.utils.data.DataLoader([torch.ones(2)] * 2, worker_init_fn=note)
            return {"model": torch.nn.Linear(2, 1), "dataset": loader}
        """
    case = brief(harness, "torch-train/dataload", f"model: {write('train.py', source)}")
    assert logged() == ["started"] * 2
    assert not messages(case, "epochs")


MODEL = """
    import torch

    def note(text):
        print(text, file=open("log", "a"))

    class Descent(torch.optim.SGD):
        def step(self):
            note("step")

    def build(lengths):
        model = torch.nn.Linear(2, 1)
        model.register_forward_pre_hook(lambda _, arguments: note(arguments[0].shape[1]))
        return {
            "model": model,
            "batch": torch.ones(1, 1, 2),
            "optimizer": Descent(model.parameters()),
            "dataset": lambda: torch.utils.data.DataLoader([torch.ones(n, 2) for n in lengths]),
        }
    """


def test_the_stages_take_real_batches_and_accumulate(harness):
    params = (
        f"model: {write('train.py', MODEL)}, args: {{lengths: {[*range(1, 9)]}}}, accumulate: 2"
    )
    case = brief(harness, "torch-train/compute", params)
    steps = [list(map(int, one.split())) for one in " ".join(logged()).split("step")[:2]]
    assert list(map(len, steps)) == [2, 2]
    assert all(min(one) <= 4 < max(one) for one in steps), "short and long ones don't take turns"
    assert case["processes"][0]["work_varies"]
    assert case["counters"]["items"] == pytest.approx(2 / case["time"]["median"])
    assert not messages(case, "replaced")


@pytest.mark.parametrize(
    ("more", "said"), [("lengths: [5]}, real_batches: false", 0), ("lengths: 5}", 1)]
)
def test_the_example_stands_in_when_asked_or_when_the_data_is_broken(harness, more, said):
    case = brief(harness, "torch-train/infer", f"model: {write('train.py', MODEL)}, args: {{{more}")
    assert set(logged()) == {"1"}
    assert sum("the dataset didn't load" in one for one in messages(case, "replaced")) == said


def test_the_costliest_transform_is_found_wherever_it_is_kept(harness):
    source = """
        import time, torch

        class Chain:
            def __init__(self, *transforms):
                self.transforms = transforms

            def __call__(self, x):
                for transform in self.transforms:
                    x = transform(x)
                return x

        class Jitter(torch.nn.Module):
            def forward(self, x):
                time.sleep(0.02)
                return x

        def flip(x):
            time.sleep(0.004)
            return x

        AUGMENT = Chain(flip, Chain(Jitter()))

        class Photos:
            def __len__(self):
                return 9

            def __getitem__(self, index):
                return AUGMENT(torch.ones(2))

        def build():
            return {"model": torch.nn.Linear(2, 1), "dataset": Photos()}
        """
    params = f"model: {write('train.py', source)}, workers: 0, profile: true"
    jitter, flip = table(brief(harness, "torch-train/dataload", params), "Top transforms")
    assert (jitter["Transform"], flip["Transform"]) == ("Jitter", "flip (train.py:17)")
    assert 1 > jitter["Share"] > 2 * flip["Share"]


@needs_package("lightning")
@pytest.mark.parametrize("is_automatic", [True, False])
def test_a_lightning_module_works_as_it_is(harness, is_automatic):
    source = f"""
        import lightning, torch

        class Lit(lightning.LightningModule):
            def __init__(self):
                super().__init__()
                self.layer = torch.nn.Linear(2, 1)
                self.automatic_optimization = {is_automatic}

            def training_step(self, batch, index):
                loss = (self.layer(batch["x"]) - 5).square().mean()
                self.log("loss", loss)
                print(loss.item(), file=open("log", "a"))
                if not self.automatic_optimization:
                    self.optimizers().zero_grad()
                    self.manual_backward(loss)
                    self.optimizers().step()
                return {{"loss": loss}}

            def configure_optimizers(self):
                sgd = torch.optim.SGD(self.parameters(), 0.01)
                steps = self.trainer.estimated_stepping_batches
                return [sgd], [torch.optim.lr_scheduler.CosineAnnealingLR(sgd, steps)]

            def on_train_batch_end(self, *_):
                pass

            def train_dataloader(self):
                return torch.utils.data.DataLoader([{{"x": torch.ones(2)}}] * 60, 6)
        """
    case = brief(
        harness, "torch-train/iteration", f"model: '{write('lit.py', source)}:Lit', workers: 0"
    )
    assert (items(case)["optimizer"], case["counters"]["batch"]) == ("SGD", 6)
    assert float(logged()[-1]) < float(logged()[0])
    assert "callbacks" in messages(case, "replaced")[0]
    assert "their time is missing: on_train_batch_end." in messages(case, "replaced")[1]
