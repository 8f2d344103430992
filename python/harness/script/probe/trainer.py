"""The probe of a process that may train. It cuts the run into steps, and waits where it is told."""

import _thread
import atexit
import contextlib
import math
import os
import sys
import threading
import time
from pathlib import Path
from typing import Any, NoReturn

import torch

from ... import places
from ..messages import (
    COLLECTING,
    HALT,
    Facts,
    Finish,
    Go,
    Heartbeat,
    Inspection,
    Progress,
    Sample,
    Settings,
    Step,
)
from ..sizing import workers_of
from . import resources
from .inspection import Inspector
from .link import Link
from .sampler import Sampler
from .timeline import DeviceClock, Nvtx, Timeline

# Seconds between sends, unless it has to wait sooner. One costs the script about 2 ms, so only the
# first come quickly, for the sake of a short script's readings of memory.
FIRST_PAUSE, LATER_PAUSE, FIRST_SENDS = 0.25, 0.75, 20
BEATS_EVERY = 1.0
LONG_COLLECTION = 0.001  # one that is worth a stack
STEPS_WITH_LOSSES = 50


class Trainer:
    def __init__(self, folder: Path, settings: Settings) -> None:
        self.folder = folder
        self.settings = settings
        self.facts = Facts(str(torch.__version__), cpus=resources.usable_cpus())
        self.facts.cpu_has_bfloat16 = resources.cpu_has_bfloat16()
        self.events = settings.events
        self.device: Any = None  # of the parameters
        self.opened: Link | None = None
        self.inspector: Inspector | None = None
        self.start_afresh()
        os.register_at_fork(after_in_child=self.start_afresh)
        atexit.register(self.at_exit)

    def start_afresh(self) -> None:
        """A forked process has none of the threads, and may be a rank or a loader's worker."""
        if self.opened:
            self.opened.connection.close()
        if self.inspector:  # nothing would stop the profiler here
            torch._C._autograd._enable_record_function(False)
        self.opened = self.inspector = None
        self.thread = threading.get_ident()
        self.timeline = Timeline()
        self.step = Step()
        self.sampler = Sampler(self.thread, self.sampled_phase)
        self.is_waiting = self.is_collecting = self.must_halt = False
        self.count, self.limit = 0, 1
        self.passes = self.backward_passes = self.sends = 0
        self.has_optimizer = False
        self.leader: int | None = None
        self.stepped: set[int] = set()
        self.losses: dict[int, list[Any]] = {}
        self.sent_at = self.collecting_since = time.monotonic()
        self.cpu_time = time.process_time()
        self.timeline.begin_step(0)

    @property
    def link(self) -> Link:
        self.opened = self.opened or Link(self.folder)
        return self.opened

    def is_here(self) -> bool:
        return threading.get_ident() == self.thread

    def sampled_phase(self) -> str:
        return "" if self.is_waiting or self.is_collecting else self.timeline.phase

    def start_beating(self) -> None:
        def beat(link: Link) -> None:
            while True:
                frame = self.sampler.frame()
                place = places.users_line(frame) if frame else ""
                del frame
                counts = self.passes, self.backward_passes
                link.send(
                    Heartbeat(os.getpid(), self.timeline.phase, place, *counts, self.has_optimizer)
                )
                time.sleep(BEATS_EVERY)
                self.must_halt = self.facts.rank == 0 and (self.folder / HALT).exists()

        _thread.start_new_thread(beat, (self.link,))

    def note_loss(self, loss: Any) -> None:
        is_wanted = self.settings.redirects and self.count < STEPS_WITH_LOSSES
        if is_wanted and isinstance(loss, torch.Tensor) and loss.numel() == 1:
            self.losses.setdefault(self.count, []).append(loss.detach().clone())

    def note_collection(self, moment: str, _details: object) -> None:
        """Whichever thread collects garbage, all wait for it."""
        now = time.monotonic()
        self.is_collecting = moment == "start"
        if self.is_collecting:
            self.collecting_since = now
            return
        if self.is_waiting:
            return
        seconds, phase = now - self.collecting_since, self.timeline.phase
        self.step.collecting[phase] = self.step.collecting.get(phase, 0) + seconds
        if seconds > LONG_COLLECTION and self.settings.samples_stacks and self.count:
            stack = self.sampler.stacks.key_of(self.sampler.frame())
            self.step.samples.append(Sample(now, COLLECTING, stack, seconds))

    def optimizer_stepped(self, optimizer: Any) -> None:
        """Of several optimizers, the one that steps most often ends the steps."""
        self.step.optimizer_steps += 1
        key = next((id(one) for group in optimizer.param_groups for one in group["params"]), 0)
        if self.leader in (None, key) or key in self.stepped:
            self.leader = key
            self.stepped.clear()
            self.end_step()
        else:
            self.stepped.add(key)

    def end_step(self) -> None:
        step = self.step
        self.timeline.end_step(step)
        self.is_waiting = True
        step.samples += self.sampler.take()
        step.cpu_seconds = time.process_time() - self.cpu_time
        if self.inspector:
            self.inspector.steps.append(step)
        self.count += 1
        if self.count == 1:
            self.after_first_step()
        pause = FIRST_PAUSE if self.sends < FIRST_SENDS else LATER_PAUSE
        if self.count >= self.limit or time.monotonic() > self.sent_at + pause:
            if self.settings.watches_waste:
                step.memory = resources.memory()
                if self.facts.device == "cpu" and workers_of(self.facts):
                    step.displaced_seconds = resources.displaced_seconds()
            self.exchange()
        self.step = Step()
        self.cpu_time = time.process_time()
        self.is_waiting = False
        self.timeline.begin_step(self.count)

    def halt(self) -> NoReturn:
        self.step.is_unfinished = self.is_waiting = True
        self.step.samples += self.sampler.take()
        self.timeline.end_step(self.step)
        self.send(waits=True)
        while True:
            self.obey(self.link.receive())

    def after_first_step(self) -> None:
        if self.opened is None:  # a forked rank
            self.start_beating()
        resources.forget_peak_memory()
        if self.facts.device == "cuda":
            self.timeline.device = DeviceClock(torch.cuda, self.device)
        if (domain := os.environ.get("HARNESS_NVTX_DOMAIN")) is not None:
            self.timeline.nvtx = Nvtx(domain)
        if self.settings.samples_stacks:
            self.sampler.thread = self.thread
            self.sampler.start()

    def exchange(self) -> None:
        """Sends the steps that have ended, and waits if this was the last one allowed."""
        while self.link.has_message():
            self.obey(self.link.receive())
        if self.count < self.limit:
            self.send()
            return
        for stream in (sys.stdout, sys.stderr):  # it may be killed while it waits
            with contextlib.suppress(AttributeError, OSError, ValueError):
                stream.flush()
        self.send(waits=True, inspection=self.end_inspection())
        while self.count >= self.limit:
            self.obey(self.link.receive())
        self.sent_at = time.monotonic()

    def obey(self, message: Go | Finish) -> None:
        if isinstance(message, Finish):
            self.send(waits=True, losses=self.read_losses())
            return
        self.limit, self.events = message.limit, message.events
        if message.inspects and not torch.autograd._profiler_enabled():  # the script's own
            self.inspector = Inspector(self.facts.device == "cuda", lambda: self.timeline.phase)
            self.sampler.inspect()

    def end_inspection(self) -> Inspection | None:
        inspector, self.inspector = self.inspector, None
        self.sampler.is_inspecting = False
        is_ddp = self.facts.gradients is not None
        return inspector.finish(self.sampler.stacks.known, is_ddp) if inspector else None

    def send(self, waits: bool = False, **more: Any) -> None:
        facts, now = self.facts, time.monotonic()
        facts.rank, facts.local_ranks = resources.ranks()
        facts.threads = torch.get_num_threads()
        if self.settings.samples_stacks:
            facts.busy_thread = self.sampler.busiest_other_thread(now - self.sent_at)
            self.sampler.hasten_handover(facts.busy_thread is None)
        steps = self.timeline.take_steps(waits)
        self.link.send(Progress(steps, self.sampler.stacks.take_new(), facts, **more))
        self.sent_at = now
        self.sends += 1

    def read_losses(self) -> list[float | None]:
        """None stands for one that isn't finite. Reading them sooner would wait for the GPU."""
        steps = [self.losses.get(step, []) for step in range(min(self.count, STEPS_WITH_LOSSES))]
        totals = [sum(map(float, losses)) for losses in steps] if self.losses else []
        return [total if math.isfinite(total) else None for total in totals]

    def at_exit(self) -> None:
        if self.timeline.nvtx:
            self.timeline.nvtx.show(0)
        if self.count:
            self.is_waiting = True
            self.send(waits=True, inspection=self.end_inspection(), losses=self.read_losses())
