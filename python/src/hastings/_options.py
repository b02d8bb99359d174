"""The options of a run, and their place in its request."""

import dataclasses
import datetime
import numbers
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Literal, TypeAlias, TypedDict

import numpy as np
from google.protobuf.message import Message
from numpy.typing import ArrayLike

from hastings._data import convert, fill_array
from hastings._errors import InputError, UnknownOptionError, hint
from hastings._server import Server
from hastings.v1 import sampler_pb2
from hastings.v1.request_pb2 import SampleRequest

_DEFAULT_CHAINS = 4

Names: TypeAlias = str | Iterable[str]
Duration: TypeAlias = float | datetime.timedelta
Starts: TypeAlias = Mapping[str, Any]
Method: TypeAlias = Literal[
    "auto",
    "direct",
    "rejection",
    "metropolis",
    "metropolis-hastings",
    "random-walk",
    "independence",
    "gibbs",
    "slice",
    "nuts",
]


@dataclasses.dataclass(frozen=True)
class Sampler:
    """A sampler with its settings. One that the method would ignore is refused."""

    method: Method = "auto"
    _: dataclasses.KW_ONLY
    proposal: str | None = None
    """The family of the increments, the candidates or the envelope."""
    form: Literal["increments", "independent", "autoregressive", "accept-reject"] | None = None
    """How Metropolis-Hastings turns a draw from the proposal into a candidate."""
    centre: ArrayLike | None = None
    """The fixed point of an autoregressive proposal."""
    matrix: ArrayLike | None = None
    """Its coefficient: a square matrix, or a number."""
    envelope_constant: float | None = None
    """The c of the envelope c h."""
    log_envelope_constant: float | None = None
    """Its logarithm, instead."""
    transform: bool = False
    """Applies the proposal on the unconstrained scale."""
    tune: bool = False
    """Lets warm-up rescale the proposal's increments."""
    target_acceptance: float | None = None
    """The acceptance rate that tuning aims at."""
    slice_width: float | None = None
    """Fixes the slice sampler's width."""
    max_tree_depth: int | None = None
    """Bounds a NUTS trajectory at 2 to this power steps."""
    metric: Literal["diagonal", "dense", "low-rank"] | None = None
    """The form of the NUTS metric."""


class Options(TypedDict, total=False):
    """The keyword arguments of `sample`, `stream` and `inspect`. `sample` describes them."""

    monitor: Names | None
    summarise: Names | None
    estimate: str | Iterable[str] | None
    marginal: Names | None
    marginal_grid: ArrayLike | None
    quantiles: ArrayLike | None
    log_likelihood: bool
    predictive: Literal["posterior", "prior"] | None
    criteria: bool
    trace: bool
    chains: int | None
    draws: int | None
    ess: int | None
    ess_of: Names | None
    time_budget: Duration | None
    open_ended: bool
    warmup: int | None
    thin: int | None
    seed: int | None
    inits: Starts | Sequence[Starts] | Callable[[], Starts] | None
    sampler: Method | Sampler | None
    blocks: Mapping[str, Method | Sampler] | Iterable[Names] | None
    random_scan: bool
    without: Names | None
    dims: Mapping[str, str | Sequence[str | None]] | None
    coords: Mapping[str, Iterable[Any]] | None
    server: str | Server | None
    progress: bool | None
    diagnostics_every: Duration | None


# The options that are named as the command's flags are, where the request's fields differ.
_FIELDS = {"monitor": "monitors", "summarise": "summaries", "marginal": "marginals"}
# What other samplers call them.
_FAMILIAR = {
    "iter_sampling": "draws",
    "n_iter": "draws",
    "iter_warmup": "warmup",
    "burnin": "warmup",
    "random_seed": "seed",
    "var_names": "monitor",
    "initvals": "inits",
    "time": "time_budget",
}
_CLIENT_ONLY = {"dims", "coords", "server", "progress"}
_SETTINGS = {setting.name for setting in dataclasses.fields(Sampler)}


def check_options(options: Mapping[str, Any]) -> None:
    """Refuse a keyword that is not an option, and labels that are not in dicts."""
    for name in ("dims", "coords"):
        if not isinstance(options.get(name), Mapping | None):
            raise InputError(f"{name} must be a dict, not {options[name]!r}")
    for name in options:
        if name in _SETTINGS:
            raise UnknownOptionError(f"{name} is a sampler's setting: write sampler=hastings.Sampler(..., {name}=...)")
        if name not in Options.__annotations__:
            meant = hint(_FAMILIAR.get(name, name), Options.__annotations__)
            raise UnknownOptionError(f"there is no option {name!r}{meant or '; see help(hastings.sample)'}")


def fill_request(request: SampleRequest, options: Mapping[str, Any]) -> None:
    """Put the options in the request. Their values are the server's to judge."""
    for option, value in options.items():
        if value is None or option in _CLIENT_ONLY:
            continue
        with _blame(option):
            match option:
                case "sampler":
                    _fill_sampler(request.sampler, value)
                case "blocks":
                    _fill_blocks(request, value)
                case "inits":
                    _fill_starts(request, value, options.get("chains"))
                case "estimate":
                    request.estimates.extend([value] if isinstance(value, str) else value)
                case _:
                    _fill_field(request, _FIELDS.get(option, option), value)


@contextmanager
def _blame(option: str) -> Iterator[None]:
    try:
        yield
    except (TypeError, ValueError) as error:
        raise InputError(f"{option}: {error}") from None


def _fill_field(message: Message, name: str, value: Any) -> None:
    field, current = message.DESCRIPTOR.fields_by_name[name], getattr(message, name)
    if field.enum_type:
        choices = {"auto": 0} if name == "method" else {}
        choices |= {v.name.split("_", 1)[1].lower().replace("_", "-"): v.number for v in field.enum_type.values[1:]}
        if value not in choices:
            raise ValueError(f"{value!r} is not one of {', '.join(map(repr, choices))}")
        setattr(message, name, choices[value])
    elif hasattr(current, "FromTimedelta"):
        current.FromTimedelta(_duration(value))
    elif hasattr(current, "extend"):
        current.extend(_names(value) if field.type == field.TYPE_STRING else np.ravel(value).astype(float).tolist())
    elif field.type == field.TYPE_BOOL:
        if value not in (True, False):
            raise ValueError(f"must be True or False, not {value!r}")
        setattr(message, name, bool(value))
    elif field.type == field.TYPE_DOUBLE:
        setattr(message, name, float(value))
    else:
        setattr(message, name, _whole_number(value, bits=64 if field.type == field.TYPE_UINT64 else 32))


def _whole_number(value: Any, bits: int = 32) -> int:
    """Return a count as an int, even if it was written as 1e4."""
    if isinstance(value, bool) or not isinstance(value, int | float | np.integer | np.floating) or value % 1 != 0:
        raise ValueError(f"must be a whole number, not {value!r}")
    if not 0 <= int(value) < 1 << bits:
        raise ValueError(f"must be from 0 to 2**{bits} - 1, not {value!r}")
    return int(value)


def _duration(value: Any) -> datetime.timedelta:
    if isinstance(value, datetime.timedelta):
        return value
    if not isinstance(value, numbers.Real) or not abs(float(value)) < 1e9:
        raise ValueError(f"must be a number of seconds or a timedelta, not {value!r}")
    return datetime.timedelta(seconds=float(value))


def _names(value: Names) -> list[str]:
    """Split "a, c[1,2]" at the commas outside brackets."""
    if not isinstance(value, str):
        return list(value)
    return [name.strip() for name in re.findall(r"(?:\[[^\]]*\]|\([^)]*\)|[^,])+", value) if name.strip()]


def _fill_sampler(message: sampler_pb2.Sampler, sampler: Method | Sampler) -> None:
    if isinstance(sampler, str):
        sampler = Sampler(sampler)
    if not isinstance(sampler, Sampler):
        raise TypeError(f"must be a method's name or a hastings.Sampler, not {sampler!r}")
    if sampler.envelope_constant is not None and sampler.log_envelope_constant is not None:
        raise ValueError("give envelope_constant or log_envelope_constant, not both")
    for name, value in vars(sampler).items():
        if value is None:
            continue
        with _blame(name):
            if name == "proposal":
                message.proposal.text = value
            else:
                _fill_field(message, name, value)


def _fill_blocks(request: SampleRequest, blocks: Mapping[str, Method | Sampler] | Iterable[Names]) -> None:
    if isinstance(blocks, Mapping):
        for names, sampler in blocks.items():
            _fill_sampler(request.blocks.add(values=_names(names)).sampler, sampler)
    else:
        for names in [blocks] if isinstance(blocks, str) else blocks:
            request.blocks.add(values=_names(names))


def _fill_starts(request: SampleRequest, inits: Any, chains: int | None) -> None:
    if callable(inits):
        inits = [inits() for _ in range(_whole_number(chains or _DEFAULT_CHAINS))]
    for values in [inits] if isinstance(inits, Mapping) else inits:
        if not isinstance(values, Mapping):
            raise TypeError(f"must be a dict, a list of dicts or a function that returns a dict, but holds {values!r}")
        start = request.starts.add()
        for name, value in values.items():
            fill_array(start.values[name], convert(name, value)[0])
    if len(request.starts) > 1 and chains is None:
        request.chains = len(request.starts)
