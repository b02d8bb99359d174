"""What the caller's `model` argument names."""

import os
import re
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from hastings._errors import InputError
from hastings.v1.target_pb2 import Model, Target

ModelLike: TypeAlias = str | os.PathLike[str]


def family(name: str, /, *parts: str, **parameters: Any) -> str:
    """Return the text of a family or a catalogue entry, for a target or a proposal.

    >>> family("multivariate_normal", mean=np.zeros(2), covariance=np.eye(2))
    'multivariate_normal(mean=[0.0, 0.0], covariance=[[1.0, 0.0], [0.0, 1.0]])'
    >>> family("mixture", "normal(0, 1)", "normal(5, 1)", weights=[0.3, 0.7])
    'mixture(weights=[0.3, 0.7], normal(0, 1), normal(5, 1))'
    """
    named = (f"{key}={np.asarray(value, dtype=float).tolist()}" for key, value in parameters.items())
    return f"{name}({', '.join([*named, *parts])})"


def read_target(model: ModelLike) -> Target:
    """Tell a model's text, its file, and the name of a family or catalogue entry apart."""
    if not isinstance(model, str | os.PathLike):
        raise InputError(f"the model must be text or a path, not {type(model).__name__}")
    if isinstance(model, str) and not os.path.isfile(model):  # noqa: PTH113 (Path's raises on a long text)
        if re.search(r"[{\n]|\s~", model):
            return Target(model=Model(text=model))
        if re.match(r"\s*\w*\s*(\(|$)", model):
            return Target(text=model)
    path = Path(model).expanduser()
    # Old models often have comments in another encoding.
    return Target(model=Model(name=str(path), text=path.read_text("utf-8", errors="replace")))
