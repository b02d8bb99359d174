"""The posteriors to time: their files, the values to watch and the moments to expect."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from simulate import Arrays, jags_starts, simulate

BENCH = Path(__file__).resolve().parent.parent
ROOT = BENCH.parent
CACHE = ROOT / ".tools" / "bench-cache"

CHAINS, CORES, TARGET_ESS = 4, 2, 4000


@dataclass(frozen=True)
class Case:
    name: str
    model: Path
    data: Path | None
    monitor: list[str]
    expect: dict[str, list[float]]  # mean, sd and the Monte Carlo error of the mean
    slack: float = 0  # a further allowance, in standard deviations
    inits: Path | None = None
    jags_inits: Path | None = None
    first: str = "jags-glm"  # the peer that is likely to be best

    def arrays(self) -> Arrays:
        """Returns the data that have no missing values, which are all that Stan and NumPyro read."""
        content = json.loads(self.data.read_text()) if self.data else {}
        arrays = {name: np.array(value) for name, value in content.items()}
        return {name: array for name, array in arrays.items() if array.dtype != object}


def write_arrays(name: str, arrays: Arrays) -> Path:
    """Writes a JSON file in the cache, with null for a missing value."""
    path = CACHE / "data" / f"{name}.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(arrays, default=lambda array: array.tolist()).replace("NaN", "null"))
    return path


def reference_file(name: str) -> Path:
    return BENCH / "references" / f"{name}.json"


def posteriors(folder: Path) -> dict[str, Case]:
    """Returns the twenty posteriors. The folder holds posteriordb's data."""
    cases = {}
    for name, entry in json.loads((BENCH / "posteriors.json").read_text()).items():
        starts = None
        if "data" in entry:
            data = folder / entry["data"]
        else:
            arrays = simulate(name)
            data = write_arrays(name, arrays)
            if values := jags_starts(name, arrays):
                starts = write_arrays(f"{name}-starts", values)
        reference = reference_file(name)
        expect = json.loads(reference.read_text())["expect"] if reference.exists() else {}
        model = BENCH / "models" / f"{name}.bug"
        cases[name] = Case(name, model, data, entry["monitor"], expect, jags_inits=starts, first=entry["first"])
    return cases


def case_file(path: Path) -> dict[str, Case]:
    """Reads a file of cases, whose paths are relative to it. README.md gives the format."""
    cases = {}
    for name, entry in json.loads(path.read_text()).items():
        data, inits = (path.parent / entry[key] if key in entry else None for key in ("data", "inits"))
        model = path.parent / entry["model"]
        cases[name] = Case(name, model, data, entry["monitor"], entry["expect"], entry.get("slack", 0), inits, inits)
    return cases
