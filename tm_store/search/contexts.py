"""Finds, among the many units that have one source, those that may have been translated in a context."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from cachetools import LRUCache

from tm_store.text.unit import Context

_SOURCES_KEPT = 500

Version = tuple[int, int]  # a unit's id and its revision


@dataclass
class _Source:
    revision: int = 0  # of the section, up to which its units have been read
    versions: defaultdict[int, list[Version]] = field(default_factory=lambda: defaultdict(list))


class ContextIndex:
    """The keys and neighbours of a section's units, for the sources that have lately been looked up.

    It only grows, so the caller checks what it finds: a unit may have changed, gone or lost a context.
    """

    def __init__(self) -> None:
        self._sources: LRUCache[int, _Source] = LRUCache(_SOURCES_KEPT)
        self._lock = threading.Lock()

    def find(
        self,
        source_hash: int,
        context: Context,
        revision: int,
        written_after: Callable[[int], Iterable[tuple[Version, Iterable[Context]]]],
    ) -> set[Version]:
        """The units that have had this key or one of these neighbours, by the section's `revision`."""
        with self._lock:
            source = self._sources.setdefault(source_hash, _Source())
            if source.revision < revision:
                for version, contexts in written_after(source.revision):
                    for mark in {mark for own in contexts for mark in _marks(own)}:
                        source.versions[mark].append(version)
                source.revision = revision
            return {version for mark in _marks(context) for version in source.versions.get(mark, ())}


def _marks(context: Context) -> Iterator[int]:
    """Hashes, so that the words of a deleted unit do not stay."""
    texts = enumerate((context.before, context.after, context.key or None))
    return (hash((side, text.strip())) for side, text in texts if text is not None)
