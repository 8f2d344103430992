"""The `annotate` parameter, for a Python model."""

import sys
from typing import Any

import torch

from .. import ranges
from ..ranges import methods, transforms
from ..ranges import modules as module_ranges
from ..ranges.decorating import Range, fetching_method


class Items:
    """A dataset that can take a range, in place of one such as a list."""

    def __init__(self, items: Any) -> None:
        self.items = items

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, index: int) -> Any:
        return self.items[index]


def methods_of(setting: Any) -> list[str] | None:
    """None where none is wanted, and empty for the usual ones."""
    if setting is None or isinstance(setting, bool):
        return [] if setting else None
    return [setting] if isinstance(setting, str) else list(setting)


class Annotation:
    """The plugin has checked the settings already."""

    def __init__(self, settings: dict[str, Any]) -> None:
        depth = settings.get("modules", 0)
        self.modules: int = sys.maxsize if depth is True else int(depth)
        self.model = methods_of(settings.get("model"))
        self.optimizer = methods_of(settings.get("optimizer"))
        self.dataset = methods_of(settings.get("dataset"))
        self.transforms = bool(settings.get("transforms"))
        self.method_names = bool(settings.get("method_names"))
        self.named: list[tuple[str, str, Any]] = []
        self.hooks: list[Any] = []
        self.lacks_transforms = False

    def add_to_model(self, model: torch.nn.Module) -> list[tuple[str, str]]:
        """Returns each module's range and path."""
        name = ranges.unique(type(model).__name__) if self.model or self.modules else ""
        if self.model:
            methods.mark(model, name, self.model, with_method=True)
        if self.modules > 0 and module_ranges.takes_hooks(model):
            self.named = [(name, "", model), *module_ranges.named_below(model, self.modules)]

        rows = [(name, path) for name, path, _ in self.named]
        modules = dict(model.named_modules()) if self.modules else {}
        for path, module in modules.items():
            is_outermost = not path or module_ranges.takes_hooks(modules[path.rpartition(".")[0]])
            if is_outermost and not module_ranges.takes_hooks(module):
                rows.append(("none, as it is scripted or compiled", path))
        return [(name, path or "(the model)") for name, path in rows]

    def watch_modules(self, is_on: bool) -> None:
        """Hooks cost microseconds each, so timed samples have none."""
        while self.hooks:
            self.hooks.pop().remove()
        for name, _, module in self.named if is_on else []:
            self.hooks += module_ranges.attach(module, name)

    def add_to_optimizer(self, optimizer: Any) -> None:
        if self.optimizer is not None:
            Range(methods=self.optimizer or ["step"], method_names=self.method_names)(optimizer)

    def add_to_dataset(self, dataset: Any) -> Any:
        if self.transforms:
            self.lacks_transforms = not transforms.annotate_dataset(dataset, self.method_names)
        if self.dataset is None:
            return dataset
        name = ranges.unique(type(dataset).__name__)
        dataset = dataset if methods.can_mark(dataset) else Items(dataset)
        chosen = self.dataset or [fetching_method(dataset)]
        return Range(name, methods=chosen, method_names=self.method_names)(dataset)
