"""The private server's life, and the credentials for other servers."""

import os
import signal
import socket
import subprocess
import sys
import textwrap
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import pytest
import trustme
from helpers import assert_same, serve, wait_until

import hastings
from hastings._private import private_server
from hastings._server import _is_loopback

TOKEN = "a-token-that-is-long-enough"


def alive(pid: int) -> bool:
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return state != "" and not state.startswith("Z")


@contextmanager
def python(script: str) -> Iterator[tuple[subprocess.Popen[str], IO[str], int]]:
    """Run a script after a first fit. Give its process, its output and its server's process id."""
    opening = """
        import os, sys, hastings
        from hastings._private import private_server
        def mean(seed): return hastings.sample("normal(0, 1)", seed=seed, draws=5000).draws["x"].mean()
        first = mean(1)
        print(private_server.process.pid, flush=True)
    """
    command = [sys.executable, "-X", "dev", "-c", textwrap.dedent(opening) + textwrap.dedent(script)]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, text=True, start_new_session=True) as process:
        try:
            assert process.stdout
            yield process, process.stdout, int(process.stdout.readline())
        finally:
            process.kill()


def test_the_private_server_is_shared_by_calls_and_threads() -> None:
    expected = hastings.sample("normal(0, 1)", seed=1)
    process = private_server.process
    with ThreadPoolExecutor(4) as pool:
        for fit in pool.map(lambda _: hastings.sample("normal(0, 1)", seed=1), range(8)):
            assert_same(fit, expected)
    assert private_server.process is process


def test_the_private_server_admits_only_its_parent() -> None:
    address, token = private_server.access()
    assert address.startswith("127.0.0.1:")
    assert private_server.process
    assert token not in str(private_server.process.args) + str(os.environ)
    for stranger in (hastings.Server(address), hastings.Server(address, token=TOKEN)):
        with pytest.raises(hastings.ServerError) as caught:
            hastings.sample("normal(0, 1)", server=stranger)
        assert caught.value.code == "UNAUTHENTICATED"


def test_the_private_server_takes_limits_from_the_environment(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("HASTINGS_TLS", "1")  # which is for other servers
    for limit, error, message in (("2", hastings.LimitError, "2"), ("many", hastings.ServerError, "not start.*many")):
        private_server.stop()
        monkeypatch.setenv("HASTINGS_SERVER_MAX_CHAINS", limit)
        with pytest.raises(error, match=message):
            hastings.sample("normal(0, 1)")


def test_python_exits_quietly_and_takes_its_server() -> None:
    with python("loop = iter(hastings.stream('banana', open_ended=True)); next(loop)") as (process, _, server):
        assert process.communicate(timeout=60) == ("", "")
        assert process.returncode == 0
        assert not alive(server)


def test_the_server_goes_when_python_is_killed_while_a_forked_child_lives() -> None:
    script = """
        if os.fork() == 0:
            print(os.getpid(), flush=True)
            sys.stdin.read()
            os._exit(0)
        hastings.sample("banana", sampler="random-walk", warmup=2_000_000_000)
    """
    with python(script) as (process, output, server):
        child = int(output.readline())
        assert alive(server)
        process.send_signal(signal.SIGKILL)
        wait_until(lambda: not alive(server))
        assert alive(child)


def test_forked_children_sample_and_leave_the_parent_its_server() -> None:
    script = """
        import multiprocessing
        server = private_server.process
        with multiprocessing.get_context("fork").Pool(2) as pool:
            assert pool.map(mean, [1, 1, 1]) == [first] * 3
        if os.fork() == 0:
            sys.exit(int(mean(1) != first))
        assert os.wait()[1] == 0
        assert mean(1) == first and private_server.process is server
    """
    with python(script) as (process, _, _):
        errors = process.communicate(timeout=60)[1]
        assert process.returncode == 0, errors


def test_a_stream_goes_on_across_forks() -> None:
    script = """
        import multiprocessing
        run = hastings.stream("normal(0, 1)", draws=1_000_000, seed=1)
        for i, event in enumerate(run):
            if i in (3, 10, 20):
                with multiprocessing.get_context("fork").Pool(2) as pool:
                    assert pool.map(mean, [1, 1]) == [first] * 2
        assert i > 20
        assert (run.fit().draws["x"] == hastings.sample("normal(0, 1)", draws=1_000_000, seed=1).draws["x"]).all()
    """
    with python(script) as (process, _, _):
        errors = process.communicate(timeout=120)[1]
        assert process.returncode == 0, errors


def test_a_stream_that_is_left_holds_no_connection() -> None:
    def descriptors() -> int:
        return len(list(Path("/dev/fd").iterdir()))

    hastings.targets()
    before = descriptors()
    for _ in range(20):
        next(iter(hastings.stream("normal(0, 1)", open_ended=True)))
    wait_until(lambda: descriptors() < before + 10)


def test_a_server_that_is_not_there_is_not_waited_for_long() -> None:
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(hastings.ServerError, match=address):
            hastings.sample("normal(0, 1)", server=hastings.Server(address, patience=1e6))


def test_tls_tokens_and_client_certificates(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    authority = trustme.CA()
    ca, cert, key, tokens = (tmp_path / name for name in ("ca", "cert", "key", "tokens"))
    authority.cert_pem.write_to_path(ca)
    pair = authority.issue_cert("127.0.0.1")
    pair.cert_chain_pems[0].write_to_path(cert)
    pair.private_key_pem.write_to_path(key)
    tokens.write_text(f"# for tests\n{TOKEN}\n")
    tokens.chmod(0o600)
    expected = hastings.sample("normal(0, 1)", seed=1)

    with serve("--tls-cert", cert, "--tls-key", key, "--client-ca", ca, "--token-file", tokens) as address:
        whole = hastings.Server(address, token=TOKEN, tls_ca=ca, tls_cert=cert, tls_key=key)
        assert_same(hastings.sample("normal(0, 1)", seed=1, server=whole), expected)
        assert TOKEN not in repr(whole)
        for lacking in (
            hastings.Server(address, token=TOKEN),
            hastings.Server(address, token=TOKEN, tls_cert=cert, tls_key=key),
            hastings.Server(address, token=TOKEN, tls_ca=ca, patience=0),
            hastings.Server(address, tls_ca=ca, tls_cert=cert, tls_key=key),
        ):
            with pytest.raises(hastings.ServerError):
                hastings.sample("normal(0, 1)", server=lacking)
        for name, path in {"TLS_CA": ca, "TLS_CERT": cert, "TLS_KEY": key, "TOKEN_FILE": tokens}.items():
            monkeypatch.setenv(f"HASTINGS_{name}", str(path))
        assert_same(hastings.sample("normal(0, 1)", seed=1, server=address), expected)


def test_a_token_stays_on_this_machine_without_tls(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr("grpc.insecure_channel", lambda *_: pytest.fail("a channel was opened"))
    with pytest.raises(hastings.InputError, match="without TLS"):
        hastings.targets(hastings.Server("sampler.invalid:1", token=TOKEN))
    assert all(map(_is_loopback, ["localhost:1", "127.0.0.2:1", "[::1]:1"]))
    assert not any(map(_is_loopback, ["localhost.invalid:1", "localhost://a/b:1", "localhost", "0.0.0.0:1"]))
