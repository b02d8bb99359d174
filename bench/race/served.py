"""Times Hastings from outside: the whole life of a client that calls a running server."""

import csv
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from cases import CHAINS, TARGET_ESS, Case
from judge import Draws, hastings_faults
from results import Timing

SEEDS = 5
ENOUGH_SECONDS = 5  # no further seed is started after this long


@dataclass(frozen=True)
class Server:
    client: Path
    address: str
    token: str
    pid: int

    def sample(self, *words: object, limit: float | None = None) -> tuple[float, subprocess.CompletedProcess[str]]:
        """Returns the wall time of `hastings sample`, and how it ended."""
        command = [str(word) for word in (self.client, "sample", *words, "--server", self.address)]
        if limit:
            # The client keeps the limit, as a wait with a timeout polls, which would blur short times.
            command += ["--time", f"{limit}s"]
        environment = os.environ | {"HASTINGS_TOKEN": self.token}
        start = time.perf_counter()
        run = subprocess.run(command, capture_output=True, text=True, env=environment, check=False)
        return time.perf_counter() - start, run


@contextmanager
def serve(programs: Path) -> Iterator[Server]:
    """Runs the server in that folder, which stops when its input is closed."""
    command = [str(programs / "hastings-server"), "--private"]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True) as process:
        assert process.stdout
        address, token = process.stdout.readline().split()
        yield Server(programs / "hastings", address, token, process.pid)


def read_draws(path: Path) -> Draws:
    with path.open(newline="") as text:
        names = next(csv.reader(text))
        table = np.loadtxt(text, delimiter=",", ndmin=2)
    chains = [table[table[:, 0] == chain + 1] for chain in range(CHAINS)]
    stacked = np.stack([chain[: min(map(len, chains))] for chain in chains])
    return {name: stacked[:, :, i] for i, name in enumerate(names) if not name.startswith(".")}


def time_once(server: Server, case: Case, seed: int, limit: float) -> Timing:
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "draws.csv"
        flags = {"data": case.data, "inits": case.inits, "monitor": ",".join(case.monitor)}
        words = [f"--{flag}={value}" for flag, value in flags.items() if value]
        seconds, run = server.sample(case.model, *words, "--ess", TARGET_ESS, "--seed", seed, "--out", out, limit=limit)
        if seconds >= limit:
            return Timing("slower", limit, f"seed {seed}")
        if run.returncode:
            return Timing(
                "failed", seconds, f"seed {seed}: exit {run.returncode}: {' '.join(run.stderr.split())[-300:]}"
            )
        if fault := next(hastings_faults(read_draws(out), case), None):
            return Timing("wrong", seconds, f"seed {seed}: {fault}")
        return Timing("right", seconds)


def time_hastings(server: Server, case: Case, limit: float) -> Timing:
    """Returns the median over the seeds. One bad seed spoils the case."""
    times: list[float] = []
    while len(times) < SEEDS and sum(times) < ENOUGH_SECONDS:
        timing = time_once(server, case, len(times) + 1, limit)
        if timing.status != "right":
            return timing
        times.append(timing.seconds)
    return Timing("right", statistics.median(times), f"{len(times)} seeds, {min(times):.3g} to {max(times):.3g}")
