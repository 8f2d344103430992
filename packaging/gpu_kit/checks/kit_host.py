"""What the kit finds on the host, and how a check runs programs there."""

import ctypes
import importlib.util
import json
import lzma
import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

KIT = Path(__file__).resolve().parents[1]
HARNESS = KIT / "harness/bin/harness"
SOURCE = KIT / "source"
BODIES = Path(__file__).with_name("kit_bodies.py")
NVIDIA_VULKAN = "libGLX_nvidia.so.0"


class CheckFailedError(Exception):
    pass


class CheckSkippedError(Exception):
    pass


def expect(is_right: object, complaint: str) -> None:
    if not is_right:
        raise CheckFailedError(complaint)


def needs(*packages: str) -> None:
    for name in packages:
        if importlib.util.find_spec(name) is None:
            raise CheckSkippedError(f"this Python has no {name}")


def messages(holder: Any, check: str) -> list[str]:
    return [finding["message"] for finding in holder["findings"] if finding["check"] == check]


def fact(case: Any, name: str) -> Any:
    items = (item for section in case["sections"] for item in section.get("items", []))
    return next((item["value"] for item in items if item["name"] == name), None)


def milliseconds(case: Any) -> str:
    return f"{case['time']['median'] * 1e3:.2f} ms"


def can_load(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def cuda_device_name() -> str:
    """Empty if this Python's PyTorch finds none."""
    code = "import torch; print(torch.cuda.get_device_name(0) if torch.cuda.is_available() else '')"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    return done.stdout.strip()


def unpack_libraries() -> None:
    """In place, since a search path would offer them to the host's own programs too."""
    for packed in (KIT / "harness/lib/harness/libraries").glob("*.xz"):
        packed.with_suffix("").write_bytes(lzma.decompress(packed.read_bytes()))
        packed.unlink()


def make_environment(scratch: Path) -> dict[str, str]:
    """Everything that the checks write goes below `scratch`."""
    env = {
        **os.environ,
        "HARNESS_BUILD": str(KIT / "harness"),
        "HARNESS_CACHE_DIR": str(scratch / "cache"),
        "HARNESS_TEST_WITHOUT_SCHEMAS": "1",
        "VK_ADD_LAYER_PATH": str(scratch / "layer"),
        "XLA_PYTHON_CLIENT_PREALLOCATE": "false",  # or JAX would take most of the GPU's memory
    }
    # The harness takes python3 from PATH, and this Python may have another name.
    (scratch / "bin").mkdir()
    (scratch / "bin/python3").write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} "$@"\n')
    (scratch / "bin/python3").chmod(0o755)
    env["PATH"] = os.pathsep.join([str(scratch / "bin"), os.environ.get("PATH", os.defpath)])

    (scratch / "layer").mkdir()
    shutil.copy(KIT / "vulkan/validation.json", scratch / "layer")
    for packed in (KIT / "vulkan").glob("*.xz"):
        (scratch / "layer" / packed.stem).write_bytes(lzma.decompress(packed.read_bytes()))
    # The host may have no loader, or one too old for the VK_ADD_ variables.
    folders = [str(KIT / "vulkan/loader"), env.get("LD_LIBRARY_PATH")]
    env["LD_LIBRARY_PATH"] = os.pathsep.join(filter(None, folders))
    # A container often has NVIDIA's Vulkan driver without the file that names it.
    named = [
        *Path("/etc/vulkan/icd.d").glob("nvidia*"),
        *Path("/usr/share/vulkan/icd.d").glob("nvidia*"),
    ]
    if not named and can_load(NVIDIA_VULKAN):
        driver = {"library_path": NVIDIA_VULKAN, "api_version": "1.3.0"}
        (scratch / "nvidia.json").write_text(
            json.dumps({"file_format_version": "1.0.0", "ICD": driver})
        )
        env["VK_ADD_DRIVER_FILES"] = str(scratch / "nvidia.json")
    return env


@dataclass
class Check:
    """What one check has to work with. All that it leaves in `folder` goes into the archive."""

    folder: Path
    env: dict[str, str]
    device: str  # cuda or cpu
    deadline: float  # of its part, by time.monotonic()

    def run(self, *command: object, statuses: tuple[int, ...] = (0,), **env: str) -> str:
        """Returns its output and errors, which the log has too."""
        words = list(map(str, command))
        log = self.folder / "log.txt"
        with log.open("a") as file:
            print(f"$ {shlex.join(words)}", file=file, flush=True)
            start = file.tell()
            process = subprocess.Popen(
                words,
                cwd=self.folder,
                env={**self.env, **env},
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=file,
                start_new_session=True,
            )
        try:
            process.wait(max(0, self.deadline - time.monotonic()))
        except subprocess.TimeoutExpired:
            raise CheckFailedError("its part ran out of time") from None
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
        output = log.read_bytes()[start:].decode(errors="replace")
        last = " ".join(output.strip().splitlines()[-3:])
        expect(process.returncode in statuses, f"exit status {process.returncode}: {last}")
        return output

    def harness(self, *arguments: object, statuses: tuple[int, ...] = (0,), **env: str) -> Any:
        """Returns the JSON that it wrote. A broken case fails the check with its message."""
        self.run(HARNESS, *arguments, "--json", "last.json", statuses=(*statuses, 3), **env)
        document = json.loads((self.folder / "last.json").read_text())
        for case in document["cases"]:
            status = case.get("status") or case["verdict"]
            cause = (case.get("message") or case.get("reason") or "").partition("\n")[0]
            expect(
                status not in ("failed", "crashed", "timeout"), f"{case['id']} {status}: {cause}"
            )
        return document

    def case(self, entry: dict[str, Any], *arguments: object, **env: str) -> Any:
        (only,) = self.harness("run", self.suite(entry), *arguments, statuses=(0,), **env)["cases"]
        return only

    def suite(self, *entries: dict[str, Any]) -> Path:
        (self.folder / "suite.yaml").write_text(json.dumps({"benchmarks": entries}))
        return self.folder / "suite.yaml"


def needs_gpu(check: Check) -> None:
    if check.device != "cuda":
        raise CheckSkippedError("it needs a GPU")
