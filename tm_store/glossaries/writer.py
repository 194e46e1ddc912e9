"""Writing terms into one glossary, inside one transaction."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from hashlib import blake2b

from sqlalchemy import Connection, delete, insert, select, update

from tm_store.errors import ConflictError
from tm_store.glossaries.sections import all_sections
from tm_store.glossaries.term import MAX_NOTE_CHARS, BadGlossaryNameError, GlossaryTerm, TermEntry, one_line
from tm_store.glossaries.wording import fold, opening
from tm_store.languages import Pair
from tm_store.schema.glossaries import holdings, sections, terms
from tm_store.unit import MAX_NAME_CHARS
from tm_store.writer import lock_clock


class GlossaryWriter:
    """Creates the glossary and its sections as they are needed. Entries must have been `tidied`."""

    def __init__(self, connection: Connection, glossary: str) -> None:
        if not 0 < len(glossary) <= MAX_NAME_CHARS or glossary != one_line(glossary):
            raise BadGlossaryNameError(
                f"A glossary's name must be one line of 1 to {MAX_NAME_CHARS} characters, "
                "with single spaces and none at either end."
            )
        self.connection = connection
        self._glossary = glossary
        lock_clock(connection)  # Or two writers could each find that a term is new.
        self._sections = {s.pair: id for id, s in all_sections(connection).items() if s.glossary == glossary}

    def offer(self, pair: Pair) -> None:
        if not any(held.overlaps(pair) for held in self._sections):
            self._section(pair)

    def add(self, pair: Pair, entries: Sequence[TermEntry], import_id: int | None = None) -> int:
        """Store the entries that are new, and say how many those were. A duplicate only adds its note."""
        merged: dict[bytes, TermEntry] = {}
        for entry in entries:
            first = merged.setdefault(key := _digest(entry), entry)
            if entry.note != first.note:
                merged[key] = replace(first, note=_joined(first.note, entry.note))
        known = self._find(pair, merged)
        for key, (term_id, note) in known.items():
            if (joined := _joined(note, merged.pop(key).note)) != note:
                self.connection.execute(update(terms).where(terms.c.id == term_id).values(note=joined))
        if merged:
            section = {"section_id": self._section(pair)}
            self.connection.execute(insert(terms), [_columns(entry) | section for entry in merged.values()])
        known_ids = [term_id for term_id, _ in known.values()]
        if import_id is None:
            self._release(known_ids)
        else:
            self._hold(import_id, known_ids, [term_id for term_id, _ in self._find(pair, merged).values()])
        return len(merged)

    def id_of(self, pair: Pair, entry: TermEntry) -> int | None:
        return next((term_id for term_id, _ in self._find(pair, [_digest(entry)]).values()), None)

    def rewrite(self, term_id: int, pair: Pair, entry: TermEntry) -> None:
        self._refuse_twin(term_id, pair, entry)
        self.connection.execute(update(terms).where(terms.c.id == term_id).values(_columns(entry)))
        self._release([term_id])

    def restore(self, term: GlossaryTerm, import_ids: Sequence[int]) -> None:
        """Store a deleted term under its id, which ranks it among the targets of its source."""
        self._refuse_twin(term.id, term.pair, term.entry)
        place = {"id": term.id, "section_id": self._section(term.pair)}
        self.connection.execute(insert(terms).values(_columns(term.entry) | place))
        for import_id in import_ids:
            self._hold(import_id, [], [term.id])

    def _refuse_twin(self, term_id: int, pair: Pair, entry: TermEntry) -> None:
        if self.id_of(pair, entry) not in (None, term_id):
            raise ConflictError(f"The glossary {self._glossary} has that term already.")

    def _hold(self, import_id: int, known: Sequence[int], new: Sequence[int]) -> None:
        held = self.connection.execute(select(holdings).where(holdings.c.term_id.in_(known))).all()
        others = {row.term_id for row in held} - {row.term_id for row in held if row.import_id == import_id}
        if rows := [{"term_id": term_id, "import_id": import_id} for term_id in (*others, *new)]:
            self.connection.execute(insert(holdings), rows)

    def _release(self, term_ids: Sequence[int]) -> None:
        self.connection.execute(delete(holdings).where(holdings.c.term_id.in_(term_ids)))

    def _find(self, pair: Pair, digests: Collection[bytes]) -> dict[bytes, tuple[int, str]]:
        """The id and the note of each that the glossary holds for this pair."""
        within = [section for other, section in self._sections.items() if other.overlaps(pair)]
        query = select(terms.c.digest, terms.c.id, terms.c.note).where(
            terms.c.section_id.in_(within), terms.c.digest.in_(list(digests))
        )
        return {key: (term_id, note) for key, term_id, note in self.connection.execute(query)}

    def _section(self, pair: Pair) -> int:
        if pair not in self._sections:
            new = insert(sections).values(
                glossary=self._glossary, source_language=pair.source, target_language=pair.target
            )
            self._sections[pair] = self.connection.execute(new.returning(sections.c.id)).scalar_one()
        return self._sections[pair]


def _digest(entry: TermEntry) -> bytes:
    return blake2b(f"{entry.source}\n{entry.target}\n{entry.forbidden}".encode(), digest_size=16).digest()


def _joined(note: str, other: str) -> str:
    both = f"{note}\n{other}".strip()
    return note if other in note or len(both) > MAX_NOTE_CHARS else other if note in other else both


def _columns(entry: TermEntry) -> dict[str, object]:
    return {
        "source": entry.source,
        "target": entry.target,
        "forbidden": entry.forbidden,
        "note": entry.note,
        "folded": fold(f"{entry.source}\n{entry.target}"),
        "opening": opening(entry.source) if entry.source else -opening(entry.target),
        "digest": _digest(entry),
    }
