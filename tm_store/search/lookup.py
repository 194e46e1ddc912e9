"""The one retrieval path, for translators' look-ups and for training."""

from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, Select, bindparam, select

from tm_store.db import schema
from tm_store.db.records import source_hash, unit_from_row, unpack_contexts
from tm_store.db.sections import Section
from tm_store.search.contexts import Version
from tm_store.search.pools import Pools
from tm_store.search.query import IDENTICAL, VARIANT, Candidate, Query, label_of, rank
from tm_store.search.scoring import Scorer, agreement
from tm_store.text.plurals import plural_form
from tm_store.text.segment import Segment
from tm_store.text.unit import Context, Match, plural_forms

_IDS_PER_QUERY = 500
# How far down the hits to go for other translations, when the best only repeat each other.
_DEEPEST_SEARCH = 1000
_MOST_FORMS = 6  # of a plural, each of which may be a unit with the same source

# Built once: building a statement costs more than running one of these.
_units = schema.units.c
_WITH_IDS = _units.id.in_(bindparam("ids", expanding=True))
_BY_ID = select(schema.units).where(_WITH_IDS)
_CONTEXTS = select(_units.id, _units.revision, _units.details).where(_units.details.is_not(None))
_CONTEXTS_BY_ID = _CONTEXTS.where(_WITH_IDS)
_CONTEXTS_BY_SOURCE = _CONTEXTS.where(
    _units.section_id == bindparam("section"),
    _units.source_hash == bindparam("hash"),
    _units.revision > bindparam("revision"),
)


@dataclass(frozen=True, slots=True)
class Search:
    connection: Connection
    pools: Pools
    sections: Sequence[Section]  # in the order of `precedence`
    precedence: Callable[[Section], tuple[int, ...]]
    source: Segment
    min_similarity: float
    exclude: Collection[int]
    context: Context | None

    def run(self, limit: int) -> list[Match]:
        """The best `limit` matches of all the sections: as many different translations as they have."""
        scorer = Scorer(self.source)
        tokens = scorer.words
        if not (tokens and self.sections) or limit <= 0:
            return []
        labels = {
            tag: label_of(self.source, tag) for tag in {section.pair.source for section in self.sections}
        }
        key = self.context.key if self.context else ""
        form = plural_form(key, self.sections[0].pair.target) if key else None
        depth = limit if form is None else limit * _MOST_FORMS
        while True:
            queries = {
                language: Query(tokens, label, depth, self.min_similarity, self.exclude)
                for language, label in labels.items()
            }
            found, more = self._candidates(queries, depth)
            matches = self._matches(scorer, found, form)
            # A unit that only seemed to be a variant may have taken the place of one that is.
            mistaken = {one.id for one in found if one.kinship <= VARIANT and one.similarity < 1} - {
                match.unit.id for match in matches if match.variant
            }
            first: dict[Hashable, Match] = {}
            repeats = [first.setdefault(match.unit.wording, match) is not match for match in matches]
            if (len(first) >= limit and not mistaken) or not more or depth >= _DEEPEST_SEARCH:
                # One that repeats an earlier one is the first to go.
                kept = sorted(range(len(matches)), key=repeats.__getitem__)[:limit]
                return [matches[at] for at in sorted(kept)]
            depth *= 8

    def _candidates(self, queries: Mapping[str, Query], depth: int) -> tuple[list[Candidate], bool]:
        """The `depth` nearest units with those that tie, and whether there may be more."""
        found: list[Candidate] = []
        for sections, nearest in self.pools.nearest(self.sections, queries):
            found += nearest
            # Newer units with this source may have crowded out those that are in context.
            if self.context and sum(one.kinship == IDENTICAL for one in nearest) >= depth:
                for section in sections:
                    ids = self._in_context(self.context, section, queries[section.pair.source])
                    found += (Candidate(unit_id, IDENTICAL, 1.0) for unit_id in ids[:depth])
        if len(found) < depth:
            return found, False
        last = sorted(one.rank for one in found)[depth - 1]
        return [one for one in found if one.rank <= last], True

    def _in_context(self, context: Context, section: Section, query: Query) -> list[int]:
        """The ids of the units that have this very source in an agreeing context, the best first."""
        if section.reversed and not context.key:  # Its units' neighbours are in the other language.
            return []
        index, source = self.pools.indexes.of(section), source_hash(self.source)

        def written_after(revision: int) -> Iterator[tuple[Version, Sequence[Context]]]:
            if section.reversed:  # SQL has no index of targets.
                rows = self._rows(_CONTEXTS_BY_ID, index.read(section, query.identical))
            else:
                asked = {"section": section.id, "hash": source, "revision": revision}
                rows = iter(self.connection.execute(_CONTEXTS_BY_SOURCE, asked).all())
            fresh = (row for row in rows if row.revision > revision)
            return (((row.id, row.revision), unpack_contexts(row.details, section)) for row in fresh)

        found = index.contexts.find(source, context, section.revision, written_after)
        ranked = (
            (agreement(context, unpack_contexts(row.details, section)), row.revision, row.id)
            for row in self._rows(_CONTEXTS_BY_ID, [*{unit_id for unit_id, _ in found}])
            if (row.id, row.revision) in found
        )
        return [id for agrees, _, id in sorted(ranked, reverse=True) if agrees and id not in self.exclude]

    def _matches(self, scorer: Scorer, found: Sequence[Candidate], form: int | None) -> list[Match]:
        """The candidates that bear out, best first."""
        sections = {section.id: section for section in self.sections}
        rows = {row.id: row for row in self._rows(_BY_ID, [*{one.id for one in found}])}
        units = [
            unit_from_row(row, sections[row.section_id])
            for row in rows.values()
            if row.section_id in sections
        ]
        # In a memory that holds both directions, a unit and its mirror image are one translation.
        if any(unit.reversed for unit in units):
            forward = {unit.wording for unit in units if not unit.reversed}
            units = [unit for unit in units if not (unit.reversed and unit.wording in forward)]
        variants = {one.id for one in found if one.kinship <= VARIANT}

        def order(match: Match) -> tuple[object, ...]:
            unit = match.unit
            in_context = agreement(self.context, unit.contexts) if match.exact else 0
            forms = plural_forms(unit) if form is not None else set()
            of_form = form not in forms, bool(forms)  # the same form, then none, and another last
            section = sections[rows[unit.id].section_id]
            nearness = rank(match.exact, match.variant, match.similarity)
            return -in_context, nearness, of_form, self.precedence(section), -unit.revision

        matches = (scorer.match(unit, self.context, unit.id in variants) for unit in units)
        return sorted((m for m in matches if m.variant or m.similarity >= self.min_similarity), key=order)

    def _rows(
        self, query: "Select[*tuple[Any, ...]]", ids: Sequence[int]
    ) -> "Iterator[Row[*tuple[Any, ...]]]":
        for start in range(0, len(ids), _IDS_PER_QUERY):
            yield from self.connection.execute(query, {"ids": ids[start : start + _IDS_PER_QUERY]}).all()
