"""Copies a build into a folder that runs anywhere, with no conda environment and no checkout."""

import json
import os
import re
import shutil
import struct
import subprocess
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

LIBRARIES = Path("lib/harness/libraries")
# Every manylinux system has these, in a version that will do.
ON_EVERY_SYSTEM = ("libgcc_s.so.1", "libz.so.1")
STANDARD_LIBRARY, OWN_STANDARD_LIBRARY = "libstdc++.so.6", "libstdc++-harness.so.6"
IGNORED_TAG = 0x6FFFFDF8  # DT_CHECKSUM, which the dynamic loader passes over

LEFT_OUT = {
    "plugins/taco-loader": "the wheel has no FFmpeg; `./dev install` in a checkout builds it",
    "modules/torch-images": (
        "the wheel has no OpenCV for the built-in models' loader; `./dev install` in a checkout "
        "builds it"
    ),
    "modules/torch-libtorch": (
        "the wheel has no LibTorch for the built-in and TorchScript models. Give a Python model, "
        "as in --var model=bench.py:build, or build it with `harness setup --python PATH`"
    ),
}
COMPLETIONS = {
    "bash": "bash-completion/completions/harness",
    "zsh": "zsh/site-functions/_harness",
    "fish": "fish/vendor_completions.d/harness.fish",
}
# The packages whose headers or static libraries are compiled in.
COMPILED_IN = (
    "cli11 cuda-nvtx-dev fmt gcc_impl_linux-64 libboost-headers libvulkan-headers nlohmann_json "
    "onnxruntime-cpp rapidjson vulkan-memory-allocator"
)


def conda_environment(build: Path) -> Path | None:
    """None if the build used the system's libraries."""
    named = (build / "lib/harness/environment.txt").read_text().strip()
    return Path(named) if named else None


def copy_installation(build: Path, prefix: Path) -> None:
    """A build folder has the layout of an installation."""
    unwanted = ["__pycache__", "harness-results", "harnessTorch.cmake", "executable.txt"]
    unwanted += [f"{Path(name).name}.*" for name in LEFT_OUT]
    for folder in ("bin", "include", "lib", "share"):
        shutil.copytree(build / folder, prefix / folder, ignore=shutil.ignore_patterns(*unwanted))
    own = prefix / "lib/harness"
    (own / "environment.txt").write_text("\n")
    (own / "modules").mkdir(exist_ok=True)
    for name, reason in LEFT_OUT.items():
        (own / f"{name}.left-out").write_text(reason + "\n")
    for shell, name in COMPLETIONS.items():
        (script := prefix / "share" / name).parent.mkdir(parents=True)
        script.write_bytes(subprocess.check_output([build / "bin/harness", "completion", shell]))


def binaries(prefix: Path) -> Iterator[Path]:
    for file in sorted(prefix.rglob("*")):
        if file.is_file():
            with file.open("rb") as content:
                is_elf = content.read(4) == b"\x7fELF"
            if is_elf:
                yield file


def needed_from(environment: Path, binary: Path) -> dict[str, Path]:
    """The environment's libraries that it loads, directly or not, by the names that it asks for."""
    found = re.findall(r"(\S+) => (.+) \(0x", subprocess.check_output(["ldd", binary], text=True))
    return {
        name: Path(file).resolve()
        for name, file in found
        if Path(file).resolve().is_relative_to(environment.resolve())
        and name not in ON_EVERY_SYSTEM
    }


def drop_version_needs(binary: Path, library: str) -> None:
    """Has the binary take that library's symbols by name alone.

    auditwheel reads any need for a new GLIBCXX version as a need of the system's libstdc++, even
    where the binary asks for the copy beside it. patchelf can't remove such a need.
    """
    from elftools.elf.elffile import ELFFile

    with binary.open("r+b") as file:
        elf = ELFFile(file)

        def write(offset: int, layout: str, number: int) -> None:
            file.seek(offset)
            file.write(struct.pack(layout, number))

        needs = elf.get_section_by_name(".gnu.version_r")
        entries = (
            [(need, list(versions)) for need, versions in needs.iter_versions()] if needs else []
        )
        dropped = {
            one["vna_other"] for need, all_ in entries if need.name == library for one in all_
        }
        if not dropped:
            return
        symbols = elf.get_section_by_name(".gnu.version")
        for index, (version,) in enumerate(struct.iter_unpack("<H", symbols.data())):
            if version in dropped:
                write(symbols["sh_offset"] + 2 * index, "<H", 1)  # VER_NDX_GLOBAL

        # The rest are written again from the section's start. Both kinds of record take 16 bytes.
        kept = [(need, versions) for need, versions in entries if need.name != library]
        file.seek(needs["sh_offset"])
        for need, versions in kept:
            to_next = 0 if need is kept[-1][0] else 16 * (1 + len(versions))
            file.write(struct.pack("<HHIII", 1, len(versions), need["vn_file"], 16, to_next))
            for one in versions:
                fields = (one["vna_hash"], one["vna_flags"], one["vna_other"], one["vna_name"])
                file.write(struct.pack("<IHHII", *fields, 0 if one is versions[-1] else 16))
        header = elf["e_shoff"] + elf.get_section_index(".gnu.version_r") * elf["e_shentsize"]
        write(header + 44, "<I", len(kept))  # its sh_info
        dynamic = elf.get_section_by_name(".dynamic")
        tags = [tag["d_tag"] for tag in dynamic.iter_tags()]
        places = {tag: dynamic["sh_offset"] + 16 * index for index, tag in enumerate(tags)}
        write(places["DT_VERNEEDNUM"] + 8, "<Q", len(kept))
        if not kept:  # the loader reads a first record whatever the count
            for tag in ["DT_VERNEED", *["DT_VERSYM"] * ("DT_VERDEF" not in places)]:
                write(places[tag], "<Q", IGNORED_TAG)


def bundle_libraries(environment: Path, prefix: Path) -> set[Path]:
    """Gives the binaries copies of the environment's libraries. Returns the originals.

    libstdc++ gets another file name, by which the binaries ask for it, and keeps its soname. So a
    library that a worker loads later, such as ONNX Runtime, shares it: two copies would clash.
    """
    needed = {
        name: file
        for one in binaries(prefix)
        for name, file in needed_from(environment, one).items()
    }
    folder = prefix / LIBRARIES
    folder.mkdir(exist_ok=True)
    for name, file in needed.items():
        shutil.copy(file, folder / name.replace(STANDARD_LIBRARY, OWN_STANDARD_LIBRARY))
    for binary in binaries(prefix):
        subprocess.run(["strip", "--strip-unneeded", binary], check=True)
        asked = subprocess.check_output(["patchelf", "--print-needed", binary], text=True).split()
        drop_version_needs(binary, STANDARD_LIBRARY)
        search = ["--remove-rpath"]
        if needed.keys() & asked:
            search = [
                "--force-rpath",
                "--set-rpath",
                f"$ORIGIN/{os.path.relpath(folder, binary.parent)}",
            ]
        subprocess.run(["patchelf", *search, binary], check=True)
        if STANDARD_LIBRARY in asked:
            rename = ["--replace-needed", STANDARD_LIBRARY, OWN_STANDARD_LIBRARY]
            subprocess.run(["patchelf", *rename, binary], check=True)
    return set(needed.values())


def copy_licences(environment: Path, bundled: Iterable[Path], folder: Path) -> None:
    """Of the packages that the `bundled` files came from, and of those that are compiled in."""
    files = {str(file.relative_to(environment.resolve())) for file in bundled}
    lines = [
        "The harness holds code from these conda-forge packages. Their licences are here too.",
        "",
    ]
    for record in sorted((environment / "conda-meta").glob("*.json")):
        package = json.loads(record.read_text())
        if package["name"] not in COMPILED_IN.split() and files.isdisjoint(package["files"]):
            continue
        lines.append(f"{package['name']} {package['version']}: {package['license']}")
        texts = [
            environment / name for name in package["files"] if name.startswith("share/licenses/")
        ]
        texts += Path(package.get("extracted_package_dir") or record, "info/licenses").rglob("*")
        if not texts:
            print(
                f"dev: conda's cache no longer has the licence of {package['name']}",
                file=sys.stderr,
            )
        for index, text in enumerate(filter(Path.is_file, texts)):
            copy = folder / package["name"] / text.name
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(text, copy.with_name(f"{index}-{text.name}") if copy.exists() else copy)
    (folder / "NOTICE").write_text("\n".join(lines) + "\n")
