"""The package's errors and warnings, and the gRPC statuses that they come from."""

from __future__ import annotations

import difflib
import functools
import re
import sys
import warnings
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, ParamSpec, TypeVar

import grpc

if TYPE_CHECKING:
    from hastings._fit import Fit


class HastingsError(Exception):
    """The base of the package's errors."""

    __module__ = "hastings"


class InputError(HastingsError, ValueError):
    """The target, the data or an option is refused."""

    __module__ = "hastings"


class ModelError(InputError):
    """A fault in a model or an expression. The first one is at `line` and `column` of `source`."""

    __module__ = "hastings"
    source: str
    line: int
    column: int


class UnknownOptionError(InputError, TypeError):
    """A keyword is not an option."""


class LimitError(HastingsError):
    """The request is past one of the server's limits, which the message names."""

    __module__ = "hastings"


class ServerError(HastingsError):
    """The server could not be reached, refused the caller, or failed.

    `code` names the gRPC status. `fit` holds the draws that `sample` had received, if any.
    """

    __module__ = "hastings"
    code: str = "UNAVAILABLE"
    fit: Fit | None = None


class HastingsWarning(UserWarning):
    """An oddity of the input or the results."""

    __module__ = "hastings"


class ConvergenceWarning(HastingsWarning):
    """The draws are not to be trusted."""

    __module__ = "hastings"


_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

_POSITION = re.compile(r"([^\n]+?):(\d+):(\d+): ")


def from_status(status: grpc.RpcError, server: str) -> HastingsError:
    """Return the error for a failed call to the server so described."""
    code, message = status.code(), status.details() or ""
    if code == grpc.StatusCode.RESOURCE_EXHAUSTED:
        return LimitError(message)
    if code != grpc.StatusCode.INVALID_ARGUMENT:
        failure = ServerError(f"{server}: {message} ({code.name})")
        failure.code = code.name
        return failure
    if position := _POSITION.match(message):
        fault = ModelError(message)
        fault.source, fault.line, fault.column = position[1], int(position[2]), int(position[3])
        return fault
    return InputError(message)


def short_traceback(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Leave the package's inner calls out of the traceback of its errors, where they would bury the message."""

    @functools.wraps(function)
    def call(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        try:
            return function(*args, **kwargs)
        except HastingsError as error:
            raise error.with_traceback(None) from None

    return call


def warn(message: str, *, grave: bool = False) -> None:
    """Issue a warning from the line that called into the package."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(message, ConvergenceWarning if grave else HastingsWarning, stacklevel=level)


def hint(name: object, known: Iterable[str]) -> str:
    """Return the end of a message that suggests what a misspelt name should be."""
    close = difflib.get_close_matches(str(name), list(known), n=1, cutoff=0.7)
    return f"; did you mean {close[0]!r}?" if close else ""
