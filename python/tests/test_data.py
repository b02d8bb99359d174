"""Data on their way in, and indices and labels on their way out."""

import datetime
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pytest
from helpers import assert_mean, serve

import hastings
from hastings import _calls
from hastings._api import _prepare
from hastings._data import convert

# Each element is observed, or else drawn tightly about the number that its indices spell.
GRID = """model {
  for (i in 1:2) { for (j in 1:3) {
    y[i, j] ~ dnorm(10 * i + j, 1e4)
    for (k in 1:4) { z[i, j, k] ~ dnorm(100 * i + 10 * j + k, 1e4) }
  } }
}"""
Y = np.array([[11.0, 12, 13], [21, 22, 23]])
Z = 10 * Y[:, :, None] + np.arange(1, 5)

# Given n outcomes with sum s, a group's mean is s / (n + 1).
GROUPS = """model {
  for (g in 1:3) { alpha[g] ~ dnorm(0, 1) }
  for (i in 1:length(y)) { y[i] ~ dnorm(alpha[county[i]], 1) }
}"""
COUNTIES = ["Kent", "avon", "Devon", "Kent", "Kent"]
OUTCOMES = [8.0, 2.0, -4.0, 12.0, None]


def with_holes(values: Any, holes: list[tuple[int, ...]], form: str) -> Any:
    mask = np.zeros(values.shape, dtype=bool)
    mask[tuple(np.transpose(holes))] = True
    masked = np.ma.array(values.astype(int), mask=mask)
    return {
        "nan": np.where(mask, np.nan, values),
        "by column": np.asfortranarray(np.where(mask, np.nan, values)).astype(">f4"),
        "masked": masked,
        "masked rows": list(masked),
        "none": masked.tolist(),
    }[form]


@pytest.mark.parametrize("form", ["nan", "by column", "masked", "masked rows", "none"])
def test_arrays_with_missing_values_keep_their_indices(form: str) -> None:
    data = {"y": with_holes(Y, [(0, 2)], form), "z": with_holes(Z, [(0, 1, 2), (1, 0, 3)], form)}
    fit = hastings.sample(GRID, data, monitor=["z", "y"], seed=1)
    for name, expected, holes in (("y", Y, [[0, 2]]), ("z", Z, [[0, 1, 2], [1, 0, 3]])):
        draws = fit.draws[name]
        assert draws.shape == (4, 1000, *expected.shape)
        assert np.abs(draws - expected).max() < 0.1
        assert np.argwhere(draws.std(axis=(0, 1)) > 0).tolist() == holes

    unknowns = hastings.sample(GRID, data, seed=1)
    assert set(unknowns.summary().index) == {"y[1,3]", "z[1,2,3]", "z[2,1,4]"}
    assert np.argwhere(np.isfinite(unknowns.draws["z"][0, 0])).tolist() == [[0, 1, 2], [1, 0, 3]]
    assert_mean(unknowns, "z[2,1,4]", 214)


def test_elements_come_in_place_whatever_the_order_asked() -> None:
    fit = hastings.sample(GRID, monitor="y[2,], z[1,1,1], y[1,3], y[1,1:2], ", seed=1)
    assert np.abs(fit.draws["y"] - Y).max() < 0.1
    assert "y[2,1]" in fit.draws
    np.testing.assert_array_equal(fit.draws["y[2, 1]"], fit.draws["y"][:, :, 1, 0])
    with pytest.raises(KeyError, match="did you mean 'y"):
        fit.draws["y[2,4]"]


@pytest.mark.parametrize(
    ("frame", "order"),
    [
        (pd.DataFrame({"county": COUNTIES, "y": OUTCOMES, "day": pd.Timestamp(0)}), ["avon", "Devon", "Kent"]),
        (pd.DataFrame({"county": COUNTIES, "y": OUTCOMES}).convert_dtypes(), ["avon", "Devon", "Kent"]),
        (
            pd.DataFrame(
                {"county": pd.Categorical(COUNTIES, ["Kent", "avon", "Devon"]), "y": OUTCOMES}, [9, 7, 5, 3, 1]
            ),
            ["Kent", "avon", "Devon"],
        ),
        (pl.DataFrame({"county": COUNTIES, "y": OUTCOMES}), ["avon", "Devon", "Kent"]),
        (pl.DataFrame({"county": pl.Series(COUNTIES, dtype=pl.Categorical), "y": OUTCOMES}), ["avon", "Devon", "Kent"]),
        (
            pl.DataFrame({"county": pl.Series(COUNTIES, dtype=pl.Enum(["Kent", "avon", "Devon"])), "y": OUTCOMES}),
            ["Kent", "avon", "Devon"],
        ),
        ([pd.DataFrame({"y": OUTCOMES}), {"county": np.array(COUNTIES)}], ["avon", "Devon", "Kent"]),
    ],
)
def test_levels_label_the_results(frame: Any, order: list[str]) -> None:
    fit = hastings.sample(GROUPS, frame, dims={"alpha": "county"}, monitor="alpha", seed=1)
    assert list(fit.summary().index) == [f"alpha[{county}]" for county in order]
    for county, mean in {"Kent": 20 / 3, "avon": 1, "Devon": -2}.items():
        assert_mean(fit, f"alpha[{county}]", mean)
        np.testing.assert_array_equal(fit.draws[f"alpha[{county}]"], fit.draws["alpha"][..., order.index(county)])


def test_a_frame_is_a_matrix_whose_columns_label_a_dimension() -> None:
    rng = np.random.default_rng(1)
    x = pd.DataFrame(rng.normal(size=(400, 2)), columns=["rain", "age"])
    y = 3 * x["rain"] - x["age"] + rng.normal(0, 0.1, 400)
    frame = pd.DataFrame({"y": y, "notes": "unused"})
    fit = hastings.sample("linear_regression", [frame, {"X": x}], dims={"beta": "X"}, ess=400, seed=1)
    assert fit.summary()["mean"][["beta[rain]", "beta[age]"]].tolist() == pytest.approx([3, -1], abs=0.03)


@pytest.mark.parametrize("column", ["Height", "heigt", "tallness"])
def test_a_misspelt_column_is_not_dropped_in_silence(column: str) -> None:
    used = {} if column == "tallness" else {"m": [0, 0]}
    model = "model { for (i in 1:2) { height[i] ~ dnorm(%s, 1) } }" % ("m[i]" if used else "0")
    with pytest.raises((hastings.ModelError, hastings.HastingsWarning), match=column):
        hastings.inspect(model, pd.DataFrame({column: [1, 2]} | used))


SECRET = 1234.5
PRIVATE = {"salary": [SECRET] * 3, "Y": [SECRET] * 3}
LINE = {"y": [1.0, 3, 2], "X": [1.0, 2, 4]}
COMMENTED = "# by salary\rmodel { /* not\n Y # */ for (i in 1:3) { y[i] ~ dnorm(größe.2_b[i], 1) } }"


def sent(model: Any, data: Any, server: hastings.Server | None = None) -> set[str]:
    """Return the arrays whose values are in the request, having checked that no call holds the secret."""
    ask = _calls.ask

    def spy(server: Any, method: str, request: Any, response: Any) -> Any:
        assert np.array(SECRET, "<f8").tobytes() not in request.SerializeToString()
        return ask(server, method, request, response)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_calls, "ask", spy)
        arrays = _prepare(model, data, {}, server).request.target.data
    return {name for name in arrays if not np.isnan(arrays[name].values).all()}


@pytest.mark.parametrize("form", [dict, pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize(
    ("model", "used"),
    [
        (COMMENTED, {"y": [1, 2, 3], "größe.2_b": [1, 2, 3]}),
        (COMMENTED, {"größe.2_b": [1, 2, 3]}),
        (COMMENTED, {}),
        ("linear_regression", LINE),
        ("linear_regression", {"X": LINE["X"]}),
        ("conversion(prior_failures=2)", {}),
        ("banana", {}),
        ("normal(0, 1)", {}),
    ],
)
def test_only_the_values_that_a_target_names_are_sent(model: str, used: dict[str, Any], form: Any) -> None:
    assert sent(model, form(used | PRIVATE)) == used.keys()


def test_an_entry_gets_the_data_that_it_names_but_does_not_declare(tmp_path: Path) -> None:
    assert sent("linear_regression", LINE | PRIVATE | {"sigma": 1}) == {"y", "X", "sigma"}
    path = tmp_path / "own.bug"
    path.write_text("model { m ~ dnorm(m0, 1); z ~ dnorm(m, 1); for (i in 1:length(y)) { y[i] ~ dnorm(m, w[i]) } }")
    used = {"m0": 1, "z": 2, "y": [1, 2], "w": [3, 4]}
    assert sent(path, used | PRIVATE) == used.keys()
    with serve("--models", tmp_path) as address:
        assert sent("own", used | PRIVATE, hastings.Server(address)) == used.keys()
        with pytest.raises(hastings.ModelError, match="did you mean W"):
            hastings.inspect("own", {name.replace("w", "W"): value for name, value in used.items()}, server=address)


def test_withheld_data_get_their_hints_and_change_no_draw() -> None:
    model = "model { m ~ dnorm(0, 1); for (i in 1:3) { y[i] ~ dnorm(m, 1) } }"
    with pytest.raises(hastings.ModelError, match="y is not observed, and the data have Y"):
        hastings.sample(model, PRIVATE)
    with pytest.raises(hastings.InputError, match=r"needs y .* hold only X, Y, salary"):
        hastings.sample("linear_regression", PRIVATE | {"X": LINE["X"]})
    used = {"y": LINE["y"]}
    with pytest.warns(hastings.HastingsWarning, match="does not use these data: Y and salary"):
        fit = hastings.sample(model, used | PRIVATE, seed=1).extend(draws=500)
    np.testing.assert_array_equal(fit["m"], hastings.sample(model, used, seed=1).extend(draws=500)["m"])


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (True, 1.0),
        (None, np.nan),
        (range(2), [0.0, 1]),
        ([7], [7.0]),
        ([], np.empty(0)),
        ([np.ma.masked, 1], [np.nan, 1]),
        (pd.Series([True, None], dtype="boolean"), [1, np.nan]),
        (pd.Series([3, None], dtype="Int64"), [3, np.nan]),
        (pd.Series([30, None, 10], dtype="category"), [2, np.nan, 1]),
        (pl.Series([True, None]), [1, np.nan]),
        ([["b", None], ["A", "a"]], [[3, np.nan], [2, 1]]),
    ],
)
def test_conversion(value: Any, expected: Any) -> None:
    np.testing.assert_array_equal(convert("v", value)[0], np.array(expected), strict=True)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"y": [1, "2,5"]}, "y mixes text, such as '2,5', with other values, such as 1"),
        ({"y": pd.Series(["1.5", "2", "?"])}, "y is text, but .* '1.5' is a number"),
        ({"y": "data.csv"}, "y is the text 'data.csv'"),
        ({"y": [[1, 2], [3]]}, r"y has rows of shapes \(2,\) and \(1,\)"),
        ({"y": [[1, 2], 3]}, r"y has rows of shapes \(2,\) and \(\)"),
        ({"y": np.array([1j])}, "y holds complex"),
        ({"y": [datetime.date(2000, 1, 1)]}, "y is not an array of numbers"),
        (pd.DataFrame({"y": [pd.Timestamp(0)]}), "y holds datetime"),
        (pd.DataFrame([[1, 2]], columns=["y", "y"]), "more than one column called y"),
        ({"y": pd.DataFrame({"a": ["text"]})}, "column a holds categories"),
        ([{"y": 1}, {"y": 2}], "y is given twice"),
        ("data.csv", "must be a dict, a data frame or a list of them, not str"),
    ],
)
def test_bad_data(data: Any, message: str) -> None:
    with pytest.raises(hastings.InputError, match=message):
        hastings.sample(GROUPS, data)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"dims": {"alpah": "county"}}, "did you mean 'alpha'"),
        ({"dims": {"alpha": ["county", "year"]}}, r"alpha has shape \(3,\)"),
        ({"dims": {"y": "county"}}, "y has length 5 along 'county', which has 3"),
        ({"dims": {"alpha": "g"}, "coords": {"g": ["a", "b", "a"]}}, "not all different"),
        ({"coords": {"g": [1, 2, 3]}}, "no variable a dimension called 'g'"),
    ],
)
def test_bad_labels(options: Any, message: str) -> None:
    with pytest.raises(hastings.InputError, match=message):
        hastings.sample(GROUPS, {"county": COUNTIES, "y": OUTCOMES}, **options)
