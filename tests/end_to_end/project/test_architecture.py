"""Includes point the way that the data flows, as docs/architecture.md draws it."""

import re

import pytest
from driver import ROOT

MODEL = {"base", "stats", "results"}
SUPERVISING = {*MODEL, "protocol", "platform", "host", "suite", "gate"}
MAY_INCLUDE = {
    "sdk": set(),
    "base": set(),
    "stats": set(),
    "results": {"base", "stats"},
    "gate": MODEL,
    "protocol": MODEL,
    "platform": MODEL,
    "host": {*MODEL, "sdk", "protocol", "platform"},
    "suite": {*MODEL, "protocol", "platform"},
    "worker": {*MODEL, "sdk", "protocol", "platform", "host"},
    "supervisor": SUPERVISING - {"gate"},
    "revisions": {*SUPERVISING, "supervisor"},
    "report": {*SUPERVISING, "supervisor"},
    "experiment": {*SUPERVISING, "supervisor", "revisions", "report"},
    "execute": {*SUPERVISING, "supervisor", "report", "experiment"},
    "history": {*SUPERVISING, "supervisor", "revisions"},
    "cli": {
        *SUPERVISING,
        "sdk",
        "supervisor",
        "revisions",
        "report",
        "experiment",
        "execute",
        "history",
    },
}


def folders(parent):
    return sorted(one for one in (ROOT / parent).iterdir() if one.is_dir())


def includes(folder):
    """Each source under the folder, with each name that it includes."""
    for file in folder.rglob("*"):
        if file.suffix in (".c", ".cpp", ".h", ".hpp"):
            for name in re.findall(r'^#include [<"](.+)[>"]', file.read_text(), re.M):
                yield file, name


def strays(folder, allowed):
    """Includes of the core's other parts, and those that climb out of the folder."""
    found = []
    for file, name in includes(folder):
        part = "sdk" if name.startswith("harness/") else name.split("/")[0]
        leaves = not (file.parent / name).resolve().is_relative_to(folder)
        if leaves or (part in MAY_INCLUDE and part not in allowed):
            found.append(f"{file.relative_to(ROOT)}: {name}")
    return found


@pytest.mark.parametrize("folder", folders("harness"), ids=lambda folder: folder.name)
def test_the_core(folder):
    assert strays(folder, {folder.name, *MAY_INCLUDE[folder.name]}) == []


@pytest.mark.parametrize("parent", ["plugins", "reporters"])
def test_a_plugin_knows_the_sdk_the_model_and_no_other_plugin(parent):
    names = {folder.name for folder in folders(parent)} - {"support"}
    shared = {folder.name for folder in folders(f"{parent}/support")}
    for folder in folders(parent):
        assert strays(folder, {"sdk", *MODEL}) == []
        others = names - shared - {folder.name}
        assert [name for _, name in includes(folder) if name.split("/")[0] in others] == []


def test_the_supervisor_cannot_load_a_plugin():
    for part in MAY_INCLUDE.keys() - {"host", "worker"}:
        assert "host/library.hpp" not in [name for _, name in includes(ROOT / "harness" / part)]
