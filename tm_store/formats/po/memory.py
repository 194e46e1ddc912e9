"""A catalogue's finished translations as units of a memory."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from tm_store.errors import BadFileError, NoUnitsError
from tm_store.formats.po.catalogue import Header, open_catalogue
from tm_store.formats.po.locales import USUAL_SOURCE, source_language, target_language
from tm_store.formats.po.plurals import plural_rule
from tm_store.formats.po.rows import rows_of
from tm_store.formats.po.syntax import Message
from tm_store.formats.reading import ASK_FOR_PAIR, ReadOptions, Record, Remark, closest_languages
from tm_store.languages import Pair, base_language
from tm_store.origin import first_written_in
from tm_store.unit import MAX_NAME_CHARS, Context, Entry

_DATE = re.compile(r"(\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d)?)?) ?([+-]\d\d:?\d\d)?")


def read_po(path: Path, options: ReadOptions) -> Iterator[Record | Remark]:
    catalogue = open_catalogue(path, options.encoding)
    yield from read_messages(path, catalogue.header, catalogue.messages, options, in_order=True)


def read_messages(
    path: Path, header: Header, messages: Sequence[Message], options: ReadOptions, in_order: bool
) -> Iterator[Record | Remark]:
    """Neighbours are a context only if the messages are `in_order`, as they stand in the program."""
    if not messages:
        raise NoUnitsError(f"{path} has no entries.")
    language = target_language(header, path, guess=options.pair is None)
    pair, reverse = _direction(path, source_language(header), language, options.pair)
    if options.pair is None and not header.get("language"):
        yield Remark(1, f"The header has no Language, so the file was read as {pair}.", skipped=False)
    rule = plural_rule(header, pair.source if reverse else pair.target)
    author, date = _translator(header), _revision_date(header)
    rows = [list(rows_of(message, rule)) for message in messages]
    sources = ["", *((row.target if reverse else row.source).text for forms in rows for row in forms), ""]
    position, size, reported = 0, path.stat().st_size, 0
    for count, (message, forms) in enumerate(zip(messages, rows, strict=True), 1):
        if not forms:
            yield Remark(
                message.line, "The entry is obsolete." if message.obsolete else "The msgid is empty."
            )
        elif len(message.targets) > len(forms):
            yield Remark(message.line, f"Plural forms after the language's {rule.count} were left out.")
        for row in forms:
            position += 1
            if row.state != "confirmed":
                reason = "is marked fuzzy" if row.state == "draft" else "has no translation"
                yield Remark(message.line, f"The entry {reason}.")
                continue
            before, after = (sources[position - 1], sources[position + 1]) if in_order else (None, None)
            contexts = (Context(before, after, row.key),) if in_order or row.key else ()
            source, target = (row.target, row.source) if reverse else (row.source, row.target)
            entry = Entry(pair, source, target, author, changed=date, contexts=contexts)
            yield Record(message.line, first_written_in(pair.target, entry) if reverse else entry)
        if options.progress and (count % 1000 == 0 or count == len(messages)):
            done = size * count // len(messages)
            options.progress(done - reported)
            reported = done


def _direction(path: Path, stated: str | None, target: str | None, wanted: Pair | None) -> tuple[Pair, bool]:
    """The pair of the units, and whether their sources are the catalogue's translations."""
    source = stated or USUAL_SOURCE
    if wanted is None:
        if target is None:
            raise BadFileError(f"{path} does not say which language it is translated into. {ASK_FOR_PAIR}")
        if target == source:
            raise NoUnitsError(f"{path} is in {target}, as its sources seem to be. {ASK_FOR_PAIR}")
        return Pair(source, target), False
    for reverse, (one, other) in enumerate([(wanted.source, wanted.target), (wanted.target, wanted.source)]):
        # An English catalogue may well have sources in another language, which only the user can name.
        english = target is None or base_language(target) == USUAL_SOURCE
        first = stated or (one if english or base_language(one) == USUAL_SOURCE else source)
        second = target or other
        if closest_languages([first], one, other) and closest_languages([second], other, one):
            return wanted, bool(reverse)
    hint = ""
    if stated is None and target and base_language(target) in (wanted.base.source, wanted.base.target):
        hint = " If its sources are not English, name their language in an X-Source-Language header."
    found = f"{source}, {target}" if target else source
    raise NoUnitsError(f"{path} has no units for {wanted}. Languages found: {found}.{hint}")


def _translator(header: Header) -> str | None:
    name, _, address = header.get("last-translator", "").partition("<")
    if name.strip() in ("FULL NAME", "Automatically generated"):
        return None
    return (name.strip() or address.partition(">")[0])[:MAX_NAME_CHARS] or None


def _revision_date(header: Header) -> datetime | None:
    if found := _DATE.match(header.get("po-revision-date", "")):
        with suppress(ValueError, OverflowError):
            date = datetime.fromisoformat(found[1] + (found[2] or ""))
            return date.astimezone(UTC) if date.tzinfo else date.replace(tzinfo=UTC)
    return None
