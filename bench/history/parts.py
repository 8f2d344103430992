"""The parts of the history bench. Each takes a scratch folder and yields rows."""

from history.commits import bisections, gates
from history.series import detection, scale

HEADER = "| What | harness | asv | More |\n|---|--:|--:|---|"
PARTS = {"gates": gates, "bisect": bisections, "series": detection, "folder": scale}
