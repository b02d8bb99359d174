"""One line that says how a run is going, on a terminal or in a notebook."""

import math
import shutil
import sys
from typing import Any, Self

from hastings.v1.request_pb2 import SampleRequest
from hastings.v1.summary_pb2 import Summary


def describe(diagnostics: Summary, request: SampleRequest) -> str:
    """Return the line for some diagnostics."""
    if warming := [chain.warmup for chain in diagnostics.status if not chain.sampling]:
        parts = [f"Warming up: {min(warming):,} steps"]
    else:
        draws = min((chain.draws for chain in diagnostics.status), default=0)
        goal = f" of {request.draws:,}" if request.draws and not request.ess else ""
        parts = [f"Sampling: {draws:,}{goal} draws a chain"]
        if sizes := [v.ess_bulk for v in diagnostics.values if math.isfinite(v.ess_bulk)]:
            parts.append(f"ESS {min(sizes):,.0f}" + (f" of {request.ess:,}" if request.ess else ""))
        if rhats := [v.rhat for v in diagnostics.values if math.isfinite(v.rhat)]:
            parts.append(f"R-hat {max(rhats):.3f}")
    if divergent := sum(chain.nuts.divergent for chain in diagnostics.status):
        parts.append(f"{divergent:,} divergent")
    return ", ".join([*parts, f"{diagnostics.elapsed.ToMilliseconds() / 1000:.1f} s"])


def _in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


class ProgressLine:
    """A line that is rewritten in place, and removed at the end."""

    def __init__(self, wanted: bool | None) -> None:
        self._notebook = _in_notebook()
        self._wanted = wanted if wanted is not None else self._notebook or bool(sys.stderr and sys.stderr.isatty())
        self._display: Any = None
        self._width = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._display:
            self._display.update({"text/plain": ""}, raw=True)
        elif self._width:
            self.show("")

    def show(self, text: str) -> None:
        if not self._wanted:
            return
        if not self._notebook:
            text = text[: shutil.get_terminal_size().columns - 1]
            print(f"\r{text:{self._width}}", end="\r", file=sys.stderr, flush=True)
            self._width = len(text)
        elif self._display:
            self._display.update({"text/plain": text}, raw=True)
        else:
            from IPython.display import DisplayHandle

            self._display = DisplayHandle()
            self._display.display({"text/plain": text}, raw=True)
