import pytest


@pytest.fixture
def url(sqlite_url):
    """How a file is read does not depend on the database."""
    return sqlite_url
