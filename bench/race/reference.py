"""Writes the reference moments of simulated posteriors from a long run of a peer."""

import argparse
import json
from pathlib import Path

import arviz
from cases import CHAINS, posteriors, reference_file
from contest import compiled, stack
from judge import smallest_ess
from peers import PEERS, SETTINGS
from simulate import SIMULATORS

FIRST_SEED = 1001  # apart from the seeds of the timed runs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="+", choices=SIMULATORS)
    parser.add_argument("--peer", choices=SETTINGS, default="stanli-diag")
    parser.add_argument("--draws", type=int, default=10_000, help="in each chain")
    args = parser.parse_args()
    cases, version = posteriors(Path()), PEERS[args.peer.partition("-")[0]].version()
    for name in args.cases:
        with compiled(cases[name], args.peer) as run:
            draws = stack([run(FIRST_SEED + i, args.draws, None) for i in range(CHAINS)])
        source = f"{args.peer} {version}, {CHAINS} chains of {args.draws:,} draws"
        moments = {
            value: [float(f"{m:.6g}") for m in (x.mean(), x.std(), float(arviz.mcse(x)))] for value, x in draws.items()
        }
        lines = ",\n".join(f'"{value}": {json.dumps(row)}' for value, row in moments.items())
        reference_file(name).write_text(f'{{\n"source": "{source}",\n"expect": {{\n{lines}}}}}\n')
        rhat = max(float(arviz.rhat(x)) for x in draws.values())
        print(f"{name}: smallest ESS {smallest_ess(draws):.0f}, largest R-hat {rhat:.4f}", flush=True)


if __name__ == "__main__":
    main()
