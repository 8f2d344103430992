"""Wraps the places in PyTorch through which every training loop passes.

Module hooks would do for the forward pass, but torch.compile traces them, and fires them twice.
"""

import gc
import threading
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from torch.compiler import is_compiling
from torch.nn.parallel import DistributedDataParallel
from torch.optim import optimizer as optimizers

from ...events import watch_torch
from ...gpu.devices import id_of, torch_build_lacks_gpu
from ...places import users_line
from ..messages import (
    ALL_REDUCE,
    BACKWARD,
    EVAL,
    EVAL_WITH_GRAD,
    FORWARD,
    NO_GRAD,
    OPTIMIZER,
    SCRIPT,
    TRAIN,
    Gradients,
    Optimizer,
    Settings,
)
from . import ports
from .experiments import Experiment, experiment_named
from .loaders import LoaderHooks
from .padding import PaddingCounter
from .remote_host import RemoteHost
from .trainer import Trainer
from .wrapping import wrap


def gradients_of(model: Any) -> Gradients:
    sizes = {
        name: one.numel() * one.element_size()
        for name, one in model.module.named_parameters()
        if one.requires_grad
    }
    largest = max(sizes, key=sizes.__getitem__)
    owner = type(model.module.get_submodule(largest.rpartition(".")[0])).__name__
    backend = str(torch.distributed.get_backend(model.process_group))
    return Gradients(backend, sum(sizes.values()), f"{largest} ({owner})", sizes[largest])


def untraced(method: Callable[..., Any]) -> Any:
    """torch.compile calls it, and doesn't look inside. That takes a function, and no method."""
    return torch._disable_dynamo(lambda *args: method(*args))


class ModelHooks:
    def __init__(self, trainer: Trainer, experiment: Experiment, padding: PaddingCounter) -> None:
        self.trainer, self.experiment, self.padding = trainer, experiment, padding
        self.models: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()
        self.parallel: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()
        self.trained: set[int] = set()
        self.awaits_all_reduce = False
        self.anomaly_place = ""
        self.wrap_call()
        for switch in (torch.autograd.detect_anomaly, torch.autograd.set_detect_anomaly):
            wrap(switch, "__init__", self.note_anomaly_switch)
        wrap(torch.autograd, "_engine_run_backward", self.backward)

    def note_anomaly_switch(self, init: Callable[..., None], *args: Any, **keywords: Any) -> None:
        self.anomaly_place = users_line()
        init(*args, **keywords)

    def wrap_call(self) -> None:
        """Not by wrap(), since every module of the model passes through here."""
        trainer, forward, call = self.trainer, self.forward, torch.nn.Module.__call__

        def __call__(module: Any, /, *args: Any, **keywords: Any) -> Any:
            if is_compiling() or trainer.timeline.phase != SCRIPT:
                return call(module, *args, **keywords)
            return forward(call, module, args, keywords)

        torch.nn.Module.__call__ = __call__

    def is_model(self, module: Any) -> bool:
        """Metrics and transforms are modules too."""
        if id(module) not in self.models:
            if next(module.parameters(), None) is None and not isinstance(
                module, torch.jit.ScriptModule | torch.nn.modules.loss._Loss
            ):
                return False
            self.models[id(module)] = module
            self.trained.discard(id(module))
            self.parallel.pop(id(module), None)
            for inner in module.modules():  # torch.compile may have wrapped it
                if isinstance(inner, DistributedDataParallel):
                    self.parallel[id(module)] = inner
        return True

    def mode_of(self, module: Any) -> str:
        if not module.training and id(module) in self.trained:
            return EVAL_WITH_GRAD if torch.is_grad_enabled() else EVAL
        if not torch.is_grad_enabled():
            return NO_GRAD
        if module.training and not isinstance(module, torch.nn.modules.loss._Loss):
            self.trained.add(id(module))
        return TRAIN

    def forward(self, call: Callable[..., Any], module: Any, args: Any, keywords: Any) -> Any:
        trainer = self.trainer
        if not trainer.is_here() or not self.is_model(module):
            return call(module, *args, **keywords)
        if trainer.must_halt:
            trainer.halt()
        mode, facts = self.mode_of(module), trainer.facts
        trainer.passes += 1
        if mode in (TRAIN, EVAL_WITH_GRAD):
            if trainer.count == 0:
                facts.forward_place = facts.forward_place or users_line()
                facts.uses_autocast |= any(map(torch.is_autocast_enabled, ("cpu", "cuda")))
                # Accelerate keeps that, and calls it under autocast.
                facts.uses_autocast |= any(
                    "_original_forward" in vars(one) for one in module.modules()
                )
            if not facts.loaders:
                self.padding.count((args, keywords))
            parallel = self.parallel.get(id(module))
            if parallel is not None and parallel.require_backward_grad_sync:
                self.awaits_all_reduce = True
                facts.gradients = facts.gradients or gradients_of(parallel)
        timeline = trainer.timeline
        depth = timeline.enter(FORWARD, mode)
        try:
            return self.experiment.forward(call, module, args, keywords)
        finally:
            timeline.leave(depth)

    def backward(self, run: Callable[..., Any], roots: Any, *args: Any, **keywords: Any) -> Any:
        trainer, timeline = self.trainer, self.trainer.timeline
        if not trainer.is_here() or timeline.phase == BACKWARD:  # as in checkpointing
            return run(roots, *args, **keywords)
        trainer.passes += 1
        hook = None
        if keywords.get("accumulate_grad"):  # and so not torch.autograd.grad
            trainer.backward_passes += 1
            trainer.note_loss(roots[0])
            trainer.facts.anomaly_place = self.anomaly_place if torch.is_anomaly_enabled() else None
            if trainer.count == 0:
                trainer.facts.backward_place = users_line()
            if self.awaits_all_reduce and (node := getattr(roots[0], "grad_fn", None)):
                hook = node.register_prehook(self.await_gradients)
                trainer.step.all_reduces += 1
            self.awaits_all_reduce = False
        depth = timeline.enter(BACKWARD)
        try:
            return run(roots, *args, **keywords)
        finally:
            timeline.leave(depth)
            if hook:
                hook.remove()

    def await_gradients(self, _gradients: object) -> None:
        """Autograd's callbacks run in order once the gradients are ready. DDP's, which waits for
        the other ranks, is queued after this one."""
        timeline = self.trainer.timeline
        torch.autograd.Variable._execution_engine.queue_callback(lambda: timeline.enter(ALL_REDUCE))


class OptimizerHooks:
    def __init__(self, trainer: Trainer, experiment: Experiment) -> None:
        self.trainer, self.experiment = trainer, experiment
        self.places: dict[int, str] = {}  # of those that have yet to step
        self.stepping: list[tuple[Any, int]] = []  # one optimizer may call another
        wrap(torch.optim.Optimizer, "__init__", self.construct)
        wrap(torch.amp.GradScaler, "step", self.scaled_step)
        optimizers.register_optimizer_step_pre_hook(untraced(self.before_step))
        optimizers.register_optimizer_step_post_hook(untraced(self.after_step))

    def construct(
        self, init: Callable[..., None], optimizer: Any, *args: Any, **keywords: Any
    ) -> None:
        init(optimizer, *args, **keywords)
        self.trainer.has_optimizer = True
        self.places[id(optimizer)] = users_line()

    def describe(self, optimizer: Any, place: str) -> None:
        facts = self.trainer.facts
        groups = optimizer.param_groups
        if weight := [one for group in groups for one in group["params"][:1]]:
            self.trainer.device = weight[0].device
            facts.device = weight[0].device.type
            if facts.device != "cpu":
                facts.gpu = id_of(torch, weight[0].device)
            elif torch.cuda.is_initialized() and torch.cuda.memory_allocated() > 0:
                facts.gpu = id_of(torch, torch.device("cuda"))  # only the optimizer is offloaded
            elif cause := torch_build_lacks_gpu(torch):
                facts.lacks_gpu, facts.gpu_is_hidden = cause
        could_be_fused = any("fused" in group and not group["fused"] for group in groups)
        described = Optimizer(type(optimizer).__name__, place, could_be_fused)
        if described not in facts.optimizers:
            facts.optimizers.append(described)
        self.experiment.before_first_step(optimizer, described)

    def before_step(self, optimizer: Any, args: Any, keywords: Any) -> Any:
        trainer = self.trainer
        if trainer.count == 0 and trainer.timeline.phase == SCRIPT:
            trainer.thread = trainer.sampler.thread = threading.get_ident()
        if not trainer.is_here():
            return None
        if (place := self.places.pop(id(optimizer), None)) is not None:
            self.describe(optimizer, place)
        if trainer.timeline.phase != OPTIMIZER:  # an exception may have ended the last ones
            self.stepping.clear()
        self.stepping.append((optimizer, trainer.timeline.enter(OPTIMIZER)))
        if callable(keywords.get("closure")):
            return args, {**keywords, "closure": self.outside(keywords["closure"])}
        if len(args) == 2 and callable(args[1]):
            return (args[0], self.outside(args[1])), keywords
        return None

    def outside(self, closure: Callable[[], Any]) -> Callable[[], Any]:
        def call(*args: Any, **keywords: Any) -> Any:
            timeline, stepping = self.trainer.timeline, self.stepping
            depth, self.stepping = timeline.enter(SCRIPT), []
            try:
                return closure(*args, **keywords)
            finally:
                timeline.leave(depth)
                self.stepping = stepping

        return call

    def after_step(self, optimizer: Any, _args: Any, _keywords: Any) -> None:
        if not self.trainer.is_here() or not self.stepping:
            return
        self.trainer.timeline.leave(self.stepping.pop()[1])
        if not self.stepping:
            self.experiment.after_step()
            self.trainer.optimizer_stepped(optimizer)

    def scaled_step(
        self, step: Callable[..., Any], scaler: Any, optimizer: Any, *args: Any, **keywords: Any
    ) -> Any:
        """After an overflow it doesn't call the optimizer, which would make one step of two."""
        trainer = self.trainer
        if is_compiling() or not trainer.is_here():
            return step(scaler, optimizer, *args, **keywords)
        before = trainer.count, trainer.step.optimizer_steps
        depth = trainer.timeline.enter(OPTIMIZER)
        try:
            result = step(scaler, optimizer, *args, **keywords)
        finally:
            trainer.timeline.leave(depth)
        if (trainer.count, trainer.step.optimizer_steps) == before:
            trainer.step.was_skipped = True
            trainer.optimizer_stepped(optimizer)
        return result


def install(folder: Path, settings: Settings) -> None:
    trainer = Trainer(folder, settings)
    trainer.start_beating()
    experiment = experiment_named(settings.experiment, trainer)
    padding = PaddingCounter(trainer)
    LoaderHooks(trainer, experiment, padding)
    ModelHooks(trainer, experiment, padding)
    OptimizerHooks(trainer, experiment)

    def set_threads(set_count: Callable[[int], None], count: int) -> None:
        trainer.facts.threads_place = users_line()
        set_count(count)

    wrap(torch, "set_num_threads", set_threads)
    gc.callbacks.append(trainer.note_collection)
    if settings.shares_machine:
        ports.use_own(folder)
    watch_torch(RemoteHost(trainer), torch)
