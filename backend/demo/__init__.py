"""A small English-French memory and a document to translate with it. Both are model-written."""

import json
from pathlib import Path

from tm_store.documents.document import Document
from tm_store.documents.store import Documents
from tm_store.formats.base import Row
from tm_store.memory.importing import import_files
from tm_store.memory.store import Store
from tm_store.text.languages import Pair
from tm_store.text.segment import Segment

MEMORY = "demo"
DOCUMENT = "Pump manual (demo)"
PAIR = Pair("en", "fr")

_FOLDER = Path(__file__).parent


def load_memory(store: Store) -> None:
    """Import the demo memory. Loading it again adds nothing, and keeps what the user has confirmed since."""
    import_files(store, [_FOLDER / "memory.tmx"], MEMORY, PAIR)


def document() -> list[Segment]:
    segments = json.loads((_FOLDER / "document.json").read_text("utf-8"))["segments"]
    return [Segment.from_wire(segment) for segment in segments]


def store_document(store: Store) -> Document:
    """The stored demo document, with whatever work has been done on it."""
    documents = Documents(store)
    for stored in documents.all():
        if (stored.name, stored.memories, stored.glossaries) == (DOCUMENT, (MEMORY,), ()):
            return stored
    rows = [Row(str(at), source) for at, source in enumerate(document())]
    return documents.add_rows(DOCUMENT, rows, PAIR, [MEMORY])
