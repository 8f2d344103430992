"""python/call."""

import inspect

from . import events
from .bodies import Body, event_loop
from .errors import MistakeError
from .functions import Function
from .gpu.kernels import measure_kernels
from .state import State


def measure_callable(state: State) -> None:
    events.watch_any_code(state.host)
    setup = Function(state, "setup")
    function = setup.call()
    if inspect.iscoroutinefunction(setup.function):
        function = event_loop().run_until_complete(function)
    if not callable(function):
        raise MistakeError(f"{setup.label} must return the callable to time, not {type(function)}")
    if mode := state.param("mode"):
        measure_kernels(state, function, mode)
    else:
        Body(state, function).measure()
