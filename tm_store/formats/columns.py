"""Which columns of a table hold the source and the target, and in which languages."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tm_store.errors import BadFileError
from tm_store.formats.delimited import Row
from tm_store.formats.headings import heading_language, heading_side
from tm_store.formats.reading import ASK_FOR_PAIR, ReadOptions, closest_languages, list_languages
from tm_store.languages import Pair, base_language

_ROWS_TO_SEARCH = 10
# Indonesian and Norwegian, but far more often the heading of a column of numbers.
_DOUBTFUL = ("id", "no")


@dataclass(frozen=True)
class Columns:
    pair: Pair
    source: int
    target: int
    header: Row | None = None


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


def find_columns(path: Path, rows: Sequence[Row], options: ReadOptions) -> Columns:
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


def _language_columns(path: Path, header: Row, languages: dict[str, int], options: ReadOptions) -> Columns:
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
        raise BadFileError(f"{path} holds no units for {pair}. Its languages are: {found}.")
    if len(sources) > 1 or len(targets) > 1:
        raise BadFileError(f"{path} has several columns for {pair}: {found}. Name the region that you mean.")
    return Columns(pair, languages[sources[0]], languages[targets[0]], header)


def _unheaded_columns(path: Path, rows: Sequence[Row]) -> tuple[int, int]:
    used = sorted({column for row in rows if len(row.filled) > 1 for column in row.filled})
    # In a single column of prose, the odd semicolon or tab splits a few rows too.
    if len(used) < 2 or sum(len(row.cells) > 1 for row in rows) < len(rows) / 2:
        raise BadFileError(f"{path} holds no units: it needs a source and a target in two columns.")
    numbers = sum(row.cells[used[0]].strip().isdigit() for row in rows if used[0] in row.filled)
    if len(used) > 2 and numbers > len(rows) / 2:
        raise BadFileError(
            f"{path} starts with a column of numbers. Add a header row that names each column's language."
        )
    return used[0], used[1]


def _languages(row: Row, expected: Pair | None) -> dict[str, int]:
    """The first column for each language that the row names."""
    columns: dict[str, int] = {}
    for column in row.filled:
        if language := heading_language(row.cells[column], expected):
            columns.setdefault(language, column)
    return columns


def _sides(row: Row) -> dict[str, int]:
    return {side: column for column in reversed(row.filled) if (side := heading_side(row.cells[column]))}
