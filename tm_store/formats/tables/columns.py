"""Which columns of a table hold the source and the target, and in which languages."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Literal, NamedTuple

from babel import Locale, localedata

from tm_store.errors import BadFileError, BadLanguageError, NoUnitsError
from tm_store.formats.base import ASK_FOR_PAIR, ImportIssue, ReadOptions, closest_languages, list_languages
from tm_store.text.languages import Pair, base_language, normalise_language, primary_subtag

# What a heading says: a language, the side of a translation, or some detail of it


Side = Literal["source", "target"]
Role = Literal["author", "created", "changed", "note", "forbidden", "status"]

_SIDES: dict[str, Side] = {
    **dict.fromkeys(("source", "src", "original", "msgid", "quelle", "ausgangstext", "origen"), "source"),
    **dict.fromkeys(("target", "tgt", "trg", "translation", "translated", "msgstr"), "target"),
    **dict.fromkeys(("cible", "traduction", "ziel", "zieltext", "ubersetzung", "traduccion"), "target"),
}
_TERM = ("term", "terms", "terme", "termes", "termino", "begriff", "benennung")
_FILLERS = frozenset(("text", "texte", "segment", "sentence", "string", "language", "langue", *_TERM))
_ROLES: dict[Role, re.Pattern[str]] = {
    "author": re.compile(r"author|auteur|autor|(changed|modified|translated) by"),
    "created": re.compile(r"created( on| at)?|creation ?date|date created"),
    "changed": re.compile(r"(last )?(changed|modified)( on| at)?|change ?date|date modified"),
    "forbidden": re.compile(
        r"(.* |is)?(forbidden|prohibited|banned|deprecated|blacklist(ed)?|do not use|don['’]t use|avoid"
        r"|interdite?s?|a eviter|verboten|prohibidos?)( .*|\?)?"
    ),
    "status": re.compile(r"(.* )?(status|statut|estado|usage)"),
    "note": re.compile(
        r"(.* )?(notes?|notas?|comments?|commentaires?|comentarios?|kommentare?|remarks?|remarques?"
        r"|(an|be)merkung(en)?|definitions?|definicion|description|context|contexte|kontext)"
    ),
}
_NAMING_LOCALES = ("en", "fr", "de", "es")
_MAX_HEADING_CHARS = 60


def heading_side(heading: str) -> Side | None:
    """The side that "Source" or "Target text" names."""
    if " ".join(_words(heading)) in _TERM:
        return "source"
    words = [word for word in _words(heading) if word not in _FILLERS]
    return _SIDES.get(words[0]) if len(words) == 1 else None


def heading_role(heading: str) -> Role | None:
    """What a column holds that is neither side, such as "Comments" or "Term status"."""
    words = " ".join(_words(heading))
    return next((role for role, pattern in _ROLES.items() if pattern.fullmatch(words)), None)


def heading_language(heading: str, expected: Pair | None) -> str | None:
    """The tag for "fr_FR", "French", "Français", "French (Canada)" or "Target (fr)"."""
    words = [word for word in _words(heading) if word not in _FILLERS and word not in _SIDES]
    if not words:
        return None
    own = [primary_subtag(tag) for tag in (expected.source, expected.target)] if expected else []
    for locale in (*_NAMING_LOCALES, *own):
        for split in range(len(words), 0, -1):
            language = _language_names(locale).get(" ".join(words[:split]))
            variety = _variety_names(locale).get(" ".join(words[split:])) if language else None
            if variety is not None:
                return normalise_language(f"{language}{variety}")
    return _tag(words, own)


def tag_language(text: str, expected: Pair | None) -> str | None:
    """The tag for "fr" or "pt_BR" in a file's name, where "French" or "source" would be a stretch."""
    own = [primary_subtag(tag) for tag in (expected.source, expected.target)] if expected else []
    words = _words(text)
    # "en-fr" is a pair, though FR is a country too.
    if not words or (
        len(words) == 2 and not localedata.exists("_".join(words)) and words[1] in Locale("en").languages
    ):
        return None
    return _tag(words, own)


def _tag(words: list[str], expected: list[str]) -> str | None:
    # Most three-letter words are some language's tag ("non" is Old Norse), so those must be expected.
    known = words[0] in expected or (len(words[0]) == 2 and words[0] in Locale("en").languages)
    if not known or not all(f"-{word}".casefold() in _subtags() for word in words[1:]):
        return None
    try:
        return normalise_language("-".join(words))
    except BadLanguageError:
        return None


def _words(text: str) -> list[str]:
    """Without case or accents, which people type as they please."""
    if len(text) > _MAX_HEADING_CHARS:
        return []
    bare = "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))
    return re.findall(r"[^\s_()\[\]:,./#*-]+", bare)


@cache
def _language_names(locale: str) -> dict[str, str]:
    if not localedata.exists(locale):
        return {}
    # Only languages with locale data: the rest have names such as "Even" and "Ga" that are ordinary words.
    known = set(localedata.locale_identifiers())
    names = Locale(locale).languages.items()
    return {" ".join(_words(name)): tag for tag, name in names if tag in known and len(name) > 1}


@cache
def _variety_names(locale: str) -> dict[str, str]:
    """The subtag, with its hyphen, for each name or code of a region or script."""
    names = {"": "", "uk": "-GB"}
    for subtag, name in (*Locale(locale).territories.items(), *Locale(locale).scripts.items()):
        names[subtag.casefold()] = names[" ".join(_words(name)) or subtag] = f"-{subtag}"
    return names


@cache
def _subtags() -> frozenset[str]:
    return frozenset(subtag.casefold() for subtag in _variety_names("en").values())


# Tables and their layout


# The last column of our exports. It carries what plain cells would lose, and its heading says that formulas
# are escaped: in anyone else's file, '-v' begins with a real apostrophe.
OWN_COLUMN = "retouche"
SAMPLE_ROWS = 200

_ROWS_TO_SEARCH = 10
# Indonesian and Norwegian, but far more often the heading of a column of numbers.
_DOUBTFUL = ("id", "no")


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> list[int]:
        """The columns that hold something."""
        return [column for column, cell in enumerate(self.cells) if cell.strip()]

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""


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

    def body(self) -> Iterator[Row | ImportIssue]:
        header = self.columns.header
        for row in self.rows:
            if header and row.line < header.line:
                yield ImportIssue(row.line, "The row is above the header.", skipped=len(row.filled) > 1)
            elif header and row.cells == header.cells:
                continue  # Files that were joined end to end repeat it.
            elif self.fits(row):
                yield row
            else:
                yield ImportIssue(row.line, f"The row has more than the {self.width} cells of the others.")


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


def header_languages(header: Row, expected: Pair | None) -> list[str]:
    return [tag for tag in _languages(header, expected) if tag not in _DOUBTFUL]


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
