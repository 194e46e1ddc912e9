"""The report of a document's text that is in no row, and so stays in the source language."""

import re
from collections import defaultdict
from itertools import islice
from pathlib import Path

from tm_store.errors import NoUnitsError

_EXAMPLES = 3
_EXAMPLE_CHARS = 40
_WORD = re.compile(r"[^\W\d_]{2}|[\u3040-\u9fff\uac00-\ud7af]")


def has_words(text: str) -> bool:
    return _WORD.search(text) is not None


class Omissions:
    def __init__(self) -> None:
        self._found: defaultdict[str, dict[str, None]] = defaultdict(dict)
        self._unread: dict[str, None] = {}

    def add(self, kind: str, text: str) -> None:
        if has_words(text):
            # A control character in a client's file must not reach a terminal.
            shown = "".join(filter(str.isprintable, " ".join(text[:1000].split())))
            self._found[kind][shown[:_EXAMPLE_CHARS] + "…" * (len(shown) > _EXAMPLE_CHARS)] = None

    def add_unread(self, kind: str) -> None:
        """For what may hold text, and is not looked into."""
        self._unread[kind] = None

    def notes(self) -> tuple[str, ...]:
        notes = []
        for kind, texts in self._found.items():
            examples = ", ".join(f"“{text}”" for text in islice(texts, _EXAMPLES))
            more = f" and {len(texts) - _EXAMPLES:,} more" if len(texts) > _EXAMPLES else ""
            notes.append(f"Left untranslated: {kind} ({examples}{more}).")
        return (*notes, *(f"Left untranslated: any text in {kind}." for kind in self._unread))

    def nothing_else(self, path: Path) -> NoUnitsError:
        """The refusal of a file that has no rows."""
        return NoUnitsError(" ".join([f"{path} has no text to translate.", *self.notes()]))
