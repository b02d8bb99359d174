"""Streaming, interrupts, broken streams and extension."""

import signal
import threading
from collections.abc import Callable
from contextlib import ExitStack, closing
from typing import Any

import numpy as np
import pytest
from helpers import COIN, Cutter, assert_mean, assert_same, serve

import hastings
from hastings import Batch, Diagnostics, Sampler
from hastings._private import private_server
from hastings._stream import Stream

LONG: dict[str, Any] = {"sampler": "random-walk", "draws": 300_000, "seed": 1}


@pytest.fixture(scope="module")
def unbroken() -> hastings.Fit:
    return hastings.sample("banana", **LONG)


def once_under_way(monkeypatch: pytest.MonkeyPatch, act: Callable[[], object]) -> None:
    """Do something, once, when every chain has ten draws."""
    take = Stream._take

    def watch(stream: Stream, response: Any) -> Any:
        event = take(stream, response)
        if min(stream._started().counts) >= 10:
            monkeypatch.undo()
            act()
        return event

    monkeypatch.setattr(Stream, "_take", watch)


def test_batches_make_up_the_fit(unbroken: hastings.Fit) -> None:
    run, gathered = hastings.stream("banana", **LONG), np.full((4, 300_000, 2), np.nan)
    for event in run:
        if isinstance(event, Batch):
            gathered[event.chain, event.start : event.start + event.count] = event.draws["x"]
    np.testing.assert_array_equal(gathered, unbroken.draws["x"])
    assert_same(run.fit(), unbroken)
    assert list(run) == []


def test_a_second_loop_goes_on_from_the_first(unbroken: hastings.Fit) -> None:
    run = hastings.stream("banana", **LONG)
    for event in run:
        if isinstance(event, Batch) and event.start > 1000:
            break
    early = run.fit()
    assert early.reason == "interrupted"
    list(run)
    assert_same(run.fit(), unbroken)
    assert sum(map(len, early.by_chain("x"))) < 4 * 300_000


def test_chains_of_unequal_length_can_be_extended_to_an_ess(unbroken: hastings.Fit) -> None:
    run = hastings.stream("banana", **LONG)
    for event in run:
        if isinstance(event, Batch) and event.start > 20_000:
            break
    longer = run.fit().extend(ess=10_000)
    assert longer.reason == "ess"
    shared = min(longer.draws["x"].shape[1], 300_000)
    np.testing.assert_array_equal(longer.draws["x"][:, :shared], unbroken.draws["x"][:, :shared])


def test_an_open_ended_stream_stops_when_told(capsys: pytest.CaptureFixture[str]) -> None:
    with hastings.stream("gamma(3, 1)", open_ended=True, seed=1, diagnostics_every=0.01, progress=True) as run:
        for event in run:
            if isinstance(event, Diagnostics) and event.draws > 20_000:
                assert event.summary()["mean"]["x"] == pytest.approx(3, abs=0.3)
                break
    assert_mean(run.fit(), "x", 3)
    assert run.fit().trustworthy
    *_, last, cleared, _ = capsys.readouterr().err.replace("\r\r", "\r").split("\r")
    assert last.startswith("Sampling: ")
    assert cleared.isspace()


def test_a_stream_need_not_keep_its_draws() -> None:
    run = hastings.stream("normal(0, 1)", draws=50_000, keep=False, seed=1)
    assert sum(event.count for event in run if isinstance(event, Batch)) == 200_000
    assert run._started().rows.size == 0
    with pytest.raises(hastings.HastingsError, match="keep=False"):
        run.fit()


@pytest.mark.filterwarnings("ignore::hastings.HastingsWarning")
def test_an_interrupt_keeps_the_draws(unbroken: hastings.Fit, monkeypatch: pytest.MonkeyPatch) -> None:
    once_under_way(monkeypatch, lambda: signal.raise_signal(signal.SIGINT))
    with pytest.warns(hastings.ConvergenceWarning, match="interrupted"):
        fit = hastings.sample("banana", **LONG)
    draws = fit.draws["x"]
    assert 10 <= draws.shape[1] < 300_000
    np.testing.assert_array_equal(draws, unbroken.draws["x"][:, : draws.shape[1]])
    assert (fit.reason, fit.trustworthy) == ("interrupted", False)
    assert fit.summary()["mean"].tolist() == pytest.approx(draws.mean(axis=(0, 1)))
    assert_same(fit.extend(), unbroken)
    longest = max(map(len, fit.by_chain("x")))
    assert_same(fit.extend(5), hastings.sample("banana", sampler="random-walk", draws=longest + 5, seed=1))


def test_an_interrupt_before_any_draw_is_raised() -> None:
    timer = threading.Timer(0.5, signal.raise_signal, [signal.SIGINT])
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        hastings.sample("banana", sampler="random-walk", warmup=2_000_000_000)
    timer.join()


@pytest.mark.filterwarnings("ignore::hastings.HastingsWarning")  # the server picks the seed
@pytest.mark.parametrize("rule", [{}, {"draws": None, "ess": 30_000}])
def test_a_broken_stream_is_resumed(address: str, rule: dict[str, Any]) -> None:
    options = {name: value for name, value in (LONG | rule).items() if name != "seed"}
    with closing(Cutter(address, [50, 400, 700_000, 1_000_003, 900_000])) as proxy:
        fit = hastings.sample("banana", **options, server=proxy.address)
    assert proxy.cuts == 5
    assert_same(fit, hastings.sample("banana", **options, seed=fit.seed))


def test_the_private_server_is_replaced_if_it_dies(unbroken: hastings.Fit) -> None:
    run, killed = hastings.stream("banana", **LONG), None
    for event in run:
        if isinstance(event, Batch) and not killed:
            killed = private_server.process
            assert killed
            killed.kill()
    assert private_server.process is not killed
    assert_same(run.fit(), unbroken)


def test_giving_up_keeps_the_draws(address: str, unbroken: hastings.Fit, monkeypatch: pytest.MonkeyPatch) -> None:
    with ExitStack() as servers:
        doomed = hastings.Server(servers.enter_context(serve()), patience=0.2)
        once_under_way(monkeypatch, servers.close)
        with pytest.raises(hastings.ServerError) as caught:
            hastings.sample("banana", **LONG, server=doomed)
    assert caught.value.code == "UNAVAILABLE"
    assert caught.value.fit
    assert caught.value.fit.summary()["sd"]["x[1]"] > 0
    assert_same(caught.value.fit.extend(server=address), unbroken)


@pytest.mark.parametrize("sampler", ["auto", "nuts", "slice", "gibbs"])
def test_extending_gives_the_draws_of_a_longer_run(sampler: Any) -> None:
    options: dict[str, Any] = {"sampler": sampler, "seed": 1, "thin": 2, "predictive": "posterior"}
    fit = hastings.sample(COIN, {"heads": 14}, draws=1000, **options)
    before = fit.draws["p"].copy()
    assert_same(fit.extend(300).extend(200), hastings.sample(COIN, {"heads": 14}, draws=1500, **options))
    np.testing.assert_array_equal(fit.draws["p"], before)

    longer = fit.extend(ess=9000)
    assert longer.summary()["ess_bulk"]["p"] >= 9000
    np.testing.assert_array_equal(longer.draws["p"][:, :1000], before)
    with pytest.raises(hastings.InputError, match="how far"):
        fit.extend()


def test_extending_starts_from_the_checkpoints() -> None:
    fit = hastings.sample("normal(0, 1)", seed=1)
    assert [fit._run.checkpoints[chain].draws for chain in (1, 2, 3, 4)] == [1000] * 4
    fit._run.checkpoints[1].state[0] = b"damaged"
    with pytest.raises(hastings.InputError, match="checkpoint"):
        fit.extend(10)


@pytest.mark.filterwarnings("ignore::hastings.ConvergenceWarning")
def test_extending_by_time() -> None:
    fit = hastings.sample("normal(0, 1)", seed=1).extend(time_budget=0.2)
    assert fit.reason == "time"
    assert fit.draws["x"].shape[1] == fit.details.draws >= 1000
    assert fit.summary().loc["x", "mean"] == pytest.approx(fit.draws["x"].mean(), abs=1e-12)


def test_a_run_that_sends_no_draws_is_extended_from_its_longest_chain() -> None:
    fit = hastings.sample("normal(0, 1)", summarise="x", seed=1).extend(time_budget=0.05)
    longest = max(chain.draws for chain in fit.details.status)
    assert [chain.draws for chain in fit.extend(10).details.status] == [longest + 10] * 4


def test_draws_before_a_refusal_are_void() -> None:
    # This envelope lies below the target only far out in the tail.
    low = Sampler("rejection", proposal="normal(0, 0.95)", envelope_constant=3)
    run = hastings.stream("normal(0, 1)", sampler=low, draws=10_000_000, seed=1)
    with pytest.raises(hastings.InputError, match="envelope"):
        list(run)
    with pytest.raises(hastings.HastingsError):
        run.fit()
