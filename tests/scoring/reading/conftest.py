import pytest


@pytest.fixture
def path(tmp_path):
    """Without an extension, as the site stores uploads."""
    return tmp_path / "upload"
