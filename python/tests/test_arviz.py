"""The groups that ArviZ reads."""

import arviz
import matplotlib
import numpy as np
import pytest

import hastings

matplotlib.use("agg")
OLD = arviz.__version__.startswith("0.")

MODEL = """model {
  mu ~ dnorm(0, 1)
  for (i in 1:length(y)) { y[i] ~ dnorm(mu + x[i], 1) }
}"""
X = np.linspace(0, 5, 30)
Y = X + np.random.default_rng(1).normal(0.5, 1, 30)


@pytest.mark.parametrize("missing", [[], [2, 7]])
def test_loo_matches_its_closed_form(missing: list[int]) -> None:
    y = Y.copy()
    y[missing] = np.nan
    data = hastings.sample(MODEL, {"y": y, "x": X}, log_likelihood=True, predictive="posterior", seed=1).to_arviz()

    # Without outcome i, mu is normal with precision n, and so the outcome's variance is 1 + 1/n.
    residuals = np.delete(y - X, missing)
    n = len(residuals)
    errors, variance = residuals - (residuals.sum() - residuals) / n, 1 + 1 / n
    exact = -0.5 * (np.log(2 * np.pi * variance) + errors**2 / variance)
    loo = arviz.loo(data, pointwise=True)
    np.testing.assert_allclose(loo.loo_i if OLD else loo.elpd_i, exact, atol=0.04)

    observed, replicates = data.observed_data["y"], data.posterior_predictive["y"]
    np.testing.assert_array_equal(observed, np.delete(y, missing))
    assert replicates.dims == data.log_likelihood["y"].dims == ("chain", "draw", *observed.dims)
    expected = np.delete(X, missing) + residuals.sum() / (n + 1)
    np.testing.assert_allclose(replicates.mean(("chain", "draw")), expected, atol=0.08)
    np.testing.assert_array_equal(data.constant_data["x"], X)
    if OLD:
        arviz.plot_ppc(data, num_pp_samples=5)
    else:
        arviz.plot_ppc_dist(data, num_samples=5)


def test_the_prior_has_groups_of_its_own() -> None:
    data = hastings.sample(MODEL, {"y": Y, "x": X}, predictive="prior", seed=1).to_arviz()
    assert not hasattr(data, "posterior")
    assert abs(data.prior["mu"].mean()) < 0.08
    np.testing.assert_allclose(data.prior_predictive["y"].mean(("chain", "draw")), X, atol=0.11)
    np.testing.assert_array_equal(data.observed_data["y"], Y)


def test_dimensions_carry_labels() -> None:
    model = """model {
      for (i in 1:2) { for (j in 1:2) { for (k in 1:3) { a[i, j, k] ~ dnorm(100 * i + 10 * g[j] + k, 1e4) } } }
    }"""
    data = hastings.sample(model, {"g": ["u", "v"]}, dims={"a": ["g", "g", None]}, seed=1).to_arviz()
    assert data.posterior["a"].sel(g="v", g_1="u", a_dim_2=3).mean() == pytest.approx(213, abs=0.01)


def test_divergences_and_traces() -> None:
    with pytest.warns(hastings.HastingsWarning):
        fit = hastings.sample("funnel", sampler=hastings.Sampler("nuts", target_acceptance=0.5), trace=True, seed=1)
    statistics = fit.to_arviz().sample_stats
    assert statistics["diverging"].sum() == sum(chain.nuts.divergent for chain in fit.details.status) > 0
    np.testing.assert_array_equal(statistics["diverging"], fit.draws[".divergent"])
    assert {"lp", "energy", "tree_depth", "acceptance_rate"} <= set(statistics.data_vars)
