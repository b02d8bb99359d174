"""Times Hastings and its peers: seconds to 4,000 effective draws, with 4 chains on 2 cores."""

import argparse
import math
import os
import re
from pathlib import Path

from cases import CORES, ROOT, Case, case_file, posteriors
from contest import compiled, time_peer
from peers import PEERS, SETTINGS, output
from report import headline
from results import HASTINGS, Results, Timing
from served import serve, time_hastings


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--data", type=Path, help="time the twenty posteriors; the folder of posteriordb's data")
    source.add_argument("--classic", type=Path, help="time this file's cases against JAGS")
    parser.add_argument("cases", nargs="*", help="only these cases")
    parser.add_argument("--peers", default="", help="only the peers that match this pattern, such as 'stan|jags-glm'")
    parser.add_argument(
        "--retime", action="store_true", help="time only Hastings, against the saved times of the peers"
    )
    parser.add_argument("--merge", action="store_true", help="keep the saved times that this run does not replace")
    parser.add_argument("--compile", action="store_true", help="only fill the cache of the peers' compiled programs")
    parser.add_argument("--limit", type=float, default=30, help="the seconds that Hastings gets for one run")
    parser.add_argument("--bin", type=Path, default=ROOT / "bin", help="the folder of hastings and hastings-server")
    parser.add_argument("--out", type=Path, help="the results; by default out/bench/posteriors.json or classic.json")
    args = parser.parse_args()
    args.out = args.out or ROOT / "out" / "bench" / ("classic.json" if args.classic else "posteriors.json")
    if (args.retime or args.merge) and not args.out.exists():
        parser.error(f"there are no saved times in {args.out}")
    cases = case_file(args.classic) if args.classic else posteriors(args.data)
    if unknown := set(args.cases) - set(cases):
        parser.error(f"no such case: {', '.join(sorted(unknown))}; there are {', '.join(cases)}")
    args.cases = [cases[name] for name in args.cases or cases]
    if absent := [str(case.data) for case in args.cases if case.data and not case.data.exists()]:
        parser.error(f"no such data: {', '.join(absent)}")
    return args


def installed(settings: list[str], results: Results) -> list[str]:
    """Returns the settings whose peer is installed, and notes its version or why it is not."""
    for name in dict.fromkeys(setting.partition("-")[0] for setting in settings):
        try:
            results.versions[name] = PEERS[name].version()
            results.missing.pop(name, None)
        except (ImportError, OSError, RuntimeError) as error:
            results.missing[name] = str(error)
            print(f"{name} cannot be run: {error}", flush=True)
    return [setting for setting in settings if setting.partition("-")[0] not in results.missing]


def fill_cache(cases: list[Case], settings: list[str]) -> None:
    for case in cases:
        for setting in settings:
            if setting.startswith(("cmdstan", "numpyro")):
                with compiled(case, setting):
                    print(f"compiled {case.name} for {setting}", flush=True)


def main() -> None:
    args = arguments()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])
    results = Results.read(args.out) if args.retime or args.merge else Results()
    results.merged = bool(results.times)
    wanted = [s for s in SETTINGS if re.search(args.peers, s) and (args.data or s.startswith("jags"))]
    settings = [] if args.retime else installed(wanted, results)
    if args.compile:
        fill_cache(args.cases, settings)
        return
    results.versions[HASTINGS] = output("git", "-C", ROOT, "describe", "--always", "--dirty").strip()

    def record(case: Case, sampler: str, timing: Timing) -> None:
        results.times.setdefault(case.name, {})[sampler] = timing
        results.write(args.out)
        ratio = results.ratio(case.name) if sampler == HASTINGS else None
        verdict = f"{ratio:.1f}x  " if ratio else ""
        print(f"{case.name:14} {sampler:16} {timing!s:>8}  {verdict}{timing.note}", flush=True)

    with serve(args.bin) as server:
        for case in args.cases:
            for setting in settings:
                results.times.get(case.name, {}).pop(setting, None)
            for setting in sorted(settings, key=case.first.__ne__):
                best, _ = results.best_peer(case.name) or (math.inf, "")
                record(case, setting, time_peer(case, setting, best, patience=1.5 if args.classic else 30))
            record(case, HASTINGS, time_hastings(server, case, args.limit))
    print(headline(results))


if __name__ == "__main__":
    main()
