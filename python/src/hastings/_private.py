"""The server that the package runs for itself.

It admits only the token that it prints to its parent. It exits when its standard input closes, which
the operating system sees to however this process ends.
"""

import atexit
import os
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

from hastings._errors import ServerError

PROGRAM = Path(__file__).parent / "bin" / ("hastings-server.exe" if sys.platform == "win32" else "hastings-server")


class PrivateServer:
    """One server for a process, started when it is first needed, and again if it dies."""

    def __init__(self) -> None:
        self.process: subprocess.Popen[bytes] | None = None
        self._access = ("", "")
        self._lock = threading.Lock()
        atexit.register(self.stop)
        if sys.platform != "win32":
            os.register_at_fork(
                before=self._lock.acquire, after_in_parent=self._lock.release, after_in_child=self._disown
            )

    def access(self) -> tuple[str, str]:
        """Return the address and the token."""
        with self._lock:
            if self.process is None or self.process.poll() is not None:
                self.stop()
                self._start()
            return self._access

    def stop(self) -> None:
        """End the server, if it is running."""
        process, self.process = self.process, None
        if process:
            with process:
                process.kill()

    def _start(self) -> None:
        with tempfile.TemporaryFile() as log:
            try:
                self.process = subprocess.Popen(
                    [PROGRAM, "--private"],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=log,
                    start_new_session=True,  # out of reach of the interrupts that are meant for Python
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )
                assert self.process.stdout is not None
                address, token = self.process.stdout.readline().decode().split()
                self._access = address, token
            except (OSError, ValueError) as error:
                self.stop()
                log.seek(0)
                failure = ServerError(f"the private server did not start: {log.read().decode().strip() or error}")
                failure.code = "FAILED_PRECONDITION"
                raise failure from None
            except BaseException:
                self.stop()
                raise

    def _disown(self) -> None:
        """In a forked child, let go of the pipe, which would keep the parent's server alive."""
        process, self.process = self.process, None
        if process and process.stdin and process.stdout:
            process.stdin.close()
            process.stdout.close()
            process.returncode = 0  # not this process's to wait for
        self._lock.release()


private_server = PrivateServer()
