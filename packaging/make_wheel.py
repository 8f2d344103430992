"""make_wheel.py BUILD FOLDER: packs a build as a wheel, and prints the wheel's path.

pip puts a wheel's `data` in the environment's prefix, so there it is an ordinary installation.
"""

import platform
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import portable
import tomllib

ROOT = Path(__file__).resolve().parents[1]
MANYLINUX = "manylinux_2_28"


def write_metadata(info: Path, project: dict[str, Any], version: str, tag: str) -> None:
    licences = sorted(file for file in (info / "licenses").rglob("*") if file.is_file())
    fields = [
        "Metadata-Version: 2.4",
        f"Name: {project['name']}",
        f"Version: {version}",
        f"Summary: {project['description']}",
        f"Requires-Python: {project['requires-python']}",
        *(f"License-File: {file.relative_to(info / 'licenses')}" for file in licences),
        "Description-Content-Type: text/markdown",
    ]
    (info / "METADATA").write_text(
        "\n".join(fields) + "\n\n" + (ROOT / project["readme"]).read_text()
    )
    (info / "WHEEL").write_text(
        "Wheel-Version: 1.0\nGenerator: make_wheel.py\nRoot-Is-Purelib: false\n"
        f"Tag: py3-none-{tag}\n"
    )
    scripts = "".join(f"{name} = {target}\n" for name, target in project["scripts"].items())
    (info / "entry_points.txt").write_text(f"[console_scripts]\n{scripts}")


def audit(wheel: Path) -> None:
    report = subprocess.check_output(["auditwheel", "show", wheel], text=True)
    found = re.search(r'platform\s+tag:\s+"manylinux_2_(\d+)_', report)
    if not found or int(found[1]) > int(MANYLINUX.rpartition("_")[2]):
        wheel.unlink()
        sys.exit(f"dev: the wheel isn't {MANYLINUX}:\n{report}")


def main(build: Path, destination: Path) -> None:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    version = subprocess.check_output([build / "bin/harness", "--version"], text=True).split()[-1]
    name = project["name"].replace("-", "_")
    environment = portable.conda_environment(build)
    # With the system's libraries, it is only for systems like this one.
    tag = f"{MANYLINUX if environment else 'linux'}_{platform.machine()}"

    with tempfile.TemporaryDirectory() as scratch:
        prefix = Path(scratch, f"{name}-{version}.data/data")
        info = Path(scratch, f"{name}-{version}.dist-info")
        portable.copy_installation(build, prefix)
        shutil.copytree(prefix / "lib/harness/python/harness", Path(scratch, "harness"))
        shutil.copy(ROOT / "packaging/harness_python.py", scratch)
        (prefix / "lib/harness/python/executable.txt").write_text("bin/harness-python\n")
        (info / "licenses").mkdir(parents=True)
        shutil.copy(ROOT / "LICENSE", info / "licenses")
        if environment:
            bundled = portable.bundle_libraries(environment, prefix)
            portable.copy_licences(environment, bundled, info / "licenses")
        write_metadata(info, project, version, tag)

        destination.mkdir(parents=True, exist_ok=True)
        for old in destination.glob(f"{name}-*.whl"):  # so that dist/*.whl is one file
            old.unlink()
        pack = [sys.executable, "-m", "wheel", "pack", scratch, "--dest-dir", str(destination)]
        subprocess.run(pack, check=True, stdout=subprocess.DEVNULL)
    (wheel,) = destination.glob(f"{name}-*.whl")
    if environment:
        audit(wheel)
    print(wheel)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
