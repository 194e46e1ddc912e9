from itertools import count

import pytest

from backend.models.loading import Models
from backend.repair.request import Request
from backend.repair.service import Suggester
from backend.replay import replay, trimmed
from backend.settings import Settings
from tests import tiny
from tm_store.text.languages import Pair
from tm_store.text.segment import Segment

EN_FR = Pair("en", "fr")


def segment(value):
    return Segment.of(value) if isinstance(value, str) else value


class Desk:
    """Asks for a suggestion with one match in a memory of its own, and checks the stream on the way."""

    def __init__(self, home):
        settings = Settings(home, f"sqlite:///{home / 'retouche.db'}")
        self.store, self.models = settings.open_store(), Models(settings)
        self.suggester = Suggester(self.store, self.models)
        self._names = count()

    def __call__(self, source, match=None, pair=EN_FR, prefix=None, **options):
        if isinstance(match, int):
            options["match"] = match
        elif match:
            memory = f"memory {next(self._names)}"
            unit = self.store.confirm(memory, pair, *map(segment, match))
            options |= {"memories": (memory,), "match": unit.id}
        request = Request(segment(source), pair, prefix=segment(prefix), **options)
        self.events = [event.to_json() for event in self.suggester.stream(request)]
        start, *steps, done = self.events
        assert (start["type"], done["type"]) == ("start", "done")
        assert [token["id"] for token in start["tokens"]] == [*range(len(start["tokens"]))]
        assert all(step.get("tokens") or step["gaps"] for step in steps)
        assert replay(self.events) == trimmed(done["target"])
        return done | {"cautions": [warning["code"] for warning in done["warnings"]]}


@pytest.fixture(scope="package")
def suggest(tmp_path_factory):
    """With the shipped models."""
    desk = Desk(tmp_path_factory.mktemp("shipped"))
    with desk.store:
        yield desk


@pytest.fixture(scope="package")
def erratic(tmp_path_factory):
    """With a model that writes noise."""
    desk = Desk(tmp_path_factory.mktemp("erratic"))
    desk.models.catalogue.install(EN_FR, tiny.erratic_model())
    with desk.store:
        yield desk
