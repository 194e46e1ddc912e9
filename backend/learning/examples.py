"""Builds the trainer's examples from memories in the store, and holds some units out."""

import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from backend.repair.codes import code_problem
from backend.repair.edges import trim
from backend.repair.masking import Earlier, Masking, TooManyCodesError
from backend.repair.retagging import retag
from nat_core.example import Example, spell
from tm_store.languages import Pair
from tm_store.store import Store
from tm_store.unit import Match, Unit

MIN_SIMILARITY = 0.4
MATCHES = 3
HELD_OUT_SHARE = 0.1
MAX_HELD_OUT = 300  # of each memory
MAX_CHARS = 700  # of either side: about what the model's window holds


@dataclass(frozen=True)
class Split:
    """One memory's units. Held-out ones are never trained on, and never serve as a match."""

    memory: str
    pair: Pair
    training: list[Unit]
    held_out: list[Unit]
    excluded: frozenset[int]


def split_memory(store: Store, memory: str, pair: Pair) -> Split:
    """By a hash of the source, so that a unit once trained on is never held out when the memory has grown."""
    units = [*store.units(memory, pair)]
    lots = {unit.id: zlib.crc32(" ".join(unit.source.text.casefold().split()).encode()) for unit in units}
    limit = min([HELD_OUT_SHARE * 2**32, *sorted(lots.values())[MAX_HELD_OUT : MAX_HELD_OUT + 1]])
    held_out = sorted((unit for unit in units if lots[unit.id] < limit), key=lambda unit: lots[unit.id])
    training = [unit for unit in units if lots[unit.id] >= limit]
    return Split(memory, pair, training, held_out, frozenset(unit.id for unit in held_out))


def fuzzy_matches(store: Store, split: Split, unit: Unit) -> list[Match]:
    """Up to three, with similarity from 0.4 to under 1, which leaves out the unit itself."""
    for limit in (MATCHES + 1, 64):
        found = store.nearest(unit.source, [split.memory], split.pair, limit, MIN_SIMILARITY, split.excluded)
        fuzzy = [match for match in found if match.similarity < 1]
        if len(fuzzy) >= MATCHES or len(found) < limit:
            break
    return fuzzy[:MATCHES]


def build_examples(
    store: Store, split: Split, units: Iterable[Unit], covers: Callable[[str], bool]
) -> Iterator[Example]:
    """Leaves out units that are too long, and those whose codes the decoder would not be allowed to write."""
    for unit in units:
        source, target = trim(unit.source).core, trim(retag(unit.source, unit.source, unit.target)[1]).core
        if not _fits(unit) or code_problem(source, target):
            continue
        matches = [match for match in fuzzy_matches(store, split, unit) if _fits(match.unit)]
        try:
            masking = Masking(source, earlier(matches), split.pair, covers)
        except TooManyCodesError:
            continue
        example = replace(masking.example, reference=masking.target(target))
        if spell(example.reference):
            yield example


def earlier(matches: Sequence[Match]) -> list[Earlier]:
    return [(trim(m.unit.source).core, trim(m.unit.target).core, m.similarity) for m in matches]


def _fits(unit: Unit) -> bool:
    return max(len(unit.source.text), len(unit.target.text)) <= MAX_CHARS
