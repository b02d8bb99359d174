import signal
from collections.abc import Iterator

import pytest
from helpers import serve

# A shell's background jobs inherit an ignored SIGINT, and the tests of interrupts would then never end.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def address() -> Iterator[str]:
    with serve() as address:
        yield address
