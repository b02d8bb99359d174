"""Targets, options and results, against closed forms."""

import dataclasses
import math
import pickle
import re
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from helpers import COIN, ROOT, assert_mean, assert_same

import hastings
from hastings import Sampler
from hastings._options import fill_request
from hastings.v1 import sampler_pb2
from hastings.v1.request_pb2 import SampleRequest

PAIR = "model { a ~ dnorm(1, 1); b ~ dnorm(a, 1); y ~ dnorm(b, 1) }"  # given y = 4, the means are 2 and 3


def test_conjugate_model() -> None:
    fit = hastings.sample(COIN, {"heads": 14}, seed=1, ess=4000, quantiles=[0.025, 0.5], estimate="max(p, 0) > 0.5")
    assert_mean(fit, "p", 15 / 22)
    assert (fit.seed, fit.reason, fit.trustworthy, fit.warnings) == (1, "ess", True, [])
    table, draws = fit.summary(), fit["p"]
    assert table["ess_bulk"]["p"] >= 4000
    assert [table[name]["p"] for name in ("mean", "sd", "2.5%", "50%")] == pytest.approx(
        [draws.mean(), draws.std(ddof=1), *np.quantile(draws, [0.025, 0.5])]
    )
    assert table["mean"]["max(p, 0) > 0.5"] == pytest.approx((draws > 0.5).mean())


def test_a_model_is_text_or_a_path(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    expected = hastings.sample(COIN + "#" * 5000, {"heads": 14}, seed=1)
    monkeypatch.chdir(tmp_path)
    Path("coin").write_bytes(b"# caf\xe9\n" + COIN.encode())
    for model in ("coin", Path("coin"), str(tmp_path / "coin")):
        assert_same(hastings.sample(model, {"heads": 14}, seed=1), expected)
    with pytest.raises(FileNotFoundError, match=r"coin\.bug"):
        hastings.sample("coin.bug")


def test_families_and_the_catalogue() -> None:
    assert_mean(hastings.sample("gamma(shape=3, rate=2)", seed=1), "x", 1.5)
    assert_mean(hastings.sample(hastings.family("normal", mean=0, sd=1, lower=0, upper=np.inf), seed=1), "x", 0.797885)
    mixture = hastings.family("mixture", "normal(0, 1)", "normal(5, 1)", weights=[0.3, 0.7])
    assert_mean(hastings.sample(mixture, seed=1), "x", 3.5)
    normal = hastings.family("multivariate_normal", mean=[1, 2], covariance=np.array([[1, 0.5], [0.5, 1]]))
    assert_mean(hastings.sample(normal, seed=1), "x[2]", 2)
    assert_mean(hastings.sample("conversion", {"trials": [8, 8], "successes": [1, 5]}, seed=1), "rate[2]", 0.6)
    assert hastings.targets().loc["gamma", "parameters"] == "shape, rate"


@pytest.mark.filterwarnings("ignore::hastings.HastingsWarning")  # a seed can be unlucky
def test_the_seed_that_the_server_picks_repeats_the_run() -> None:
    fit = hastings.sample("normal(0, 1)", draws=5000)
    assert_same(hastings.sample("normal(0, 1)", draws=5000, seed=fit.seed), fit)


@pytest.mark.parametrize(
    "sampler",
    [
        "slice",
        Sampler("nuts", metric="low-rank", max_tree_depth=6, target_acceptance=0.9),
        Sampler("random-walk", proposal="normal(0, 0.1)", tune=True, transform=True),
        Sampler("metropolis-hastings", proposal="normal(0, 2)", form="autoregressive", centre=3, matrix=[[-0.5]]),
        Sampler("rejection", proposal="exponential(0.3)", envelope_constant=3),
    ],
)
def test_samplers(sampler: Any) -> None:
    assert_mean(hastings.sample("gamma(3, 1)", sampler=sampler, ess=2000, seed=1), "x", 3)


@pytest.mark.parametrize("blocks", [["a", ["b"]], {"a": "slice", "b": Sampler("random-walk")}, "a, b"])
def test_gibbs_blocks(blocks: Any) -> None:
    fit = hastings.sample(PAIR, {"y": 4}, sampler="gibbs", blocks=blocks, random_scan=True, ess=2000, seed=1)
    assert_mean(fit, "a", 2)
    assert_mean(fit, "b", 3)


def test_every_setting_of_the_api_is_reachable() -> None:
    settings = {setting.name for setting in dataclasses.fields(Sampler)}
    assert settings == set(sampler_pb2.Sampler.DESCRIPTOR.fields_by_name)

    request = SampleRequest()
    options: dict[str, Any] = dict.fromkeys(hastings.Options.__annotations__, 1)
    options |= dict.fromkeys(["monitor", "summarise", "estimate", "marginal", "ess_of", "without", "blocks"], "a")
    fill_request(request, options | {"predictive": "prior", "sampler": "nuts", "inits": {"a": 1}})
    unset = set(request.DESCRIPTOR.fields_by_name) - {field.name for field, _ in request.ListFields()}
    assert unset == {"target", "checkpoint_every", "final_checkpoints", "resume", "received", "part"}


@pytest.mark.filterwarnings("ignore:Convergence cannot be judged")
def test_starts() -> None:
    def first(inits: Any) -> Any:
        still = Sampler("random-walk", proposal="normal(0, 1e-9)")
        fit = hastings.sample("normal(0, 1)", sampler=still, inits=inits, warmup=0, draws=1, seed=1)
        return fit.draws["x"][:, 0].round(6).tolist()

    counter = iter(range(9))
    assert first({"x": 2}) == [2, 2, 2, 2]
    assert first([{"x": 1}, {"x": -1}]) == [1, -1]
    assert first(lambda: {"x": next(counter)}) == [0, 1, 2, 3]


@pytest.mark.filterwarnings("ignore:WAIC")
def test_marginals_criteria_and_summaries_without_draws() -> None:
    fit = hastings.sample(COIN, {"heads": 14}, summarise="p", marginal="p", marginal_grid=[0.5], criteria=True, seed=1)
    assert list(fit.draws) == []
    assert fit.summary()["mean"]["p"] == pytest.approx(15 / 22, abs=0.01)
    assert fit.marginals["p"]["density"][0.5] == pytest.approx(21 * math.comb(20, 14) / 2**20, rel=1e-3)
    assert fit.details.criteria.dic > 0
    assert fit.extend(500).details.draws == 1500


def test_events_that_span_messages() -> None:
    model = "model { s ~ dnorm(0, 1); for (i in 1:300000) { v[i] <- s + i } }"
    with pytest.warns(hastings.HastingsWarning, match="cannot be judged"):
        fit = hastings.sample(model, monitor="s, v", chains=1, draws=2, seed=1)
    np.testing.assert_array_equal(fit.draws["v"], fit.draws["s"][..., None] + np.arange(1, 300001))
    assert len(fit.summary()) == 300001


def test_a_fit_is_read_only_and_can_be_pickled(address: str) -> None:
    server = hastings.Server(address, token="a-secret-of-some-length")
    fit = hastings.sample("correlated_normal", seed=1, draws=3000, server=server)
    saved = pickle.dumps(fit)
    assert b"a-secret" not in saved
    assert_same(pickle.loads(saved).extend(100), fit.extend(100))
    for copy in (fit, pickle.loads(saved)):
        with pytest.raises(ValueError, match="read-only"):
            copy.draws["x"][0, 0, 0] = 0


def test_inspect() -> None:
    plan = hastings.inspect(PAIR, {"y": 4})
    assert (plan.shapes["a"], plan.kinds["a"], plan.kinds["y"]) == ((), "unknown", "observed")
    assert re.match(r"Unknown: +a, b\n", repr(plan))


def test_a_fault_in_the_model_gives_its_line(tmp_path: Path) -> None:
    (tmp_path / "bad.bug").write_text("model {\n  x ~ dnorm(0, 1)\n  y ~ dnrom(x, 1)\n}")
    with pytest.raises(hastings.ModelError, match="did you mean dnorm") as caught:
        hastings.sample(tmp_path / "bad.bug")
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.source, error.line, error.column) == (str(tmp_path / "bad.bug"), 3, 7)
    assert "y ~ dnrom(x, 1)" in str(error)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"monitors": "x"}, TypeError, "did you mean 'monitor'"),
        ({"n_iter": 5}, TypeError, "did you mean 'draws'"),
        ({"proposal": "normal(0, 1)"}, TypeError, "hastings.Sampler"),
        ({"monitor": "z"}, hastings.InputError, "z"),
        ({"draws": -1}, hastings.InputError, "draws: .* not -1"),
        ({"draws": 0}, hastings.InputError, "draws"),
        ({"draws": 1.5}, hastings.InputError, "draws: .* not 1.5"),
        ({"seed": np.nan}, hastings.InputError, "seed: .* not nan"),
        ({"seed": 2**64}, hastings.InputError, "seed"),
        ({"trace": "no"}, hastings.InputError, "trace: must be True or False"),
        ({"time_budget": "2m"}, hastings.InputError, "time_budget: must be a number of seconds"),
        ({"sampler": "hmc"}, hastings.InputError, "'hmc' is not one of 'auto', .*'nuts'"),
        ({"sampler": Sampler("slice", metric="dense")}, hastings.InputError, "metric"),
        ({"inits": [1.0]}, hastings.InputError, "inits: must be a dict"),
        ({"dims": ["x"]}, hastings.InputError, "dims must be a dict"),
        ({"server": 50051}, hastings.InputError, "host:port"),
        ({"chains": 100_000}, hastings.LimitError, "max-chains"),
    ],
)
def test_bad_options(options: Any, error: type[Exception], message: str) -> None:
    with pytest.raises(error, match=message):
        hastings.sample("normal(0, 1)", **options)


def test_warnings_point_at_the_caller() -> None:
    crawl = Sampler("random-walk", proposal="normal(0, 0.0001)")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        fit = hastings.sample(COIN, {"heads": 14, "tails": 6}, sampler=crawl, seed=1)
    assert {w.filename for w in caught} == {__file__}
    assert (caught[0].category, "tails" in str(caught[0].message)) == (hastings.HastingsWarning, True)
    assert caught[1].category == hastings.ConvergenceWarning
    assert [str(w.message) for w in caught[1:]] == fit.warnings
    assert not fit.trustworthy
    assert fit.warnings[0] in repr(fit)


def test_the_examples_in_the_manual(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(ROOT)
    monkeypatch.setenv("MPLBACKEND", "agg")
    examples = re.findall(r"```python\n(.*?)```", Path("docs/python.md").read_text(), re.DOTALL)
    assert len(examples) > 3
    scope: dict[str, Any] = {}
    for example in examples:
        if "hastings.Server(" not in example:
            exec(example, scope)
