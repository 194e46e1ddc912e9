"""Builds the trainer's examples from memories in the store."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from backend.errors import UserError
from backend.evaluation.split import Split
from backend.repair.masking import Masking, MatchSides, TooManyCodesError
from backend.repair.request import MATCHES
from backend.repair.segmenting import MAX_CHARS, MIN_SIMILARITY, peel
from nat_core.model.example import Example, spell
from tm_store.memory.store import Store
from tm_store.text.segment import Segment
from tm_store.text.tags import retag, same_codes
from tm_store.text.unit import Match, Unit

_MIN_HELD_OUT = 20  # with fewer, a win would be luck


def require_held_out(held_out: int, otherwise: str = "choose more memories") -> None:
    """Refuses a number of held-out units that is too small to judge a model by."""
    if held_out < _MIN_HELD_OUT:
        raise UserError(
            "too_few_units",
            f"Only {held_out} units can be held out, and {_MIN_HELD_OUT} are needed to judge a new model. "
            f"Train when the memory has about {12 * _MIN_HELD_OUT} units, or {otherwise}.",
        )


def _fuzzy_matches(store: Store, split: Split, unit: Unit) -> list[Match]:
    """The best matches with similarity from 0.4 to under 1, which leaves out the unit itself."""
    for limit in (MATCHES + 1, 64):
        found = store.nearest(unit.source, [split.memory], split.pair, limit, MIN_SIMILARITY, split.excluded)
        fuzzy = [match for match in found if MIN_SIMILARITY <= match.similarity < 1]
        if len(fuzzy) >= MATCHES or len(found) < limit:
            break
    return fuzzy[:MATCHES]


def build_examples(
    store: Store, split: Split, units: Iterable[Unit], covers: Callable[[str], bool]
) -> Iterator[Example]:
    """Each unit, masked, with its best matches.

    It leaves out units that are too long, and those whose codes the decoder would not be allowed to write.
    """
    for unit in units:
        layers = peel(unit.source).layers
        source, target = _inside(*retag(unit.source, unit.source, unit.target), layers)
        if not _fits(unit) or target.blank or not same_codes(source, target):
            continue
        matches = [match for match in _fuzzy_matches(store, split, unit) if _fits(match.unit)]
        try:
            masking = Masking(source, _inner_matches(matches, layers), split.pair, covers)
        except TooManyCodesError:
            continue
        example = replace(masking.example, reference=masking.target(target))
        if spell(example.reference):
            yield example


def _inner_matches(matches: Sequence[Match], layers: int = 0) -> list[MatchSides]:
    return [(*_inside(m.unit.source, m.unit.target, layers), m.similarity) for m in matches]


def _inside(source: Segment, target: Segment, layers: int) -> tuple[Segment, Segment]:
    """Both sides without the outer tags, which a repair also keeps from the model."""
    peeled = peel(source, layers)
    return peeled.core, peel(target, peeled.layers).core


def _fits(unit: Unit) -> bool:
    return max(len(unit.source.text), len(unit.target.text)) <= MAX_CHARS
