"""A model on its device, under the settings that the stages share, and the phases of its step."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property, partial
from itertools import repeat
from typing import Any

import torch
from torch.autograd.profiler import record_function

from .. import abi, events, ranges
from ..errors import MistakeError
from ..functions import Function
from ..nested import tensors_in
from ..ranges import modules
from ..state import State
from . import gpu_use, op_profile
from .annotation import Annotation
from .determinism import Determinism
from .device import apply_cuda_settings, choose_device, cuda_settings, drain_of, prefer_device
from .loading import Data
from .parts import DEFAULT_BATCH, Parts


def surrogate_loss(output: Any) -> torch.Tensor:
    """The sum of each differentiable output's mean square. It reaches each parameter in use."""
    tensors = (output,) if isinstance(output, torch.Tensor) else tensors_in(output)
    terms = [
        (one.abs() if one.is_complex() else one).float().square().mean()
        for one in tensors
        if one.requires_grad and one.numel() > 0
    ]
    if not terms:
        raise MistakeError(
            "the model has no differentiable output; have it return logits, not decoded or "
            "detached results"
        )
    return sum(terms[1:], terms[0])


class Trainer:
    def __init__(self, state: State, stage: str, usable_memory: int) -> None:
        self.state = state
        self.usable_memory = usable_memory
        self.determinism = Determinism(
            stage in ("loss", "iteration") and state.param("deterministic")
        )
        self.input = None if stage == "dataload" else state.param("input")
        self.annotation = Annotation(state.param("annotate") or {})
        self.watches_modules = self.is_profiling = False
        self.optimizer: Any = None
        self.unstepped: list[torch.Tensor] = []  # trained, but not by the user's optimizer
        self.first_loss: torch.Tensor | None = None
        self.last_loss: torch.Tensor | None = None

        self.watcher = events.watch_torch(state.host, torch, names_lines=False)
        prefer_device(state)
        self.apply_settings()
        torch.manual_seed(state.param("seed"))
        self.parts: Parts = self.phase("loading", self.load)
        self.device = self.parts.device
        self.apply_settings()  # the user's code may have had other ideas
        self.determinism.listen()

        if rows := self.annotation.add_to_model(self.parts.model):
            state.rows("Annotated modules", ["Range", "Module"], rows)
        if self.watcher and state.host.wants(abi.OP):
            scopes = self.watcher.scopes
            modules.follow(self.parts.model, scopes.append, lambda: scopes and scopes.pop())
            self.watcher.weights.add(self.kept())

        self.facts: dict[str, Any] = {"device": str(self.device)}
        self.settings = {"device": str(self.device), "threads": torch.get_num_threads()}
        if self.device.type == "cuda":
            apply_cuda_settings(state)
            self.settings |= cuda_settings()
        self.autocast: Callable[[], AbstractContextManager[Any]] = nullcontext
        if (amp := str(state.param("amp")).lower()) != "false":
            is_bf16 = amp == "bf16" or (amp == "true" and self.device.type == "cpu")
            dtype = torch.bfloat16 if is_bf16 else torch.float16
            self.autocast = partial(torch.autocast, self.device.type, dtype)
            self.settings["mixed precision"] = "BFloat16" if is_bf16 else "Half"

    def load(self) -> Parts:
        function = Function(self.state, "model")  # its file may choose which GPUs are visible
        return Parts(self.state, function, choose_device(self.state), self.input is not None)

    def apply_settings(self) -> None:
        if threads := self.state.param("threads") or self.state.threads():
            torch.set_num_threads(threads)
        self.determinism.apply()

    @cached_property
    def data(self) -> Data:
        parts, wanted = self.parts, self.state.param("batch")
        size = wanted or parts.own_size or DEFAULT_BATCH
        data = Data(parts.given["dataset"], parts.given.get("collate"), size, self.device)
        vars(data.loader)["dataset"] = self.annotation.add_to_dataset(data.loader.dataset)
        if self.annotation.lacks_transforms:
            self.state.warn(
                "the dataset has no attribute with 'transform' in its name, so no transform has a "
                "range; give the chain to harness.Range",
                "annotate",
            )
        if wanted not in (None, data.batch_size):
            self.state.warn(
                f"'batch' is {wanted}, but your DataLoader makes its own batches; have the "
                "function take `batch_size`, and pass that on",
                "batch",
            )
        elif parts.has("batch") and data.batch_size not in (None, wanted, parts.own_size):
            self.state.warn(
                f"the example has {parts.own_size} items, but your DataLoader's batches have "
                f"{data.batch_size}, and this ran on those",
                "batch",
            )
        return data

    def phase(self, name: str, work: Callable[..., Any], *arguments: Any) -> Any:
        """Runs `work` as a range."""
        opened = ranges.begin(name)
        if self.annotation.named and (opened is not None) != self.watches_modules:
            self.watches_modules = opened is not None
            self.annotation.watch_modules(self.watches_modules)
        if self.watcher:
            self.watcher.phase = name
        try:
            if not self.is_profiling:
                return work(*arguments)
            with record_function(op_profile.PHASE + name):
                return work(*arguments)
        finally:
            if opened:
                ranges.end(opened)

    def stop_annotating_modules(self) -> None:
        """Before anything else watches the ops."""
        self.annotation.watch_modules(False)
        self.annotation.named = []

    def materialize(self, batch: Callable[[], Any]) -> None:
        """Lazy modules learn their parameters' shapes from a first batch."""
        if any(map(torch.nn.parameter.is_lazy, self.parts.model.parameters())):
            with torch.no_grad():
                self.parts.forward(batch())

    def make_trainable(self) -> list[torch.Tensor]:
        """Checkpoints often load with every parameter frozen, which leaves no backward pass."""
        all_kinds = self.parts.parameters().values()
        weights = [one for one in all_kinds if one.is_floating_point() or one.is_complex()]
        frozen = (
            [one for one in weights if not one.requires_grad]
            if self.state.param("unfreeze")
            else []
        )
        for weight in frozen:
            weight.requires_grad_(True)
        if frozen:
            self.state.note(
                f"{len(frozen)} frozen parameter tensors were unfrozen", "frozen-parameters"
            )
        if not any(weight.requires_grad for weight in weights):
            raise MistakeError(
                "the model has no parameters to train; leave 'unfreeze' on, if it has any"
            )
        self.parts.model.train()
        return weights

    def get_ready_to_train(self, runs_own_step: bool = False) -> None:
        weights = self.make_trainable()
        trainable = [weight for weight in weights if weight.requires_grad]
        self.state.counter("params", sum(weight.numel() for weight in weights))
        given = self.parts.given.get("optimizer")
        self.facts["has_own_optimizer"] = given is not None
        if given is not None:
            self.optimizer = given(trainable) if callable(given) else given
            self.settings["optimizer"] = type(self.optimizer).__name__
        elif runs_own_step:
            self.settings["optimizer"] = "whichever your step uses"
            return
        else:
            self.optimizer = torch.optim.AdamW(trainable, lr=1e-4)
            self.settings["optimizer"] = "AdamW (the harness's default)"
            self.state.note(
                f"{self.parts.label} returns no `optimizer`, so this ran the harness's default, "
                "AdamW",
                "replaced",
            )
        self.annotation.add_to_optimizer(self.optimizer)
        stepped = {id(one) for group in self.optimizer.param_groups for one in group["params"]}
        self.unstepped = [weight for weight in trainable if id(weight) not in stepped]

    def infer(self, batch: Any) -> None:
        with torch.no_grad(), self.autocast():
            self.phase("forward", self.parts.forward, batch)

    def surrogate_forward(self, batch: Any) -> torch.Tensor:
        with self.autocast():
            return surrogate_loss(self.parts.forward(batch))

    def backpropagate_surrogate(self, batch: Any) -> None:
        self.backward(self.phase("forward", self.surrogate_forward, batch))

    def backpropagate(self, batch: Any) -> None:
        with self.autocast():
            output = self.phase("forward", self.parts.forward, batch)
            if self.parts.has("loss"):
                loss = self.phase("loss", self.parts.loss, output, batch)
            else:
                loss = self.phase("loss", surrogate_loss, output)
        if not loss.requires_grad:
            raise MistakeError(
                "the loss isn't differentiable; don't detach it or the model's output"
            )
        self.backward(loss)

    def backward(self, loss: torch.Tensor) -> None:
        self.phase("backward", loss.backward)
        self.last_loss = loss.detach()
        if self.first_loss is None:
            self.first_loss = self.last_loss

    def own_step(self, batch: Any) -> None:
        self.phase("step", self.parts.step, batch)
        self.determinism.after_step()

    def optimize(self) -> None:
        self.phase("optimizer", self.step_optimizer)
        self.determinism.after_step()

    def step_optimizer(self) -> None:
        self.optimizer.step()
        self.optimizer.zero_grad()
        for weight in self.unstepped:
            weight.grad = None

    def kept(self) -> list[torch.Tensor]:
        """What stays between steps."""
        model = self.parts.model
        return [
            *model.parameters(),
            *model.buffers(),
            *tensors_in(getattr(self.optimizer, "state", None)),
        ]

    def measure(
        self, step: Callable[[], None], run: Callable[[int], None] | None = None, **options: Any
    ) -> None:
        """Times `step`, profiles it if asked, and reports. `run` may take several, in its place."""

        def take_steps(count: int) -> None:
            for _ in repeat(None, count):
                step()

        state = self.state
        state.key_values("LibTorch", self.settings)
        state.measure(run or take_steps, sync=drain_of(self.device), **options)
        self.stop_annotating_modules()
        if self.first_loss is not None and self.last_loss is not None:
            state.counter("first_loss", self.first_loss.item())
            state.counter("last_loss", self.last_loss.item())
        self.determinism.report(state)
        if self.device.type == "cuda" and state.iterations_before() == 0:
            self.facts["gpu_use"] = gpu_use.measure(step, options.get("iterations_per_call", 1))
        if state.param("profile") or state.is_profiled():
            self.profile(step)

    def profile(self, step: Callable[[], None]) -> None:
        peak = op_profile.peak_tensor_memory(self.device, self.kept(), step)
        self.state.counter("peak_tensor_memory", peak, "B", abi.LOWER)
        if self.state.iterations_before() > 0:  # a case keeps only its first process's tables
            return
        self.is_profiling = True
        self.facts["ops"] = op_profile.ops(self.parts.model, self.device, step)
        self.is_profiling = False
        if self.device.type not in ("cpu", "cuda"):
            message = f"on {self.device} the profile has the time to launch each op, not to run it"
            self.state.warn(message, "profile")
