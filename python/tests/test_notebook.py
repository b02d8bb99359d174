"""The package in a real Jupyter kernel."""

from pathlib import Path
from typing import Any

import pytest
from jupyter_client.manager import KernelManager


def test_progress_an_interrupt_and_the_fit_in_a_notebook(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    kernel = KernelManager(transport="ipc", ip=str(tmp_path / "k"))
    kernel.start_kernel()
    client = kernel.client()
    shown: list[dict[str, str]] = []
    interrupted = False

    def watch(message: dict[str, Any]) -> None:
        nonlocal interrupted
        if data := message["content"].get("data"):
            shown.append(data)
            if "R-hat" in data["text/plain"] and not interrupted:
                interrupted = True
                kernel.interrupt_kernel()

    try:
        client.start_channels()
        client.wait_for_ready(timeout=120)
        cell = "import hastings; hastings.sample('banana', sampler='slice', open_ended=True, thin=10, seed=1)"
        reply = client.execute_interactive(cell, output_hook=watch, timeout=120)
    finally:
        client.stop_channels()
        kernel.shutdown_kernel(now=True)
    assert reply["content"]["status"] == "ok"
    *_, progress, cleared, fit = shown
    assert progress["text/plain"].startswith("Sampling: ")
    assert cleared == {"text/plain": ""}
    assert "The run was interrupted." in fit["text/html"]
    assert "<th>x[2]</th>" in fit["text/html"]
