"""All that a client holds of a run, which is enough to resume or extend it."""

import copy
from dataclasses import dataclass, field

import numpy as np

from hastings._data import Inputs
from hastings._doubles import Floats, unpack
from hastings._errors import ServerError
from hastings._layout import Labels, Plan
from hastings.v1 import stream_pb2
from hastings.v1.checkpoint_pb2 import Checkpoint
from hastings.v1.request_pb2 import SampleRequest
from hastings.v1.summary_pb2 import Summary


@dataclass
class Job:
    """A request, with what the client needs to present its results."""

    request: SampleRequest
    inputs: Inputs
    labels: Labels


@dataclass
class Run:
    """What has come from the server. An interrupt at any point leaves it fit to be resumed."""

    seed: int
    plan: Plan
    rows: Floats
    """The draws, as (chain, draw, column), with room for more. What is written never changes."""
    counts: list[int]
    """The number of draws received of each chain."""
    divergent: set[tuple[int, int]] = field(default_factory=set)
    """The chain and draw of each divergence."""
    checkpoints: dict[int, Checkpoint] = field(default_factory=dict)
    diagnostics: Summary | None = None
    summary: Summary | None = None

    @classmethod
    def begin(cls, start: stream_pb2.Start, labels: Labels) -> "Run":
        rows = np.empty((start.chains, 0, len(start.plan.columns)))
        return cls(start.seed, Plan(start.plan, labels), rows, [0] * start.chains)

    def snapshot(self) -> "Run":
        """Return a run that shares these draws, read-only, so that neither disturbs the other."""
        other = copy.copy(self)
        other.rows, other.counts = self.rows[:, : max(self.counts)], list(self.counts)
        other.rows.flags.writeable = False
        other.divergent, other.checkpoints = set(self.divergent), dict(self.checkpoints)
        return other

    def reserve(self, draws: int) -> None:
        """Make room to write chains of this length. A snapshot gets rows of its own."""
        chains, room, width = self.rows.shape
        if draws > room or not self.rows.flags.writeable:
            rows = np.zeros((chains, max(draws, room), width))
            for chain, count in enumerate(self.counts):
                rows[chain, :count] = self.rows[chain, :count]
            self.rows = rows

    def add(self, draws: stream_pb2.Draws, *, keep: bool) -> Floats:
        """Take in the next draws of a chain, and return them by row."""
        chains, room, width = self.rows.shape
        chain, first, values = draws.chain - 1, draws.iteration - 1, unpack(draws.values)
        if not 0 <= chain < chains or first != self.counts[chain] or len(values) != draws.count * width:
            raise ServerError(
                f"the server sent draws that do not fit the run: {len(values)} values as {draws.count} draws"
                f" from iteration {draws.iteration} of chain {draws.chain}"
            )
        rows, end = values.reshape(draws.count, width), first + draws.count
        if keep:
            self.reserve(max(end, 2 * room) if end > room else room)
            self.rows[chain, first:end] = rows
            self.divergent.update((chain, iteration - 1) for iteration in draws.divergent)
        self.counts[chain] = end
        return rows

    def resuming(self, request: SampleRequest) -> SampleRequest:
        """Return the request that asks for the rest of the run."""
        rest = SampleRequest()
        rest.CopyFrom(request)
        rest.seed = self.seed
        rest.resume.extend(self.checkpoints.values())
        rest.received.extend(self.counts)
        return rest

    def begun(self) -> list[int]:
        """The chains that have draws. After an interrupt some may still be warming up."""
        return [chain for chain, count in enumerate(self.counts) if count] or list(range(len(self.counts)))

    def common(self) -> Floats:
        """The draws that all those chains have, and that a summary covers."""
        begun = self.begun()
        length = min(self.counts[chain] for chain in begun)
        if self.summary and self.summary.draws:
            length = min(length, self.summary.draws)
        return self.rows[:, :length] if len(begun) == len(self.counts) else self.rows[begun, :length]
