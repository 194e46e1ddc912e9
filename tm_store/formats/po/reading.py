"""A catalogue's entries, as the rows of a document and as the units of a memory."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path

from tm_store.errors import BadFileError, NoUnitsError
from tm_store.formats.base import (
    ASK_FOR_PAIR,
    Contents,
    ImportIssue,
    OpenOptions,
    ReadOptions,
    Record,
    Row,
    State,
    check_row_count,
    closest_languages,
    parse_date,
    read_bytes,
)
from tm_store.formats.copies import COPY, is_stub, is_untranslated, may_be_alike
from tm_store.formats.po.catalogue import (
    USUAL_SOURCE,
    Header,
    Message,
    PluralRule,
    open_catalogue,
    plural_rule,
    source_language,
    target_language,
)
from tm_store.formats.warning_notes import is_warning, read_warnings
from tm_store.text.languages import Pair, base_language
from tm_store.text.limits import Limit, stated
from tm_store.text.placeholders import find_placeholders
from tm_store.text.segment import Segment
from tm_store.text.unit import MAX_NAME_CHARS, Context, Entry, first_written_in

# As a document: a row for each entry, or for each of its plural forms


def read_document(path: Path, options: OpenOptions) -> Contents:
    check_row_count(path, read_bytes(path).count(b"\nmsgid ") - 1)  # before the time is spent on parsing
    catalogue, pair = open_catalogue(path, options.encoding), options.pair
    language = target_language(catalogue.header, path, guess=pair is None)
    rule = plural_rule(catalogue.header, pair.target if pair else language)
    only_copies = holds_only_copies(catalogue.header, catalogue.messages, pair, language)
    rows: list[Row] = []
    for message in catalogue.messages:
        rows += rows_of(message, rule, only_copies)
        check_row_count(path, len(rows))
    if not rows:
        raise NoUnitsError(f"{path} has no entries to translate.")
    return Contents(rows, source_language(catalogue.header) or (None if pair else USUAL_SOURCE), language)


def anchor_of(message: Message, form: int) -> str:
    return f"{message.start}:{form}"


def holds_only_copies(
    header: Header, messages: Sequence[Message], pair: Pair | None, language: str | None = None
) -> bool:
    """Whether a catalogue for another language was filled with its sources, as `msgen` fills one."""
    languages = (pair.source, pair.target) if pair else (source_language(header) or USUAL_SOURCE, language)
    firsts = ((one.source, one.targets[0].text) for one in messages if one.source and one.targets)
    units = ((Segment.of(source), Segment.of(target)) for source, target in firsts if target)
    return not may_be_alike(*languages) and is_untranslated(units)


def rows_of(message: Message, rule: PluralRule, only_copies: bool) -> Iterator[Row]:
    """Nothing for an entry that is obsolete or has no source. With `only_copies`, a copy is no target."""
    if not (message.source or message.plural):
        return
    filled: State = "draft" if "fuzzy" in message.flags else "confirmed"
    written, limits = list(_comments(message)), _limits(message)
    comments = [comment for comment in written if not is_warning(comment)]
    warnings = read_warnings(written) if filled == "draft" else {}
    for form in range(1 if message.plural is None else rule.count):
        target = message.targets[form].text if form < len(message.targets) else ""
        source, key, notes = message.source, message.context or "", comments
        if message.plural is not None:
            # Several forms have one source, and the key keeps their translations apart.
            key, notes = f"{key}[{form}]", [rule.describe(form), *comments]
            source = _source_of(form, rule, message.source or message.plural, message.plural or source)
        if is_stub(Segment.of(source), Segment.of(target)) or (
            only_copies and target in (message.source, message.plural)
        ):
            target = ""
        yield Row(
            anchor_of(message, form),
            Segment.of(source),
            Segment.of(target),
            filled if target else "empty",
            key=key,
            note="\n".join(notes),
            warnings=warnings.get(form + 1, ()) if target else (),
            limits=limits,
        )


def _source_of(form: int, rule: PluralRule, singular: str, plural: str) -> str:
    if not rule.is_singular(form):
        return plural
    # Russian's first form is for 21 as well, so it translates "%d files" where the singular is "One file".
    lacks_number = len(find_placeholders(singular)) < len(find_placeholders(plural))
    return plural if rule.serves_many(form) and lacks_number else singular


def _limits(message: Message) -> tuple[Limit, ...]:
    """Those that are stated by Weblate's flags, such as `max-length:20`."""
    values = dict(flag.partition(":")[::2] for flag in message.flags)
    length, lines = values.get("max-length", ""), values.get("max-lines", "")
    return (*stated("characters", length), *stated("lines", lines))


def _comments(message: Message) -> Iterator[str]:
    """What people wrote, and then the places in the program."""
    references = []
    for comment, _, _ in message.comments:
        if comment.startswith("#:"):
            references.append(comment[2:].strip())
        elif not comment.startswith(("#,", "#|")) and (words := comment[1:].removeprefix(".").strip()):
            yield words
    if references:
        yield " ".join(references)


# As a memory: its finished translations


_DATE = re.compile(r"(\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d)?)?) ?([+-]\d\d:?\d\d)?")


def read_po(path: Path, options: ReadOptions) -> Iterator[Record | ImportIssue]:
    catalogue = open_catalogue(path, options.encoding)
    yield from read_messages(path, catalogue.header, catalogue.messages, options, in_order=True)


def read_messages(
    path: Path, header: Header, messages: Sequence[Message], options: ReadOptions, in_order: bool
) -> Iterator[Record | ImportIssue]:
    """Neighbours are a context only if the messages are `in_order`, as they stand in the program."""
    if not messages:
        raise NoUnitsError(f"{path} has no entries.")
    language = target_language(header, path, guess=options.pair is None)
    pair, reverse = _direction(path, source_language(header), language, options.pair)
    if options.pair is None and not header.get("language"):
        yield ImportIssue(1, f"The header has no Language, so the file was read as {pair}.", skipped=False)
    rule = plural_rule(header, pair.source if reverse else pair.target)
    author, date = _translator(header), _revision_date(header)
    only_copies = holds_only_copies(header, messages, pair)
    rows = [list(rows_of(message, rule, only_copies)) for message in messages]
    sources = ["", *((row.target if reverse else row.source).text for forms in rows for row in forms), ""]
    position, size, reported = 0, path.stat().st_size, 0
    for count, (message, forms) in enumerate(zip(messages, rows, strict=True), 1):
        if not forms:
            yield ImportIssue(
                message.line, "The entry is obsolete." if message.obsolete else "The msgid is empty."
            )
        elif len(message.targets) > len(forms):
            yield ImportIssue(message.line, f"Plural forms after the language's {rule.count} were left out.")
        for row in forms:
            position += 1
            if row.state != "confirmed":
                reason = "is marked fuzzy" if row.state == "draft" else "has no translation"
                is_copy = row.state == "empty" and all(piece.text for piece in message.targets[: len(forms)])
                yield ImportIssue(message.line, COPY if is_copy and only_copies else f"The entry {reason}.")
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
    found = _DATE.match(header.get("po-revision-date", ""))
    return parse_date(found[1] + (found[2] or "")) if found else None
