"""Sends a script's checkpoints to a scratch folder, and keeps the user's files as they were.

The scratch folder mirrors the whole tree. A path leads there once something has been written there
or removed from it, so the script reads back what it saved. Only Python's file functions and the
usual ways to save tensors are wrapped.
"""

# ruff: noqa: PTH100, PTH103, PTH110, PTH112, PTH113, PTH118, PTH120, PTH208
# pathlib calls the functions that this wraps.

import builtins
import contextlib
import errno
import hashlib
import io
import os
import pathlib
import re
import shutil
import threading
from collections.abc import Callable, Iterator
from typing import Any

from ...imports import after_import
from .. import notes
from .wrapping import wrap

CHECKPOINT = re.compile(r"checkpoint|ckpt|tfevents|\.(pt|pth|safetensors|distcp)\b", re.IGNORECASE)
CACHE = re.compile(
    r"/(\.cache/(torch|huggingface)|\.triton|__pycache__|torchinductor_[^/]*|[^/]*-packages)(/|$)"
)
CACHES = ("$TORCH_HOME/hub", "$HF_HOME/hub", "$HF_HOME/datasets", "$TORCHINDUCTOR_CACHE_DIR")
WRITES = os.O_WRONLY | os.O_RDWR


class Entries:
    """As os.scandir returns them."""

    def __init__(self, entries: list[Any]) -> None:
        self.entries = iter(entries)

    def __iter__(self) -> "Entries":
        return self

    def __next__(self) -> Any:
        return next(self.entries)

    def __enter__(self) -> "Entries":
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def close(self) -> None:
        pass


class Mirror:
    def __init__(self, scratch: pathlib.Path) -> None:
        self.root = str(scratch / "files")
        self.created = scratch / "created"
        self.created.mkdir(exist_ok=True)
        self.folder = os.getcwd()  # noqa: PTH109
        launched = scratch.parent.joinpath("settings").stat().st_mtime
        self.started = float(os.environ.get("HARNESS_PROFILE_STARTED", launched))
        left = ["/proc", "/sys", str(scratch.parent), *map(os.path.expandvars, CACHES)]
        self.left_alone = tuple(os.path.join(one, "") for one in left if one)
        self.made: set[str] = set()
        self.removed: set[str] = set()
        self.thread = threading.local()

    @contextlib.contextmanager
    def directly(self) -> Iterator[None]:
        """The wrapped functions are the plain ones meanwhile."""
        self.thread.is_direct = True
        try:
            yield
        finally:
            self.thread.is_direct = False

    def absolute(self, path: Any, keywords: dict[str, Any]) -> str | None:
        """None for what is never redirected."""
        if getattr(self.thread, "is_direct", False) or not isinstance(path, str | os.PathLike):
            return None
        if any(keywords.get(name) is not None for name in ("dir_fd", "src_dir_fd", "dst_dir_fd")):
            return None
        whole = os.path.abspath(os.fsdecode(path))
        is_cache = CACHE.search(self.below_start(whole)) or whole.startswith(self.left_alone)
        return None if is_cache else whole

    def below_start(self, whole: str) -> str:
        """The folders that the script itself is in say nothing of a file."""
        return whole[len(os.path.commonpath([self.folder, whole]).rstrip("/")) :]

    def is_mirrored(self, whole: str) -> bool:
        if any(whole == gone or whole.startswith(gone + "/") for gone in self.removed):
            return True
        mirrored = self.root + whole
        return os.path.isfile(mirrored) or (os.path.isdir(mirrored) and not os.path.exists(whole))

    def mark_of(self, path: pathlib.Path) -> pathlib.Path:
        """A file that tells all this launch's processes that one of them created the path."""
        return self.created / hashlib.sha256(os.fsencode(path)).hexdigest()

    def is_users(self, whole: str) -> bool:
        """Its age can't tell: a real run may be writing it, or its server's clock may be ahead."""
        real = pathlib.Path(os.path.realpath(whole))
        return real.exists() and not any(
            self.mark_of(one).exists() for one in (real, *real.parents)
        )

    def to_read(self, path: Any, keywords: dict[str, Any]) -> Any:
        if whole := self.absolute(path, keywords):
            with self.directly():
                return self.root + whole if self.is_mirrored(whole) else path
        return path

    def to_write(
        self, path: Any, keywords: dict[str, Any], replaces: bool, is_checkpoint: bool = False
    ) -> Any:
        if not (whole := self.absolute(path, keywords)):
            return path
        mirrored, above = self.root + whole, os.path.dirname(whole)
        with self.directly():
            was_mirrored = self.is_mirrored(whole)
            is_checkpoint = is_checkpoint or bool(CHECKPOINT.search(self.below_start(whole)))
            harms = os.path.isfile(whole) and self.is_users(whole)
            if os.path.exists(whole) and not (os.path.isfile(whole) or os.path.isdir(whole)):
                return path  # a device or a pipe
            if not (is_checkpoint or harms or was_mirrored or self.is_mirrored(above)):
                if not os.path.exists(whole):
                    self.mark_of(pathlib.Path(os.path.realpath(whole))).touch()
                return path
            if os.path.isdir(above) or os.path.isdir(self.root + above):
                os.makedirs(self.root + above, exist_ok=True)
            if not replaces and not was_mirrored and os.path.isfile(whole):
                shutil.copy(whole, mirrored)
            notes.write(notes.REDIRECTED, os.path.relpath(whole, self.folder))
        return mirrored

    def read(self, call: Callable[..., Any], path: Any = ".", *args: Any, **keywords: Any) -> Any:
        return call(self.to_read(path, keywords), *args, **keywords)

    def alter(self, call: Callable[..., Any], path: Any, *args: Any, **keywords: Any) -> Any:
        """For what changes a file that is there, without opening it."""
        if self.absolute(path, keywords) and os.path.isfile(path):
            return call(self.to_write(path, keywords, False), *args, **keywords)
        return self.read(call, path, *args, **keywords)

    def open(
        self, call: Callable[..., Any], file: Any, mode: str = "r", *args: Any, **keywords: Any
    ) -> Any:
        if not set(mode) & set("wax+"):
            return call(self.to_read(file, {}), mode, *args, **keywords)
        if keywords.get("opener"):  # it gets the name, and calls os.open
            return call(file, mode, *args, **keywords)
        return call(self.to_write(file, {}, "w" in mode), mode, *args, **keywords)

    def open_descriptor(
        self, call: Callable[..., int], path: Any, flags: int, *args: Any, **keywords: Any
    ) -> int:
        if flags & WRITES:
            return call(
                self.to_write(path, keywords, bool(flags & os.O_TRUNC)), flags, *args, **keywords
            )
        return call(self.to_read(path, keywords), flags, *args, **keywords)

    def make_folder(
        self, call: Callable[..., None], path: Any, *args: Any, **keywords: Any
    ) -> None:
        whole = self.absolute(path, keywords)
        if whole and not os.path.lexists(path):
            path = self.to_write(path, keywords, True)
        elif whole and whole not in self.made and self.is_from_earlier_launch(whole):
            self.made.add(whole)
            return
        call(path, *args, **keywords)
        self.made.add(whole or "")

    def is_from_earlier_launch(self, whole: str) -> bool:
        """A script that insists on a new output folder would otherwise run only once."""
        with self.directly():
            return os.path.isdir(whole) and pathlib.Path(whole).stat().st_mtime >= self.started

    def remove_empty(self, call: Callable[..., None], path: Any, **keywords: Any) -> None:
        if self.absolute(path, keywords) and os.listdir(path):
            raise OSError(errno.ENOTEMPTY, os.strerror(errno.ENOTEMPTY), path)
        self.remove(call, path, **keywords)

    def link(
        self, call: Callable[..., None], src: Any, dst: Any, *args: Any, **keywords: Any
    ) -> None:
        call(src, self.to_write(dst, keywords, True), *args, **keywords)

    def remove(self, call: Callable[..., None], path: Any, *args: Any, **keywords: Any) -> None:
        """A file or a tree. What is the user's only seems to go."""
        if not (whole := self.absolute(path, keywords)):
            call(path, *args, **keywords)
            return
        with self.directly():
            was_mirrored = self.is_mirrored(whole)
            if not was_mirrored and not self.is_users(whole):
                call(path, *args, **keywords)
            elif not was_mirrored:
                notes.write(notes.REDIRECTED, os.path.relpath(whole, self.folder))
            if was_mirrored or os.path.isdir(self.root + whole):
                call(self.root + whole, *args, **keywords)
            if os.path.lexists(whole):
                self.removed.add(whole)

    def rename(self, call: Callable[..., None], src: Any, dst: Any, **keywords: Any) -> None:
        if not (whole := self.absolute(src, keywords)):
            if isinstance(dst, str | os.PathLike) and self.absolute(dst, keywords):
                return self.move(src, self.to_write(dst, keywords, True), call)
            return call(src, dst, **keywords)
        source = self.to_read(src, keywords)
        with self.directly():
            is_kept = source is src and self.is_users(whole)
        target = self.to_write(dst, keywords, True, is_checkpoint=is_kept or source is not src)
        if not is_kept:
            return self.move(source, target, call)
        with self.directly():
            (shutil.copytree if os.path.isdir(whole) else shutil.copy)(whole, target)
            self.removed.add(whole)
        return None

    def move(self, source: Any, target: Any, call: Callable[..., None]) -> None:
        with self.directly():
            try:
                call(source, target)
            except OSError as error:
                if error.errno != errno.EXDEV:
                    raise
                shutil.move(source, target)

    def scan(self, call: Callable[..., Any], path: Any = ".") -> Any:
        """A folder may have files both in the mirror and outside it."""
        if not (whole := self.absolute(path, {})):
            return call(path)
        with self.directly():
            if self.is_mirrored(whole):
                return call(self.root + whole)
            if not os.path.isdir(self.root + whole) and not self.removed:
                return call(path)
            entries = {
                one.name: one for one in call(path) if f"{whole}/{one.name}" not in self.removed
            }
            if os.path.isdir(self.root + whole):
                entries = {one.name: one for one in call(self.root + whole)} | entries
        return Entries(list(entries.values()))

    def list_names(self, call: Callable[..., Any], path: Any = ".") -> Any:
        if not self.absolute(path, {}):
            return call(path)
        return [entry.name for entry in os.scandir(path)]

    def saver(self, name: str) -> Callable[..., Any]:
        """For a function that takes what it saves, and then its file as `name`."""

        def save(call: Callable[..., Any], *args: Any, **keywords: Any) -> Any:
            if name in keywords:
                keywords[name] = self.to_write(keywords[name], {}, True, is_checkpoint=True)
            elif len(args) > 1:
                args = args[0], self.to_write(args[1], {}, True, is_checkpoint=True), *args[2:]
            return call(*args, **keywords)

        return save

    def loader(self, call: Callable[..., Any], *args: Any, **keywords: Any) -> Any:
        return call(*(self.to_read(one, {}) for one in args[:1]), *args[1:], **keywords)


def redirect(scratch: pathlib.Path) -> None:
    mirror = Mirror(scratch)
    for owner, names, around in (
        (builtins, "open", mirror.open),
        (io, "open", mirror.open),
        (os, "open", mirror.open_descriptor),
        (os, "stat lstat access readlink listxattr", mirror.read),
        (os, "chmod truncate utime", mirror.alter),
        (os, "mkdir", mirror.make_folder),
        (os, "symlink", mirror.link),
        (os, "remove unlink", mirror.remove),
        (os, "rmdir", mirror.remove_empty),
        (shutil, "rmtree", mirror.remove),
        (os, "rename replace", mirror.rename),
        (os, "scandir", mirror.scan),
        (os, "listdir", mirror.list_names),
    ):
        for name in filter(lambda one: hasattr(owner, one), names.split()):
            wrap(owner, name, around)
            # Python 3.10's pathlib keeps its own references.
            if hasattr(accessor := getattr(pathlib, "_NormalAccessor", None), name):
                setattr(
                    accessor, name, staticmethod(getattr(io if name == "open" else owner, name))
                )

    def wrap_torch(torch: Any) -> None:
        wrap(torch, "save", mirror.saver("f"))
        for scripted in (torch.jit.RecursiveScriptModule, torch.jit.ScriptFunction):
            wrap(scripted, "save", mirror.saver("f"))
        wrap(torch, "load", mirror.loader)

    def wrap_safetensors(module: Any) -> None:
        wrap(module, "save_file", mirror.saver("filename"))
        wrap(module, "load_file", mirror.loader)

    after_import("torch", wrap_torch)
    after_import("safetensors.torch", wrap_safetensors)
