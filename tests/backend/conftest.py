import shutil

import pytest

from tests.backend.api import open_api


@pytest.fixture
def api(home, migrated):
    shutil.copy(migrated, home)
    with open_api() as opened:
        yield opened
