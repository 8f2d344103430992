"""Says why a script gave no steps to measure, from what was seen of it."""

import signal
import time
from collections import Counter

from ..errors import MistakeError
from . import notes, processes
from .messages import Heartbeat
from .running import GRACE, Script
from .wording import counted, duration

# In seconds. The short one is for where waiting longer seldom helps.
SHORT_PATIENCE, LONG_PATIENCE = 30, 600
LOOKS_EVERY = 1
IDLE = 0.01  # of a CPU
MOST_ACCUMULATED = 1024  # backward passes


def busiest(script: Script) -> Heartbeat:
    nothing = Heartbeat(0, "", "", 0, 0, False)
    return max(script.beats.values(), key=lambda one: (one.passes, one.place), default=nothing)


def after_steps(script: Script) -> str:
    return (
        f"after {counted(len(script.steps), 'step')}" if script.steps else "before its first step"
    )


def why_no_step(script: Script) -> str:
    folder, beat = script.launch.folder, busiest(script)
    if script.beats:
        seen = f"{counted(beat.passes - beat.backward_passes, 'forward pass')} and "
        seen += counted(beat.backward_passes, "backward pass")
        made = "and never stepped its optimizer" if beat.has_optimizer else "and no optimizer"
        return (
            f"the script took no optimizer step: it made {seen}, {made}. Steps are told by "
            "torch.optim's step(); for other Python, see python/call"
        )
    if old := notes.read(folder, notes.OLD_PYTHON):
        return f"the command ran Python {old[0].text}, and the harness needs 3.10 or later"
    if pythons := notes.read(folder, notes.PYTHON):
        return f"the script isn't PyTorch: it ran in {pythons[0].text}, and never imported torch"
    return (
        "the command isn't PyTorch: no Python was seen to start. One that is run with -I, -E or "
        "-S, in a container or on another machine can't be reached"
    )


def waits_for_input(script: Script) -> str:
    asked = notes.read(script.launch.folder, notes.INPUT)[-1].text
    return (
        f"the script waits for input{f' at {asked}' if asked else ''}, {after_steps(script)}, and "
        "gets none. Give it an option that answers, or pipe the answer in, as in "
        "`sh -c 'echo y | python train.py'`"
    )


def with_output(script: Script, message: str) -> str:
    output = script.launch.last_output()
    return f"{message}\nIts output ended with:\n{output}" if output else message


def crashes_of(script: Script) -> list[notes.Note]:
    """Those of PyTorch's processes, and if the command failed, any other's too."""
    with_torch = {beat.process for beat in script.beats.values()}
    crashes = notes.read(script.launch.folder, notes.CRASH)
    return [one for one in crashes if script.launch.process.poll() or one.process in with_torch]


def check_exit(script: Script) -> None:
    """Of a script that has ended. Raises unless it trained, and ended well."""
    status, folder = script.launch.process.poll() or 0, script.launch.folder
    crashes = crashes_of(script)
    was_asked = bool(notes.read(folder, notes.INPUT))
    if was_asked and (not script.steps or any("EOFError" in one.text for one in crashes)):
        last = crashes[0].text.splitlines()[-1] if crashes else ""
        if not crashes or "EOFError" in last or "BdbQuit" in last or not busiest(script).passes:
            raise MistakeError(waits_for_input(script) + (f". It raised {last}" if last else ""))
    # A launcher's own traceback comes after its rank's, unless the rank was killed by a signal.
    if crashes and "ChildFailedError" not in crashes[0].text:
        raise MistakeError(f"the script crashed {after_steps(script)}:\n{crashes[0].text}")
    if status:
        how = f"exited with status {status}"
        if status < 0:
            how = f"was killed by {signal.Signals(-status).name}"
        raise MistakeError(with_output(script, f"the script {how} {after_steps(script)}"))
    if not script.steps:
        took = duration(time.monotonic() - script.launch.started)
        raise MistakeError(with_output(script, f"{why_no_step(script)}. It ended after {took}."))


class Patience:
    """Gives up on a script that goes on without taking steps."""

    def __init__(self, limit: float | None) -> None:
        self.limit = limit
        self.looked_at = self.busy_at = self.passless_at = time.monotonic()
        self.cpu_seconds = 0.0

    def __call__(self, script: Script) -> None:
        now = time.monotonic()
        if now < max(self.looked_at, script.progressed_at) + LOOKS_EVERY:
            return
        self.looked_at, beat = now, busiest(script)
        reads = Counter(notes.read(script.launch.folder, notes.INPUT))
        if notes.INSISTENT_READS in reads.values():
            raise MistakeError(waits_for_input(script))
        if now > script.progressed_at + GRACE and crashes_of(script):  # a thread may keep it alive
            check_exit(script)
        used = sum(processes.descendants().values())
        if abs(used - self.cpu_seconds) > IDLE * SHORT_PATIENCE:
            self.busy_at, self.cpu_seconds = now, used
        self.passless_at = self.passless_at if beat.passes else now
        if (waited := now - script.progressed_at) < (self.limit or SHORT_PATIENCE):
            return
        is_idle = now - self.busy_at > SHORT_PATIENCE
        has_torch = script.beats or processes.has_loaded("libtorch")
        will_not_step = not beat.has_optimizer or beat.backward_passes > MOST_ACCUMULATED
        is_astray = not script.steps and will_not_step and now - self.passless_at > SHORT_PATIENCE
        if self.limit or waited > LONG_PATIENCE or is_idle or is_astray or not has_torch:
            what = f"the script took no more steps {after_steps(script)}"
            where = f", {'idle' if is_idle else 'busy'} at {beat.place}" if beat.place else ""
            message = (
                f"{what if script.steps else why_no_step(script)}. It was ended after "
                f"{duration(waited)}{where}; if it needs longer, give `--set patience=20min`."
            )
            raise MistakeError(with_output(script, message))
