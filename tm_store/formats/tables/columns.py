"""Which columns of a table hold the source and the target, and in which languages."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import combinations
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
    "created": re.compile(
        r"(created|added) ?(on|at|date)?|creat(ion|e) ?(date|time)|date (created|added)|date|datum|fecha"
        r"|timestamp|cree( le)?|date de creation|erstellt( am)?|erstell(ungs)?datum|creado( el)?"
        r"|fecha de creacion"
    ),
    "changed": re.compile(
        r"(last ?)?(changed|modified|updated|edited) ?(on|at|date)?|(change|modification|update) ?date"
        r"|date (modified|changed|updated)|modifie( le)?|date de modification|(zuletzt )?geandert( am)?"
        r"|anderungsdatum|modificado( el)?|fecha de modificacion"
    ),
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
# These are tags too, but in a column they are more often answers or grammar.
_DOUBTFUL_CELLS = frozenset((*_DOUBTFUL, "ja", "si", "sg", "pl", "ms"))
_LANGUAGE_HEADING = re.compile("lang|locale|sprache|idioma|lingua", re.IGNORECASE)
_SOURCE_HEADING = re.compile(r"source|src|from|quell|ausgang|origen|^sl$", re.IGNORECASE)
_TARGET_HEADING = re.compile(r"target|tgt|trg|cible|ziel|destino|^to(?![a-z])|^tl$", re.IGNORECASE)
_MOST_COLUMNS = 30  # that are searched for languages
_TAGGED_SHARE = 0.8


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
class RowLanguages:
    """The columns in which each row names its own languages, as in DeepL's glossaries."""

    source: int | None
    target: int | None
    usual: Pair  # for what a row leaves out
    seen: frozenset[Pair] = frozenset()  # in the first rows
    wanted: bool = False  # Whether the user asked for `usual`, so that other rows are left out.

    def pair(self, row: Row) -> Pair | str:
        """The pair to store the row under, or why it is left out."""
        if (own := self.own(row)) is None:
            return "The row does not name two languages."
        if not self.wanted:
            return own
        # Another region stands in only where the file lacks the one that is wanted.
        nearest = min(self._serving, key=lambda pair: pair.distance(self.usual), default=own)
        rivalled = own.target != nearest.target == self.usual.target
        return self.usual if own.serves(self.usual) and not rivalled else f"The row is {own}."

    def own(self, row: Row) -> Pair | None:
        source, target = (
            _cell_language(cell) if cell.strip() else usual
            for cell, usual in (
                (row.cell(self.source), self.usual.source),
                (row.cell(self.target), self.usual.target),
            )
        )
        return Pair(source, target) if source and target and source != target else None

    @cached_property
    def _serving(self) -> list[Pair]:
        return sorted(pair for pair in self.seen if pair.serves(self.usual))


@dataclass(frozen=True)
class Columns:
    pair: Pair
    source: int
    target: int
    header: Row | None = None
    as_headed: bool = False  # Whether the pair is the very one that the header names.
    languages: RowLanguages | None = None

    def pair_of(self, row: Row) -> Pair:
        """For a row that `Table.body` has given."""
        pair = self.languages.pair(row) if self.languages else None
        return pair if isinstance(pair, Pair) else self.pair

    @cached_property
    def used(self) -> set[int]:
        """The columns of the two sides and of their languages."""
        tagged = (self.languages.source, self.languages.target) if self.languages else ()
        return {column for column in (self.source, self.target, *tagged) if column is not None}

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
        header, languages = self.columns.header, self.columns.languages
        for row in self.rows:
            if header and row.line < header.line:
                yield ImportIssue(row.line, "The row is above the header.", skipped=len(row.filled) > 1)
            elif header and row.cells == header.cells:
                continue  # Files that were joined end to end repeat it.
            elif not self.fits(row):
                yield ImportIssue(row.line, f"The row has more than the {self.width} cells of the others.")
            elif languages and isinstance(refusal := languages.pair(row), str):
                yield ImportIssue(row.line, refusal)
            else:
                yield row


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
    if own_column(header) is None and (tagged := _tagged_columns(path, rows, header, options)):
        return tagged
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


def _tagged_columns(
    path: Path | str, rows: Sequence[Row], header: Row | None, options: ReadOptions
) -> Columns | None:
    """The layout of a table whose rows name their own languages, or None if they do not."""
    expected = options.pair or options.usual_pair
    rows = [row for row in rows if len(row.filled) > 1]
    is_sure = header is not None and len(_sides(header)) == 2
    # A first row of "pump, Pumpe, EN, DE" looks like a header, and one in unknown words like none.
    for heading in [header] if is_sure else [*rows[:2], None]:
        body = [row for row in rows if heading is None or row.line > heading.line]
        tags = _language_cells(body, heading, expected)
        if tags and (heading is None or is_sure or _names_columns(heading, tags)):
            break
    else:
        return None
    if (texts := _text_columns(body, heading, tags, expected)) is None:
        return None
    cells = ([_cell_language(row.cell(column)) for column in tags] for row in body)
    usual = options.pair or next((Pair(a, b) for a, b in cells if a and b and a != b), expected)
    if usual is None:
        raise BadFileError(f"{path} names only one of its two languages. {ASK_FOR_PAIR}")
    seen = frozenset(filter(None, map(RowLanguages(*tags, usual).own, body)))
    reverse = {Pair(pair.target, pair.source) for pair in seen}
    if (
        expected
        and not any(pair.serves(expected) for pair in seen)
        and any(p.serves(expected) for p in reverse)
    ):
        tags, texts, seen = (tags[1], tags[0]), (texts[1], texts[0]), frozenset(reverse)
        usual = options.pair or Pair(usual.target, usual.source)
    return Columns(usual, *texts, heading, languages=RowLanguages(*tags, usual, seen, bool(options.pair)))


def _language_cells(
    body: Sequence[Row], header: Row | None, expected: Pair | None
) -> tuple[int | None, int | None] | None:
    """The columns that hold each row's source language and target language. A header may show just one."""
    doubtful = _DOUBTFUL_CELLS - ({expected.source, expected.target} if expected else set())
    found: dict[int, set[str | None]] = {}
    for column in range(min(_MOST_COLUMNS, max((len(row.cells) for row in body), default=0))):
        tags = [_cell_language(cell) for row in body if (cell := row.cell(column)).strip()]
        if tags and sum(map(bool, tags)) >= _TAGGED_SHARE * len(tags):
            found[column] = {*tags} - {None}
    headings = {column: header.cell(column).strip() if header else "" for column in found}
    named = [column for column in found if _LANGUAGE_HEADING.search(headings[column])]
    if len(named) == 1 and (len(found) == 1 or not _TARGET_HEADING.search(" ".join(headings.values()))):
        return (named[0], None) if _SOURCE_HEADING.search(headings[named[0]]) else (None, named[0])
    for first, second in combinations(named if len(named) > 1 else found, 2):
        # A list of the names of languages, "German, allemand", has one language in both.
        cells = [(row.cell(first), row.cell(second)) for row in body if row.cell(first).strip()]
        differ = sum(_cell_language(one) != _cell_language(other) for one, other in cells)
        if 2 * differ > len(cells) and (named or (found[first] | found[second]) - doubtful):
            return (second, first) if _TARGET_HEADING.search(headings[first]) else (first, second)
    return None


def _text_columns(
    body: Sequence[Row], header: Row | None, tags: tuple[int | None, int | None], expected: Pair | None
) -> tuple[int, int] | None:
    """The columns of the source and the target, beside those of their languages."""
    others = sorted({column for row in body for column in row.filled} - {*tags})
    if header:
        rest = Row(header.line, ["" if at in tags else cell for at, cell in enumerate(header.cells)])
        if len(sides := _sides(rest)) == 2:
            return sides["source"], sides["target"]
        if len(header_languages(rest, expected)) > 1:
            return None
        others = [column for column in others if not heading_role(header.cell(column))]
    worded = [at for at in others if not all(row.cell(at).strip().isdigit() for row in body)]
    return (worded[0], worded[1]) if len(worded) > 1 else None


@lru_cache(maxsize=4096)
def _cell_language(cell: str) -> str | None:
    """The tag for "DE", "pt_br", "deu" or "German"."""
    if len(code := cell.strip()) == 3 and code.isascii() and code.isalpha():
        return tag if len(tag := base_language(code)) == 2 else None
    return heading_language(cell, None)


def _names_columns(row: Row, tags: tuple[int | None, int | None]) -> bool:
    """Whether a first row is a header, since it has other words where the rest have languages."""
    cells = [row.cell(column) for column in tags if column is not None]
    return all(cell.strip() and not _cell_language(cell) for cell in cells)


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
