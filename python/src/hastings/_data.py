"""Python values as the arrays that a model takes."""

import difflib
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeAlias, TypeGuard

import numpy as np
import pandas as pd

from hastings._doubles import Floats, pack
from hastings._errors import InputError
from hastings.v1.target_pb2 import Array


class Frame(Protocol):
    """A data frame, of pandas or Polars."""

    @property
    def columns(self) -> Any: ...
    def __getitem__(self, name: Any, /) -> Any: ...


_NUMBER = re.compile(r"\s*[-+]?(\d+[.,]?\d*|\.\d+)([eE][-+]?\d+)?\s*")

Source: TypeAlias = Mapping[str, Any] | Frame
Data: TypeAlias = Source | Sequence[Source]


@dataclass
class Inputs:
    """The caller's data."""

    arrays: dict[str, Floats] = field(default_factory=dict)
    levels: dict[str, list[Any]] = field(default_factory=dict)
    """The categories of each coded array, and the column names of each matrix that was a data frame."""

    def add(self, name: str, value: Any) -> None:
        if name in self.arrays:
            raise InputError(f"data: {name} is given twice")
        self.arrays[name], levels = convert(f"data: {name}", value)
        if levels is not None:
            self.levels[name] = levels


def read_data(data: Data | None, words: Callable[[], set[str]], dimensions: set[str]) -> Inputs:
    """Convert the data. A frame's columns are left out unless they are among the model's words, if it has any.

    Those that name dimensions still give their levels.
    """
    inputs = Inputs()
    spare: dict[str, Any] = {}
    for source in _sources(data):
        if isinstance(source, Mapping):
            for name, value in source.items():
                inputs.add(str(name), value)
            continue
        for column in source.columns:
            name = re.sub(r"[^\w.]", ".", str(column))
            if not words() or name in words():
                inputs.add(name, _column(source, column))
            else:
                spare[name] = source[column]
    if spare:
        _salvage(inputs, spare, words(), dimensions)
    return inputs


def _salvage(inputs: Inputs, spare: dict[str, Any], words: set[str], dimensions: set[str]) -> None:
    """Take levels from unused columns, and keep those that may be misnamed, for the server to point out."""
    lacking = [word.lower() for word in words - inputs.arrays.keys()]
    none_used = not inputs.arrays
    for name in spare.keys() - inputs.arrays.keys():
        if name in dimensions:
            if levels := convert(f"data: {name}", spare[name])[1]:
                inputs.levels[name] = levels
        elif none_used or difflib.get_close_matches(name.lower(), lacking, cutoff=0.85):
            with suppress(InputError):
                inputs.add(name, spare[name])


def _sources(data: Data | None) -> Iterator[Source]:
    for source in data if isinstance(data, list | tuple) else [] if data is None else [data]:
        if not isinstance(source, Mapping) and not _is_frame(source):
            raise InputError(f"data must be a dict, a data frame or a list of them, not {type(source).__name__}")
        yield source


def _is_frame(value: object) -> TypeGuard[Frame]:
    return hasattr(type(value), "columns")


def _column(frame: Frame, name: Any) -> Any:
    column = frame[name]
    if _is_frame(column):
        raise InputError(f"data: the frame has more than one column called {name}")
    return column


def convert(where: str, value: Any) -> tuple[Floats, list[Any] | None]:
    """Return a copy as doubles, with NaN for what is missing, and its levels if it has any."""
    if _is_frame(value):
        columns = [convert(f"{where}, column {name}", _column(value, name)) for name in value.columns]
        for name, (_, levels) in zip(value.columns, columns, strict=True):
            if levels is not None:
                raise InputError(f"{where}: column {name} holds categories, but a matrix needs numbers")
        return np.column_stack([column for column, _ in columns]), list(value.columns)
    if isinstance(value, str):
        raise InputError(f"{where} is the text {value!r}, not a number or an array")
    dtype = getattr(value, "dtype", None)
    if isinstance(dtype, pd.CategoricalDtype):
        return _code(pd.Categorical(value))
    if type(dtype).__name__ == "Enum":  # this and the next are Polars's
        return _code(pd.Categorical(value.to_list(), categories=value.dtype.categories.to_list()))
    if type(dtype).__name__ == "Categorical":
        return _code_text(value.to_list(), set(value.drop_nulls().unique()))

    array = _as_array(where, value)
    if array.dtype.kind in "biuf":
        return np.ma.filled(array.astype(np.float64), np.nan), None
    if array.dtype.kind not in "OUT":
        raise InputError(f"{where} holds {array.dtype}, but a model takes numbers, text and categories")
    cells = np.ma.getdata(array).astype(object).ravel()
    missing = pd.isna(cells) | np.ma.getmaskarray(array).ravel()
    missing |= np.array([cell is np.ma.masked for cell in cells], dtype=bool)
    cells[missing] = np.nan
    if any(isinstance(cell, str) for cell in cells):
        distinct = set(cells[~missing])
        _check_text(where, distinct)
        codes, levels = _code_text(cells, distinct)
        return codes.reshape(array.shape), levels
    try:
        return cells.astype(np.float64).reshape(array.shape), None
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{where} is not an array of numbers: {error}") from None


def _as_array(where: str, value: Any) -> Any:
    if not isinstance(value, list | tuple):
        return np.asanyarray(value)
    # Left to itself, NumPy would turn numbers among text into text, and drop the masks of rows.
    if not any(isinstance(item, list | tuple | np.ndarray) for item in value):
        return np.array(value, dtype=object)
    rows = [_as_array(where, row) for row in value]
    if (other := next((row.shape for row in rows if row.shape != rows[0].shape), None)) is not None:
        raise InputError(f"{where} has rows of shapes {rows[0].shape} and {other}; pad the shorter with NaN")
    return np.ma.stack([row.astype(object) for row in rows])


def _check_text(where: str, distinct: set[Any]) -> None:
    for cell in distinct:
        if not isinstance(cell, str):
            text = min(cell for cell in distinct if isinstance(cell, str))
            raise InputError(f"{where} mixes text, such as {text!r}, with other values, such as {cell!r}")
    for cell in sorted(distinct):
        # One stray mark in a file makes pandas read a whole column of measurements as text.
        if _NUMBER.fullmatch(cell):
            raise InputError(f"{where} is text, but its value {cell!r} is a number: make it numeric, or categorical")


def _code_text(cells: Any, distinct: set[str]) -> tuple[Floats, list[Any]]:
    """Code text in the order that the command gives to that of a CSV file."""
    levels = sorted(sorted(map(str, distinct), reverse=True), key=str.lower)
    return _code(pd.Categorical(cells, categories=levels))


def _code(values: pd.Categorical) -> tuple[Floats, list[Any]]:
    return np.where(values.codes < 0, np.nan, values.codes + 1.0), values.categories.tolist()


def fill_array(message: Array, values: Floats) -> None:
    """Put an array in its message."""
    message.dims.extend(values.shape)
    pack(message, values)
