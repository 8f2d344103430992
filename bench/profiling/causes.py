"""The planted causes, and what a right verdict says of each."""

import re
from dataclasses import dataclass
from pathlib import Path

from profiling.environment import python

SCRIPTS = Path(__file__).parent / "scripts"


@dataclass(frozen=True)
class Cause:
    name: str
    script: str
    area: str
    words: str = ""  # a pattern that will do in place of the planted line
    ranks: int = 1

    def arguments(self, seconds: float, is_fixed: bool = False) -> list[str]:
        return [str(SCRIPTS / self.script), self.name, str(seconds), *["fixed"] * is_fixed]

    def command(self, seconds: float, is_fixed: bool = False) -> list[str]:
        launcher = ["-m", "torch.distributed.run", f"--nproc-per-node={self.ranks}"]
        return [str(python()), *launcher * (self.ranks > 1), *self.arguments(seconds, is_fixed)]

    def is_named_by(self, verdict: str) -> bool:
        """Only its first two lines count, since later ones are about lesser things."""
        lines = enumerate((SCRIPTS / self.script).read_text().splitlines(), 1)
        places = [
            f"{self.script}:{number}"
            for number, text in lines
            if text.endswith(f"planted: {self.name}")
        ]
        patterns = [*(rf"{re.escape(place)}\b" for place in places), *filter(None, [self.words])]
        return bool(re.search("|".join(patterns), "\n".join(verdict.splitlines()[:2])))


# The rules were worked out on these.
FIRST = [
    Cause("blur", "loading.py", "input", "GaussianBlur"),
    Cause("pixel-loop", "loading.py", "input"),
    Cause("no-loader", "plain.py", "input"),
    Cause("collect", "plain.py", "host"),
    Cause("saving", "plain.py", "host"),
    Cause("unfused", "plain.py", "optimizer"),
    Cause("spectra", "with_lightning.py", "host"),
    Cause("padding", "with_trainer.py", "compute", "are padding"),
    Cause("micro-batches", "with_ddp.py", "communication", ranks=2),
    Cause("straggler", "with_ddp.py", "host", ranks=2),
]

# These were written afterwards.
LATER = [
    Cause("remote", "epochs.py", "input"),
    Cause("restarts", "epochs.py", "input"),
    Cause("validation", "epochs.py", "host"),
    Cause("python-loop", "models.py", "compute"),
    Cause("wide-kernel", "models.py", "compute"),
    Cause("threads", "models.py", "compute"),
    Cause("recompile", "models.py", "compute"),
    Cause("snapshots", "optimizers.py", "host"),
    Cause("text-dump", "optimizers.py", "host"),
    Cause("metric-loop", "optimizers.py", "host"),
    Cause("lookup", "with_accelerate.py", "input"),
    Cause("large-photos", "with_ultralytics.py", "input", "imread|load_image"),
    Cause("gather", "with_ddp.py", "communication", ranks=2),
]
