"""A catalogue's entries as rows: one for each entry, or for each of its plural forms."""

from collections.abc import Iterator
from pathlib import Path

from tm_store.documents.contents import Contents, OpenOptions, Row, State
from tm_store.errors import NoUnitsError
from tm_store.formats.po.catalogue import open_catalogue
from tm_store.formats.po.locales import USUAL_SOURCE, source_language, target_language
from tm_store.formats.po.plurals import PluralRule, plural_rule
from tm_store.formats.po.syntax import Message
from tm_store.formats.prose import check_row_count, read_bytes
from tm_store.placeholders import find_placeholders
from tm_store.segment import Segment


def read_document(path: Path, options: OpenOptions) -> Contents:
    check_row_count(path, read_bytes(path).count(b"\nmsgid ") - 1)  # before the time is spent on parsing
    catalogue, pair = open_catalogue(path, options.encoding), options.pair
    language = target_language(catalogue.header, path, guess=pair is None)
    rule = plural_rule(catalogue.header, pair.target if pair else language)
    rows: list[Row] = []
    for message in catalogue.messages:
        rows += rows_of(message, rule)
        check_row_count(path, len(rows))
    if not rows:
        raise NoUnitsError(f"{path} has no entries to translate.")
    return Contents(rows, source_language(catalogue.header) or (None if pair else USUAL_SOURCE), language)


def anchor_of(message: Message, form: int) -> str:
    return f"{message.start}:{form}"


def rows_of(message: Message, rule: PluralRule) -> Iterator[Row]:
    """Nothing for an entry that is obsolete or has no source."""
    if not (message.source or message.plural):
        return
    filled: State = "draft" if "fuzzy" in message.flags else "confirmed"
    comments = list(_comments(message))
    for form in range(1 if message.plural is None else rule.count):
        target = message.targets[form].text if form < len(message.targets) else ""
        source, key, notes = message.source, message.context or "", comments
        if message.plural is not None:
            # Several forms have one source, and the key keeps their translations apart.
            key, notes = f"{key}[{form}]", [rule.describe(form), *comments]
            source = _source_of(form, rule, message.source or message.plural, message.plural or source)
        yield Row(
            anchor_of(message, form),
            Segment.of(source),
            Segment.of(target),
            filled if target else "empty",
            key=key,
            note="\n".join(notes),
        )


def _source_of(form: int, rule: PluralRule, singular: str, plural: str) -> str:
    if not rule.is_singular(form):
        return plural
    # Russian's first form is for 21 as well, so it translates "%d files" where the singular is "One file".
    lacks_number = len(find_placeholders(singular)) < len(find_placeholders(plural))
    return plural if rule.serves_many(form) and lacks_number else singular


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
