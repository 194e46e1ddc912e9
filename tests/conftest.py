import os
from pathlib import Path

import pytest

# The tests run a process on each core, and torch's threads would fight over them.
os.environ.setdefault("OMP_NUM_THREADS", "1")

ROOT = Path(__file__).resolve().parent.parent


def pytest_addoption(parser):
    parser.addoption(
        "--api-examples", type=int, default=6, help="requests that schemathesis sends to each route"
    )


@pytest.fixture(scope="session", autouse=True)
def _no_settings_of_the_user(tmp_path_factory):
    """Keep the developer's own data and settings away from fixtures of every scope."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("RETOUCHE_DATABASE_URL", "RETOUCHE_BACKEND_URL", "RETOUCHE_ENGINE"):
            patch.delenv(name, raising=False)
        patch.setenv("RETOUCHE_HOME", str(tmp_path_factory.mktemp("session-home")))
        # One for all the workers, so that each model is prepared once.
        base = tmp_path_factory.getbasetemp()
        shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
        patch.setenv("RETOUCHE_CACHE", str(shared / "cache"))
        yield


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """An empty RETOUCHE_HOME for each test."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("RETOUCHE_HOME", str(folder))
    return folder


@pytest.fixture(scope="session")
def postgresql():
    from tests.postgresql import cluster

    with cluster() as started:
        yield started


@pytest.fixture(scope="session")
def migrated(tmp_path_factory):
    """An empty SQLite database to copy, which is quicker than migrating one for each test."""
    from tests.processes import open_store

    folder = tmp_path_factory.mktemp("migrated")
    open_store(folder).close()
    return folder / "retouche.db"


@pytest.fixture
def sqlite_url(tmp_path):
    return f"sqlite:///{tmp_path / 'store.db'}"


@pytest.fixture(params=["sqlite", "postgresql"])
def url(request, sqlite_url):
    """An empty database of each kind."""
    if request.param == "sqlite":
        yield sqlite_url
    else:
        with request.getfixturevalue("postgresql").database() as made:
            yield made


@pytest.fixture(scope="session")
def shared():
    """Other people's corpora and sample files, which are not part of the repository."""
    folder = ROOT.parent / "shared"
    if not (folder / "corpus").is_dir():
        pytest.skip("needs the corpora and sample files in ../shared")
    return folder
