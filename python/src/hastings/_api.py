"""The package's entry points."""

import re
from functools import cache
from typing import Unpack

import numpy as np
import pandas as pd

from hastings import _calls
from hastings._data import Data, fill_array, read_data
from hastings._errors import short_traceback, warn
from hastings._fit import Fit
from hastings._layout import Labels, Plan, dimension_names
from hastings._options import Options, check_options, fill_request
from hastings._run import Job
from hastings._server import Server, choose_server
from hastings._stream import Stream
from hastings._target import ModelLike, read_target
from hastings.v1 import service_pb2
from hastings.v1.request_pb2 import SampleRequest
from hastings.v1.target_pb2 import Target

_CHECKPOINT_SECONDS = 1


@short_traceback
def sample(model: ModelLike, data: Data | None = None, **options: Unpack[Options]) -> Fit:
    """Draw from a target, and return the fit. An interrupt returns the draws so far.

    Args:
        model: The text of a BUGS model, its path, a catalogue entry such as "linear_regression", or a
            family such as "gamma(shape=3, rate=1)", whose variable is x.
        data: A dict of numbers and arrays, a data frame, or a list of them. NaN, None and masked values
            are missing. Text and categories become codes from 1.

    What to report, where names are a list or a text such as "a, b[2], d[2:4,]", indexed from 1:
        monitor: The values to keep and summarise. The default is the unknowns.
        summarise: Values to summarise without keeping their draws.
        estimate: Expressions to summarise, such as "beta[1] > 0".
        marginal, marginal_grid: Values whose marginal density to estimate, and where.
        quantiles: The default is [0.05, 0.5, 0.95].
        log_likelihood: Keeps the log likelihood of each observation, for `arviz.loo`.
        predictive: "posterior" keeps a replicate of each observation. "prior" also ignores the observations.
        criteria: Adds DIC and WAIC to the fit's details.
        trace: Keeps how each step went.
        dims: Names the dimensions of variables: {"alpha": "county"} or {"theta": ["county", None]}.
            A dimension that is named after categorical data takes its levels as labels.
        coords: Labels for other dimensions: {"year": [2023, 2024]}.

    How long to run:
        chains: The default is 4.
        draws: The draws kept in each chain, by default 1,000. With `ess`, the cap.
        ess: Runs until every monitored value has converged with this effective sample size.
        ess_of: Applies `ess` only to these values or estimates.
        time_budget: Stops after this many seconds, if nothing has sooner.
        open_ended: Runs until an interrupt.
        warmup: The number of warm-up steps. By default, as many as are needed.
        thin: Keeps one step in so many.
        seed: Fixes the draws.

    How to sample:
        inits: Start values: a dict, a list with one for each chain, or a function that returns one.
        sampler: A method such as "nuts", or a `Sampler` with its settings. By default one is chosen.
        blocks: The blocks of Gibbs sampling: ["a, b", "c"], or with their samplers, {"a, b": "nuts"}.
        random_scan: Updates blocks picked at random.
        without: The rewrites of a model that must not be used.
        server: "host:port" or a `Server`. By default the package runs a private one.
        progress: Whether to show a line of progress. The default is to, on a terminal or in a notebook.
        diagnostics_every: The seconds between diagnostics, and so between updates of that line.

    Raises:
        InputError: The input is refused. Its subclass `ModelError` gives the line of a fault in the model.
        LimitError: The request is past one of the server's limits.
        ServerError: The server cannot be reached, refuses the caller, or fails.

    Warns:
        ConvergenceWarning: The draws are not to be trusted.
    """
    return stream(model, data, **options)._finish()


@short_traceback
def stream(model: ModelLike, data: Data | None = None, *, keep: bool = True, **options: Unpack[Options]) -> Stream:
    """Return a run that yields batches of draws, and diagnostics, as they come.

    It takes the arguments of `sample`. With `keep=False` it holds no draws, and so can go on for ever.

    >>> run = stream("banana", open_ended=True)
    >>> for event in run:
    ...     if isinstance(event, Diagnostics) and event.summary().ess_bulk.min() > 1000:
    ...         break
    >>> fit = run.fit()
    """
    server = choose_server(options.get("server"))
    job = _prepare(model, data, options, server)
    job.request.checkpoint_every.FromSeconds(_CHECKPOINT_SECONDS)
    job.request.final_checkpoints = keep
    return Stream(job, server, progress=options.get("progress"), keep=keep)


@short_traceback
def inspect(model: ModelLike, data: Data | None = None, **options: Unpack[Options]) -> Plan:
    """Check the arguments of `sample`, and return the variables and the plan without sampling."""
    server = choose_server(options.get("server"))
    job = _prepare(model, data, options, server)
    plan = _calls.ask(
        server, "Inspect", service_pb2.InspectRequest(request=job.request), service_pb2.InspectResponse
    ).plan
    for warning in plan.warnings:
        warn(warning)
    return Plan(plan, job.labels)


@short_traceback
def targets(server: str | Server | None = None) -> pd.DataFrame:
    """Return the server's catalogue and families, with their parameters and the data that they need."""
    listed = _list_targets(choose_server(server))
    rows = {
        entry.name: (
            "catalogue",
            ", ".join(f"{p.name}={p.default_value:g}" for p in entry.parameters),
            ", ".join(d.name + (f"[{','.join(d.dims)}]" if d.dims else "") for d in entry.data),
            entry.description,
        )
        for entry in listed.entries
    } | {family.name: ("family", ", ".join(family.parameters), "", family.description) for family in listed.families}
    return pd.DataFrame(list(rows.values()), index=list(rows), columns=["kind", "parameters", "data", "description"])


def _list_targets(server: Server | None) -> service_pb2.ListTargetsResponse:
    return _calls.ask(server, "ListTargets", service_pb2.ListTargetsRequest(), service_pb2.ListTargetsResponse)


def _prepare(model: ModelLike, data: Data | None, options: Options, server: Server | None) -> Job:
    check_options(options)
    request = SampleRequest(target=read_target(model))
    fill_request(request, options)
    dims = options.get("dims") or {}
    words = cache(lambda: _words(request.target, server))
    inputs = read_data(data, words, dimension_names(dims))
    for name, values in inputs.arrays.items():
        # Unused values may be private. The server's warnings and hints need only a name and a shape.
        fill_array(request.target.data[name], values if name in words() else np.full(values.shape, np.nan))
    return Job(request, inputs, Labels(dims, options.get("coords") or {}, inputs.levels))


def _words(target: Target, server: Server | None) -> set[str]:
    """Return the words outside a model's comments, or the data that a catalogue entry may read."""
    if target.HasField("model"):
        return set(re.findall(r"#[^\r\n]*|/\*(?s:.*?)\*/|([^\W\d_][\w.]*)", target.model.text)) - {""}
    name = target.text.partition("(")[0].strip()
    for entry in _list_targets(server).entries:
        if entry.name == name:
            return {data.name for data in entry.data} | set(entry.optional_data)
    return set()
