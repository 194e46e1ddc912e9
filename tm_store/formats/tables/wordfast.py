"""Wordfast's memories: a header line, then one unit a line, in fields that tabs separate."""

import re
from collections.abc import Iterator
from datetime import datetime
from functools import lru_cache
from pathlib import Path

from tm_store.errors import BadLanguageError, NoUnitsError
from tm_store.formats.base import (
    ImportIssue,
    ReadOptions,
    Record,
    closest_languages,
    list_languages,
)
from tm_store.formats.dates import read_date
from tm_store.formats.textfile import TextFile, legacy_encodings
from tm_store.text.languages import Pair, normalise_language
from tm_store.text.segment import Code, Segment
from tm_store.text.unit import MAX_NAME_CHARS, Entry, Property, first_written_in

_FIELDS = 7  # date, user, times used, source language, source, target language, target; then attributes
_START = re.compile(r"\s*(?:%\d{8}~\d{6}\t%|%[^\n]*\t%Wordfast|[\dx]{8}~\d{6}(?:\t[^\t\n]*){6})")
# A tag, a byte of Windows-1252, or a Unicode character.
_MARKUP = re.compile(r"&t(?P<tag>[^\s;&]{1,3});|&'(?P<byte>[0-9A-Fa-f]{2});|&#(?P<point>\d{1,7});")
_CHARACTER_TAGS = {"9": "\t", "#": "\n"}


def is_wordfast(head: str) -> bool:
    return bool(_START.match(head))


def read_wordfast(path: Path, options: ReadOptions) -> Iterator[Record | ImportIssue]:
    file = TextFile(path, options.encoding, legacy_encodings(*_languages(path, options)))
    yield from file.issues()
    languages: set[str] = set()
    found = False
    for line, text in enumerate(file.lines(options.progress), 1):
        fields = text.rstrip("\r\n").split("\t")
        if not text.strip() or text.startswith("%"):
            continue
        if len(fields) < _FIELDS:
            yield ImportIssue(line, f"The line has fewer than the {_FIELDS} fields of a unit.")
        elif text[0] in "xX":
            yield ImportIssue(line, "The unit was deleted in Wordfast.")
        elif (own := _pair(fields[3], fields[5])) is None:
            yield ImportIssue(line, "The unit does not name two languages.")
        else:
            languages.update((own.source, own.target))
            date, problem = read_date(fields[0].replace("~", "T"))
            entry = _entry(fields, date, own, options)
            if entry is None:
                yield ImportIssue(line, f"The unit is {own}.")
                continue
            found = True
            if problem:
                yield ImportIssue(line, problem, skipped=False)
            yield Record(line, entry)
    if languages and not found:
        held = list_languages(languages)
        raise NoUnitsError(f"{path} holds no units for {options.pair}. Its languages are: {held}.")


def _languages(path: Path, options: ReadOptions) -> set[str]:
    """The pair's, or else those of the first units, which can be read before the encoding is known."""
    if options.pair:
        return {options.pair.source, options.pair.target}
    rows = (line.split("\t") for line in TextFile(path, options.encoding).head().split("\n"))
    pairs = (_pair(fields[3], fields[5]) for fields in rows if len(fields) >= _FIELDS)
    return {tag for pair in pairs if pair for tag in (pair.source, pair.target)}


def _entry(fields: list[str], date: datetime | None, own: Pair, options: ReadOptions) -> Entry | None:
    _, user, uses, _, source, _, target, *attributes = fields
    pair = options.pair or own
    if not _answers(own, pair):
        if not _answers(Pair(own.target, own.source), pair):
            return None
        source, target = target, source
    # Wordfast calls the user its first attribute.
    properties = [
        Property(f"x-attribute{number}", value.strip())
        for number, value in enumerate(attributes, 2)
        if value.strip()
    ]
    if uses.isdecimal() and uses.strip("0"):
        properties.append(Property("usagecount", uses, "attribute"))
    author = " ".join(_segment(user).text.split())[:MAX_NAME_CHARS] or None
    entry = Entry(
        pair,
        _segment(source),
        _segment(target),
        author,
        date,
        properties=tuple(properties),
    )
    return first_written_in(own.source, entry)


def _answers(own: Pair, pair: Pair) -> bool:
    return bool(
        closest_languages([own.source], pair.source, pair.target)
        and closest_languages([own.target], pair.target, pair.source)
    )


@lru_cache(maxsize=256)
def _pair(source: str, target: str) -> Pair | None:
    try:
        # "FR-01" is French of no country in particular.
        return Pair.of(*(normalise_language(tag).removesuffix("-01") for tag in (source, target)))
    except BadLanguageError:
        return None


def _segment(text: str) -> Segment:
    parts: list[str | Code] = []
    position = 0
    for found in _MARKUP.finditer(text):
        parts += [text[position : found.start()], _unescaped(found)]
        position = found.end()
    return Segment((*parts, text[position:]))


def _unescaped(found: re.Match[str]) -> str | Code:
    if tag := found["tag"]:
        # The memory keeps only a tag's place, and not the markup that it stood for.
        return _CHARACTER_TAGS.get(tag) or Code(tag, "standalone", "")
    if found["byte"]:
        return bytes.fromhex(found["byte"]).decode("cp1252", "ignore") or found[0]
    point = int(found["point"])
    return chr(point) if 0 < point <= 0x10FFFF and not 0xD800 <= point <= 0xDFFF else found[0]
