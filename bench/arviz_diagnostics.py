"""Times ArviZ's R-hat, bulk ESS and tail ESS on 4 x 10,000 x 100 draws, on one core.

Compare with: GOMAXPROCS=1 go test ./diag -run '^$' -bench Summary
"""

import time

import arviz
import numpy as np
from numpy.typing import NDArray

CHAINS, DRAWS, VALUES = 4, 10_000, 100


def autoregressive(phi: float) -> NDArray[np.float64]:
    """Returns stationary chains with lag-1 correlation phi, as [value, chain, draw]."""
    x = np.random.default_rng(1).standard_normal((VALUES, CHAINS, DRAWS))
    for i in range(1, DRAWS):
        x[..., i] = phi * x[..., i - 1] + np.sqrt(1 - phi**2) * x[..., i]
    return x


def seconds(values: NDArray[np.float64]) -> float:
    """Returns the processor time that the three diagnostics take."""
    start = time.process_time()
    for chains in values:
        arviz.rhat(chains)
        arviz.ess(chains, method="bulk")
        arviz.ess(chains, method="tail", prob=(0.05, 0.95))
    return time.process_time() - start


if __name__ == "__main__":
    for correlation in (0, 0.5, 0.95):
        draws = autoregressive(correlation)
        best = min(seconds(draws) for _ in range(3))
        print(f"ArviZ {arviz.__version__}, phi={correlation}: {best:.2f} s")
