import pytest

from tests.nearwatch.api.conftest import api  # noqa: F401
from tests.nearwatch.console.chromium import chromium
from tests.nearwatch.console.screens import Screens


# Not for the session: while Playwright is open, no other test can start an event loop in this thread.
@pytest.fixture(scope="module")
def browser():
    with chromium() as opened:
        yield opened


@pytest.fixture
def screens(browser):
    """Opens pages. The test fails if a script throws, breaks the security policy or calls another host."""
    opened = Screens(browser)
    yield opened
    opened.close()
    assert opened.faults == []
