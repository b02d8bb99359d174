"""Measures small calls against rjags, growth with the size of a job, and two cores against one."""

import argparse
import os
import re
import statistics
from dataclasses import dataclass, replace
from pathlib import Path

from cases import BENCH, CHAINS, CORES, ROOT, write_arrays
from peers import output
from served import serve
from simulate import simulate

REPEATS = 3


@dataclass(frozen=True)
class Job:
    model: str
    sizes: dict[str, int]
    draws: int


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float  # the server's peak


def cost(programs: Path, job: Job) -> Cost:
    """Returns the median cost of a job, each time on a new server."""
    data = write_arrays("scaling", simulate(job.model, **job.sizes))
    seconds, megabytes = [], []
    for _ in range(REPEATS):
        with serve(programs) as server:
            wall, run = server.sample(
                BENCH / "models" / f"{job.model}.bug", "--data", data, "--draws", job.draws, "--seed", 1
            )
            # Status 3 is a run too short to trust, which is still a fair one to time.
            if run.returncode not in (0, 3):
                raise RuntimeError(run.stderr)
            peak = Path(f"/proc/{server.pid}/status").read_text().partition("VmHWM:")[2].split()[0]
        seconds.append(wall)
        megabytes.append(int(peak) / 1024)
    return Cost(statistics.median(seconds), statistics.median(megabytes))


def step_cost(programs: Path, job: Job) -> Cost:
    """Returns the cost of one step, which leaves out a run that is all compilation and warm-up."""
    few = 10
    whole, start = cost(programs, job), cost(programs, replace(job, draws=few))
    return Cost((whole.seconds - start.seconds) / (CHAINS * (job.draws - few)), whole.megabytes)


def row(work: str, before: str, after: str, ratio: float) -> None:
    print(f"| {work} | {before} | {after} | {ratio:.2f}× |", flush=True)


def conversion() -> None:
    go = output("go", "test", "-C", ROOT, "./service", "-run", "^$", "-bench", "ConversionTest", "-benchtime", "2s")
    own = float(re.findall(r"([\d.]+) calls/s", go)[0])
    peer = float(output("Rscript", BENCH / "race" / "conversion.R"))
    row("Conversion tests a second: rjags in process, then Hastings over gRPC", f"{peer:.0f}", f"{own:.0f}", own / peer)


def growth(programs: Path) -> None:
    pairs = {
        "5,000 and 50,000 rows of `robust`": [Job("robust", {"n": n}, 10_000) for n in (5000, 50_000)],
        "100 and 1,000 groups of 10 in `poisson_mixed`": [
            Job("poisson_mixed", {"n": 10 * k, "sites": k}, 10_000) for k in (100, 1000)
        ],
    }
    costs = {f"A step, with {name}": [step_cost(programs, job) for job in jobs] for name, jobs in pairs.items()}
    costs["A run, with 4 × 20,000 and 200,000 draws of `robust`"] = [
        cost(programs, Job("robust", {}, n)) for n in (20_000, 200_000)
    ]
    for name, (small, large) in costs.items():
        row(name, f"{1000 * small.seconds:.4g} ms", f"{1000 * large.seconds:.4g} ms", large.seconds / small.seconds)
        row(
            "The server's peak memory",
            f"{small.megabytes:.0f} MB",
            f"{large.megabytes:.0f} MB",
            large.megabytes / small.megabytes,
        )


def cores(programs: Path) -> None:
    both = sorted(os.sched_getaffinity(0))
    for job in (Job("robust", {}, 200_000), Job("poisson_mixed", {}, 10_000)):
        os.sched_setaffinity(0, both[:1])
        one = cost(programs, job).seconds
        os.sched_setaffinity(0, both)
        two = cost(programs, job).seconds
        row(f"One core, then two: 4 × {job.draws:,} draws of `{job.model}`", f"{one:.2f} s", f"{two:.2f} s", one / two)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["conversion", "growth", "cores"])
    parser.add_argument("--bin", type=Path, default=ROOT / "bin", help="the folder of hastings and hastings-server")
    args = parser.parse_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])
    print("| Work | First | Second | Ratio |\n|---|---:|---:|---:|")
    if args.only in (None, "conversion"):
        conversion()
    if args.only in (None, "growth"):
        growth(args.bin)
    if args.only in (None, "cores"):
        cores(args.bin)


if __name__ == "__main__":
    main()
