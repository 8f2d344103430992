"""Phases on a GPU's timeline, against a stand-in for CUDA's events and its queue."""

import sys

import pytest
from driver import ROOT

sys.path.append(str(ROOT / "python"))
from harness.script.messages import Step  # noqa: E402
from harness.script.probe.timeline import DeviceClock, Timeline  # noqa: E402


class Gpu:
    def __init__(self):
        self.now = self.busy_until = 0.0
        self.made = self.waits = 0

    def launch(self, seconds):
        self.busy_until = max(self.busy_until, self.now) + seconds

    def current_stream(self, device):
        return f"of {device}"

    def is_current_stream_capturing(self):
        return False

    def Event(self, enable_timing):
        self.made += enable_timing
        return Event(self)


class Event:
    def __init__(self, gpu):
        self.gpu = gpu

    def record(self, stream):
        assert stream == "of cuda:1"
        self.at = max(self.gpu.now, self.gpu.busy_until)

    def query(self):
        return self.at <= self.gpu.now

    def synchronize(self):
        self.gpu.waits += 1
        self.gpu.now = max(self.gpu.now, self.at)

    def elapsed_time(self, later):
        assert later.query()
        return 1e3 * (later.at - self.at)


@pytest.mark.parametrize(("loading", "waited"), [(0.01, 0), (0.08, 0.03)])
def test_the_host_counts_only_where_the_gpu_waits_for_it(loading, waited):
    gpu, timeline, steps = Gpu(), Timeline(), []
    timeline.device = DeviceClock(gpu, "cuda:1")
    for number in range(50):
        timeline.begin_step(number)
        for phase, host, device in (
            ("fetch", loading, 0),
            ("forward", 0, 0.02),
            ("backward", 0, 0.03),
        ):
            depth = timeline.enter(phase)
            gpu.now += host
            gpu.launch(device)
            timeline.leave(depth)
        timeline.end_step(Step())
        steps += timeline.take_steps(waits=False)
    assert gpu.waits == 0
    assert gpu.made < 50 * 8  # they are used again
    steps += timeline.take_steps(waits=True)
    assert len(steps) == 50
    times = {span.phase: span.seconds for span in steps[30].spans}
    assert times == pytest.approx({"fetch": waited, "forward": 0.02, "backward": 0.03, "script": 0})
