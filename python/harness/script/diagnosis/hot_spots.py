"""Groups sampled stacks by the user's line, and by the transform or callback under it."""

import linecache
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ...places import Frame
from ..messages import Stack
from .attribution import below_user, text_of, users_line

TRANSFORMS = re.compile(r"/(transforms|albumentations|augmentations?|kornia)/|/augment\w*\.py$")
CONTAINERS = re.compile(r"Compose|Transform$|Base|^_|^Random(Apply|Choice|Order)$|OneOf|Sequential")
HELPERS = re.compile(
    r"Callback$|Checkpoint$|Logger$|ProgressBar$|Writer$|EMA$|Monitor$|Collator|Tokenizer"
)
PLUMBING = re.compile(r"^_|<|\._?(wrapped_)?call_impl$|\.__call__$|wrapper|decorate")
LONGEST_TEXT = 70


class HotSpot(NamedTuple):
    line: Frame | None  # the innermost of the user's
    owner: str  # the library's transform or callback, if there is one
    seconds: float
    stacks: list[tuple[Stack, float]]

    def within(self) -> Frame | None:
        """The innermost library function with a telling name that has most of its time."""
        times: defaultdict[tuple[str, str], float] = defaultdict(float)
        deepest: dict[tuple[str, str], tuple[int, Frame]] = {}
        for stack, seconds in self.stacks:
            for key, found in {
                (f.file, f.function): (i, f) for i, f in enumerate(below_user(stack))
            }.items():
                times[key] += seconds
                deepest.setdefault(key, found)
        most = [deepest[key] for key, seconds in times.items() if seconds >= 0.6 * self.seconds]
        return max(
            (one for one in most if not PLUMBING.search(one[1].function)), default=(0, None)
        )[1]

    def mentions(self, pattern: str) -> bool:
        """In its line, or in the functions under most of it."""
        found = sum(
            seconds
            for stack, seconds in self.stacks
            if any(re.search(pattern, f"{one.file} {one.function}") for one in below_user(stack))
        )
        return found > self.seconds / 2 or bool(
            self.line and re.search(pattern, text_of(self.line))
        )


def owner_in(stack: Stack) -> str:
    classes = [
        (one.function.split(".")[0], one.file) for one in below_user(stack) if "." in one.function
    ]
    transforms = (
        name
        for name, file in reversed(classes)
        if TRANSFORMS.search(file) and name[0].isupper() and not CONTAINERS.search(name)
    )
    return next(transforms, "") or next((name for name, _ in classes if HELPERS.search(name)), "")


def hot_spots(stacks: Iterable[tuple[Stack, float]]) -> list[HotSpot]:
    """The largest first. A comprehension has a frame of its own, on its function's line."""
    groups: defaultdict[tuple[object, str], list[tuple[Stack, float]]] = defaultdict(list)
    for stack, seconds in stacks:
        if stack:
            line = users_line(stack)
            groups[line[:2] if line else None, owner_in(stack)].append((stack, seconds))
    spots = [
        HotSpot(users_line(group[0][0]), owner, sum(seconds for _, seconds in group), group)
        for (_, owner), group in groups.items()
    ]
    return sorted(spots, key=lambda spot: -spot.seconds)


def quoted(line: Frame) -> str:
    text = text_of(line).partition("  #")[0]
    return f"`{text if len(text) <= LONGEST_TEXT else text[: LONGEST_TEXT - 1] + '…'}`"


def where_made(name: str, files: Iterable[str]) -> str:
    """The first line of the user's files that constructs that class."""
    for file in files:
        for number, text in enumerate(linecache.getlines(file), 1):
            if re.search(rf"(?<!class )\b{re.escape(name)}\(", text.partition("#")[0]):
                return f"{Path(file).name}:{number}"
    return ""


class Described(NamedTuple):
    what: str
    place: str


def describe(spot: HotSpot, files: Iterable[str], is_passage: bool, nearest: str) -> Described:
    """`is_passage` says that its line only leads into a library, as `trainer.fit()` does. `nearest`
    is the place to give if it has no line."""
    inner = spot.within()
    library = f"{inner.function} ({Path(inner.file).name})" if inner else ""
    place = spot.line.place if spot.line else nearest or (inner.place if inner else "")
    if spot.owner:
        return Described(spot.owner, where_made(spot.owner, files) or place)
    if spot.line and not (is_passage and library):
        return Described(quoted(spot.line), place)
    return Described(library or "library code", place)
