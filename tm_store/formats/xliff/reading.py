"""An XLIFF file as a document to translate, and as a memory to import."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from tm_store.errors import BadFileError, NoUnitsError
from tm_store.formats.base import (
    ASK_FOR_PAIR,
    MAX_DOCUMENT_BYTES,
    MAX_ROWS,
    Contents,
    ImportIssue,
    OpenOptions,
    Passage,
    ReadOptions,
    Record,
    Row,
    parse_date,
)
from tm_store.formats.copies import COPY
from tm_store.formats.xliff import states
from tm_store.formats.xliff.blocks import divided, passage
from tm_store.formats.xliff.parsing import (
    Languages,
    Slot,
    Unit,
    child,
    list_pairs,
    only_pair,
    read_units,
    serving,
)
from tm_store.formats.xmlspans import XmlFile
from tm_store.text.languages import Pair
from tm_store.text.unit import MAX_NAME_CHARS, Context, Entry, Property, first_written_in

# As a document


def read_document(path: Path, options: OpenOptions) -> Contents:
    """Of a file with several pairs, only the part that is in `options.pair`."""
    rows: list[tuple[Languages, Row]] = []
    for unit in read_units(XmlFile.open(path, options.encoding, MAX_DOCUMENT_BYTES)):
        rows += [(unit.languages, row) for slot in unit.slots for row in divided(slot)]
        if len(rows) > MAX_ROWS:
            raise BadFileError(f"{path} has more than {MAX_ROWS:,} segments. Split it into smaller files.")
    found = chosen = {languages for languages, _ in rows}
    named = only_pair(found)
    if named is None:
        pair = options.pair
        if pair is None:
            raise BadFileError(f"{path} holds several language pairs: {list_pairs(found)}. {ASK_FOR_PAIR}")
        chosen = serving(found, pair)
        if not chosen:
            raise BadFileError(
                f"{path} holds no segments for {pair}. Its languages are: {list_pairs(found)}."
            )
        named = only_pair(chosen) or Languages(pair.source, pair.target)
    return Contents([row for languages, row in rows if languages in chosen], *named)


# Who translated a segment and when, which each tool records in its own way.


class Authorship(NamedTuple):
    author: str | None = None
    changed: datetime | None = None
    creator: str | None = None
    created: datetime | None = None


_UNKNOWN = Authorship()


def authorship(unit: Unit, slot: Slot) -> Authorship:
    header, get = unit.header, unit.element.get
    if slot.status and slot.status.element.name == "seg":
        values = {value.get("key"): value.text for value in slot.status.element.find_all("value")}
        keys = "last_modified_by", "modified_on", "created_by", "created_on"
        return _authorship(*[values.get(key, "") for key in keys])
    if mq := header.memoq:
        return _authorship(
            get(f"{mq}lastchanginguser") or get(f"{mq}translatorcommitusername"),
            get(f"{mq}lastchangedtimestamp") or get(f"{mq}translatorcommittimestamp"),
        )
    if m := header.phrase:
        author, creator = (header.users.get(get(f"{m}{deed}-by"), "") for deed in ("modified", "created"))
        return _authorship(author, get(f"{m}modified-at"), creator, get(f"{m}created-at"))
    if header.phases and (target := child(unit.element, "target")):
        phase = header.phases.get(target.inherited("phase-name"))
        return _authorship(phase.get("contact-name"), phase.get("date")) if phase else _UNKNOWN
    return _UNKNOWN


def _authorship(author: str, changed: str, creator: str = "", created: str = "") -> Authorship:
    return Authorship(_name(author) or _name(creator), _date(changed), _name(creator), _date(created))


def _name(text: str) -> str | None:
    return " ".join(text[:MAX_NAME_CHARS].split()) or None


def _date(text: str) -> datetime | None:
    date = None
    if text.isdigit():  # Phrase counts milliseconds.
        with suppress(ValueError, OverflowError, OSError):
            date = datetime.fromtimestamp(int(text) // 1000, UTC)
    else:  # Trados puts the month first in every country.
        date = parse_date(text, "%m/%d/%Y %H:%M:%S" if "/" in text else None)
    # Tools write the start of their calendar for "never".
    return date if date and date.year > 1970 else None


# As a memory: its finished translations


MAX_MEMORY_BYTES = 500_000_000


class _Found(NamedTuple):
    line: int
    languages: Languages
    row: Row
    authorship: Authorship
    objection: str  # why it is not imported


def read_xliff(path: Path, options: ReadOptions) -> Iterator[Record | ImportIssue]:
    """The file's translations for `options.pair`, in either direction, or else for its only pair."""
    file = XmlFile.open(path, options.encoding, MAX_MEMORY_BYTES)
    segments = [
        _Found(slot.source.line, unit.languages, row, authorship(unit, slot), _objection(slot, row))
        for unit in read_units(file, options.progress)
        for slot in unit.slots
        for row in divided(slot)
    ]
    if not segments:
        raise NoUnitsError(f"{path} holds no translation units.")
    found = {segment.languages for segment in segments}
    translated = {segment.languages for segment in segments if not segment.objection}
    its_languages = f"Its languages are: {list_pairs(found)}."
    if not translated:
        first = next((each for each in segments if each.row.state == "draft"), segments[0])
        reason = f"Line {first.line}: {first.objection}"
        raise NoUnitsError(f"{path} holds no finished translations. {reason} {its_languages}")
    pair = options.pair or _own_pair(path, translated, options.usual_pair)
    if not options.pair and not all(each.source and each.target for each in translated):
        yield ImportIssue(
            1, f"The file does not name both its languages, so it was read as {pair}.", skipped=False
        )
    forward = serving(found, pair)
    backward = serving(found - forward, Pair(pair.target, pair.source))
    if not translated & (forward | backward):
        raise NoUnitsError(f"{path} holds no units for {pair}. {its_languages}")
    for position, segment in enumerate(segments):
        if segment.languages not in forward and segment.languages not in backward:
            yield ImportIssue(segment.line, f"The segment is {segment.languages}, not {pair}.")
        elif segment.objection:
            yield ImportIssue(segment.line, segment.objection)
        else:
            yield Record(segment.line, _entry(segments, position, pair, segment.languages in backward))


def _objection(slot: Slot, row: Row) -> str:
    if row.locked and (row.state == "empty" or row.target == row.source):
        return "The segment is locked, or marked as not to be translated."
    if slot.verdict == states.COPIED:
        return COPY
    if row.state == "draft":
        return f"The translation is a draft: the file marks it as {slot.verdict.words[:60]}."
    return "The segment has no translation." if row.state == "empty" else ""


def _own_pair(path: Path, found: Collection[Languages], usual: Pair | None) -> Pair:
    named = only_pair(found)
    if named is None:
        raise BadFileError(f"{path} holds several language pairs: {list_pairs(found)}. {ASK_FOR_PAIR}")
    if named.source and named.target:
        return Pair.of(named.source, named.target)
    if usual and serving([named], usual):
        return usual
    raise BadFileError(f"{path} does not name both its languages: it is from {named}. {ASK_FOR_PAIR}")


def _entry(segments: Sequence[_Found], position: int, pair: Pair, backward: bool) -> Entry:
    def neighbour(at: int) -> str | None:
        if not 0 <= at < len(segments) or segments[at].languages.target not in (languages.target, None):
            return ""
        return segments[at].row.target.text or None if backward else segments[at].row.source.text

    _, languages, row, made, _ = segments[position]
    source, target = (row.target, row.source) if backward else (row.source, row.target)
    entry = Entry(
        pair,
        source,
        target,
        author=made.author,
        created=made.created,
        changed=made.changed,
        creator=made.creator if made.creator != made.author else None,
        properties=(Property("note", row.note, "note"),) if row.note else (),
        contexts=(Context(neighbour(position - 1), neighbour(position + 1), row.key),),
    )
    return first_written_in(pair.target, entry) if backward else entry


def read_passages(path: Path, options: OpenOptions, names: Collection[str]) -> Iterator[tuple[str, Passage]]:
    for unit in read_units(XmlFile.open(path, options.encoding, MAX_DOCUMENT_BYTES)):
        yield from ((slot.row.anchor, passage(slot)) for slot in unit.slots if slot.row.anchor in names)
