"""Compares the values a second that the Python and Go clients gather from one server.

From the repository's root, after make build test-python:

    .tools/python-package/bin/python bench/python_rate.py
"""

import re
import statistics
import subprocess
import time

import hastings

VALUES = 40_000_000
REPEATS = 5


def go_rate(address: str, target: str, draws: int) -> float:
    values, seconds = subprocess.check_output(["bin/collect", address, target, str(draws)]).split()
    return int(values) / float(seconds)


def python_rate(address: str, target: str, draws: int) -> float:
    began = time.perf_counter()
    values = hastings.sample(target, draws=draws, server=address, progress=False).draws["x"].size
    return values / (time.perf_counter() - began)


def compare(address: str, width: int) -> None:
    target = hastings.family("product", *["uniform(0, 1)"] * width) if width > 1 else "uniform(0, 1)"
    draws = VALUES // 4 // width
    pairs = [(go_rate(address, target, draws), python_rate(address, target, draws)) for _ in range(REPEATS)]
    go, python = (statistics.median(rates) / 1e6 for rates in zip(*pairs, strict=True))
    print(f"{width:>13} {go:>11.1f} {python:>15.1f} {python / go:>6.2f}", flush=True)


def main() -> None:
    subprocess.run(["go", "build", "-tags=grpcnotrace", "-o", "bin/collect", "./bench/collect"], check=True)
    with subprocess.Popen(["bin/hastings-server", "--listen", "127.0.0.1:0"], stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr is not None
            address = next(found[1] for line in server.stderr if (found := re.search(r"address=(\S+)", line)))
            print("values a draw  Go (M/s)    Python (M/s)  ratio")
            for width in (1, 10):
                compare(address, width)
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
