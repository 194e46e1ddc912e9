"""An XLIFF file as a memory: its finished translations."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from tm_store.documents.contents import Row
from tm_store.errors import BadFileError, NoUnitsError
from tm_store.formats.reading import ASK_FOR_PAIR, ReadOptions, Record, Remark
from tm_store.formats.xliff.authorship import Authorship, authorship
from tm_store.formats.xliff.pairs import list_pairs, only_pair, serving
from tm_store.formats.xliff.parsing import read_units
from tm_store.formats.xliff.units import Languages, Slot
from tm_store.formats.xmlspans import XmlFile
from tm_store.languages import Pair
from tm_store.origin import first_written_in
from tm_store.unit import Context, Entry, Property

MAX_MEMORY_BYTES = 500_000_000


class _Found(NamedTuple):
    line: int
    languages: Languages
    row: Row
    authorship: Authorship
    objection: str  # why it is not imported


def read_xliff(path: Path, options: ReadOptions) -> Iterator[Record | Remark]:
    """The file's translations for `options.pair`, in either direction, or else for its only pair."""
    file = XmlFile.open(path, options.encoding, MAX_MEMORY_BYTES)
    segments = [
        _Found(slot.source.line, unit.languages, slot.row, authorship(unit, slot), _objection(slot))
        for unit in read_units(file, options.progress)
        for slot in unit.slots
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
        yield Remark(
            1, f"The file does not name both its languages, so it was read as {pair}.", skipped=False
        )
    forward = serving(found, pair)
    backward = serving(found - forward, Pair(pair.target, pair.source))
    if not translated & (forward | backward):
        raise NoUnitsError(f"{path} holds no units for {pair}. {its_languages}")
    for position, segment in enumerate(segments):
        if segment.languages not in forward and segment.languages not in backward:
            yield Remark(segment.line, f"The segment is {segment.languages}, not {pair}.")
        elif segment.objection:
            yield Remark(segment.line, segment.objection)
        else:
            yield Record(segment.line, _entry(segments, position, pair, segment.languages in backward))


def _objection(slot: Slot) -> str:
    row = slot.row
    if row.locked and (row.state == "empty" or row.target == row.source):
        return "The segment is locked, or marked as not to be translated."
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
