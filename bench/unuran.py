#!/usr/bin/env python3
"""Times SciPy's UNU.RAN TransformedDensityRejection: ten million draws, set-up included.

The figures compare with those of:

    go test ./sampler -run '^$' -bench BuiltEnvelope -cpu 1
"""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.stats.sampling import TransformedDensityRejection

DRAWS = 10_000_000
REPEATS = 5


@dataclass(frozen=True)
class Density:
    """An unnormalised density and its derivative, written out because scipy.stats would slow the set-up."""

    pdf: Callable[[float], float]
    dpdf: Callable[[float], float]
    domain: tuple[float, float]
    mode: float


DENSITIES = {
    "beta(2,5)": Density(
        lambda x: x * (1 - x) ** 4, lambda x: (1 - 5 * x) * (1 - x) ** 3, (0, 1), 0.2
    ),
    "gamma(3,2)": Density(
        lambda x: x * x * math.exp(-2 * x),
        lambda x: 2 * x * (1 - x) * math.exp(-2 * x),
        (0, math.inf),
        1,
    ),
    "student_t(3,0,1)": Density(
        lambda x: (1 + x * x / 3) ** -2,
        lambda x: -4 * x / 3 * (1 + x * x / 3) ** -3,
        (-math.inf, math.inf),
        0,
    ),
}


def seconds(density: Density, seed: int) -> float:
    start = time.perf_counter()
    generator = TransformedDensityRejection(
        density,
        mode=density.mode,
        domain=density.domain,
        random_state=np.random.default_rng(seed),
    )
    generator.rvs(DRAWS)
    return time.perf_counter() - start


def main() -> None:
    for name, density in DENSITIES.items():
        best = min(seconds(density, seed) for seed in range(REPEATS))
        print(f"{name:18} {DRAWS / best / 1e6:6.1f} Mdraws/s")


if __name__ == "__main__":
    main()
