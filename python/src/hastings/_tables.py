"""The server's statistics as data frames."""

from typing import cast

import pandas as pd

from hastings._layout import Labels
from hastings.v1.summary_pb2 import Marginal, Summary, Warning

_FORMATS = {"ess_bulk": "{:.0f}", "ess_tail": "{:.0f}", "rhat": "{:.3f}", "mcse_mean": "{:.2g}"}


def warnings_of(summary: Summary) -> list[Warning]:
    """Return the warnings under their own type, which type checkers mistake for Python's."""
    return cast(list[Warning], list(summary.warnings))


def statistics_table(summary: Summary, labels: Labels) -> pd.DataFrame:
    """Return a row for each value, then one for each estimate."""
    quantiles = [f"{100 * p:.10g}%" for p in summary.probabilities]
    return pd.DataFrame(
        [
            (s.mean, s.sd, *s.quantiles, s.mcse_mean, s.mcse_sd, s.ess_bulk, s.ess_tail, s.rhat)
            for s in (*summary.values, *summary.estimates)
        ],
        index=[labels.element(s.name) for s in summary.values] + [s.name for s in summary.estimates],
        columns=["mean", "sd", *quantiles, "mcse_mean", "mcse_sd", "ess_bulk", "ess_tail", "rhat"],
        dtype=float,
    )


def marginal_table(marginal: Marginal) -> pd.DataFrame:
    """Return a row for each point of the grid."""
    columns = {name: list(getattr(marginal, name)) for name in ("density", "mcse", "lower", "upper")}
    return pd.DataFrame(columns, index=pd.Index(list(marginal.grid), name=marginal.name))


def readable(table: pd.DataFrame) -> pd.DataFrame:
    """Return a table of statistics as text, with the digits that are worth reading."""
    columns = table.drop(columns="mcse_sd").items()
    return pd.DataFrame(
        {name: c.map(_FORMATS.get(str(name), "{:.4g}").format).where(c.notna(), "-") for name, c in columns}
    )
