import pytest

from tests.backend.server.cat.tools import UNITS, Tools


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """For tests that change nothing."""
    made = Tools(tmp_path_factory.mktemp("home"))
    with made.store:
        for source, target in UNITS:
            made.add(source, target)
        made.serve("pumps")
        yield made


@pytest.fixture
def tools(home):
    """One unit, which is not served yet."""
    made = Tools(home)
    with made.store:
        made.add(*UNITS[0])
        yield made
