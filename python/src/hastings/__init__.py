"""Draws from probability distributions and BUGS models, with diagnostics.

>>> import hastings
>>> fit = hastings.sample("model { p ~ dbeta(1, 1); heads ~ dbin(p, 20) }", {"heads": 14}, seed=1)
>>> fit.draws["p"].shape
(4, 1000)
"""

from importlib.metadata import version

from hastings._api import inspect, sample, stream, targets
from hastings._errors import (
    ConvergenceWarning,
    HastingsError,
    HastingsWarning,
    InputError,
    LimitError,
    ModelError,
    ServerError,
)
from hastings._fit import Fit
from hastings._layout import Draws, Plan
from hastings._options import Options, Sampler
from hastings._server import Server
from hastings._stream import Batch, Diagnostics, Stream
from hastings._target import family

__version__ = version("hastings")

__all__ = [
    "Batch",
    "ConvergenceWarning",
    "Diagnostics",
    "Draws",
    "Fit",
    "HastingsError",
    "HastingsWarning",
    "InputError",
    "LimitError",
    "ModelError",
    "Options",
    "Plan",
    "Sampler",
    "Server",
    "ServerError",
    "Stream",
    "family",
    "inspect",
    "sample",
    "stream",
    "targets",
]
