import pytest

from tests.nearwatch.api.serving import serving


@pytest.fixture
def api(tmp_path):
    """A running server with default settings and an empty embedded store."""
    with serving(tmp_path / "data") as running:
        yield running
