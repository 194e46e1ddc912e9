"""The one retrieval path, for translators' look-ups and for training."""

import re
import string
import unicodedata
from collections.abc import Callable, Collection, Container, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from rapidfuzz.distance import Levenshtein
from sqlalchemy import Connection, bindparam, select

from tm_store.db import schema
from tm_store.db.records import MAX_ID, source_hash, unit_from_row
from tm_store.db.sections import Section
from tm_store.search.section_index import SectionIndex
from tm_store.text.placeholders import Placeholder
from tm_store.text.segment import Code, Segment
from tm_store.text.tokens import Token, normalise, normalised_tokens, tokenise
from tm_store.text.unit import EXACT_SCORE, IN_CONTEXT_SCORE, Context, Match, Unit

# The percentage that translators see: the similarity, less a named penalty for each kind of difference.


# Points taken off, once for each kind of difference.
PENALTIES = {
    "case": 1,
    # These two are tokens, and have cost their share already. More would rank them under a changed word.
    "numbers": 0,
    "punctuation": 0,
    "placeholders": 1,
    "tags": 1,
    "spacing": 1,
    "unicode": 1,
}

_KEY_AGREES = 3  # more than both neighbours
_DIGITS = re.compile(r"\d+")


class _Text:
    def __init__(self, segment: Segment) -> None:
        self.segment = segment
        self.tokens = tokenise(segment)
        self.words = normalise(self.tokens)
        self.features: dict[str, dict[int, Hashable]] = {}
        for at, name, value in _features(self.tokens):
            self.features.setdefault(name, {})[at] = value

    def words_without(self, positions: Container[int]) -> list[str]:
        return [word for at, word in enumerate(self.words) if at not in positions]


def score_units(source: Segment, units: Sequence[Unit], context: Context | None = None) -> list[Match]:
    """Match each unit against `source`, keeping their order."""
    if not units:
        return []
    new = _Text(source)
    return [
        Match(unit, 1.0, IN_CONTEXT_SCORE if agreement(context, unit.contexts) else EXACT_SCORE)
        if source.shape == unit.source.shape
        else _fuzzy_match(new, unit)
        for unit in units
    ]


def agreement(context: Context | None, known: Iterable[Context]) -> int:
    """How well the best of a unit's contexts agrees: by key (3), in 2 or 1 neighbours, or not at all (0)."""
    return max((_agreement(context, other) for other in known), default=0) if context else 0


def _agreement(one: Context, other: Context) -> int:
    if one.key and other.key:
        return _KEY_AGREES if one.key == other.key else 0
    sides = ((one.before, other.before), (one.after, other.after))
    equal = [a.strip() == b.strip() for a, b in sides if a is not None and b is not None]
    return len(equal) if all(equal) else 0


def _fuzzy_match(new: _Text, unit: Unit) -> Match:
    old = _Text(unit.source)
    edits = Levenshtein.editops(new.words, old.words)
    found = set(_differences(new, old))
    for block in edits.as_matching_blocks():
        shared = zip(new.tokens[block.a : block.a + block.size], old.tokens[block.b :], strict=False)
        if any(isinstance(a, str) and a != b for a, b in shared):
            found.add("case")
    if not edits and not found:
        # The tokens are the same, so what differs is between them or in how accents are encoded.
        found.add("unicode" if _composed(new.segment).shape == _composed(old.segment).shape else "spacing")
    penalties = tuple(name for name in PENALTIES if name in found)
    longer = max(len(new.words), len(old.words), 1)
    kept = longer - len(edits)
    score = EXACT_SCORE * kept // longer - sum(PENALTIES[name] for name in penalties)
    return Match(unit, kept / longer, min(max(score, 0), EXACT_SCORE - 1), penalties)


def _features(tokens: Sequence[Token]) -> Iterator[tuple[int, str, Hashable]]:
    """For each token that is no plain word: its position, its penalty, and what must be equal to avoid it."""
    for at, token in enumerate(tokens):
        if isinstance(token, Code):
            yield at, "tags", token.kind
        elif isinstance(token, Placeholder):
            yield at, "tags" if token.syntax == "html" else "placeholders", token.text
        elif token.isalpha():
            continue
        elif digits := _DIGITS.findall(token):
            yield at, "numbers", tuple(digits)
        elif token in (".", ",") and at and _are_numbers(tokens[at - 1 : at + 2 : 2]):
            yield at, "numbers", token
        elif len(token) == 1 and (token in string.punctuation or unicodedata.category(token)[0] == "P"):
            yield at, "punctuation", token


def _are_numbers(neighbours: Sequence[Token]) -> bool:
    return [isinstance(token, str) and token.isdecimal() for token in neighbours] == [True, True]


def _differences(one: _Text, other: _Text) -> Iterator[str]:
    """The kinds of token of which the two texts have others, or have the same ones in other places."""
    for name in one.features.keys() | other.features.keys():
        ours, theirs = one.features.get(name, {}), other.features.get(name, {})
        moved = list(ours) != list(theirs) and one.words_without(ours) == other.words_without(theirs)
        if moved or list(ours.values()) != list(theirs.values()):
            yield name


def _composed(segment: Segment) -> Segment:
    return Segment(
        tuple(unicodedata.normalize("NFC", part) if isinstance(part, str) else part for part in segment.parts)
    )


# The one retrieval path, for translators' look-ups and for training.


_IDS_PER_QUERY = 500
# How far down a section's hits to go for other translations, when the best only repeat each other.
_DEEPEST_SEARCH = 1000

# Built once: building a statement costs more than running one of these.
_units = schema.units.c
_BY_ID = select(schema.units).where(_units.id.in_(bindparam("ids", expanding=True)))
_BY_SOURCE = (
    select(schema.units)
    .where(_units.section_id == bindparam("section"), _units.source_hash == bindparam("hash"))
    .order_by(_units.revision.desc())
)


@dataclass(frozen=True, slots=True)
class Search:
    source: Segment
    limit: int
    min_similarity: float
    exclude: Collection[int]
    context: Context | None

    def run(
        self,
        connection: Connection,
        indexes: Mapping[SectionIndex, Section],
        precedence: Callable[[Section], tuple[int, ...]],
    ) -> list[Match]:
        """The best `limit` matches of all the sections."""
        tokens = normalised_tokens(self.source)
        if not tokens or self.limit <= 0:
            return []
        ranked = []
        for index, section in indexes.items():
            units = self._candidates(connection, index, section, tokens)
            for match in score_units(self.source, units, self.context):
                in_context = agreement(self.context, match.unit.contexts) if match.exact else 0
                closeness = -in_context, not match.exact, -match.similarity
                ranked.append(((closeness, precedence(section), -match.unit.revision), match))
        matches = [match for _, match in sorted(ranked, key=lambda entry: entry[0])]
        # In a memory that holds both directions, a unit and its mirror image are one translation.
        forward = {match.unit.wording for match in matches if not match.unit.reversed}
        matches = [match for match in matches if not (match.unit.reversed and match.unit.wording in forward)]
        return [matches[at] for at in _distinct_first([match.unit for match in matches], self.limit)]

    def _candidates(
        self, connection: Connection, index: SectionIndex, section: Section, tokens: Sequence[str]
    ) -> list[Unit]:
        """The section's best units: enough of them for `limit` different translations, if it has those."""
        depth = self.limit
        while True:
            hits = index.search(section, tokens, depth, self.min_similarity, self.exclude)
            units = _read_units(connection, section, [hit.key for hit in hits])
            if len(hits) < depth:
                return units
            if hits[-1].similarity == 1:
                # Newer units, with the same tokens, may have crowded out the identical ones.
                identical = self._identical(connection, index, section, tokens)
                units = list({unit.id: unit for unit in identical + units}.values())
            if len({unit.wording for unit in units}) >= self.limit or depth >= _DEEPEST_SEARCH:
                return units
            depth *= 8

    def _identical(
        self, connection: Connection, index: SectionIndex, section: Section, tokens: Sequence[str]
    ) -> list[Unit]:
        """The best of the units that have this very source."""
        if section.reversed:  # SQL has no index of targets.
            ids = [hit.key for hit in index.search(section, tokens, MAX_ID, 1, self.exclude)]
            units = [u for u in _read_units(connection, section, ids) if u.source.shape == self.source.shape]
        else:
            rows = connection.execute(_BY_SOURCE, {"section": section.id, "hash": source_hash(self.source)})
            units = [unit_from_row(row, section) for row in rows.all() if row.id not in self.exclude]
        units.sort(key=lambda unit: (-agreement(self.context, unit.contexts), -unit.revision))
        return [units[at] for at in _distinct_first(units, self.limit)]


def _read_units(connection: Connection, section: Section, ids: Sequence[int]) -> list[Unit]:
    return [
        unit_from_row(row, section)
        for start in range(0, len(ids), _IDS_PER_QUERY)
        for row in connection.execute(_BY_ID, {"ids": ids[start : start + _IDS_PER_QUERY]}).all()
    ]


def _distinct_first(units: Sequence[Unit], limit: int) -> list[int]:
    """The positions of the units to keep, in order. One that repeats an earlier one is the first to go."""
    first: dict[Hashable, int] = {}
    repeats = [first.setdefault(unit.wording, at) != at for at, unit in enumerate(units)]
    return sorted(sorted(range(len(units)), key=repeats.__getitem__)[:limit])
