"""A fit in the groups that ArviZ's functions look in."""

import math
from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hastings._doubles import Floats
from hastings._layout import CANDIDATE, LOG_LIKELIHOOD, REPLICATE, Labels, dimension_names
from hastings._run import Job, Run
from hastings.v1.request_pb2 import PREDICTIVE_PRIOR
from hastings.v1.stream_pb2 import COLUMN_ROLE_TRACE

try:
    import arviz
    import xarray
except ModuleNotFoundError as error:
    raise ModuleNotFoundError("to_arviz() needs ArviZ: pip install arviz", name="arviz") from error

_STATISTICS = {".log_density": "lp", ".acceptance": "acceptance_rate"}


def to_arviz(job: Job, run: Run) -> Any:
    """Return the groups, in the container of the ArviZ that is installed."""
    groups = _draws(job, run) | _data(job, run)
    attributes = {"inference_library": "hastings", "seed": str(run.seed)}
    datasets = {name: xarray.Dataset(arrays, attrs=attributes) for name, arrays in groups.items()}
    return (
        arviz.InferenceData(**datasets) if arviz.__version__.startswith("0.") else xarray.DataTree.from_dict(datasets)
    )


def _draws(job: Job, run: Run) -> dict[str, dict[str, Any]]:
    prior = job.request.predictive == PREDICTIVE_PRIOR
    main, statistics = ("prior", "sample_stats_prior") if prior else ("posterior", "sample_stats")
    homes = {"": main, LOG_LIKELIHOOD: "log_likelihood", REPLICATE: f"{main}_predictive"}
    rows = run.common()
    leading = {"chain": np.array(run.begun()), "draw": np.arange(rows.shape[1])}

    groups: dict[str, dict[str, Any]] = defaultdict(dict)
    for field in run.plan._fields.values():
        values = field.elements(rows).copy()
        array = _labelled(job.labels, field.variable, field.shape, field.offsets, values, leading)
        if field.role != COLUMN_ROLE_TRACE:
            groups[homes[field.prefix]][field.variable] = array
        elif field.prefix != CANDIDATE and not np.isnan(values).all():
            groups[statistics][_STATISTICS.get(field.variable, field.variable[1:])] = array

    diverging = np.zeros(run.rows.shape[:2], dtype=bool)
    for place in run.divergent:
        diverging[place] = True
    groups[statistics].pop("divergent", None)
    groups[statistics]["diverging"] = xarray.DataArray(diverging[run.begun(), : rows.shape[1]], leading, list(leading))
    return groups


def _data(job: Job, run: Run) -> dict[str, dict[str, Any]]:
    plan = run.plan
    dimensions = dimension_names(job.labels.dims)
    groups: dict[str, dict[str, Any]] = defaultdict(dict)
    for name, given in job.inputs.arrays.items():
        if name not in plan.shapes or given.size != math.prod(plan.shapes[name]):
            continue
        values, replicate = given.flatten(), plan._fields.get(REPLICATE + name)
        if replicate or plan.kinds[name] in ("observed", "unknown"):
            group, offsets = "observed_data", replicate.offsets if replicate else np.flatnonzero(~np.isnan(values))
        else:
            group, offsets = "constant_data", np.arange(given.size)
        # xarray cannot give a variable the name of a dimension.
        label = f"{name}_index" if name in dimensions and group == "constant_data" else name
        if len(offsets):
            groups[group][label] = _labelled(job.labels, name, plan.shapes[name], offsets, values[offsets], {})
    return groups


def _labelled(
    labels: Labels,
    name: str,
    shape: tuple[int, ...],
    offsets: NDArray[np.intp],
    values: Floats,
    leading: dict[str, Any],
) -> Any:
    """Label the elements of a variable. If some are absent, the rest lie along one dimension, as ArviZ takes no NaN."""
    coords = dict(leading)
    if len(offsets) == math.prod(shape):
        for i, (axis, length) in enumerate(zip(labels.dims.get(name, [None] * len(shape)), shape, strict=True)):
            along = labels.coords[axis] if axis in labels.coords else np.arange(1, length + 1)
            # Nor can xarray use a dimension twice, as a covariance matrix would.
            coords[f"{name}_dim_{i}" if not axis else f"{axis}_{i}" if axis in coords else axis] = along
        values = values.reshape(values.shape[:-1] + shape)
    else:
        indices = np.transpose(np.unravel_index(offsets, shape)).tolist()
        coords[f"{name}_element"] = [labels.index(name, index) for index in indices]
    return xarray.DataArray(values, coords, list(coords))
