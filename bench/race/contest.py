"""Times a peer on a case, giving up as soon as it cannot be the best.

Chains run one at a time with the machine to themselves. Their times are summed and divided by the
cores, and the sampling time is scaled to exactly the target ESS.
"""

import math
import multiprocessing
import os
import signal
import statistics
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection

import numpy as np
from cases import CHAINS, CORES, TARGET_ESS, Case
from judge import Draws, peer_faults, smallest_ess
from peers import Chain, compile_case
from results import Timing
from threadpoolctl import threadpool_limits

DRAWS = 1000
RUNS = 3
CHEAP_SECONDS = 0.6  # a peer that has used less than this gets another run, or a longer one
STEADY_ESS = 400  # below this, the ESS is too uncertain to scale by
HOPELESS = 2  # one chain suffices for a peer that it shows this many times slower than the best
GRACE_SECONDS = 1.0  # for process start and output, which are not counted

Runner = Callable[[int, int, float | None], Chain]  # takes a seed, the draws and a time limit


def work(case: Case, setting: str, pipe: Connection, parents_end: Connection) -> None:
    parents_end.close()  # so that the pipe breaks if the parent is killed
    os.setpgid(0, 0)
    os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    threadpool_limits(1)  # BLAS threads that share one core would spin against each other
    try:
        sample = compile_case(case, setting)
        pipe.send(None)
        while True:
            pipe.send(sample(*pipe.recv()))
    except Exception as error:  # noqa: BLE001 - whatever stops a peer is reported as its result
        pipe.send(f"{type(error).__name__}: {error}"[:300])


@contextmanager
def compiled(case: Case, setting: str) -> Iterator[Runner]:
    """Compiles a case in a child process, which can be stopped in the middle of a chain."""
    pipe, far_end = multiprocessing.Pipe()
    child = multiprocessing.get_context("fork").Process(target=work, args=(case, setting, far_end, pipe))
    child.start()
    far_end.close()
    assert child.pid
    os.setpgid(child.pid, child.pid)

    def receive(limit: float | None) -> Chain:
        if not pipe.poll(limit):
            raise TimeoutError
        reply: Chain | str = pipe.recv()
        if isinstance(reply, str):
            raise ChildProcessError(reply)
        return reply

    def run(seed: int, draws: int, limit: float | None) -> Chain:
        pipe.send((seed, draws))
        return receive(limit)

    try:
        receive(None)
        yield run
    finally:
        os.killpg(child.pid, signal.SIGKILL)
        child.join()


def stack(chains: list[Chain]) -> Draws:
    return {name: np.stack([chain.values[name] for chain in chains]) for name in chains[0].values}


def spent(chains: list[Chain]) -> float:
    return sum(chain.warmup_seconds + chain.sampling_seconds for chain in chains)


def seconds_to_target(chains: list[Chain]) -> float:
    warmup = CHAINS * statistics.mean(chain.warmup_seconds for chain in chains)
    sampling = sum(chain.sampling_seconds for chain in chains) * TARGET_ESS / smallest_ess(stack(chains))
    return (warmup + sampling) / CORES


def race(run: Runner, case: Case, best: float, patience: float) -> Timing:
    # A chain gives at most about two effective draws a draw, so the target takes at least as long as
    # one chain of DRAWS does. A peer whose first chain outlasts the best time has therefore lost.
    chains = [run(1, DRAWS, best + GRACE_SECONDS if best < math.inf else None)]
    # One chain's ESS is uncertain, so a peer whose chains are cheap gets all of them.
    if CHAINS * spent(chains) > best and (rough := seconds_to_target(chains)) > HOPELESS * best:
        return Timing("rough", rough)
    times: list[float] = []
    draws, total = DRAWS, 0.0
    for first in range(1, CHAINS * RUNS, CHAINS):
        while len(chains) < CHAINS and spent(chains) < patience:
            chains.append(run(first + len(chains), draws, None))
        if not times and spent(chains) < CHEAP_SECONDS / 4 and smallest_ess(stack(chains)) < STEADY_ESS:
            draws *= 10
            chains = [run(first + i, draws, None) for i in range(CHAINS)]
        times.append(seconds_to_target(chains))
        if fault := next(peer_faults(stack(chains), case), None):
            return Timing("wrong", times[-1], fault)
        total, note, chains = total + spent(chains), f"{len(times)} x {len(chains)} chains of {draws}", []
        if total > CHEAP_SECONDS:
            break
    return Timing("right", statistics.median(times), note)


def time_peer(case: Case, setting: str, best: float, patience: float) -> Timing:
    """No further chain is started once those of a run have taken `patience` seconds."""
    try:
        with compiled(case, setting) as run:
            return race(run, case, best, patience)
    except TimeoutError:
        return Timing("slower", best)
    except (ChildProcessError, EOFError) as error:
        return Timing("failed", note=str(error) or "crashed")
