"""The REST routes in this process, for tests that are not about sockets or the server's life."""

from contextlib import contextmanager

from werkzeug.test import Client

from backend.models.loading import Models
from backend.repair.service import Suggester
from backend.server.app import create_app
from backend.server.workers import Workers
from backend.settings import Settings


class Api:
    def __init__(self, store, settings):
        models = Models(settings)
        self.store = store
        self.client = Client(create_app(store, models, Suggester(store, models), Workers()))

    def send(self, method, path, json=None, *, data=None, headers=None, **query):
        """Write `from_` for the query's `from`."""
        query = {name.rstrip("_"): value for name, value in query.items()}
        return self.client.open(
            f"/api/v1{path}",
            method=method,
            json=json,
            data=data,
            query_string=query,
            headers=headers,
            buffered=True,
        )

    def __call__(self, method, path, json=None, **options):
        """The JSON of an answer that must be a success."""
        answer = self.send(method, path, json, **options)
        assert answer.status_code < 300, answer.text
        return answer.json


@contextmanager
def open_api(home=None):
    """By default, over the RETOUCHE_HOME that each test is given."""
    settings = Settings(home, f"sqlite:///{home / 'retouche.db'}") if home else Settings.from_environment()
    with settings.open_store() as store:
        yield Api(store, settings)
