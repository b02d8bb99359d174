from collections.abc import Iterator

import pytest
from helpers import serve


@pytest.fixture(scope="session")
def address() -> Iterator[str]:
    with serve() as address:
        yield address
