import shutil

import pytest

from tm_store.memory.store import Store


@pytest.fixture
def store(url, sqlite_url, migrated):
    if url == sqlite_url:
        shutil.copy(migrated, url.removeprefix("sqlite:///"))
    with Store(url) as opened:
        yield opened


@pytest.fixture
def write(tmp_path):
    """Save text or bytes under a name, exactly as given."""

    def save(name, content):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save
