"""The twenty posteriors for NumPyro, each a function of its data, parameterised as in ../stan."""

from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.nn import sigmoid, softplus
from numpyro import deterministic, factor, sample
from numpyro import distributions as dist
from simulate import Arrays

Array = Any  # NumPy's or JAX's


def normal(name: str, mean: Array, sd: Array, *shape: int) -> Array:
    return sample(name, dist.Normal(mean, sd).expand(shape) if shape else dist.Normal(mean, sd))


def ordered_normal(name: str, sd: float, size: int) -> Array:
    x = sample(name, dist.ImproperUniform(dist.constraints.ordered_vector, (), (size,)))
    factor(f"{name}_prior", -0.5 * jnp.sum((x / sd) ** 2))
    return x


def observe_normal(y: Array, mean: Array, sd: Array) -> None:
    factor("y", -0.5 * jnp.sum((y - mean) ** 2) / sd**2 - y.size * jnp.log(sd))


def observe_logit(successes: Array, odds: Array, trials: Array = 1) -> None:
    factor("y", jnp.sum(successes * odds - trials * softplus(odds)))


def observe_poisson(count: Array, log_rate: Array) -> None:
    # Measured from the saturated model, so that the sum is small enough for single precision.
    saturated = count * np.log(np.maximum(count, 1)) - count
    factor("y", jnp.sum(count * log_rate - jnp.exp(log_rate) - saturated))


def kidiq(d: Arrays) -> None:
    beta = normal("beta", 0, 1e4, 2)
    observe_normal(d["kid_score"], beta[0] + beta[1] * d["mom_iq"], sample("sigma", dist.HalfCauchy(2.5)))


def diamonds(d: Arrays) -> None:
    x = d["X"][:, 1:] - d["X"][:, 1:].mean(axis=0)
    sigma = sample("sigma", dist.FoldedDistribution(dist.StudentT(3, 0, 10)))
    observe_normal(d["Y"], sample("Intercept", dist.StudentT(3, 8, 10)) + normal("b", 0, 1, x.shape[1]) @ x.T, sigma)


def eight_schools(d: Arrays) -> None:
    theta = normal("mu", 0, 5) + sample("tau", dist.HalfCauchy(5)) * normal("z", 0, 1, int(d["J"]))
    sample("y", dist.Normal(deterministic("theta", theta), d["sigma"]), obs=d["y"])


def wells(d: Arrays) -> None:
    x = np.stack([d["dist"] / 100, d["arsenic"], d["dist"] / 100 * d["arsenic"], d["assoc"], d["educ"] / 4])
    observe_logit(d["switched"], normal("alpha", 0, 10) + normal("beta", 0, 10, 5) @ x)


def radon(d: Arrays) -> None:
    alpha = normal("alpha", normal("mu_alpha", 0, 10), sample("sigma_alpha", dist.HalfNormal(1)), int(d["J"]))
    mean = alpha[d["county_idx"] - 1] + normal("beta", 0, 10, 2) @ np.stack([d["log_uppm"], d["floor_measure"]])
    observe_normal(d["log_radon"], mean, sample("sigma_y", dist.HalfNormal(1)))


def garch(d: Arrays) -> None:
    mu, alpha0 = sample("mu", dist.Uniform(-100, 100)), sample("alpha0", dist.Uniform(0, 100))
    alpha1 = sample("alpha1", dist.Beta(1, 2))
    beta1 = deterministic("beta1", (1 - alpha1) * sample("share", dist.Uniform(0, 1)))
    news = alpha0 + alpha1 * (d["y"] - mu) ** 2
    _, variance = lax.scan(lambda v, shock: (shock + beta1 * v, v), jnp.float32(d["sigma1"] ** 2), news)
    sample("y", dist.Normal(mu, jnp.sqrt(variance)), obs=d["y"])


def mixture(d: Arrays) -> None:
    mu, sigma = ordered_normal("mu", 2, 2), sample("sigma", dist.HalfNormal(2).expand([2]))
    theta = sample("theta", dist.Beta(5, 5))
    parts = (jnp.log(w / sigma[k]) - 0.5 * ((d["y"] - mu[k]) / sigma[k]) ** 2 for k, w in enumerate((theta, 1 - theta)))
    factor("y", jnp.sum(jnp.logaddexp(*parts)))


def dugongs(d: Arrays) -> None:
    decay = jnp.exp(jnp.log(sample("lambda", dist.Uniform(0.5, 1))) * d["x"])
    mean = normal("alpha", 0, 10) - normal("beta", 0, 10) * decay
    observe_normal(d["Y"], mean, lax.rsqrt(sample("tau", dist.Gamma(0.001, 0.001))))


def seeds(d: Arrays) -> None:
    x = np.stack([np.ones(d["I"]), d["x1"], d["x2"], d["x1"] * d["x2"]])
    plate = deterministic("plate", sample("sigma", dist.Uniform(0, 10)) * normal("z", 0, 1, int(d["I"])))
    observe_logit(d["n"], normal("a", 0, 10, 4) @ x + plate, d["N"])


def irt(d: Arrays) -> None:
    items, people = d["y"].shape
    a = deterministic("a", jnp.exp(sample("sigma_a", dist.HalfNormal(1)) * normal("z", 0, 1, items)))
    b = normal("b", normal("mu_b", 0, 5), sample("sigma_b", dist.HalfNormal(3)), items)
    observe_logit(d["y"], a[:, None] * (normal("theta", 0, 1, people) - b[:, None]))


def poisson_mixed(d: Arrays) -> None:
    alpha = normal("alpha", 0, 10)
    level = normal("site_level", alpha, sample("sigma_site", dist.Uniform(0, 5)), int(d["sites"]))
    year = normal("year_effect", 0, sample("sigma_year", dist.Uniform(0, 5)), int(d["years"]))
    deterministic("site_effect", level - alpha)
    effects = level[d["site"] - 1] + year[d["year"] - 1]
    observe_poisson(d["count"], np.log(d["effort"]) + normal("beta", 0, 10, int(d["K"])) @ d["X"].T + effects)


def survival(d: Arrays) -> None:
    shape, died = sample("shape", dist.Gamma(1, 0.1)), 1 - d["censored"]
    log_hazard = normal("alpha", 0, 10) + normal("beta", 0, 10, int(d["K"])) @ d["X"].T + shape * np.log(d["followed"])
    factor("y", died.sum() * jnp.log(shape) + jnp.sum(died * log_hazard - jnp.exp(log_hazard)))


def state_space(d: Arrays) -> None:
    mu, phi, sigma = normal("mu", 0, 5), sample("phi", dist.Uniform(-1, 1)), sample("sigma", dist.Uniform(0, 5))
    x = sample("x", dist.ImproperUniform(dist.constraints.real, (), d["count"].shape))
    factor("first", dist.Normal(mu, sigma / jnp.sqrt(1 - phi**2)).log_prob(x[0]))
    factor("rest", dist.Normal(mu + phi * (x[:-1] - mu), sigma).log_prob(x[1:]).sum())
    observe_poisson(d["count"], x)


def robust(d: Arrays) -> None:
    mean = normal("alpha", 0, 10) + normal("beta", 0, 10, int(d["K"])) @ d["X"].T
    nu, sigma = sample("nu", dist.Gamma(2, 0.1)), sample("sigma", dist.Uniform(0, 10))
    peak = dist.StudentT(nu, 0, sigma).log_prob(0.0)
    factor("y", d["N"] * peak - (nu + 1) / 2 * jnp.sum(jnp.log1p((d["y"] - mean) ** 2 / (nu * sigma**2))))


def occupancy(d: Arrays) -> None:
    beta, alpha = normal("beta", 0, 10**0.5, 3), normal("alpha", 0, 10**0.5, 2)
    odds, detection = beta[0] + beta[1] * d["forest"] + beta[2] * d["height"], alpha[0] + alpha[1] * d["wind"].T
    present = odds + jnp.sum(d["y"].T * detection - softplus(detection), axis=0)
    factor("y", jnp.sum(jnp.where(d["y"].any(axis=1), present, softplus(present)) - softplus(odds)))


def recapture(d: Arrays) -> None:
    years, first = int(d["years"]), d["first"] - 1
    last = years - 1 - d["y"][:, ::-1].argmax(axis=1)
    survived = np.array([np.sum((first <= t) & (t < last)) for t in range(years - 1)])
    caught = d["y"].sum() - d["N"]
    phi, p = sample("phi", dist.Uniform(0, 1).expand([years - 1])), sample("p", dist.Uniform(0, 1))
    never_again = [jnp.float32(1)]
    for t in reversed(range(years - 1)):
        never_again.insert(0, 1 - phi[t] + phi[t] * (1 - p) * never_again[0])
    lives = jnp.log(phi) @ survived + jnp.log(jnp.stack(never_again)) @ np.bincount(last, minlength=years)
    factor("y", lives + caught * jnp.log(p) + (survived.sum() - caught) * jnp.log1p(-p))


def gp(d: Arrays) -> None:
    rho, alpha = sample("rho", dist.Gamma(4, 2)), sample("alpha", dist.HalfNormal(2))
    noise = sample("sigma", dist.HalfNormal(1)) ** 2 * np.eye(d["N"])
    covariance = alpha**2 * jnp.exp(-0.5 * np.subtract.outer(d["x"], d["x"]) ** 2 / rho**2) + noise
    sample("y", dist.MultivariateNormal(jnp.zeros(d["y"].shape), covariance), obs=d["y"])


def ordinal(d: Arrays) -> None:
    eta = normal("beta", 0, 5, int(d["K"])) @ d["X"].T
    cutpoint, rating = ordered_normal("cutpoint", 5, int(d["C"]) - 1), np.eye(d["C"])[:, d["y"] - 1]
    up_to = jnp.where(rating[-1], 1, sigmoid(cutpoint @ rating[:-1] - eta))
    below = jnp.where(rating[0], 0, sigmoid(cutpoint @ rating[1:] - eta))
    factor("y", jnp.sum(jnp.log(up_to - below)))


def hmm(d: Arrays) -> None:
    mu, sigma = ordered_normal("mu", 5, 2), sample("sigma", dist.Uniform(0, 10))
    stay = sample("stay", dist.Uniform(0, 1).expand([2]))
    moves = deterministic("P", jnp.array([[stay[0], 1 - stay[0]], [1 - stay[1], stay[1]]]))
    log_density = dist.Normal(mu, sigma).log_prob(d["y"][:, None])
    largest = lax.stop_gradient(log_density.max(axis=1, keepdims=True))

    def forward(belief: Array, density: Array) -> tuple[Array, Array]:
        joint = belief * density
        total = joint[0] + joint[1]
        return (joint[0] * moves[0] + joint[1] * moves[1]) / total, total

    _, totals = lax.scan(forward, jnp.array([0.5, 0.5]), jnp.exp(log_density - largest))
    factor("y", jnp.sum(jnp.log(totals)) + jnp.sum(largest))


def slopes(d: Arrays) -> None:
    # For two dimensions an inverse Wishart with scale I and 3 degrees of freedom splits into these three.
    first = sample("first", dist.InverseGamma(1, 0.5))
    rest = sample("rest", dist.InverseGamma(1.5, 0.5))
    gain = normal("gain", 0, jnp.sqrt(rest))
    deterministic("Sigma", jnp.array([[first, gain * first], [gain * first, rest + gain**2 * first]]))
    mu, group = normal("mu", 0, 10, 2), d["group"] - 1
    intercept = normal("intercept", mu[0], jnp.sqrt(first), int(d["J"]))
    slope = normal("slope", mu[1] + gain * (intercept - mu[0]), jnp.sqrt(rest))
    deterministic("b", jnp.stack([intercept, slope], axis=1))
    observe_normal(d["y"], intercept[group] + slope[group] * d["x"], sample("sigma", dist.Uniform(0, 10)))
