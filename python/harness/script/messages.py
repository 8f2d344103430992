"""What the probes in a script's processes and the worker say to each other. It is all pickled."""

from dataclasses import dataclass, field
from typing import NamedTuple

from ..places import Frame

# The variable that names a launch's folder, and the files in that.
FOLDER = "HARNESS_SCRIPT"
SOCKET, SETTINGS, NOTES, SCRATCH, PORTS = "socket", "settings", "notes", "scratch", "ports"
HALT = "halt"  # a probe looks for this one, since it reads no message in the middle of a step

# The phases. EPOCH is starting or ending a DataLoader's iterator.
SCRIPT, FETCH, EPOCH = "script", "fetch", "epoch"
FORWARD, BACKWARD, ALL_REDUCE, OPTIMIZER = "forward", "backward", "all-reduce", "optimizer"
COLLECTING = "garbage collection"  # only samples have this one

# How a forward pass or a fetch ran. The last two are for a module in eval mode that is trained at
# other times.
TRAIN, NO_GRAD, EVAL, EVAL_WITH_GRAD = "train", "no-grad", "eval", "eval with gradients"

Stack = tuple[Frame, ...]  # from the outermost inwards


class Settings(NamedTuple):
    samples_stacks: bool = False
    watches_waste: bool = False
    shares_machine: bool = False  # with other launches of the same command
    redirects: bool = False
    experiment: str = ""
    events: int = 0  # the kinds that checkers want


class Span(NamedTuple):
    """A stretch of a step in one phase. A step's spans follow each other with no gap."""

    phase: str
    start: float  # by time.monotonic()
    host_seconds: float
    seconds: float  # on the GPU's timeline if there is one, and otherwise the same
    mode: str = TRAIN
    loader: int = 0


class Sample(NamedTuple):
    time: float
    phase: str
    stack: int  # the key that its process gave the stack
    seconds: float


class Compilation(NamedTuple):
    place: str
    cause: str
    seconds: float


@dataclass
class Step:
    """From the end of one optimizer step to the end of the next."""

    spans: list[Span] = field(default_factory=list)
    samples: list[Sample] = field(default_factory=list)
    collecting: dict[str, float] = field(default_factory=dict)  # by the phase that it interrupted
    compilations: list[Compilation] = field(default_factory=list)
    cpu_seconds: float = 0
    loading_cpu_seconds: float = 0  # of the training thread, in its fetches
    optimizer_steps: int = 0
    all_reduces: int = 0  # the backward passes in which DDP averaged the gradients
    is_unfinished: bool = False
    was_skipped: bool = False  # by a GradScaler
    memory: dict[str, int] | None = None  # bytes, by where they are
    displaced_seconds: float | None = None  # that its threads have waited for a CPU, all told
    padding: list[tuple[int, int]] = field(default_factory=list)  # batches' padded and all tokens


@dataclass
class Loader:
    place: str
    collate_place: str = ""  # of its collate_fn, if that is the user's
    dataset: str = ""  # names it alike in the workers
    workers: int = 0
    queue: int = 0  # the batches that the workers may load ahead
    is_persistent: bool = False


class Optimizer(NamedTuple):
    name: str
    place: str
    could_be_fused: bool


class Gradients(NamedTuple):
    """What DDP averages."""

    backend: str
    size: int
    largest: str
    largest_size: int


@dataclass
class Facts:
    """What a rank has learned of the script so far. A place is FILE.py:LINE, or empty."""

    torch: str
    rank: int = 0
    local_ranks: int = 1
    cpus: int = 1
    threads: int = 1
    threads_place: str = ""
    device: str = "cpu"
    gpu: str = ""  # its id, as the host's use_gpu takes it
    lacks_gpu: str = ""  # why its PyTorch can use none, if that is known
    gpu_is_hidden: bool = False
    uses_autocast: bool = False
    cpu_has_bfloat16: bool = False
    forward_place: str = ""
    backward_place: str = ""
    anomaly_place: str | None = None  # if autograd's anomaly detection is on
    loaders: dict[int, Loader] = field(default_factory=dict)
    optimizers: list[Optimizer] = field(default_factory=list)
    gradients: Gradients | None = None
    busy_thread: tuple[int, float] | None = (
        None  # another Python thread's stack, and share of a CPU
    )
    # Of the experiment.
    change: str = ""
    change_place: str = ""
    is_changing: bool = False  # it has yet to take full effect
    refusal: str = ""


class Op(NamedTuple):
    """One op on one line, forward and backward, per step."""

    name: str
    line: Frame | None
    shapes: str
    seconds: float
    backward_seconds: float
    calls: float


class Sync(NamedTuple):
    """A line that waits for the GPU."""

    place: str
    phase: str
    calls: float  # per step


class GpuUse(NamedTuple):
    """Per step, by the GPU's own timestamps."""

    busy_seconds: float
    share_in_trace: float  # which it was busy for; without the profiler that is no less
    by_phase: dict[str, float]  # that launched the work
    kernels: dict[str, float]  # likewise, with the copies and fills
    syncs: list[Sync]  # the most frequent first


class Inspection(NamedTuple):
    steps: int
    ops: list[Op]
    differentiable: set[tuple[str, int]]  # the user's lines whose ops the loss depends on
    compute_seconds: float  # of the inspected steps' forward and backward passes
    gpu_use: GpuUse | None = None  # on CUDA


# From a probe.


class Progress(NamedTuple):
    steps: list[Step]
    stacks: dict[int, Stack]  # those not sent before
    facts: Facts
    inspection: Inspection | None = None
    losses: list[float | None] | None = None  # by step, once it has been told to finish


class Heartbeat(NamedTuple):
    process: int
    phase: str
    place: str
    passes: int  # forward and backward
    backward_passes: int
    has_optimizer: bool


class Loading(NamedTuple):
    """One fetch in a DataLoader's worker."""

    dataset: str
    ended: float
    seconds: float
    cpu_seconds: float
    samples: list[Sample]
    stacks: dict[int, Stack]


class Shape(NamedTuple):
    dtype: str
    sizes: list[int]
    is_parameter: bool
    is_readable: bool


class Event(NamedTuple):
    """As Host.publish takes it. If a tensor is readable, Read messages follow, and then None."""

    kind: int
    name: str
    scope: str
    phase: str
    cause: str
    seconds: float
    inputs: list[Shape]
    outputs: list[Shape]

    def awaits_reads(self) -> bool:
        return any(tensor.is_readable for tensor in (*self.inputs, *self.outputs))


# To a probe.


class Go(NamedTuple):
    limit: int  # the step after which it waits
    events: int
    inspects: bool = False  # it profiles the ops until then


class Finish(NamedTuple):
    """It answers with its losses, and goes on waiting."""


class Read(NamedTuple):
    tensor: int  # among the event's inputs and then its outputs
