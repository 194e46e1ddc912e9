"""Which units of a memory are held out. Training and evaluation agree on it, so a test is of new text."""

import heapq
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, replace

from tm_store.memory.store import Store
from tm_store.text.languages import Pair
from tm_store.text.unit import Unit

_HELD_OUT_SHARE = 0.1
_MAX_HELD_OUT = 300  # of each memory


@dataclass(frozen=True)
class Split:
    """One memory's units. Held-out ones are never trained on, and never serve as a match."""

    memory: str
    pair: Pair
    training: list[Unit]
    held_out: list[Unit]
    excluded: frozenset[int]


def split_memory(store: Store, memory: str, pair: Pair) -> Split:
    """Reads all of a memory's units, and holds some out."""
    units = [*store.units(memory, pair)]
    split = hold_out(memory, pair, units)
    return replace(split, training=[unit for unit in units if unit.id not in split.excluded])


def hold_out(memory: str, pair: Pair, units: Iterable[Unit]) -> Split:
    """Chooses the held-out units of a stream, and leaves the split's `training` empty.

    It goes by a hash of the source, so a unit once trained on is never held out when the memory has grown.
    """
    lowest = heapq.nsmallest(_MAX_HELD_OUT + 1, units, key=lot)
    limit = min([_HELD_OUT_SHARE * 2**32, *map(lot, lowest[_MAX_HELD_OUT:])])
    held_out = [unit for unit in lowest if lot(unit) < limit]
    return Split(memory, pair, [], held_out, frozenset(unit.id for unit in held_out))


def fingerprint(source: str) -> int:
    """The number by which a source is held out. No text can be read back from it."""
    return zlib.crc32(" ".join(source.casefold().split()).encode())


def lot(unit: Unit) -> int:
    """A unit's place in the order of holding out."""
    return fingerprint(unit.source.text)
