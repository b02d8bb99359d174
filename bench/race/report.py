"""Prints a file of results as Markdown, and draws its chart."""

import argparse
import math
import statistics
from html import escape
from pathlib import Path

from results import HASTINGS, Results, Timing

TITLES = {
    HASTINGS: "Hastings",
    "cmdstan": "CmdStan",
    "nutpie": "nutpie",
    "stanli": "stanli",
    "numpyro": "NumPyro",
    "jags": "JAGS",
}

# Mid tones, which read on white and on black whatever theme the page has.
INK, WIN, LOSS = "#7d8590", "#3b82d6", "#d9701e"
WIDTH, LEFT, RIGHT, TOP, ROW = 640, 120, 50, 44, 17


def ratios(results: Results) -> dict[str, float]:
    return {case: ratio for case in results.times if (ratio := results.ratio(case))}


def times(ratio: float) -> str:
    return f"{ratio:.0f}×" if ratio >= 10 else f"{ratio:.2g}×"


def headline(results: Results) -> str:
    found = ratios(results)
    if not found:
        return "No case has a right answer from both Hastings and a peer."
    worst = min(found, key=found.__getitem__)
    text = (
        f"Against the best peer on each of {len(found)} posteriors, Hastings is "
        f"{statistics.geometric_mean(found.values()):.1f}× as fast (geometric mean). "
        f"Its worst is {times(found[worst])}, on {worst}, and it is slower on {sum(r < 1 for r in found.values())}."
    )
    if left := [case for case in results.times if case not in found]:
        text += f" Left out, for want of a right answer from Hastings or from any peer: {', '.join(left)}."
    if results.merged:
        text += " The times come from more than one run."
    return text


def cell(row: dict[str, Timing], sampler: str, best: str) -> str:
    """Shows the better of a sampler's settings."""
    settings = [name for name in row if name.partition("-")[0] == sampler]
    if not settings:
        return ""
    if best in settings:
        return f"**{row[best]}** {best.partition('-')[2]}"
    rank = {"right": 0, "rough": 0, "slower": 1, "wrong": 2, "failed": 3}
    return str(min((row[name] for name in settings), key=lambda timing: (rank[timing.status], timing.seconds)))


def table(results: Results) -> str:
    samplers = [name for name in TITLES if name in results.versions]
    lines = [
        f"| Posterior | {' | '.join(TITLES[name] for name in samplers)} | Ratio |",
        "|---|" + "---:|" * (len(samplers) + 1),
    ]
    found, notes = ratios(results), []
    for case, row in results.times.items():
        _, best = results.best_peer(case) or (0, "")
        cells = [cell(row, sampler, best) for sampler in samplers]
        lines.append(f"| {case} | {' | '.join(cells)} | {times(found[case]) if case in found else ''} |")
        notes += [
            f"- {name} on {case}, {t.status}: {t.note}" for name, t in row.items() if t.status in ("wrong", "failed")
        ]
    notes += [f"- {TITLES[name]} could not be run: {why}" for name, why in results.missing.items()]
    versions = ", ".join(f"{TITLES[name]} {results.versions[name]}" for name in samplers)
    key = (
        "Seconds to 4,000 effective draws, for the better of each peer's settings. The best peer is in bold.\n"
        "`~` is scaled from one chain, and `>` was stopped when it could no longer be the best.\n"
        f"{results.hardware}. {versions}."
    )
    return "\n\n".join(filter(None, [headline(results), "\n".join(lines), key, "\n".join(notes)]))


def chart(results: Results) -> str:
    """Draws each ratio as a bar from 1, on a logarithmic scale. A case without one keeps its row."""
    found = ratios(results)
    cases = sorted(results.times, key=lambda case: -found.get(case, 0))
    low = min(0, math.log10(min(found.values(), default=1)) - 0.05)
    high = max(1, math.log10(max(found.values(), default=1)))
    bottom = TOP + ROW * len(cases)

    def x(ratio: float) -> float:
        return round(LEFT + (WIDTH - LEFT - RIGHT) * (math.log10(ratio) - low) / (high - low), 1)

    def text(at: float, y: float, words: str, anchor: str = "start") -> str:
        return f'<text x="{at:.1f}" y="{y}" text-anchor="{anchor}">{escape(words)}</text>'

    parts = [
        f"<title>{escape(headline(results))}</title>",
        '<text x="8" y="18" font-size="14" font-weight="600">Speed to 4,000 effective draws, against the best peer on each posterior</text>',
    ]
    for power in range(math.ceil(low), math.floor(high) + 1):
        at = x(10**power)
        parts.append(f'<path d="M{at} {TOP - 10}V{bottom}" stroke="{INK}" opacity="{0.3 if power else 1}"/>')
        parts.append(text(at, bottom + 15, times(10**power), "middle"))
    for i, case in enumerate(cases):
        y, ratio = TOP + ROW * i, found.get(case, 1)
        left, right = sorted((x(1), x(ratio)))
        parts.append(text(LEFT - 8, y + 6, case, "end"))
        parts.append(f'<path d="M{left} {y + 2}H{right}" stroke="{WIN if ratio >= 1 else LOSS}" stroke-width="11"/>')
        parts.append(text(right + 5, y + 6, times(ratio) if case in found else "no result"))
    size = f'width="{WIDTH}" height="{bottom + 24}" viewBox="0 0 {WIDTH} {bottom + 24}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} role="img" font-family="sans-serif" font-size="12" fill="{INK}">'
    return "\n".join([opening, *parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("--chart", type=Path, help="the SVG file to write")
    args = parser.parse_args()
    results = Results.read(args.results)
    print(table(results))
    if args.chart:
        args.chart.write_text(chart(results))


if __name__ == "__main__":
    main()
