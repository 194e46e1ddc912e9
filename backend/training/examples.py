"""Builds the trainer's examples from memories in the store, and holds some units out."""

import heapq
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from backend.errors import UserError
from backend.repair.masking import Earlier, Masking, TooManyCodesError
from backend.repair.segmenting import MAX_CHARS, MIN_SIMILARITY, peel
from backend.repair.suggestion import MATCHES
from nat_core.model.example import Example, spell
from tm_store.memory.store import Store
from tm_store.text.languages import Pair
from tm_store.text.segment import Segment
from tm_store.text.tags import code_problem, retag
from tm_store.text.unit import Match, Unit

HELD_OUT_SHARE = 0.1
MIN_HELD_OUT = 20  # with fewer, a win would be luck
MAX_HELD_OUT = 300  # of each memory


@dataclass(frozen=True)
class Split:
    """One memory's units. Held-out ones are never trained on, and never serve as a match."""

    memory: str
    pair: Pair
    training: list[Unit]
    held_out: list[Unit]
    excluded: frozenset[int]


def split_memory(store: Store, memory: str, pair: Pair) -> Split:
    units = [*store.units(memory, pair)]
    split = hold_out(memory, pair, units)
    return replace(split, training=[unit for unit in units if unit.id not in split.excluded])


def hold_out(memory: str, pair: Pair, units: Iterable[Unit]) -> Split:
    """By a hash of the source, so that a unit once trained on is never held out when the memory has grown.

    The split has no training units, which may be too many to hold.
    """
    lowest = heapq.nsmallest(MAX_HELD_OUT + 1, units, key=_lot)
    limit = min([HELD_OUT_SHARE * 2**32, *map(_lot, lowest[MAX_HELD_OUT:])])
    held_out = [unit for unit in lowest if _lot(unit) < limit]
    return Split(memory, pair, [], held_out, frozenset(unit.id for unit in held_out))


def _lot(unit: Unit) -> int:
    return zlib.crc32(" ".join(unit.source.text.casefold().split()).encode())


def require_held_out(splits: Iterable[Split], otherwise: str = "choose more memories") -> None:
    require_count(sum(len(split.held_out) for split in splits), otherwise)


def require_count(held_out: int, otherwise: str) -> None:
    if held_out < MIN_HELD_OUT:
        raise UserError(
            "too_few_units",
            f"Only {held_out} units can be held out, and {MIN_HELD_OUT} are needed to judge a new model. "
            f"Train when the memory has about {12 * MIN_HELD_OUT} units, or {otherwise}.",
        )


def fuzzy_matches(store: Store, split: Split, unit: Unit, most: int = MATCHES) -> list[Match]:
    """With similarity from 0.4 to under 1, which leaves out the unit itself."""
    for limit in (most + 1, 64):
        found = store.nearest(unit.source, [split.memory], split.pair, limit, MIN_SIMILARITY, split.excluded)
        fuzzy = [match for match in found if match.similarity < 1]
        if len(fuzzy) >= most or len(found) < limit:
            break
    return fuzzy[:most]


def build_examples(
    store: Store, split: Split, units: Iterable[Unit], covers: Callable[[str], bool], most: int = MATCHES
) -> Iterator[Example]:
    """Leaves out units that are too long, and those whose codes the decoder would not be allowed to write."""
    for unit in units:
        layers = peel(unit.source).layers
        source, target = _inside(*retag(unit.source, unit.source, unit.target), layers)
        if not _fits(unit) or target.blank or code_problem(source, target):
            continue
        matches = [match for match in fuzzy_matches(store, split, unit, most) if _fits(match.unit)]
        try:
            masking = Masking(source, earlier(matches, layers), split.pair, covers)
        except TooManyCodesError:
            continue
        example = replace(masking.example, reference=masking.target(target))
        if spell(example.reference):
            yield example


def earlier(matches: Sequence[Match], layers: int = 0) -> list[Earlier]:
    return [(*_inside(m.unit.source, m.unit.target, layers), m.similarity) for m in matches]


def _inside(source: Segment, target: Segment, layers: int) -> tuple[Segment, Segment]:
    """Without the outer tags, which a repair also keeps from the model."""
    peeled = peel(source, layers)
    return peeled.core, peel(target, peeled.layers).core


def _fits(unit: Unit) -> bool:
    return max(len(unit.source.text), len(unit.target.text)) <= MAX_CHARS
