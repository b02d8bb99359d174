"""A run as it happens."""

from __future__ import annotations

import re
import time
import weakref
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from typing import Self

import pandas as pd

from hastings import _calls, _fit
from hastings._errors import HastingsError, InputError, ServerError, warn
from hastings._layout import Draws, Labels, Plan
from hastings._progress import ProgressLine, describe
from hastings._run import Job, Run
from hastings._server import PATIENCE, Server
from hastings._tables import statistics_table, warnings_of
from hastings.v1.request_pb2 import SampleRequest
from hastings.v1.stream_pb2 import SampleResponse
from hastings.v1.summary_pb2 import Summary

_FIRST_PAUSE, _LONGEST_PAUSE = 0.05, 2.0
_FIRST_PATIENCE = 1.0
# gRPC tells a server that is not there from one that is busy only in words.
_NOT_THERE = re.compile(r"failed to connect|resol(ution|ving)", re.IGNORECASE)


@dataclass(frozen=True)
class Batch:
    """Consecutive draws of one chain. In the fit they are `draws[name][chain, start : start + count]`."""

    chain: int
    start: int
    count: int
    draws: Draws


@dataclass(frozen=True)
class Diagnostics:
    """Running estimates, from a sample of the draws so far."""

    draws: int
    """The number of draws that every chain has."""
    elapsed: float
    """The seconds since the chains started."""
    details: Summary = field(repr=False)
    """The server's message, which also has each chain's status."""
    _labels: Labels = field(repr=False)

    def summary(self) -> pd.DataFrame:
        """Return the estimates, as `Fit.summary` does."""
        return statistics_table(self.details, self._labels)


class Stream:
    """A run, which yields a `Batch` or `Diagnostics` at a time as it is iterated over.

    Leaving the loop stops the chains, and a second loop goes on from there.
    """

    def __init__(
        self, job: Job, server: Server | None, *, progress: bool | None, keep: bool = True, run: Run | None = None
    ) -> None:
        self._job, self._server, self._progress, self._keep, self._run = job, server, progress, keep, run
        self._reached = False
        self._spent = 0.0
        self._warned = set(run.plan._message.warnings if run else ())
        # Weak, so that a loop's end is its generator's.
        self._loops: weakref.WeakSet[Generator[Batch | Diagnostics, None, None]] = weakref.WeakSet()

    def __iter__(self) -> Iterator[Batch | Diagnostics]:
        self.close()
        loop = self._events()
        self._loops.add(loop)
        return loop

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop the chains. The draws so far are kept."""
        for loop in list(self._loops):
            loop.close()

    @property
    def seed(self) -> int:
        """The seed, once the run has started."""
        return self._started().seed

    @property
    def plan(self) -> Plan:
        """The variables and the way of sampling, once the run has started."""
        return self._started().plan

    def fit(self) -> _fit.Fit:
        """Return the fit of the draws so far."""
        if not self._keep:
            raise HastingsError("a stream with keep=False holds no draws")
        return _fit.Fit(self._job, self._started().snapshot(), self._server)

    def _finish(self) -> _fit.Fit:
        """Run to the end, or to an interrupt."""
        try:
            with self:
                for _ in self:
                    pass
        except KeyboardInterrupt:
            if not self._has_results():
                raise
            if self._started().summary is None:
                return self._interrupted()
        except ServerError as error:
            if self._has_results():
                # The private server summarises these draws, as the other is out of reach.
                error.fit = _fit.Fit(self._job, self._started().snapshot(), None)
                error.add_note("This error's `fit` has the draws so far.")
            raise
        return self.fit()

    def _interrupted(self) -> _fit.Fit:
        fit = self.fit()
        if self._job.request.open_ended:
            self._warn_of(fit.details)
        else:
            warn("The run was interrupted. The fit has the draws so far, and its extend() goes on.", grave=True)
        return fit

    def _warn_of(self, summary: Summary) -> None:
        for warning in warnings_of(summary):
            warn(self._job.labels.text(warning.message), grave=warning.grave)

    def _has_results(self) -> bool:
        run = self._run
        return run is not None and (any(run.counts) or (run.diagnostics is not None and run.diagnostics.draws > 0))

    def _started(self) -> Run:
        if self._run is None:
            raise HastingsError("the run has not started: iterate over the stream first")
        return self._run

    def _events(self) -> Generator[Batch | Diagnostics, None, None]:
        if self._run and self._run.summary:
            return
        try:
            with ProgressLine(self._progress) as line, closing(self._responses()) as responses:
                for response in responses:
                    event = self._take(response)
                    if isinstance(event, Diagnostics):
                        line.show(describe(event.details, self._job.request))
                    if event:
                        yield event
        except InputError:
            self._run = None  # the draws before a refusal are void
            raise
        if self._run is None or self._run.summary is None:
            raise ServerError("the server ended the run without a summary")
        self._warn_of(self._run.summary)

    def _responses(self) -> Generator[SampleResponse, None, None]:
        """Yield the server's events, calling again whenever the stream breaks."""
        pause, stalled = _FIRST_PAUSE, None
        while not (self._run and self._run.summary):
            began = time.monotonic()
            try:
                with closing(_calls.sample(self._server, self._request())) as responses:
                    for response in responses:
                        if response.WhichOneof("event") in ("draws", "checkpoint"):
                            pause, stalled = _FIRST_PAUSE, None
                        yield response
                return
            except _calls.Suspended:
                continue
            except ServerError as error:
                if self._run and self._run.summary:
                    return
                stalled = stalled or time.monotonic()
                if time.monotonic() - stalled >= self._patience(error):
                    raise
                time.sleep(pause)
                pause = min(2 * pause, _LONGEST_PAUSE)
            finally:
                self._spent += time.monotonic() - began

    def _patience(self, error: ServerError) -> float:
        """Return the seconds without progress for which calls that fail like this are made again."""
        patience = self._server.patience if self._server else PATIENCE
        if error.code == "UNAVAILABLE":
            return min(patience, _FIRST_PATIENCE) if not self._reached and _NOT_THERE.search(str(error)) else patience
        return patience if error.code in ("INTERNAL", "CANCELLED") and "RST_STREAM" in str(error) else 0

    def _request(self) -> SampleRequest:
        if self._run is None:
            return self._job.request
        request = self._run.resuming(self._job.request)
        if request.HasField("time_budget"):
            left = request.time_budget.ToNanoseconds() - int(self._spent * 1e9)
            request.time_budget.FromNanoseconds(max(left, 1))
        return request

    def _take(self, response: SampleResponse) -> Batch | Diagnostics | None:
        kind = response.WhichOneof("event")
        if kind == "start":
            self._begin(response)
        if (run := self._run) is None:
            raise ServerError("the server began the run without a start event")
        match kind:
            case "draws":
                draws = response.draws
                rows = run.add(draws, keep=self._keep)
                return Batch(draws.chain - 1, draws.iteration - 1, draws.count, Draws(run.plan, rows))
            case "diagnostics":
                run.diagnostics = latest = response.diagnostics
                return Diagnostics(latest.draws, latest.elapsed.ToNanoseconds() / 1e9, latest, self._job.labels)
            case "checkpoint":
                run.checkpoints[response.checkpoint.chain] = response.checkpoint
            case "summary":
                run.summary = response.summary
        return None

    def _begin(self, response: SampleResponse) -> None:
        request, self._reached = self._job.request, True
        self._run = self._run or Run.begin(response.start, self._job.labels)
        if self._keep and not request.HasField("ess") and not request.HasField("time_budget"):
            self._run.reserve(request.draws)
        for warning in response.start.plan.warnings:
            if warning not in self._warned:
                self._warned.add(warning)
                warn(warning)
