"""Data for the ten posteriors that posteriordb does not supply.

NumPy promises that RandomState's streams never change, so the reference moments stay true.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import RandomState
from scipy.special import expit

Arrays = dict[str, Any]


def predictors(rng: RandomState, rows: int, columns: int) -> Any:
    """Returns standard normal columns with a correlation of 0.3."""
    return np.sqrt(0.3) * rng.randn(rows, 1) + np.sqrt(0.7) * rng.randn(rows, columns)


def poisson_mixed(rng: RandomState, n: int = 5000, sites: int = 100) -> Arrays:
    years = 20
    x, effort = predictors(rng, n, 3), rng.uniform(0.5, 2, n)
    site, year = rng.randint(sites, size=n), rng.randint(years, size=n)
    effects = rng.normal(0, 0.6, sites)[site] + rng.normal(0, 0.25, years)[year]
    count = rng.poisson(effort * np.exp(0.5 + x @ [0.3, -0.2, 0.1] + effects))
    sizes = {"N": n, "K": 3, "sites": sites, "years": years}
    return sizes | {"count": count, "effort": effort, "X": x, "site": site + 1, "year": year + 1}


def survival(rng: RandomState) -> Arrays:
    n = 500
    x = np.column_stack([rng.randint(2, size=n), predictors(rng, n, 2)])
    time = (rng.exponential(size=n) / np.exp(-2 + x @ [-0.6, 0.4, 0.2])) ** (1 / 1.4)
    limit = rng.uniform(2, 10, n)
    censored = time > limit
    times = {"time": np.where(censored, np.nan, time), "limit": limit, "followed": np.minimum(time, limit)}
    return {"N": n, "K": 3, "X": x, "censored": censored.astype(int)} | times


def state_space(rng: RandomState) -> Arrays:
    n, phi, sigma = 100, 0.7, 0.3
    x = rng.normal(0, sigma, n)
    x[0] /= np.sqrt(1 - phi**2)
    for t in range(1, n):
        x[t] += phi * x[t - 1]
    return {"N": n, "count": rng.poisson(np.exp(3.5 + x))}


def robust(rng: RandomState, n: int = 400) -> Arrays:
    x = predictors(rng, n, 5)
    return {"N": n, "K": 5, "X": x, "y": 2 + x @ [1, -0.5, 0.25, 0, 2] + 1.5 * rng.standard_t(4, n)}


def occupancy(rng: RandomState) -> Arrays:
    sites, visits = 300, 4
    (forest, height), wind = predictors(rng, sites, 2).T, rng.randn(sites, visits)
    present = rng.rand(sites, 1) < expit(0.3 + forest - 0.7 * height)[:, None]
    y = present & (rng.rand(sites, visits) < expit(-0.3 - 0.8 * wind))
    return {"sites": sites, "visits": visits, "y": y.astype(int), "forest": forest, "height": height, "wind": wind}


def recapture(rng: RandomState) -> Arrays:
    n, years = 300, 7
    first, phi = np.repeat(np.arange(years - 1), n // (years - 1)), rng.uniform(0.55, 0.85, years)
    y, alive = np.zeros((n, years), int), np.zeros(n, bool)
    for t in range(years):
        y[:, t] = (first == t) | (alive & (rng.rand(n) < 0.5))
        alive = (alive | (first == t)) & (rng.rand(n) < phi[t])
    return {"N": n, "years": years, "first": first + 1, "y": y}


def gp(rng: RandomState) -> Arrays:
    n = 40
    x = np.sort(rng.uniform(0, 20, n))
    covariance = 1.5**2 * np.exp(-0.5 * (np.subtract.outer(x, x) / 2) ** 2) + 0.4**2 * np.eye(n)
    return {"N": n, "x": x, "y": np.linalg.cholesky(covariance) @ rng.randn(n)}


def ordinal(rng: RandomState) -> Arrays:
    n = 1000
    x = predictors(rng, n, 4)
    y = np.searchsorted([-2, -0.7, 0.5, 2], x @ [0.8, -0.5, 0.3, 0] + rng.logistic(size=n))
    return {"N": n, "K": 4, "C": 5, "X": x, "y": y + 1}


def hmm(rng: RandomState) -> Arrays:
    n, stay = 300, (0.9, 0.8)
    z = np.zeros(n, int)
    for t in range(1, n):
        z[t] = z[t - 1] if rng.rand() < stay[z[t - 1]] else 1 - z[t - 1]
    return {"N": n, "y": rng.normal(-1 + 3 * z, 1)}


def slopes(rng: RandomState) -> Arrays:
    n, groups = 2000, 80
    b = [1, 0.5] + rng.randn(groups, 2) @ np.array([[1, 0.2], [0, 0.45]])
    group, x = rng.randint(groups, size=n), rng.randn(n)
    y = rng.normal(b[group, 0] + b[group, 1] * x, 1)
    return {"N": n, "J": groups, "group": group + 1, "x": x, "y": y, "R": np.eye(2)}


SIMULATORS: dict[str, Callable[..., Arrays]] = {
    simulator.__name__: simulator
    for simulator in (poisson_mixed, survival, state_space, robust, occupancy, recapture, gp, ordinal, hmm, slopes)
}


def simulate(name: str, **sizes: int) -> Arrays:
    """Returns a posterior's data, rounded so that every platform gives the same."""
    return {key: np.round(value, 5) for key, value in SIMULATORS[name](RandomState(1), **sizes).items()}


def jags_starts(name: str, data: Arrays) -> Arrays:
    """Returns the start values without which JAGS refuses a model. Hastings gets none."""
    match name:
        case "survival":
            return {"time": np.where(data["censored"], data["limit"] + 1, np.nan)}
        case "occupancy":
            return {"z": data["y"].max(axis=1)}
        case "recapture":
            return {"alive": np.where(np.arange(data["years"]) >= data["first"][:, None], 1, np.nan)}
        case "ordinal":
            return {"unordered": np.arange(data["C"] - 1) - 1.5}
        case "hmm":
            return {"unordered": np.array([-1, 1])}
    return {}
