"""Whether draws come from the right posterior, and how many effective draws they hold."""

import math
from collections.abc import Iterator
from typing import TypeAlias

import arviz
import numpy as np
from cases import TARGET_ESS, Case
from numpy.typing import NDArray

Values: TypeAlias = NDArray[np.float64]
Draws = dict[str, Values]  # each value, such as b[2,1], as [chain, draw]

MAX_ERRORS = 4.5
MAX_RHAT = 1.02
SD_SLACK = 0.03
# A short run understates its own Monte Carlo error, and no peer should be ruled out for that.
PEER_SLACK = 0.15


def varying(draws: Draws) -> dict[str, Values]:
    """Returns the values that move, standardised, as ArviZ takes tiny ones for constants."""
    return {name: (x - x.mean()) / x.std() for name, x in draws.items() if np.ptp(x) > 0}


def smallest_ess(draws: Draws) -> float:
    return min((float(arviz.ess(x, method="bulk")) for x in varying(draws).values()), default=1)


def moment_faults(draws: Draws, case: Case, slack: float) -> Iterator[str]:
    if not case.expect:
        yield "there are no reference moments"
    for name, (mean, sd, error) in case.expect.items():
        x = draws.get(name)
        if x is None or not np.isfinite(x).all():
            yield f"{name} lacks finite draws"
        elif sd == 0 or np.ptp(x) == 0:
            if (sd > 0 and not case.slack) or abs(x.mean() - mean) > max(0.1 * sd, 1e-6 * abs(mean)):
                yield f"{name} stays at {x.mean():.5g}, expected mean {mean:.5g} and sd {sd:.4g}"
        else:
            z = (x - mean) / sd
            if too_far(abs(z.mean()) - slack, z, "mean", error / sd):
                yield f"{name} has mean {x.mean():.5g}, expected {mean:.5g}"
            if too_far(abs(z.std() - 1) - slack - SD_SLACK, z, "sd", error / sd):
                yield f"{name} has sd {x.std():.4g}, expected {sd:.4g}"


def too_far(distance: float, z: Values, moment: str, reference_error: float) -> bool:
    return distance > 0 and distance > MAX_ERRORS * math.hypot(float(arviz.mcse(z, method=moment)), reference_error)


def peer_faults(draws: Draws, case: Case) -> Iterator[str]:
    return moment_faults(draws, case, case.slack + PEER_SLACK)


def hastings_faults(draws: Draws, case: Case) -> Iterator[str]:
    """Hastings's time is not scaled, so its draws must also have reached the target."""
    yield from moment_faults(draws, case, case.slack)
    if (ess := smallest_ess(draws)) < 0.9 * TARGET_ESS:
        yield f"the smallest bulk ESS is {ess:.0f}"
    for name, x in varying(draws).items():
        if (rhat := float(arviz.rhat(x))) > MAX_RHAT:
            yield f"{name} has R-hat {rhat:.3f}"
