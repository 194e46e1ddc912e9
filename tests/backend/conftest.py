import pytest

from tests.backend.api import open_api


@pytest.fixture
def api():
    with open_api() as opened:
        yield opened
