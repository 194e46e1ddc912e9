"""Concordance: the units that hold a phrase, on either side.

The database sifts the rows with a loose pattern that needs no knowledge of case or accents, and so means the
same under any collation. The phrase itself then decides among the few that are left.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import ColumnElement, Connection, or_, select

from tm_store import schema
from tm_store.phrase import Phrase, Run
from tm_store.rows import unit_from_row
from tm_store.sections import Section
from tm_store.unit import Unit

Side = Literal["source", "target", "both"]

_SIFTED_LETTERS = 60
_ROWS_AT_ONCE = 100


@dataclass(frozen=True, slots=True)
class Occurrence:
    """The runs of a side make up its text, without the inline codes."""

    unit: Unit
    source_runs: tuple[Run, ...]
    target_runs: tuple[Run, ...]

    def to_wire(self) -> dict[str, object]:
        unit = self.unit
        return {
            "id": unit.id,
            "source": unit.source.to_wire(),
            "target": unit.target.to_wire(),
            "source_runs": [run._asdict() for run in self.source_runs],
            "target_runs": [run._asdict() for run in self.target_runs],
            "memory": unit.memory,
            "from": unit.pair.source,
            "to": unit.pair.target,
            "author": unit.author,
            "created": unit.created and unit.created.isoformat(timespec="seconds"),
            "changed": unit.changed and unit.changed.isoformat(timespec="seconds"),
        }


def find_occurrences(
    connection: Connection, sections: Sequence[Section], phrase: Phrase, side: Side, limit: int
) -> list[Occurrence]:
    """Section by section, newest first."""
    units = schema.units.c
    names = ("source", "target") if side == "both" else (side,)
    sifted = (
        select(schema.units)
        .where(or_(*(may_hold(connection, units[name], phrase) for name in names)))
        .order_by(units.revision.desc())
        .execution_options(yield_per=_ROWS_AT_ONCE)
    )

    def runs(name: str, text: str) -> tuple[Run, ...]:
        return phrase.runs(text) if name in names else (Run(text, False),)

    found: list[Occurrence] = []
    for section in sections:
        with connection.execute(sifted.where(units.section_id == section.id)) as rows:
            for row in rows:
                if any(phrase.is_in(getattr(row, name)) for name in names):
                    unit = unit_from_row(row, section)
                    found.append(Occurrence(unit, runs("source", row.source), runs("target", row.target)))
                    if len(found) >= limit:
                        return found
    return found


def may_hold(connection: Connection, column: ColumnElement[str], phrase: Phrase) -> ColumnElement[bool]:
    """True of every text that holds the phrase, and of few others."""
    # For each letter: the characters that can start it, and whether more may follow before the next.
    steps = [
        (sorted({spelling[0] for spelling in spellings}), max(map(len, spellings), default=0) != 1)
        for spellings in phrase.spellings[:_SIFTED_LETTERS]
    ]
    if connection.dialect.name != "sqlite":
        return column.regexp_match("".join(_regex_choice(starts) + ".*" * more for starts, more in steps))
    # SQLite's LIKE is the faster, but folds the case of ASCII alone. Its GLOB is slow to start with a set.
    plain = "".join(starts[0] if _is_plain(starts) and not more else " " for starts, more in steps)
    (firsts, more), *rest = steps
    tail = "*" * more + "".join(_glob_choice(starts) + "*" * more for starts, more in rest)
    glob = column.op("GLOB", is_comparison=True)
    spelled = or_(*(glob(f"*{_glob_choice([first])}{tail}*") for first in firsts))
    return column.like(f"%{'%'.join(plain.split())}%") & spelled


def _is_plain(characters: list[str]) -> bool:
    text = "".join(characters)
    return text.isascii() and text.isalnum()


def _glob_choice(characters: list[str]) -> str:
    # A hyphen sorts before the characters that it is alike with, and first in brackets it means itself.
    text = "".join(characters)
    return f"[{text}]" if len(text) > 1 or text in ("*", "?", "[") else text


def _regex_choice(characters: list[str]) -> str:
    text = "".join(f"\\U{ord(character):08X}" for character in characters)
    return text and f"[{text}]"
