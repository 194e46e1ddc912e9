"""Glossaries as tables: CSV, TSV, OmegaT's text files and workbooks."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import BinaryIO

from tm_store.errors import BadLanguageError
from tm_store.formats.annotations import MAX_SYNONYMS, read_cells
from tm_store.formats.base import ImportIssue, ReadOptions, TermRecord, forbids, read_flag
from tm_store.formats.tables.columns import OWN_COLUMN, Row, Table, heading_language, heading_role
from tm_store.formats.tables.delimited import open_table, write_table
from tm_store.formats.tables.xlsx import read_sheets, write_workbook
from tm_store.text.languages import Pair
from tm_store.text.term import GlossaryTerm, TermEntry


def read_tsv_terms(path: Path, options: ReadOptions) -> Iterator[TermRecord | ImportIssue]:
    table, issues = open_table(
        path, options, partial(_is_comment, path.suffix.lower() not in (".csv", ".tsv"))
    )
    yield from issues
    # With no header, any row may have a comment that the others lack.
    yield from _read_terms(table if table.columns.header else replace(table, width=None))


def read_xlsx_terms(path: Path, options: ReadOptions) -> Iterator[TermRecord | ImportIssue]:
    return read_sheets(path, options, _read_terms)


def write_tsv_terms(file: BinaryIO, terms: Sequence[GlossaryTerm], pair: Pair, delimiter: str = "\t") -> int:
    return write_table(file, _header(pair), (_row(term, pair) for term in terms), delimiter)


def write_xlsx_terms(file: BinaryIO, terms: Sequence[GlossaryTerm], pair: Pair) -> int:
    return write_workbook(file, _header(pair), (_row(term, pair) for term in terms))


def _header(pair: Pair) -> list[str]:
    return [pair.source, pair.target, "note", "forbidden", OWN_COLUMN]


def _row(term: GlossaryTerm, pair: Pair) -> list[str]:
    regions = "" if term.pair == pair else f"{term.pair.source} {term.pair.target}"
    return [term.source, term.target, term.note, "yes" if term.forbidden else "", regions]


def _is_comment(is_omegat: bool, row: Row) -> bool:
    """Elsewhere than in OmegaT's files, "# of items" with a translation beside it is a term."""
    return row.cells[0].startswith("#") and (is_omegat or len(row.filled) == 1)


def _read_terms(table: Table) -> Iterator[TermRecord | ImportIssue]:
    layout = _Layout(table)
    for row in table.body():
        if isinstance(row, ImportIssue):
            yield row
        else:
            pair = layout.pair(row)
            for record in (TermRecord(row.line, pair, entry) for entry in layout.entries(row)):
                yield from read_cells(record) if table.columns.own is None else [record]


class _Layout:
    def __init__(self, table: Table) -> None:
        self._columns = columns = table.columns
        self._sources, self._targets = [columns.source], [columns.target]
        self._roles: defaultdict[str | None, list[int]] = defaultdict(list)
        headings = columns.header.cells if columns.header else []
        for column, heading in enumerate(headings):
            if column in columns.used:
                continue
            self._roles[heading_role(heading)].append(column)
            # Termbases export each synonym under its language's heading again.
            language = heading_language(heading, columns.pair)
            for side in (self._sources, self._targets):
                if language and language == heading_language(headings[side[0]], columns.pair):
                    side.append(column)
        if len(self._roles["status"]) > 1:
            # Each language has its own, which follows it. The source's does not make a target wrong.
            later = [column for column in self._roles["status"] if column > columns.target]
            self._roles["status"] = later[:1]

    def pair(self, row: Row) -> Pair:
        columns, tags = self._columns, row.cell(self._columns.own).split()
        if len(tags) == 2 and columns.as_headed:
            with suppress(BadLanguageError):
                if (own := Pair.of(tags[0], tags[1])).serves(columns.pair):
                    return own
        return columns.pair_of(row)

    def entries(self, row: Row) -> Iterator[TermEntry]:
        if self._columns.header:
            notes, marks, statuses = (
                [row.cell(column) for column in self._roles[role]] for role in ("note", "forbidden", "status")
            )
        else:
            marks, used = [], self._columns.used
            statuses = [cell for at, cell in enumerate(row.cells) if at > min(used) and at not in used]
            notes = [cell for cell in statuses if not forbids(cell)]
        note = "\n".join(filter(None, map(str.strip, notes)))
        forbidden = any(map(forbids, statuses)) or any(map(read_flag, marks))
        sources = [cell for column in self._sources if (cell := row.cell(column)).strip()][:MAX_SYNONYMS]
        targets = self._split([row.cell(column) for column in self._targets], sources)
        # A "Forbidden" column holds either a yes, or the words themselves.
        ruled_out = self._split([mark for mark in marks if read_flag(mark) is None], sources)
        for source in sources or [""]:
            if source or not ruled_out:
                for target in targets or [""] * (not ruled_out):
                    yield TermEntry(source, target, forbidden, note)
            yield from (TermEntry(source, target, True, "" if targets else note) for target in ruled_out)

    def _split(self, cells: list[str], sources: list[str]) -> list[str]:
        """Each line of a cell is a term, unless the source has several too, or we wrote the file."""
        if self._columns.own is None and not any("\n" in source for source in sources):
            cells = [term for cell in cells for term in cell.split("\n", MAX_SYNONYMS)]
        return list(filter(str.strip, cells))
