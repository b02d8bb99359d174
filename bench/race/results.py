"""The file of results, which is rewritten as each one comes."""

import json
import os
import platform
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal

HASTINGS = "hastings"


@dataclass(frozen=True)
class Timing:
    """Seconds to the target. Only a status of "right" counts.

    "rough" is scaled from one chain that was too slow to win, and "slower" is a lower bound.
    """

    status: Literal["right", "rough", "slower", "wrong", "failed"]
    seconds: float = 0
    note: str = ""

    def __str__(self) -> str:
        figure = f"{self.seconds:.3g}" if self.seconds < 100 else f"{self.seconds:.0f}"
        return {"right": figure, "rough": f"~{figure}", "slower": f">{figure}"}.get(self.status, self.status)


def hardware() -> str:
    name = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"{len(os.sched_getaffinity(0))} cores of {name[1] if name else platform.machine()}, {platform.system()}"


@dataclass
class Results:
    hardware: str = field(default_factory=hardware)
    versions: dict[str, str] = field(default_factory=dict)
    missing: dict[str, str] = field(default_factory=dict)  # why a peer could not be run
    merged: bool = False  # whether the times come from more than one run
    times: dict[str, dict[str, Timing]] = field(default_factory=dict)  # by case, then by sampler

    @classmethod
    def read(cls, path: Path) -> "Results":
        content = json.loads(path.read_text())
        times = {case: {name: Timing(**t) for name, t in row.items()} for case, row in content.pop("times").items()}
        return cls(times=times, **content)

    def write(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(asdict(self), indent=1) + "\n")

    def best_peer(self, case: str) -> tuple[float, str] | None:
        """Returns the seconds and the name of the fastest peer that was right."""
        row = self.times.get(case, {})
        return min(
            ((t.seconds, name) for name, t in row.items() if name != HASTINGS and t.status == "right"), default=None
        )

    def ratio(self, case: str) -> float | None:
        """Returns how many times faster than the best peer Hastings is, if both were right."""
        best, own = self.best_peer(case), self.times[case].get(HASTINGS)
        return best[0] / own.seconds if best and own and own.status == "right" else None
