"""asv, at its defaults."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

from peers import peer_python
from programs import HARNESS

PACKAGE = ["asv==0.6.6"]
DETECT = """import json, sys
from asv.step_detect import detect_steps
print(json.dumps([[step[:3] for step in detect_steps(one)] for one in json.load(sys.stdin)]))
"""


def asv(project: Path, *words: str) -> str:
    program = peer_python("asv", PACKAGE, PACKAGE).with_name("asv")
    # It keeps the machine's description in the home folder.
    env = {**os.environ, "HARNESS_PREFIX": str(HARNESS.parents[1]), "HOME": str(project.parent)}
    for clone in project.parent.glob("asv-env/*/project"):  # of the last trial's repository
        shutil.rmtree(clone)
    for command in (("machine", "--yes"), words):
        run = subprocess.run(
            [program, *command], cwd=project, env=env, capture_output=True, text=True, check=False
        )
    return run.stdout + run.stderr


def fails_gate(project: Path, base: str, new: str) -> bool:
    """It is lent our threshold, since its own is 10%."""
    said = asv(project, "continuous", "--factor", "1.03", base, new)
    if not re.search("PERFORMANCE (IN|DE)CREASED|NOT SIGNIFICANTLY CHANGED", said):
        raise SystemExit(said)
    return "PERFORMANCE DECREASED" in said


def culprit(project: Path) -> str:
    said = asv(project, "find", "main", "time_work")
    if not (found := re.search(r"Greatest regression found: (\w+)", said)):
        raise SystemExit(said)
    return found[1]


def steps(series: list[list[float]]) -> list[list[tuple[int, float]]]:
    """Each one's position and ratio."""
    command = [str(peer_python("asv", PACKAGE, PACKAGE)), "-c", DETECT]
    found = json.loads(subprocess.check_output(command, input=json.dumps(series), text=True))
    return [
        [
            (after[0], after[2] / before[2])
            for before, after in zip(levels, levels[1:], strict=False)
        ]
        for levels in found
    ]
