"""A small English-French memory and a document to translate with it. Both are model-written."""

import json
from pathlib import Path

from tm_store import Pair, Segment, Store
from tm_store.importing import import_files

MEMORY = "demo"
PAIR = Pair("en", "fr")

_FOLDER = Path(__file__).parent


def load_memory(store: Store) -> None:
    """Loading it again adds nothing, and keeps what the user has confirmed since."""
    import_files(store, [_FOLDER / "memory.tmx"], MEMORY, PAIR)


def document() -> list[Segment]:
    segments = json.loads((_FOLDER / "document.json").read_text("utf-8"))["segments"]
    return [Segment.from_wire(segment) for segment in segments]
