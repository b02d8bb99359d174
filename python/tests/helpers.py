"""Servers and checks that several test files use."""

import re
import socket
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np

import hastings
from hastings._private import PROGRAM

ROOT = Path(__file__).parents[2]
COIN = "model { p ~ dbeta(1, 1); heads ~ dbin(p, 20) }"


def assert_mean(fit: hastings.Fit, name: str, expected: float) -> None:
    """Check the draws that Python holds against a known mean, within 4.5 Monte Carlo errors."""
    error = fit.summary()["mcse_mean"][name]
    assert 0 < error < 0.05 * fit.draws[name].std()
    assert abs(fit.draws[name].mean() - expected) < 4.5 * error


def assert_same(fit: hastings.Fit, expected: hastings.Fit) -> None:
    assert list(fit.draws) == list(expected.draws)
    for name in expected.draws:
        np.testing.assert_array_equal(fit.draws[name], expected.draws[name], strict=True)
    assert fit.summary().equals(expected.summary())
    assert fit.warnings == expected.warnings


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@contextmanager
def serve(*flags: str | Path) -> Iterator[str]:
    """Run a server on a free loopback port, and give its address."""
    with subprocess.Popen([PROGRAM, "--listen", "127.0.0.1:0", *flags], stderr=subprocess.PIPE, text=True) as process:
        try:
            assert process.stderr
            address = next(found[1] for line in process.stderr if (found := re.search(r"address=(\S+)", line)))
            threading.Thread(target=list, args=[process.stderr], daemon=True).start()
            yield address
        finally:
            process.kill()
            process.wait()


class Cutter:
    """A proxy that cuts each connection once the server has sent the next of some numbers of bytes."""

    def __init__(self, server: str, allowances: list[int]) -> None:
        self.cuts = 0
        self._server, self._allowances = ("127.0.0.1", int(server.rpartition(":")[2])), iter(allowances)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self) -> None:
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                near, far = self._listener.accept()[0], socket.create_connection(self._server)
                for pipe in (near, far, 1 << 60), (far, near, next(self._allowances, 1 << 60)):
                    threading.Thread(target=self._copy, args=pipe, daemon=True).start()

    def _copy(self, source: socket.socket, sink: socket.socket, allowance: int) -> None:
        with source, suppress(OSError):
            while allowance and (chunk := source.recv(min(allowance, 1 << 16))):
                sink.sendall(chunk)
                allowance -= len(chunk)
            self.cuts += allowance == 0
            sink.shutdown(socket.SHUT_RDWR)
