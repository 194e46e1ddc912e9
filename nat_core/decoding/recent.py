"""What was worked out for the last few examples."""

import threading
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from nat_core.example import Example, Text

Value = TypeVar("Value")

# An encoding takes about 7 kB for each character, so this is some 60 MB, or 40 usual segments.
_ROOM = 8000
_LEAST = 100  # that an example counts for, since each also has a bias over the vocabulary


class Recent(Generic[Value]):
    def __init__(self) -> None:
        self._held: dict[Hashable, tuple[Value, int]] = {}
        self._lock = threading.Lock()

    def get(self, example: Example, make: Callable[[], Value]) -> Value:
        texts = [
            example.source,
            *(text for match in example.matches for text in (match.source, match.target)),
        ]
        key = tuple(map(_as_seen, texts)), tuple(match.similarity for match in example.matches)
        with self._lock:
            entry = self._held.pop(key, None)
        size = sum(len(part) for text in key[0][:3] for part in text)
        entry = entry or (make(), max(_LEAST, size))
        with self._lock:
            self._held[key] = entry
            while sum(size for _, size in self._held.values()) > _ROOM:
                del self._held[next(iter(self._held))]
        return entry[0]

    def clear(self) -> None:
        with self._lock:
            self._held.clear()


def _as_seen(text: Text) -> tuple[str | tuple[str, int, str], ...]:
    """Without the symbols' handles, which are the caller's own and may not be hashable."""
    return tuple(part if isinstance(part, str) else (*part.key, part.text) for part in text)
