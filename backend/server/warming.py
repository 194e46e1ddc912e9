"""Load the models and indexes that the user's memories will need, before the first request asks for them."""

import threading
from contextlib import suppress

from backend.models.loading import Models
from tm_store.errors import StoreError
from tm_store.memory.store import Store
from tm_store.text.languages import Pair

_SHIPPED = Pair("en", "fr")


def warm_in_background(store: Store, models: Models) -> None:
    held = {pair.base for memory in store.memories() for pair in memory.pairs}

    def warm() -> None:
        for pair in sorted(held, key=lambda pair: (pair != _SHIPPED, pair)):
            models.warm(pair)

    def index() -> None:
        with suppress(StoreError):  # The first look-up meets it again, and has someone to tell.
            store.prepare()

    threading.Thread(target=warm, name="warming", daemon=True).start()
    threading.Thread(target=index, name="indexing", daemon=True).start()
