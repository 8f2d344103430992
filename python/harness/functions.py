"""A function in a file of the user's."""

import ast
import difflib
import importlib.util
import inspect
import os
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from .errors import MistakeError
from .state import State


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


def relative_import_depth(file: Path) -> int:
    nodes = ast.walk(ast.parse(file.read_bytes(), str(file))) if file.suffix == ".py" else ()
    return max((node.level for node in nodes if isinstance(node, ast.ImportFrom)), default=0)


def packages_around(file: Path, depth: int) -> list[Path]:
    """The folders that are packages, innermost first. The first `depth` need no __init__.py."""
    packages: list[Path] = []
    for folder in file.parents[:-1]:
        if len(packages) >= depth and not (folder / "__init__.py").exists():
            break
        packages.append(folder)
    return packages


def import_from_package(file: Path, packages: list[Path]) -> ModuleType:
    names = [folder.name for folder in reversed(packages)]
    sys.path.insert(0, str(packages[-1].parent))
    sys.path.append(str(file.parent))  # last, as a package may have modules named like Python's
    top = importlib.import_module(names[0])
    if str(packages[-1]) not in getattr(top, "__path__", []):
        raise MistakeError(f"{file} is in a package '{names[0]}', but that name means {top}")
    return importlib.import_module(".".join([*names, file.stem]).removesuffix(".__init__"))


def import_file(file: Path) -> ModuleType:
    """Under its own name if that is free, so that a spawned process can unpickle its classes."""
    sys.argv[:] = [str(file)]
    if ".." in file.parts:  # its folders are about to be read as package names
        file = file.parent.resolve() / file.name
    depth = relative_import_depth(file)
    packages = packages_around(file, depth)
    if depth and not any("." in name for name in (file.stem, *(one.name for one in packages))):
        return import_from_package(file, packages)
    sys.path.insert(0, str(file.parent))  # as for a script
    if packages:  # it may import its own package by name
        sys.path.append(str(packages[-1].parent))
    name = f"_harness_{file.stem}" if file.stem in sys.modules else file.stem
    spec = importlib.util.spec_from_file_location(name, file)
    if spec is None or spec.loader is None:
        raise MistakeError(f"{file} isn't a Python file")
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


class Function:
    """What a parameter names as FILE.py:NAME, or as FILE.py for its `build`.

    It goes by the parameters `args` and `cwd` too.
    """

    def __init__(self, state: State, parameter: str) -> None:
        source = str(state.path(parameter))
        file, name = (source, "build") if Path(source).exists() else source.rsplit(":", 1)
        self.label = f"{Path(file).name}:{name}"
        self.keywords: dict[str, Any] = state.param("args") or {}
        if cwd := Path(file).parent if state.param("cwd") == "model" else state.path("cwd"):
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
