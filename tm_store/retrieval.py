"""The one retrieval path, for translators' look-ups and for training."""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, bindparam, select

from tm_store import schema
from tm_store.rows import source_hash, unit_from_row
from tm_store.scoring import agreement, score_units
from tm_store.section_index import SectionIndex
from tm_store.sections import Section
from tm_store.segment import Segment
from tm_store.similarity import normalised_tokens
from tm_store.unit import Context, Match, Unit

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
                units = list(
                    {unit.id: unit for unit in self._identical(connection, section) + units}.values()
                )
            if len(set(map(_wording, units))) >= self.limit or depth >= _DEEPEST_SEARCH:
                return units
            depth *= 8

    def _identical(self, connection: Connection, section: Section) -> list[Unit]:
        """The best of the units that have this very source."""
        rows = connection.execute(_BY_SOURCE, {"section": section.id, "hash": source_hash(self.source)})
        units = [unit_from_row(row, section) for row in rows.all() if row.id not in self.exclude]
        units.sort(key=lambda unit: -agreement(self.context, unit.contexts))
        return [units[at] for at in _distinct_first(units, self.limit)]


def _read_units(connection: Connection, section: Section, ids: Sequence[int]) -> list[Unit]:
    return [
        unit_from_row(row, section)
        for start in range(0, len(ids), _IDS_PER_QUERY)
        for row in connection.execute(_BY_ID, {"ids": ids[start : start + _IDS_PER_QUERY]}).all()
    ]


def _wording(unit: Unit) -> Hashable:
    return unit.source.shape, unit.target.shape


def _distinct_first(units: Sequence[Unit], limit: int) -> list[int]:
    """The positions of the units to keep, in order. One that repeats an earlier one is the first to go."""
    first: dict[Hashable, int] = {}
    repeats = [first.setdefault(_wording(unit), at) != at for at, unit in enumerate(units)]
    return sorted(sorted(range(len(units)), key=repeats.__getitem__)[:limit])
