"""The results of a run."""

from __future__ import annotations

import dataclasses
import html
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import pandas as pd

from hastings import _calls, _stream
from hastings._doubles import Floats, pack
from hastings._errors import InputError, short_traceback
from hastings._layout import Draws, Plan
from hastings._options import Duration, Names, fill_request
from hastings._run import Job, Run
from hastings._server import Server, choose_server
from hastings._tables import marginal_table, readable, statistics_table, warnings_of
from hastings.v1 import stream_pb2, summary_pb2
from hastings.v1.request_pb2 import SampleRequest
from hastings.v1.service_pb2 import SummarizeRequest, SummarizeSetup

_REASONS = {
    summary_pb2.STOP_REASON_DRAWS: ("draws", ""),
    summary_pb2.STOP_REASON_ESS: ("ess", " They have the ESS asked for."),
    summary_pb2.STOP_REASON_CAP: ("cap", " They reached the cap on draws, short of the ESS asked for."),
    summary_pb2.STOP_REASON_GAVE_UP: ("gave-up", " The ESS asked for is out of reach."),
    summary_pb2.STOP_REASON_TIME: ("time", " The time ran out."),
    summary_pb2.STOP_REASON_CANCELLED: ("interrupted", " The run was interrupted."),
}
_ROWS_SHOWN = 40
_VALUES_A_MESSAGE = 1 << 16


class Fit:
    """Draws, with their summary. It never changes, and can be pickled."""

    def __init__(self, job: Job, run: Run, server: Server | None) -> None:
        self._job, self._run, self._server = job, run, server
        self.draws: Draws = Draws(run.plan, run.common())
        """Read-only arrays (chain, draw, ...), by name."""
        self.seed: int = run.seed
        """The seed, which repeats the run."""
        self.plan: Plan = run.plan
        """The variables and the way of sampling."""

    def __reduce__(self) -> tuple[Any, ...]:
        # The server is left out, as it may hold a token.
        return _restore, (self._job, self._run)

    def __getitem__(self, name: str) -> Floats:
        return self.draws[name]

    __iter__ = None

    @cached_property
    def details(self) -> summary_pb2.Summary:
        """The server's whole summary: `criteria`, `acceptance_rate`, `rejection`, each chain's `status`, and more."""
        return self._run.summary or self._summarise_so_far()

    @property
    def trustworthy(self) -> bool:
        """Whether the run passed every check of convergence."""
        return self.details.trustworthy

    @property
    def warnings(self) -> list[str]:
        """What is wrong with the run, and what to try."""
        return [self._job.labels.text(warning.message) for warning in warnings_of(self.details)]

    @property
    def reason(self) -> str:
        """Why the run ended: "draws", "ess", "cap", "gave-up", "time" or "interrupted"."""
        return _REASONS[self._run.summary.reason if self._run.summary else summary_pb2.STOP_REASON_CANCELLED][0]

    @property
    def marginals(self) -> dict[str, pd.DataFrame]:
        """The densities asked for with `marginal`, each with its Monte Carlo error and 95% band."""
        return {self._job.labels.element(m.name): marginal_table(m) for m in self.details.marginals}

    def summary(self) -> pd.DataFrame:
        """Return the statistics of each monitored value, then those of each estimate."""
        return statistics_table(self.details, self._job.labels)

    def by_chain(self, name: str) -> list[Floats]:
        """Return all of each chain's draws. After an interrupt or a time limit, chains can differ in length."""
        run = self._run
        return [Draws(run.plan, rows[:count])[name] for rows, count in zip(run.rows, run.counts, strict=True)]

    def to_arviz(self) -> Any:
        """Return the draws and data as ArviZ takes them: `InferenceData` before its version 1, then a `DataTree`."""
        from hastings._arviz import to_arviz

        return to_arviz(self._job, self._run)

    @short_traceback
    def extend(
        self,
        draws: int | None = None,
        *,
        ess: int | None = None,
        ess_of: Names | None = None,
        time_budget: Duration | None = None,
        server: str | Server | None = None,
        progress: bool | None = None,
    ) -> Fit:
        """Return a fit whose chains go on from these, with no new warm-up, just as one longer run's would have.

        Args:
            draws: How many more draws each chain is to have than the longest has now. With `ess`, the most to add.
            ess: Goes on until the whole run has this effective sample size.
            ess_of: Applies `ess` only to these values.
            time_budget: Stops after this many more seconds, if nothing has sooner.
            server: Where to sample, if not where this fit was.
            progress: As for `sample`.

        With none of `draws`, `ess` and `time_budget`, it finishes a run that was interrupted.
        """
        request, run = SampleRequest(), self._run.snapshot()
        request.CopyFrom(self._job.request)
        if draws is not None or ess is not None or time_budget is not None:
            for rule in ("draws", "ess", "ess_of", "time_budget", "open_ended"):
                request.ClearField(rule)
            fill_request(request, {"draws": draws, "ess": ess, "ess_of": ess_of, "time_budget": time_budget})
            if request.draws:
                # A run that sends no draws tells of its longest chain only in its checkpoints.
                saved = [checkpoint.draws for chain, checkpoint in run.checkpoints.items() if chain]
                request.draws += max(run.counts) or max([self.details.draws, *saved])
        elif run.summary or ess_of:
            raise InputError("say how far to extend the run: give draws, ess or time_budget")
        run.summary = None
        chosen = choose_server(server) if server else self._server
        job = dataclasses.replace(self._job, request=request)
        return _stream.Stream(job, chosen, progress=progress, run=run)._finish()

    def __repr__(self) -> str:
        table = readable(self.summary()).to_string(max_rows=_ROWS_SHOWN)
        return "\n\n".join([self._headline(), table, *(f"Warning: {warning}" for warning in self.warnings)])

    def _repr_html_(self) -> str:
        table = readable(self.summary()).to_html(max_rows=_ROWS_SHOWN)
        warnings = "".join(f"<p><b>Warning:</b> {html.escape(warning)}</p>" for warning in self.warnings)
        return f"<p>{self._headline()}</p>{table}{warnings}"

    def _headline(self) -> str:
        chains, draws, _ = self.draws._rows.shape
        draws = draws or self.details.draws
        counted = f"{chains} chain{'s' * (chains != 1)} of {draws:,} draw{'s' * (draws != 1)}"
        return f"{counted}, from seed {self.seed}.{_REASONS[self.details.reason][1]}"

    def _summarise_so_far(self) -> summary_pb2.Summary:
        """Have the server summarise the draws of a call that ended before its summary."""
        summary, latest = summary_pb2.Summary(), self._run.diagnostics or summary_pb2.Summary()
        columns = self.plan._message.columns
        monitored = {c.name: i for i, c in enumerate(columns) if c.role == stream_pb2.COLUMN_ROLE_MONITORED}
        judged = bool(monitored) and any(self._run.counts)
        if judged:
            summary = _calls.summarize(self._server, self._parts(monitored)).summary
            # Only the server saw the rest, which are as they stood in its last diagnostics.
            summary.values.extend(s for s in latest.values if s.name not in monitored)
            summary.estimates.extend(latest.estimates)
            summary.status.extend(latest.status)
            summary.warnings.extend(latest.warnings)
        else:
            summary.CopyFrom(latest)
        if not judged or not self._job.request.open_ended or summary.chains < len(self._run.counts):
            message = "The run was interrupted before the server could judge it."
            summary.warnings.add(kind="interrupted", message=message, grave=True)
        summary.reason = summary_pb2.STOP_REASON_CANCELLED
        summary.trustworthy = not any(warning.grave for warning in warnings_of(summary))
        return summary

    def _parts(self, columns: dict[str, int]) -> Iterator[SummarizeRequest]:
        rows, places = self._run.common(), list(columns.values())
        quantiles = self._job.request.quantiles
        yield SummarizeRequest(setup=SummarizeSetup(columns=columns, chains=len(rows), quantiles=quantiles))
        step = max(_VALUES_A_MESSAGE // len(places), 1)
        for first in range(0, rows.shape[1], step):
            for chain, values in enumerate(rows[:, first : first + step, places], 1):
                part = SummarizeRequest(draws=stream_pb2.Draws(chain=chain))
                pack(part.draws.values, values)
                yield part


def _restore(job: Job, run: Run) -> Fit:
    return Fit(job, run.snapshot(), choose_server(None))
