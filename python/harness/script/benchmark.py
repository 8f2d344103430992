"""python/script."""

import itertools
import os

from .. import abi
from ..errors import MistakeError
from ..state import Exact, State
from .diagnosis.report import report_diagnosis
from .diagnosis.split import Split
from .launch import in_chosen_python
from .messages import Settings
from .problems import Patience
from .recording import Recorder, Recording, wall
from .reporting import experiment_data, name_gpus, report_device, report_parts, report_timeline
from .running import Script
from .stepping import Stepper
from .wording import counted, duration

FEW_STEPS = 8


def command_of(state: State) -> list[str]:
    command = state.param("cmd")
    if not command:
        raise MistakeError("'cmd' is empty; give it the command that trains")
    return in_chosen_python(command if isinstance(command, list) else ["/bin/sh", "-c", command])


def say_how_it_ended(
    state: State, script: Script, recording: Recording, wanted: int | None
) -> None:
    count = len(recording.measured)
    if unfinished := script.ranks[0].unfinished:
        message = (
            f"the script was ended {duration(wall(unfinished))} after its last step, in the middle "
            "of a validation or a long step, so that is undercounted; --steps has no time limit"
        )
        state.warn(message, "cut-short")
    if not recording.has_ended or count == wanted:
        return
    message = (
        f"the script ended early, after {counted(len(script.steps), 'optimizer step')}, so "
        f"{count} were measured{f', not {wanted}' if wanted else ''}"
    )
    if recording.includes_startup:
        message += ", and those may have been slowed by its start-up and by the op profiler"
    is_short = wanted or count < FEW_STEPS or recording.includes_startup
    (state.warn if is_short else state.note)(f"{message}. A longer run tells more", "ended-early")


def measure_unbroken(state: State, script: Script, wanted: int | None, diagnoses: bool) -> None:
    recorder = Recorder(script, Patience(state.param("patience")), wanted)
    recording = recorder.record(diagnoses, meanwhile=lambda: name_gpus(state, script))
    name_gpus(state, script)
    say_how_it_ended(state, script, recording, wanted)
    data = experiment_data(script)
    split = Split(script, recording)
    if diagnoses:
        data |= report_diagnosis(state, split)
    state.data("script", data)
    state.counter("steps", len(recording.measured))
    if split.first.validation:
        state.counter("validation", split.first.validation, "s", abi.LOWER)
    steps = itertools.cycle(zip(recording.measured, split.first.steps, strict=True))

    def replay(_count: int) -> None:
        number, step = next(steps)
        if state.host.is_timing():
            report_timeline(state.host, script, number)
        report_parts(state.host, step, step.parts(split.first.attribution.moves))
        state.report_time(step.seconds)
        state.report_usage(split.cpu_seconds, recording.startup_seconds)

    exact = Exact(0, len(recording.measured), 1, is_recorded=True)
    state.measure(replay, varies=True, exact=exact, is_elsewhere=True)


def measure_script(state: State) -> None:
    if folder := state.path("cwd"):
        os.chdir(folder)
    words, experiment = command_of(state), state.param("try") or ""
    wanted, diagnoses = state.param("steps"), state.param("profile")
    # Checkers watch steps as they happen, and a comparison's culprits come from their stacks.
    is_watched = state.host.wants(abi.OP | abi.COMPILER) or state.is_profiled()
    is_unbroken = (diagnoses or wanted) and not is_watched
    settings = Settings(
        samples_stacks=state.is_profiled() or (is_unbroken and diagnoses),
        watches_waste=is_unbroken and diagnoses,
        shares_machine=not is_unbroken,
        redirects=state.param("redirect") or bool(experiment),
        experiment=experiment,
    )
    started: list[Script] = []

    def start() -> Script:
        started[:] = [Script(words, settings, state.host)]
        return started[0]

    try:
        if is_unbroken:
            measure_unbroken(state, start(), wanted, diagnoses)
        else:
            Stepper(state, start, state.param("patience")).measure()
        report_device(state, started[0])
        state.library("torch", started[0].ranks[0].facts.torch)
    finally:
        for script in started:
            script.end()
