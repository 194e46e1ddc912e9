"""The list of imports, and undoing one."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from pathlib import Path

from sqlalchemy import ColumnElement, Connection, delete, exists, func, insert, select, true, update

from tm_store.db import schema
from tm_store.db.records import MAX_ID, from_stored_date, to_stored_date
from tm_store.db.sections import Section, find_sections
from tm_store.errors import ConflictError, UnknownImportError
from tm_store.formats.base import ImportIssue
from tm_store.memory.holds import HELD
from tm_store.memory.store import Store
from tm_store.memory.writer import MemoryWriter
from tm_store.text.languages import Pair
from tm_store.text.segment import UNSTORABLE
from tm_store.text.unit import wire_date

# What an import tells the user.


#: Lines listed for each reason. All are counted.
MAX_LISTED = 20


@dataclass
class ImportReport:
    """`reasons` counts the skipped units, and `notes` what was mended or assumed; `remarks` says where."""

    added: int = 0
    duplicates: int = 0
    skipped: int = 0
    pairs: set[Pair] = field(default_factory=set)
    reasons: Counter[str] = field(default_factory=Counter)
    notes: Counter[str] = field(default_factory=Counter)
    remarks: list[tuple[Path, ImportIssue]] = field(default_factory=list)
    id: int = 0  # in the list of imports
    files: list[Path] = field(default_factory=list)
    passed_over: list[tuple[Path, str]] = field(default_factory=list)  # each with the reason

    def record(self, path: Path, remark: ImportIssue) -> None:
        counts = self.reasons if remark.skipped else self.notes
        counts[remark.reason] += 1
        self.skipped += remark.skipped
        if counts[remark.reason] <= MAX_LISTED:
            self.remarks.append((path, remark))

    def include(self, path: Path, other: "ImportReport") -> None:
        """Take in what was recorded of one file."""
        self.files.append(path)
        counted = self.reasons + self.notes
        for _, remark in other.remarks:
            counted[remark.reason] += 1
            if counted[remark.reason] <= MAX_LISTED:
                self.remarks.append((path, remark))
        self.skipped += other.skipped
        self.reasons += other.reasons
        self.notes += other.notes

    def lines(self) -> Iterator[str]:
        """What was skipped, mended, assumed or passed over, in words."""
        for path, remark in self.remarks:
            yield f"{path}, line {remark.line}: {'Skipped. ' * remark.skipped}{remark.reason}"
        for reason, count in (self.reasons + self.notes).items():
            if count > MAX_LISTED:
                yield f"And {count - MAX_LISTED:,} more: {reason}"
        for path, reason in self.passed_over[-MAX_LISTED:]:
            yield f"Passed over {path}: {reason}"
        if len(self.passed_over) > MAX_LISTED:
            yield f"Passed over {counted(len(self.passed_over) - MAX_LISTED, 'more file')}."

    def to_wire(self, name: Callable[[str], str] = str) -> dict[str, object]:
        """`name` rewrites whatever may hold a path."""
        return {
            "id": self.id,
            "added": self.added,
            "duplicates": self.duplicates,
            "skipped": self.skipped,
            "pairs": [{"from": pair.source, "to": pair.target} for pair in sorted(self.pairs)],
            "reasons": dict(self.reasons),
            "notes": dict(self.notes),
            "remarks": [
                {
                    "file": name(str(path)),
                    "line": remark.line,
                    "reason": remark.reason,
                    "skipped": remark.skipped,
                }
                for path, remark in self.remarks
            ],
            "passed_over": [
                {"file": name(str(path)), "reason": name(reason)} for path, reason in self.passed_over
            ],
        }


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


# The list of imports, and undoing one.


_imports, _claims, _units, _sections = schema.imports.c, schema.claims.c, schema.units.c, schema.sections.c


@dataclass(frozen=True, slots=True)
class Import:
    id: int
    memory: str
    files: tuple[str, ...]
    author: str | None
    date: datetime | None
    added: int
    duplicates: int
    skipped: int
    undone: datetime | None

    def to_wire(self) -> dict[str, object]:
        return asdict(self) | {"date": wire_date(self.date), "undone": wire_date(self.undone)}


@dataclass(frozen=True, slots=True)
class Undoing:
    """What the undoing of an import does, or has `done`.

    Of the import's units, `touched` stay for having been confirmed or edited since, and `shared` because
    the imports in `shared_with` hold them too.
    """

    id: int
    memory: str
    removed: int
    touched: int
    shared: int
    shared_with: tuple[int, ...]
    pairs_removed: tuple[Pair, ...]
    done: bool = False

    @property
    def message(self) -> str:
        others = f"import{'s' * (len(self.shared_with) > 1)} {', '.join(map(str, self.shared_with))}"
        kept = {
            "that someone has confirmed or edited since": self.touched,
            f"that a later import holds too ({others})": self.shared,
        }
        return describe_undoing(self.memory, "unit", self.removed, kept, self.pairs_removed, self.done)

    def to_wire(self) -> dict[str, object]:
        pairs = [{"from": pair.source, "to": pair.target} for pair in self.pairs_removed]
        return asdict(self) | {"pairs_removed": pairs, "memory_deleted": False, "message": self.message}


def describe_undoing(
    holding: str, entry: str, removed: int, kept: Mapping[str, int], pairs: Sequence[Pair], done: bool
) -> str:
    """Say what an undo does to a memory or a glossary. `kept` counts entries by why they stay."""
    remove, keep = ("Removed", "Kept") if done else ("This removes", "It keeps")
    sentences = [f"{remove} {counted(removed, entry)} from {holding}."]
    sentences += [f"{keep} {count:,} {why}." for why, count in kept.items() if count]
    if pairs:
        fate = "went" if done else "goes"
        sentences.append(f"With nothing left in it, {holding}’s {' and '.join(map(str, pairs))} {fate} too.")
    return " ".join(sentences)


def check_as_stated(stated: int | None, removed: int, entry: str) -> None:
    """Refuse an undo that would remove another number of entries than its caller was told."""
    if stated is not None and stated != removed:
        raise ConflictError(
            f"The undo would now remove {counted(removed, entry)}, not {stated:,}, so nothing was changed."
        )


def begin_import(
    connection: Connection, writer: MemoryWriter, files: Sequence[Path], author: str | None
) -> int:
    names = [UNSTORABLE.sub("\ufffd", path.name) for path in files]
    new = insert(schema.imports).values(
        memory_id=writer.memory_id(),
        files=json.dumps(names, ensure_ascii=False),
        author=author,
        date=to_stored_date(writer.now),
        **dict.fromkeys(("revision", "added", "duplicates", "skipped"), 0),
    )
    return int(connection.execute(new.returning(_imports.id)).scalar_one())


def end_import(connection: Connection, import_id: int, added: int, duplicates: int, skipped: int) -> None:
    # An import that added nothing has not moved the clock.
    revision = select(schema.clock.c.revision).scalar_subquery()
    counts = {"revision": revision, "added": added, "duplicates": duplicates, "skipped": skipped}
    connection.execute(update(schema.imports).where(_imports.id == import_id).values(counts))


def list_imports(store: Store, memory: str | None = None) -> list[Import]:
    """The imports into one memory or all, newest first."""
    with store.database.reading() as connection:
        if memory is None:
            return _read(connection, true())
        find_sections(connection, [memory], None)
        return _read(connection, schema.memories.c.name == memory)


def find_import(store: Store, import_id: int) -> Import:
    with store.database.reading() as connection:
        return _find(connection, import_id)


def unknown_import(import_id: int) -> UnknownImportError:
    return UnknownImportError(f"There is no import {import_id}.")


def plan_undo(store: Store, import_id: int) -> Undoing:
    """Say what `undo_import` would do now."""
    with store.database.snapshot() as connection:
        return _Undo(connection, import_id).plan


def undo_import(store: Store, import_id: int, removed: int | None = None) -> Undoing:
    """Remove the units that only this import holds. The memory, its history and later work on it stay.

    `removed` is that of the plan which the user agreed to. If it is another by now, nothing changes.
    """
    with store.erasing() as connection:
        undo = _Undo(connection, import_id)
        check_as_stated(removed, undo.plan.removed, "unit")
        undo.carry_out()
    return replace(undo.plan, done=True)


class _Undo:
    """The plan and the deed share their conditions, so that the one is a true account of the other."""

    def __init__(self, connection: Connection, import_id: int) -> None:
        found = _find(connection, import_id)
        if found.undone:
            raise ConflictError(f"Import {import_id} has already been undone.")
        self._connection = connection
        sections = find_sections(connection, [found.memory], None)
        own = _units.section_id.in_([section.id for section in sections]) & (_units.import_id == import_id)
        claims = _claims.unit_id == _units.id, _claims.import_id != import_id
        self._heir = select(func.min(_claims.import_id)).where(*claims).scalar_subquery()
        self._touched = own & HELD
        self._shared = own & ~HELD & exists().where(*claims)
        self._removed = own & ~HELD & ~exists().where(*claims)
        self._emptied = self._emptied_of(sections)
        heirs = select(self._heir).select_from(schema.units).where(self._shared).distinct()
        self.plan = Undoing(
            id=import_id,
            memory=found.memory,
            removed=self._count(self._removed),
            touched=self._count(self._touched),
            shared=self._count(self._shared),
            shared_with=tuple(sorted(connection.scalars(heirs))),
            pairs_removed=tuple(section.pair for section in self._emptied),
        )

    def carry_out(self) -> None:
        execute, import_id = self._connection.execute, self.plan.id
        writer = MemoryWriter(self._connection, self.plan.memory)
        execute(update(schema.units).where(self._touched).values(import_id=None))
        execute(update(schema.units).where(self._shared).values(import_id=self._heir))
        for pair in writer.pairs:
            writer.remove(pair, _units.import_id == import_id)
        execute(delete(schema.claims).where(_claims.import_id == import_id))
        execute(delete(schema.sections).where(_sections.id.in_([section.id for section in self._emptied])))
        undone = to_stored_date(writer.now)
        execute(update(schema.imports).where(_imports.id == import_id).values(undone=undone))

    def _count(self, units: ColumnElement[bool]) -> int:
        return self._connection.execute(
            select(func.count()).select_from(schema.units).where(units)
        ).scalar_one()

    def _emptied_of(self, sections: Sequence[Section]) -> list[Section]:
        """Those that only imports asked for, and that are left with no unit and no history, but never all."""
        stays = exists().where(_units.section_id == _sections.id, self._removed.is_not(true()))
        has_history = exists().where(schema.changes.c.section_id == _sections.id)
        own = _sections.id.in_([section.id for section in sections])
        bare = {
            *self._connection.scalars(
                select(_sections.id).where(own, _sections.imported, ~stays, ~has_history)
            )
        }
        emptied = [section for section in sections if section.id in bare]
        return emptied[1:] if len(emptied) == len(sections) else emptied


def _find(connection: Connection, import_id: int) -> Import:
    if 0 < import_id <= MAX_ID and (found := _read(connection, _imports.id == import_id)):
        return found[0]
    raise unknown_import(import_id)


def _read(connection: Connection, which: ColumnElement[bool]) -> list[Import]:
    query = select(schema.imports, schema.memories.c.name).join(schema.memories).where(which)
    return [
        Import(
            id=row.id,
            memory=row.name,
            files=tuple(json.loads(row.files)),
            author=row.author,
            date=from_stored_date(row.date),
            added=row.added,
            duplicates=row.duplicates,
            skipped=row.skipped,
            undone=from_stored_date(row.undone),
        )
        for row in connection.execute(query.order_by(_imports.id.desc()))
    ]
