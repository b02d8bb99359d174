"""Writes the reference tables scipy.txt and mpmath.txt beside this file.

Each table is a distribution on one line, then its rows: x, log density, log CDF,
log survival and, where x is a quantile, its probability. SciPy gives the ordinary
cases. mpmath gives those where SciPy underflows or loses digits.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import mpmath as mp
from scipy import stats

mp.mp.dps = 70
Real = Any
Tails = tuple[Real, Real]

PROBABILITIES = [1e-6, 0.013, 0.31, 0.52, 0.93, 0.9999]
SCIPY = {
    "normal(1.5, 2)": stats.norm(1.5, 2),
    "log_normal(0.3, 0.8)": stats.lognorm(0.8, scale=float(mp.exp(0.3))),
    "student_t(3.5, -1, 2)": stats.t(3.5, -1, 2),
    "student_t(900, 0, 1)": stats.t(900),
    "cauchy(2, 0.5)": stats.cauchy(2, 0.5),
    "laplace(-1, 3)": stats.laplace(-1, 3),
    "logistic(4, 0.7)": stats.logistic(4, 0.7),
    "uniform(-2, 5)": stats.uniform(-2, 7),
    "exponential(2.5)": stats.expon(scale=0.4),
    "gamma(3, 2)": stats.gamma(3, scale=0.5),
    "gamma(0.4, 0.1)": stats.gamma(0.4, scale=10),
    "gamma(700, 4)": stats.gamma(700, scale=0.25),
    "inverse_gamma(1.5, 2)": stats.invgamma(1.5, scale=2),
    "inverse_gamma(0.6, 3)": stats.invgamma(0.6, scale=3),
    "chi_square(7)": stats.chi2(7),
    "scaled_inverse_chi_square(5, 3)": stats.invgamma(2.5, scale=22.5),
    "beta(2, 5)": stats.beta(2, 5),
    "beta(0.5, 0.8)": stats.beta(0.5, 0.8),
    "beta(0.3, 40)": stats.beta(0.3, 40),
    "beta(400, 900)": stats.beta(400, 900),
    "weibull(1.7, 3)": stats.weibull_min(1.7, scale=3),
    "pareto(2.5, 4)": stats.pareto(2.5, scale=4),
    "f(5, 9)": stats.f(5, 9),
    "generalised_gamma(2.2, 0.5, 1.6)": stats.gengamma(2.2, 1.6, scale=2),
    "bernoulli(0.3)": stats.bernoulli(0.3),
    "binomial(16, 0.3)": stats.binom(16, 0.3),
    "binomial(40, 0.26)": stats.binom(40, 0.26),
    "binomial(2000, 0.85)": stats.binom(2000, 0.85),
    "poisson(3.2)": stats.poisson(3.2),
    "poisson(10)": stats.poisson(10),
    "poisson(640)": stats.poisson(640),
    "negative_binomial(4, 0.3)": stats.nbinom(4, 0.3),
    "negative_binomial(0.6, 0.02)": stats.nbinom(0.6, 0.02),
    "beta_binomial(16, 2, 4)": stats.betabinom(16, 2, 4),
    "beta_binomial(60, 30, 20)": stats.betabinom(60, 30, 20),
    "categorical([0, 2, 0, 5, 3, 0])": stats.rv_discrete(values=([2, 4, 5], [0.2, 0.5, 0.3])),
    "discrete_uniform(-3, 8)": stats.randint(-3, 9),
    "hypergeometric(30, 45, 20, 1)": stats.hypergeom(75, 30, 20),
    "hypergeometric(12, 7, 10, 2.5)": stats.nchypergeom_fisher(19, 12, 10, 2.5),
    "hypergeometric(5000, 8000, 3000, 1)": stats.hypergeom(13000, 5000, 3000),
    "normal(1, 2, lower=0, upper=4)": stats.truncnorm(-0.5, 1.5, 1, 2),
    "exponential(0.5, upper=3)": stats.truncexpon(1.5, scale=2),
    "weibull(2, 1, lower=1, upper=3)": stats.truncweibull_min(2, 1, 3),
    "pareto(2, 1, upper=5)": stats.truncpareto(2, 5),
}


@dataclass
class Law:
    """A density, and P(X <= x) and P(X > x). step is 1 for integers and 0 for reals."""

    density: Callable[[Real], Real]
    tails: Callable[[Real], Tails]
    step: int = 0


def integrate_tails(log_density: Callable[[Real], Real], t: Real, mode: Real, width: Real) -> Tails:
    """Integrates a log-concave density from t, away from its mode."""
    side, top = (1 if t > mode else -1), log_density(t)
    while top - log_density(t + side * width) > 2:
        width /= 2
    points = [t]
    while log_density(points[-1]) > top - 110:
        points.append(t + side * width * 2 ** len(points))
    tail = mp.exp(top) * abs(mp.quad(lambda s: mp.exp(log_density(s) - top), points, method="gauss-legendre", maxdegree=5))
    return (1 - tail, tail) if side > 0 else (tail, 1 - tail)


def gamma_tails(a: Real, z: Real) -> Tails:
    if a <= 1000:
        return mp.gammainc(a, 0, z, regularized=True), mp.gammainc(a, z, regularized=True)
    constant = mp.loggamma(a)
    return integrate_tails(lambda t: a * t - mp.exp(t) - constant, mp.log(z), mp.log(a), 1 / mp.sqrt(a))


def beta_tails(a: Real, b: Real, odds: Real) -> Tails:
    if max(a, b) <= 1000:
        x, y = odds / (1 + odds), 1 / (1 + odds)
        return mp.betainc(a, b, 0, x, regularized=True), mp.betainc(b, a, 0, y, regularized=True)
    constant = mp.log(mp.beta(a, b))
    return integrate_tails(
        lambda t: a * t - (a + b) * mp.log1p(mp.exp(t)) - constant, mp.log(odds), mp.log(a / b), mp.mpf(1)
    )


def normal(mean: Real, sd: Real) -> Law:
    return Law(lambda x: mp.npdf(x, mean, sd), lambda x: (mp.ncdf((x - mean) / sd), mp.ncdf((mean - x) / sd)))


def log_normal(meanlog: Real, sdlog: Real) -> Law:
    inner = normal(meanlog, sdlog)
    return Law(lambda x: inner.density(mp.log(x)) / x, lambda x: inner.tails(mp.log(x)))


def symmetric(location: Real, scale: Real, density: Callable[[Real], Real], beyond: Callable[[Real], Real]) -> Law:
    def tails(x: Real) -> Tails:
        tail = beyond(abs(x - location) / scale)
        return (tail, 1 - tail) if x < location else (1 - tail, tail)

    return Law(lambda x: density(abs(x - location) / scale) / scale, tails)


def student_t(df: Real, location: Real, scale: Real) -> Law:
    return symmetric(
        location,
        scale,
        lambda z: (1 + z * z / df) ** (-(df + 1) / 2) / mp.sqrt(df) / mp.beta(df / 2, 0.5),
        lambda z: beta_tails(df / 2, mp.mpf(0.5), df / z**2)[0] / 2,
    )


def generalised_gamma(shape: Real, rate: Real, power: Real) -> Law:
    return Law(
        lambda x: abs(power) * (rate * x) ** (shape * power) * mp.exp(-((rate * x) ** power)) / x / mp.gamma(shape),
        lambda x: gamma_tails(shape, (rate * x) ** power)[:: int(mp.sign(power))],
    )


def beta(a: Real, b: Real) -> Law:
    return Law(lambda x: x ** (a - 1) * (1 - x) ** (b - 1) / mp.beta(a, b), lambda x: beta_tails(a, b, x / (1 - x)))


def f(m: Real, n: Real) -> Law:
    return Law(
        lambda x: (m * x / n) ** (m / 2) * (1 + m * x / n) ** (-(m + n) / 2) / x / mp.beta(m / 2, n / 2),
        lambda x: beta_tails(m / 2, n / 2, m * x / n),
    )


def binomial(n: Real, p: Real) -> Law:
    return Law(
        lambda k: mp.binomial(n, k) * p**k * (1 - p) ** (n - k), lambda k: beta_tails(n - k, k + 1, (1 - p) / p), 1
    )


def poisson(mean: Real) -> Law:
    return Law(lambda k: mean**k * mp.exp(-mean) / mp.factorial(k), lambda k: gamma_tails(k + 1, mean)[::-1], 1)


def negative_binomial(size: Real, p: Real) -> Law:
    return Law(
        lambda k: mp.rf(size, k) / mp.factorial(k) * p**size * (1 - p) ** k,
        lambda k: beta_tails(size, k + 1, p / (1 - p)),
        1,
    )


def summed(weight: Callable[[Real], Real], last: int) -> Law:
    weights = [weight(mp.mpf(k)) for k in range(last + 1)]
    total = mp.fsum(weights)
    return Law(
        lambda k: weights[int(k)] / total,
        lambda k: (mp.fsum(weights[: int(k) + 1]) / total, mp.fsum(weights[int(k) + 1 :]) / total),
        1,
    )


def beta_binomial(n: Real, a: Real, b: Real) -> Law:
    def mass(k: Real) -> Real:
        return mp.binomial(n, k) * mp.beta(a + k, b + n - k) / mp.beta(a, b)

    def tails(k: Real) -> Tails:
        below = mass(k) * (a + k) / a  # The sum telescopes when b is 1.
        return below, 1 - below

    return Law(mass, tails, 1) if b == 1 else summed(mass, int(n))


FAMILIES: dict[str, Callable[..., Law]] = {
    **{law.__name__: law for law in (normal, log_normal, student_t, generalised_gamma, beta, f)},
    **{law.__name__: law for law in (binomial, poisson, negative_binomial, beta_binomial)},
    "cauchy": lambda m, s: student_t(mp.mpf(1), m, s),
    "laplace": lambda m, s: symmetric(m, s, lambda z: mp.exp(-z) / 2, lambda z: mp.exp(-z) / 2),
    "logistic": lambda m, s: symmetric(m, s, lambda z: mp.sech(z / 2) ** 2 / 4, lambda z: 1 / (1 + mp.exp(z))),
    "exponential": lambda rate: generalised_gamma(1, rate, 1),
    "gamma": lambda shape, rate: generalised_gamma(shape, rate, 1),
    "chi_square": lambda df: generalised_gamma(df / 2, 0.5, 1),
    "inverse_gamma": lambda shape, scale: generalised_gamma(shape, 1 / scale, -1),
    "weibull": lambda shape, scale: generalised_gamma(1, 1 / scale, shape),
    "pareto": lambda a, m: Law(lambda x: a * m**a / x ** (a + 1), lambda x: (1 - (m / x) ** a, (m / x) ** a)),
    "hypergeometric": lambda n1, n2, m1, odds: summed(
        lambda k: mp.binomial(n1, k) * mp.binomial(n2, m1 - k) * odds**k, int(m1)
    ),
}

MPMATH: dict[str, list[float]] = {
    "normal(0, 1)": [-1e5, -38, -30.01, -29.99, 8.5, 45],
    "normal(5e-12, 1e-12)": [-4e-11, 5.5e-12, 1e-10],
    "log_normal(0, 30)": [5e-324, 1e-200, 2, 1e300],
    "student_t(3, 0, 1e-12)": [-1e300, -1, 1e-20, 1e200],
    "student_t(0.001, 0, 1)": [-1e300, -0.01, 0.5, 1e10],
    "student_t(1e12, 0, 1)": [-40, -1.7, 0.3, 6],
    "cauchy(0, 1e-12)": [-1e305, -1e-13, 1e100],
    "laplace(0, 1e-12)": [-1, 2e-12, 1e-9],
    "logistic(0, 1e-12)": [-1, 2e-12, 1e-9],
    "exponential(1e-12)": [1e-320, 1, 1e12, 1e18],
    "gamma(0.001, 0.001)": [5e-324, 1e-200, 1, 900, 1100, 1e7],
    "gamma(1e-30, 1)": [1e-300, 0.9, 1.1, 800],
    "gamma(3, 1e12)": [1e-300, 2e-12, 1e-8],
    "gamma(9e6, 1)": [8.9e6, 8999000, 9e6, 9000002, 9004000, 9.2e6],
    "gamma(1e9, 1)": [1, 9.9e8, 999850000, 999999990, 1e9, 1000030000, 1000170000, 3e9],
    "gamma(1e15, 1)": [1e15 - 1e9, 1e15 + 1e7, 1e15 + 2e8],
    "chi_square(0.002)": [1e-300, 1, 5000],
    "inverse_gamma(0.001, 0.001)": [1e-7, 0.01, 1e300],
    "generalised_gamma(0.001, 2, 40)": [1e-30, 0.4, 0.6],
    "weibull(0.001, 1)": [1e-300, 1, 1e300],
    "weibull(50, 1e-12)": [1e-30, 1e-12, 1.3e-12],
    "pareto(0.001, 1e-12)": [1.000001e-12, 1, 1e300],
    "beta(0.001, 0.001)": [5e-324, 0.3, 0.5, 1 - 2**-53],
    "beta(1e-20, 3)": [1e-100, 0.1, 0.9],
    "beta(0.001, 1e9)": [1e-300, 5e-10, 2e-9, 0.5],
    "beta(3, 1e12)": [1e-200, 2e-12, 5e-12, 1e-8],
    "beta(2e9, 6e9)": [0.01, 0.24997, 0.249995, 0.25, 0.250001, 0.25003, 0.9],
    "beta(5e6, 5e6)": [0.49, 0.4999, 0.5, 0.5004],
    "f(0.002, 300)": [1e-300, 1, 1e100],
    "f(1e9, 1e9)": [0.99, 1.00001, 1.001],
    "binomial(1e9, 0.3)": [0, 299000000, 299990000, 300000000, 300080000, 999999999],
    "binomial(1e9, 1e-9)": [0, 1, 4, 300],
    "binomial(1e9, 0.99999998)": [999999000, 999999980, 999999999],
    "binomial(100, 1e-300)": [0, 1, 99],
    "poisson(1e-12)": [0, 1, 300],
    "poisson(1e9)": [0, 998000000, 999999999, 1000020000, 2e9],
    "negative_binomial(0.001, 1e-6)": [0, 1, 1e5, 1e10],
    "negative_binomial(1e9, 0.999999995)": [0, 5, 400],
    "negative_binomial(9689000, 0.999991476)": [74],
    "negative_binomial(1e9, 0.5)": [9e8, 1000010000, 1.1e9],
    "beta_binomial(50, 0.001, 0.001)": [0, 1, 49],
    "beta_binomial(20, 1e12, 3e12)": [0, 5, 19],
    "beta_binomial(9000, 30, 20)": [2400, 5400, 7439],
    "beta_binomial(6000, 0.001, 0.002)": [0, 2500, 3500, 5999],
    "beta_binomial(6000, 1e9, 1e9)": [10, 2100, 2990, 3900],
    "beta_binomial(1e9, 2.5, 1)": [0, 3000, 5e8, 999990000, 999999999],
    "beta_binomial(1e9, 0.001, 1)": [0, 3000, 5e8],
    "hypergeometric(3000, 4000, 2000, 0.3)": [0, 500, 570, 1999],
    "hypergeometric(1e9, 3e9, 50, 1e-12)": [0, 1, 49],
    "normal(0, 1, lower=38)": [38.00000002629762, 38.018223745586276, 39],
    "normal(0, 1, lower=-40.5, upper=-40)": [-40.4, -40.01],
    "normal(0, 1, lower=-1e-20, upper=3e-20)": [0, 2e-20],
    "logistic(0, 1, lower=1, upper=1.000000001)": [1.0000000004],
    "cauchy(0, 1, lower=1e100)": [1.5e100, 1e200],
    "student_t(4, 0, 1, upper=-1e30)": [-1e40, -1.1e30],
    "log_normal(0, 1, lower=1e20)": [1.01e20, 1e21],
    "gamma(3, 1, lower=2000)": [2000.1, 2003, 3000],
    "gamma(500, 1, upper=1)": [0.5, 0.999],
    "gamma(0.001, 0.001, lower=1e-5, upper=100)": [1e-4, 1, 99],
    "inverse_gamma(1.5, 2, upper=100)": [0.001, 1.686646516663652, 99],
    "beta(1e-9, 1e-9, lower=0.01, upper=0.99)": [0.02, 0.5, 0.9],
    "weibull(2, 1, lower=40)": [40.01, 41],
    "poisson(2, lower=400)": [400, 401, 450],
    "poisson(3, lower=1, upper=4)": [1, 3],
    "poisson(5000, lower=10, upper=100)": [10, 98, 99],
    "binomial(1e9, 0.3, lower=301000000)": [301000000, 301000300],
    "negative_binomial(3, 0.5, lower=2000, upper=2100)": [2000, 2003, 2099],
}


def exact_rows(text: str, xs: list[float]) -> list[list[float]]:
    name, arguments = text.rstrip(")").split("(")
    items = [item.rpartition("=") for item in arguments.split(", ")]
    law = FAMILIES[name](*(mp.mpf(float(value)) for key, _, value in items if not key))
    bounds = {key: mp.mpf(float(value)) for key, _, value in items if key}
    start = law.tails(bounds["lower"] - law.step) if "lower" in bounds else (0, 1)
    end = law.tails(bounds["upper"]) if "upper" in bounds else (1, 0)

    def between(a: Tails, b: Tails) -> Real:
        return b[0] - a[0] if b[0] < a[1] else a[1] - b[1]

    rows = []
    for x in map(mp.mpf, xs):
        here, mass = law.tails(x), between(start, end)
        below, above = between(start, here) / mass, between(here, end) / mass
        logs = (mp.log(below), mp.log1p(-below)) if below < above else (mp.log1p(-above), mp.log(above))
        rows.append([x, mp.log(law.density(x) / mass), *logs])
    return rows


def scipy_rows(law: Any) -> list[list[float]]:
    log_density = law.logpmf if hasattr(law, "logpmf") else law.logpdf
    quantiles = {law.ppf(p): p for p in PROBABILITIES}
    return [[x, log_density(x), law.logcdf(x), law.logsf(x), p] for x, p in quantiles.items()]


def write(name: str, table: dict[str, list[list[float]]]) -> None:
    lines = []
    for text, rows in table.items():
        lines.append(text)
        lines += [f"\t{float(x)!r} " + " ".join(f"{float(v):.14g}" for v in rest) for x, *rest in rows]
    Path(__file__).with_name(name).write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    write("scipy.txt", {text: scipy_rows(law) for text, law in SCIPY.items()})
    write("mpmath.txt", {text: exact_rows(text, xs) for text, xs in MPMATH.items()})
