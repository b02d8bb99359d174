"""The way from the columns of a draw to labelled arrays."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hastings._doubles import Floats
from hastings._errors import InputError, hint
from hastings.v1 import stream_pb2
from hastings.v1.target_pb2 import VariableKind

# What the names of columns add to those of their variables.
LOG_LIKELIHOOD, REPLICATE, CANDIDATE = "log_lik.", "rep.", ".candidate."
_PREFIXES: dict[int, str] = {
    stream_pb2.COLUMN_ROLE_LOG_LIKELIHOOD: LOG_LIKELIHOOD,
    stream_pb2.COLUMN_ROLE_PREDICTED: REPLICATE,
    stream_pb2.COLUMN_ROLE_TRACE: CANDIDATE,
}
_ELEMENT = re.compile(r"([\w.]+)\[([\d,]+)\]")


def _split(name: str) -> tuple[str, tuple[int, ...]]:
    """Part "a[1,2]" into "a" and (0, 1)."""
    element = _ELEMENT.fullmatch(name)
    return (element[1], tuple(int(i) - 1 for i in element[2].split(","))) if element else (name, ())


def _axes(given: str | Sequence[str | None]) -> list[str | None]:
    return [given] if isinstance(given, str) else list(given)


def dimension_names(dims: Mapping[str, str | Sequence[str | None]]) -> set[str]:
    """Return the names that the `dims` option gives to dimensions."""
    return {axis for given in dims.values() for axis in _axes(given) if axis}


class Labels:
    """The names of variables' dimensions, and the labels along them."""

    def __init__(
        self,
        dims: Mapping[str, str | Sequence[str | None]],
        coords: Mapping[str, Iterable[Any]],
        levels: Mapping[str, list[Any]],
    ) -> None:
        self.dims = {name: _axes(given) for name, given in dims.items()}
        self.coords = dict(levels) | {name: list(labels) for name, labels in coords.items()}
        used = dimension_names(dims)
        for name in coords:
            if name not in used:
                raise InputError(f"coords: dims gives no variable a dimension called {name!r}{hint(name, used)}")
        for name in used & self.coords.keys():
            if len(set(map(str, self.coords[name]))) < len(self.coords[name]):
                raise InputError(f"coords: the labels of {name!r} are not all different")

    def check(self, shapes: Mapping[str, tuple[int, ...]]) -> None:
        """Refuse dimensions that do not fit the target's variables."""
        lengths = {name: len(labels) for name, labels in self.coords.items()}
        for name, axes in self.dims.items():
            if name not in shapes:
                raise InputError(f"dims: the target has no variable {name!r}{hint(name, shapes)}")
            if len(axes) != len(shapes[name]):
                raise InputError(f"dims: {name} has shape {shapes[name]}, but its dimensions are given as {axes}")
            for axis, length in zip(axes, shapes[name], strict=True):
                if axis and lengths.setdefault(axis, length) != length:
                    raise InputError(f"dims: {name} has length {length} along {axis!r}, which has {lengths[axis]}")

    def index(self, variable: str, index: Sequence[int]) -> str:
        """Write an index, from 0, with labels where there are any, and otherwise from 1."""
        axes = self.dims.get(variable, [None] * len(index))
        return ",".join(
            str(self.coords[axis][i] if axis in self.coords else i + 1) for axis, i in zip(axes, index, strict=True)
        )

    def element(self, name: str, prefix: str = "") -> str:
        """Turn "alpha[3]" into "alpha[Kent]"."""
        variable, index = _split(name.removeprefix(prefix))
        return f"{prefix}{variable}[{self.index(variable, index)}]" if index and variable in self.dims else name

    def text(self, sentence: str) -> str:
        """Label the elements that a sentence names."""
        return _ELEMENT.sub(lambda element: self.element(element[0]), sentence)


@dataclass
class Field:
    """The columns that hold one variable, or some of its elements."""

    prefix: str
    variable: str
    role: int
    shape: tuple[int, ...]
    columns: NDArray[np.intp]
    offsets: NDArray[np.intp]
    """The place of each column in the variable, by row. They ascend."""

    @property
    def whole(self) -> bool:
        return len(self.offsets) == math.prod(self.shape)

    def elements(self, rows: Floats) -> Floats:
        """Return the field's columns of some draws, as a view if they lie side by side."""
        if np.all(np.diff(self.columns) == 1):
            return rows[..., self.columns[0] : self.columns[-1] + 1]
        return rows[..., self.columns]

    def array(self, rows: Floats) -> Floats:
        """Return draws in the variable's shape, with NaN for the elements that were not sent."""
        values = self.elements(rows)
        if not self.whole:
            sent, values = values, np.full((*rows.shape[:-1], math.prod(self.shape)), np.nan)
            values[..., self.offsets] = sent
        return values.reshape(rows.shape[:-1] + self.shape)


class Plan:
    """A target's variables, and the way that it is sampled. Print it to read both."""

    def __init__(self, message: stream_pb2.Plan, labels: Labels) -> None:
        self._message, self._labels = message, labels
        self.steps: list[str] = list(message.steps)
        """The way of sampling, a sentence each."""
        self.shapes: dict[str, tuple[int, ...]] = {v.name: tuple(v.dims) for v in message.variables}
        """The shape of everything that can be monitored."""
        self.kinds: dict[str, str] = {
            v.name: VariableKind.Name(v.kind).removeprefix("VARIABLE_KIND_").lower() for v in message.variables
        }
        """Whether each is "unknown", "derived", "observed" or "constant"."""
        labels.check(self.shapes)

    def __repr__(self) -> str:
        lines = []
        for kind in ("unknown", "derived", "observed", "constant"):
            names = [
                name + (f"[{','.join(f'1:{n}' for n in shape)}]" if shape else "")
                for name, shape in self.shapes.items()
                if self.kinds[name] == kind
            ]
            if names:
                lines.append(f"{kind.capitalize() + ':':10}{', '.join(names)}")
        return "\n".join([*lines, "", *(f"{i}. {step}" for i, step in enumerate(self.steps, 1))])

    @cached_property
    def _fields(self) -> dict[str, Field]:
        found: dict[tuple[str, int], list[tuple[tuple[int, ...], int]]] = {}
        for place, column in enumerate(self._message.columns):
            name, index = _split(column.name)
            found.setdefault((name, column.role), []).append((index, place))
        fields: dict[str, Field] = {}
        for (name, role), elements in found.items():
            variable = name.removeprefix(_PREFIXES.get(role, ""))
            indices, places = zip(*sorted(elements), strict=True)
            shape = self.shapes[variable] if indices[0] else ()
            offsets = np.ravel_multi_index(tuple(np.transpose(indices)), shape) if shape else [0]
            field = Field(name.removesuffix(variable), variable, role, shape, np.array(places), np.array(offsets))
            if fields.setdefault(name, field) is not field:
                raise InputError(f"the model's variable {name} has the name of an added column; rename it")
        return fields

    @cached_property
    def _elements(self) -> dict[str, int]:
        """The column of each element, by its labels and by its indices. Labels win."""
        columns = self._message.columns
        return {c.name: place for place, c in enumerate(columns)} | {
            self._labels.element(columns[place].name, field.prefix): place
            for field in self._fields.values()
            if field.variable in self._labels.dims
            for place in field.columns.tolist()
        }


class Draws(Mapping[str, Floats]):
    """Draws by name: of a variable, such as "alpha", or of one element, "alpha[3]" or "alpha[Kent]".

    In a fit an array has the axes (chain, draw, ...), and in a batch (draw, ...). Elements that were
    not monitored are NaN, so that the rest keep their indices.
    """

    def __init__(self, plan: Plan, rows: Floats) -> None:
        self._plan, self._rows = plan, rows

    def __getitem__(self, name: str) -> Floats:
        if field := self._plan._fields.get(name):
            return field.array(self._rows)
        if (column := self._column(name)) is not None:
            return self._rows[..., column]
        if name in self._plan.shapes:
            raise KeyError(f"{name} was not monitored")
        raise KeyError(f"there are no draws of {name}{hint(name, [*self, *self._plan._elements])}")

    def __contains__(self, name: object) -> bool:
        return name in self._plan._fields or self._column(name) is not None

    def _column(self, name: object) -> int | None:
        return self._plan._elements.get(str(name), self._plan._elements.get(str(name).replace(", ", ",")))

    def __iter__(self) -> Iterator[str]:
        return iter(self._plan._fields)

    def __len__(self) -> int:
        return len(self._plan._fields)

    def __repr__(self) -> str:
        shapes = (f"{name}: {self._rows.shape[:-1] + field.shape}" for name, field in self._plan._fields.items())
        return f"Draws({', '.join(shapes)})"

    def _ipython_key_completions_(self) -> list[str]:
        return list(self)
