"""The benchmarks. Each adds one thing to the one before, so their differences say what costs."""

from collections.abc import Callable
from contextlib import closing
from typing import Any

import torch

from ..gpu.overlap import steps_in_a_sample
from ..state import State
from . import batches, loading_profile, overview, stalls
from .batches import Batches
from .loop import Loop
from .pipeline import Pipeline
from .trainer import Trainer


def run(state: State, stage: str, usable_memory: int) -> dict[str, Any]:
    """Returns what the plugin's facts.hpp describes."""
    state.library("libtorch", str(torch.__version__))
    trainer = Trainer(state, stage, usable_memory)
    STAGES[stage](trainer)
    return trainer.facts


def time_inference(trainer: Trainer, given: Batches) -> None:
    trainer.parts.model.eval()
    trainer.state.counter("batch", given.size)
    trainer.state.throughput("items", 1)
    source = given.without_end()
    trainer.measure(
        lambda: trainer.infer(next(source)),
        iterations_per_call=round(given.size),
        varies=given.vary,
    )


def time_steps(
    trainer: Trainer, given: Batches, take: Callable[[Any], None], accumulate: int
) -> None:
    """`take` is the forward and backward passes of one batch, or the user's whole step."""
    runs_own_step = take == trainer.own_step
    trainer.materialize(lambda: next(given.without_end()))
    trainer.get_ready_to_train(runs_own_step)
    trainer.state.counter("batch", given.size)
    trainer.state.throughput("items", given.size * accumulate)
    source = given.without_end()
    batches_a_step = range(accumulate)

    def step() -> None:
        for _ in batches_a_step:
            take(next(source))
        if not runs_own_step:
            trainer.optimize()

    trainer.measure(step, varies=given.vary)


def skip_if_only_a_step(trainer: Trainer) -> None:
    if trainer.parts.has_only_a_step:
        trainer.state.skip(
            "the LightningModule optimizes manually, so its step can't be taken apart"
        )


def infer(trainer: Trainer) -> None:
    skip_if_only_a_step(trainer)
    time_inference(trainer, batches.real_or_example(trainer))


def compute(trainer: Trainer) -> None:
    take = trainer.own_step if trainer.parts.has_only_a_step else trainer.backpropagate_surrogate
    time_steps(trainer, batches.real_or_example(trainer), take, trainer.state.param("accumulate"))


def loss(trainer: Trainer) -> None:
    skip_if_only_a_step(trainer)
    if not trainer.parts.has("loss"):
        trainer.state.skip("the model has no criterion: its function returns one as `loss`")
    given = batches.real_or_example(trainer)
    time_steps(trainer, given, trainer.backpropagate, trainer.state.param("accumulate"))


def dataload(trainer: Trainer) -> None:
    state = trainer.state
    if not trainer.parts.has("dataset"):
        state.skip("the model has no data: its function returns that as `dataset`")
    with Pipeline(trainer, is_the_loop=False) as pipeline:

        def load(count: int) -> None:
            for _ in range(count):
                pipeline.next()

        pipeline.empty_queue()
        state.measure(load, cycle=pipeline.workers)
    if not state.param("profile") or state.iterations_before() > 0:
        return
    with closing(trainer.data.batches(workers=0)) as source:
        try:
            next(source)
        except Exception:
            state.warn("there is no profile, as the loader needs its workers", "profile")
            return
        trainer.facts["loading"] = loading_profile.functions(source)
        trainer.facts["transforms"] = loading_profile.transforms(source)


def iteration(trainer: Trainer) -> None:
    state, parts = trainer.state, trainer.parts
    take = trainer.own_step if parts.has("step") else trainer.backpropagate
    if not parts.has("step") and not parts.has("loss"):
        state.note("the model has no criterion, so this has the surrogate loss")
    if not parts.has("dataset"):
        state.note("the model has no data, so this repeats one batch")
        time_steps(trainer, batches.example(trainer), take, state.param("accumulate"))
        return

    with Pipeline(trainer, is_the_loop=True) as pipeline:
        trainer.materialize(lambda: parts.transfer(pipeline.first))
        trainer.get_ready_to_train(parts.has("step"))
        loop = Loop(trainer, pipeline, take)
        for _ in range(2):  # the first steps are slow, and let the loader get ahead
            loop.step()
        pipeline.empty_queue()
        loop.fetch = pipeline.next
        cycle = steps_in_a_sample(pipeline.workers) if loop.is_on_cuda else pipeline.workers
        trainer.measure(loop.step, loop.run, cycle=cycle, varies=len(pipeline.shapes) > 1)
        trainer.facts["waits"] = [sum(waits) / len(waits) for waits in loop.waits.values()]
        if loop.busy and state.param("profile") and state.iterations_before() == 0:
            trainer.facts["stall"] = stalls.locate(loop.busy, loop.step)


def count(trainer: Trainer) -> None:
    trainer.materialize(lambda: batches.example(trainer).all[0])
    parameters = overview.describe_parameters(trainer)
    timing = trainer.state.param("timing")
    if timing == "forward":
        time_inference(trainer, batches.example(trainer))
    elif timing == "step":
        time_steps(trainer, batches.example(trainer), trainer.backpropagate_surrogate, 1)
    trainer.facts["overview"] = {"parameters": parameters, **overview.count_passes(trainer)}


STAGES: dict[str, Callable[[Trainer], None]] = {
    "infer": infer,
    "compute": compute,
    "loss": loss,
    "dataload": dataload,
    "iteration": iteration,
    "overview": count,
}
