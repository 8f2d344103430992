"""A function in a file of the user's."""

import difflib
import importlib.util
import inspect
import json
import os
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from _harness.errors import MistakeError


def suggestion(name: str, known: list[str]) -> str:
    if close := difflib.get_close_matches(name, known, n=1):
        return f"; did you mean '{close[0]}'?"
    return f"; there are {', '.join(known)}" if known else ""


def way_out(name: str, functions: list[str]) -> str:
    """Not a list to choose from, since a script's own `main` would only run the script."""
    if difflib.get_close_matches(name, functions, n=1):
        return suggestion(name, functions)
    others = f" (it has {', '.join(functions)})" if functions else ""
    return (
        f"{others}. The harness doesn't run a script. Write a function that sets up what is to be"
        " timed and returns it: a dict with `model` and `batch` for torch-train, or a callable"
        " for python/call."
    )


def import_file(file: Path) -> ModuleType:
    """Under its own name if that is free, so that a spawned process can unpickle its classes."""
    sys.path.insert(0, str(file.parent))
    sys.argv[:] = [str(file)]
    name = f"_harness_{file.stem}" if file.stem in sys.modules else file.stem
    spec = importlib.util.spec_from_file_location(name, file)
    if spec is None or spec.loader is None:
        raise MistakeError(f"{file} isn't a Python file")
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


class Function:
    """`source` is FILE.py:NAME, or FILE.py for its `build`."""

    def __init__(self, source: str, args_json: str, cwd: str) -> None:
        file, name = (source, "build") if Path(source).exists() else source.rsplit(":", 1)
        self.label = f"{Path(file).name}:{name}"
        self.keywords: dict[str, Any] = json.loads(args_json) or {}
        if cwd:
            os.chdir(cwd)
        module = import_file(Path(file))
        if not callable(getattr(module, name, None)):
            own = inspect.getmembers(module, inspect.isfunction)
            names = [key for key, value in own if value.__module__ == module.__name__]
            raise MistakeError(f"{file} has no function '{name}'{way_out(name, names)}")
        self.function = getattr(module, name)
        self.signature = inspect.signature(self.function)

    def takes(self, name: str) -> bool:
        """Whether it has room for a keyword that `args` hasn't given."""
        parameters = self.signature.parameters
        takes_any = any(one.kind is one.VAR_KEYWORD for one in parameters.values())
        return name not in self.keywords and (name in parameters or takes_any)

    def has_default(self, name: str) -> bool:
        parameter = self.signature.parameters.get(name)
        return parameter is not None and parameter.default is not parameter.empty

    def value_of(self, name: str) -> Any:
        """What it will be called with. None if that isn't known."""
        default = self.signature.parameters[name].default if self.has_default(name) else None
        return self.keywords.get(name, default)

    def call(self) -> Any:
        for name in self.keywords:
            try:
                self.signature.bind_partial(**{name: None})
            except TypeError:
                known = list(self.signature.parameters)
                message = f"{self.label} doesn't take '{name}'{suggestion(name, known)}"
                raise MistakeError(message) from None
        try:
            self.signature.bind(**self.keywords)
        except TypeError as error:
            raise MistakeError(f"{self.label} is {error}; give it under 'args'") from None
        return self.function(**self.keywords)
