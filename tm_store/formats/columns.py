"""Which columns of a table hold the source and the target, and in which languages."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tm_store.errors import BadFileError, BadLanguageError, NoUnitsError
from tm_store.formats.delimited import Row
from tm_store.formats.headings import heading_language, heading_side
from tm_store.formats.reading import ASK_FOR_PAIR, ReadOptions, Remark, closest_languages, list_languages
from tm_store.languages import Pair, base_language, normalise_language

# The last column of our exports. It carries what plain cells would lose, and its heading says that formulas
# are escaped: in anyone else's file, '-v' begins with a real apostrophe.
OWN_COLUMN = "retouche"
SAMPLE_ROWS = 200

_ROWS_TO_SEARCH = 10
# Indonesian and Norwegian, but far more often the heading of a column of numbers.
_DOUBTFUL = ("id", "no")


@dataclass(frozen=True)
class Columns:
    pair: Pair
    source: int
    target: int
    header: Row | None = None
    as_headed: bool = False  # Whether the pair is the very one that the header names.

    @cached_property
    def own(self) -> int | None:
        return own_column(self.header)


@dataclass(frozen=True)
class Table:
    """A file of delimited text, or a sheet. `rows` has them all, the sample's too, and can be read once."""

    columns: Columns
    sample: Sequence[Row]
    rows: Iterable[Row]
    width: int | None = None  # where a stray delimiter could have split a cell

    def fits(self, row: Row) -> bool:
        if self.width is None or len(row.cells) <= self.width or row.filled[-1] < self.width:
            return True
        return row.cell(self.columns.own).startswith("{")  # It is too long for one cell.

    def body(self) -> Iterator[Row | Remark]:
        header = self.columns.header
        for row in self.rows:
            if header and row.line < header.line:
                yield Remark(row.line, "The row is above the header.", skipped=len(row.filled) > 1)
            elif header and row.cells == header.cells:
                continue  # Files that were joined end to end repeat it.
            elif self.fits(row):
                yield row
            else:
                yield Remark(row.line, f"The row has more than the {self.width} cells of the others.")


def own_column(header: Row | None) -> int | None:
    return header.cells.index(OWN_COLUMN, 2) if header and OWN_COLUMN in header.cells[2:] else None


def find_header(rows: Sequence[Row], expected: Pair | None) -> Row | None:
    """The row near the top that names two languages, or a source and a target. Titles may come before it."""
    bases = {base_language(expected.source), base_language(expected.target)} if expected else set()
    candidates = [row for row in rows[:_ROWS_TO_SEARCH] if len(row.filled) > 1]
    for row in candidates:
        languages = _languages(row, expected)
        # Further down, a pair of words such as "it" and "es" is a translation unless it is what we expect.
        in_place = row is candidates[0] or bases <= set(map(base_language, languages))
        if len(_sides(row)) == 2 or (len(languages) > 1 and in_place):
            return row
    return None


def find_columns(path: Path | str, rows: Sequence[Row], options: ReadOptions) -> Columns:
    """Read the layout from a table's first rows."""
    pair = options.pair or options.usual_pair
    header = find_header(rows, pair)
    if header is None:
        source, target = _unheaded_columns(path, rows)
    else:
        languages, sides = _languages(header, pair), _sides(header)
        if len(sides) < 2 or len(set(languages) - set(_DOUBTFUL)) > 1:
            return _language_columns(path, header, languages, options)
        source, target = sides["source"], sides["target"]
    if pair is None:
        raise BadFileError(f"{path} has no header row that names its two languages. {ASK_FOR_PAIR}")
    return Columns(pair, source, target, header)


def _language_columns(
    path: Path | str, header: Row, languages: dict[str, int], options: ReadOptions
) -> Columns:
    found = list_languages(languages)
    pair = options.pair
    if pair is None:
        tags = list(languages) if len(languages) == 2 else [tag for tag in languages if tag not in _DOUBTFUL]
        if len(tags) != 2:
            raise BadFileError(f"{path} holds several languages: {found}. {ASK_FOR_PAIR}")
        pair, reverse = Pair(tags[0], tags[1]), Pair(tags[1], tags[0])
        if options.usual_pair and reverse.serves(options.usual_pair):
            pair = reverse
    sources = closest_languages(languages, pair.source, pair.target)
    targets = closest_languages(languages, pair.target, pair.source)
    if not sources or not targets:
        raise NoUnitsError(f"{path} holds no units for {pair}. Its languages are: {found}.")
    if len(sources) > 1 or len(targets) > 1:
        raise BadFileError(f"{path} has several columns for {pair}: {found}. Name the region that you mean.")
    as_headed = pair == Pair(sources[0], targets[0])
    return Columns(pair, languages[sources[0]], languages[targets[0]], header, as_headed)


def _unheaded_columns(path: Path | str, rows: Sequence[Row]) -> tuple[int, int]:
    used = sorted({column for row in rows if len(row.filled) > 1 for column in row.filled})
    # In a single column of prose, the odd semicolon or tab splits a few rows too.
    if len(used) < 2 or sum(len(row.cells) > 1 for row in rows) < len(rows) / 2:
        raise NoUnitsError(f"{path} holds no units: it needs a source and a target in two columns.")
    numbers = sum(row.cells[used[0]].strip().isdigit() for row in rows if used[0] in row.filled)
    if len(used) > 2 and numbers > len(rows) / 2:
        raise BadFileError(
            f"{path} starts with a column of numbers. Add a header row that names each column's language."
        )
    return used[0], used[1]


def _languages(row: Row, expected: Pair | None) -> dict[str, int]:
    """The first column for each language that the row names."""
    columns: dict[str, int] = {}
    if own_column(row) is not None:  # We wrote these tags, so they are tags however rare.
        with suppress(BadLanguageError):
            return {normalise_language(row.cells[column]): column for column in (0, 1)}
    for column in row.filled:
        if language := heading_language(row.cells[column], expected):
            columns.setdefault(language, column)
    return columns


def _sides(row: Row) -> dict[str, int]:
    return {side: column for column in reversed(row.filled) if (side := heading_side(row.cells[column]))}
