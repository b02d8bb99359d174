"""How to compile a case for each peer, and run one chain of it."""

import contextlib
import importlib
import io
import json
import os
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from cases import BENCH, CACHE, Case, write_arrays
from judge import Values

WARMUP = 1000  # nutpie keeps its own default, which is shorter


@dataclass(frozen=True)
class Chain:
    warmup_seconds: float
    sampling_seconds: float
    values: dict[str, Values]


Sampler = Callable[[int, int], Chain]  # takes a seed and a number of draws


@dataclass(frozen=True)
class Peer:
    version: Callable[[], str]  # raises if the peer is not installed
    compile: Callable[[Case, str], Sampler]
    settings: tuple[str, ...]


def output(*command: object) -> str:
    run = subprocess.run([str(word) for word in command], capture_output=True, text=True, check=False)
    if run.returncode:
        raise RuntimeError(" ".join((run.stderr or run.stdout).split())[-300:])
    return run.stdout


def package_version(name: str) -> str:
    return str(importlib.import_module(name).__version__)


def elements(arrays: dict[str, Any]) -> dict[str, Values]:
    """Splits arrays whose first axis is the draw into values named as in BUGS."""
    return {
        name + (f"[{','.join(str(i + 1) for i in index)}]" if index else ""): np.asarray(array, float)[:, *index]
        for name, array in arrays.items()
        for index in np.ndindex(array.shape[1:])
    }


def stan_seconds(text: str) -> tuple[float, float]:
    warmup, sampling = re.findall(r"([\d.e-]+) seconds \((?:Warm-up|Sampling)\)", text)
    return float(warmup), float(sampling)


def stan_file(case: Case) -> Path:
    return BENCH / "stan" / f"{case.name}.stan"


def cmdstan_home() -> Path:
    if "CMDSTAN" not in os.environ:
        raise RuntimeError("CMDSTAN does not name its folder")
    return Path(os.environ["CMDSTAN"])


def cmdstan_version() -> str:
    return output(cmdstan_home() / "bin" / "stanc", "--version").split()[1].lstrip("v")


def compile_cmdstan(case: Case, metric: str) -> Sampler:
    program = CACHE / "stan" / case.name
    source = program.with_suffix(".stan")
    if not program.exists() or source.read_text() != stan_file(case).read_text():
        program.parent.mkdir(parents=True, exist_ok=True)
        program.unlink(missing_ok=True)
        shutil.copyfile(stan_file(case), source)
        flags = [
            "STAN_NO_RANGE_CHECKS=true",
            "STANCFLAGS=--O1",
            "CXXFLAGS_OPTIM=-march=native",
            "PRECOMPILED_HEADERS=true",
        ]
        output("make", "-C", cmdstan_home(), *flags, program)
    data = write_arrays(f"{case.name}-stan", case.arrays())

    def sample(seed: int, draws: int) -> Chain:
        with tempfile.NamedTemporaryFile("r", suffix=".csv") as out:
            method = (
                f"sample num_warmup={WARMUP} num_samples={draws} algorithm=hmc metric={metric}_e random seed={seed}"
            )
            output(program, *method.split(), "data", f"file={data}", "output", f"file={out.name}", "refresh=0")
            text = out.read()
        header, *rows = (line for line in text.splitlines() if line and not line.startswith("#"))
        values = {}
        for column, x in zip(header.split(","), np.loadtxt(rows, delimiter=",").T, strict=True):
            name, *index = column.split(".")
            if name in case.monitor:
                values[name + (f"[{','.join(index)}]" if index else "")] = x
        return Chain(*stan_seconds(text), values)

    return sample


def compile_stanli(case: Case, metric: str) -> Sampler:
    import stanli

    model = stanli.Model(stan_file=stan_file(case), data=case.arrays(), fast_math=True)

    def sample(seed: int, draws: int) -> Chain:
        with contextlib.redirect_stdout(io.StringIO()) as progress:
            fit = model.sample(chains=1, seed=seed, warmup=WARMUP, samples=draws, metric=f"{metric}_e", refresh=draws)
        return Chain(*stan_seconds(progress.getvalue()), elements({name: fit.draws(name)[0] for name in case.monitor}))

    return sample


def compile_nutpie(case: Case, metric: str) -> Sampler:
    """Gives nutpie stanli's gradients, through the BridgeStan interface that both speak."""
    import nutpie
    import stanli
    from nutpie.compile_stan import CompiledStanModel
    from nutpie.sample import _arrow_to_arviz

    bridge = stanli.bridgestan_model(stan_file=stan_file(case), data=case.arrays())
    library = nutpie._lib.StanLibrary(bridge.lib_path)
    model = CompiledStanModel(dims={}, _coords={}, code="", data=None, library=library, model=None)
    model = model.with_data(**json.loads(bridge.data))

    def sample(seed: int, draws: int) -> Chain:
        options = {
            "progress_bar": False,
            "return_raw_trace": True,
            "low_rank_modified_mass_matrix": metric == "low-rank",
        }
        start = time.perf_counter()
        trace = nutpie.sample(model, chains=1, seed=seed, draws=draws, **options)
        seconds = time.perf_counter() - start
        fit = _arrow_to_arviz(*trace.get_arrow_trace(), save_warmup=True)
        # nutpie does not time its phases, so they share the time as they share the gradients.
        tuning, kept = (float(stats["n_steps"].sum()) for stats in (fit.warmup_sample_stats, fit.sample_stats))
        values = elements({name: fit.posterior[name].values[0] for name in case.monitor})
        return Chain(seconds * tuning / (tuning + kept), seconds * kept / (tuning + kept), values)

    return sample


def compile_numpyro(case: Case, metric: str) -> Sampler:
    import jax
    import numpyro_models
    from numpyro.infer import NUTS

    jax.config.update("jax_compilation_cache_dir", str(CACHE / "jax"))
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
    kernel = NUTS(partial(getattr(numpyro_models, case.name), case.arrays()), dense_mass=metric == "dense")

    def begin(seed: int) -> Any:
        return jax.block_until_ready(kernel.init(jax.random.PRNGKey(seed), WARMUP, None, (), {}))

    def step(state: Any, _: None) -> tuple[Any, Any]:
        state = kernel.sample(state, (), {})
        return state, state.z

    # One compiled loop serves for the warm-up and for each further block of as many draws.
    advance = jax.jit(lambda state: jax.lax.scan(step, state, length=WARMUP)).lower(begin(0)).compile()
    constrain = jax.jit(jax.vmap(kernel.postprocess_fn((), {})))

    def sample(seed: int, draws: int) -> Chain:
        state, blocks, seconds = begin(seed), [], []
        for _ in range(1 + draws // WARMUP):
            start = time.perf_counter()
            state, block = jax.block_until_ready(advance(state))
            seconds.append(time.perf_counter() - start)
            blocks.append(constrain(block))
        values = {name: np.concatenate([block[name] for block in blocks[1:]]) for name in case.monitor}
        return Chain(seconds[0], sum(seconds[1:]), elements(values))

    return sample


def jags_version() -> str:
    return output("Rscript", "-e", "cat(format(rjags::jags.version()))")


def compile_jags(case: Case, module: str) -> Sampler:
    files = [str(path or "") for path in (case.model, case.data, case.jags_inits)]
    command = ["Rscript", str(BENCH / "race" / "jags.R"), *files, module, str(WARMUP), *case.monitor]
    pipe = subprocess.PIPE
    process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, text=True)

    def reply() -> str:
        assert process.stdout and process.stderr
        if line := process.stdout.readline():
            return line
        raise RuntimeError(" ".join(process.stderr.read().split())[-300:])

    def sample(seed: int, draws: int) -> Chain:
        with tempfile.NamedTemporaryFile() as out:
            print(seed, draws, out.name, file=process.stdin, flush=True)
            warmup, sampling, *names = reply().split()
            values = np.fromfile(out.name).reshape(len(names), draws)
        return Chain(float(warmup), float(sampling), dict(zip(names, values, strict=True)))

    reply()
    return sample


# The likelier winners come first, as the best time so far limits those that follow.
PEERS = {
    "nutpie": Peer(partial(package_version, "nutpie"), compile_nutpie, ("low-rank", "diag")),
    "stanli": Peer(partial(package_version, "stanli"), compile_stanli, ("dense", "diag")),
    "numpyro": Peer(partial(package_version, "numpyro"), compile_numpyro, ("dense", "diag")),
    "cmdstan": Peer(cmdstan_version, compile_cmdstan, ("dense", "diag")),
    "jags": Peer(jags_version, compile_jags, ("glm", "base")),
}
SETTINGS = [f"{name}-{setting}" for name, peer in PEERS.items() for setting in peer.settings]


def compile_case(case: Case, setting: str) -> Sampler:
    name, _, option = setting.partition("-")
    return PEERS[name].compile(case, option)
