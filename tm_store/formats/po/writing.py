"""Writing translations into a PO file, whose other lines stay as they are."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from tm_store.documents.contents import OpenOptions, Row
from tm_store.formats.po.catalogue import Catalogue, codec_name, open_catalogue
from tm_store.formats.po.format_strings import fits_format
from tm_store.formats.po.locales import gettext_locale, is_for_another
from tm_store.formats.po.plurals import PluralRule, plural_rule, stated_rule
from tm_store.formats.po.rows import rows_of
from tm_store.formats.po.splicing import Splicer
from tm_store.formats.po.syntax import Message, flags_of, spell


def write_document(path: Path, rows: Sequence[Row], options: OpenOptions) -> bytes:
    catalogue = open_catalogue(path, options.encoding)
    language = options.pair.target if options.pair else None
    rule = plural_rule(catalogue.header, language)
    splicer, current = Splicer(catalogue.text), {row.anchor: row for row in rows}
    miscounted = []
    for message in catalogue.messages:
        old = list(rows_of(message, rule))
        new = [current.get(row.anchor, row) for row in old]
        if any((was.target, was.state) != (now.target, now.state) for was, now in zip(old, new, strict=True)):
            _translate(splicer, message, new, rule)
        elif message.plural is not None and len(message.targets) != rule.count and message.targets[0].text:
            miscounted.append(message)
    if not splicer.changed:
        return catalogue.original
    for message in miscounted:  # msgfmt refuses them unless they are fuzzy.
        _set_fuzzy(splicer, message, True)
    encoding = _encoding_for(catalogue, splicer.result())
    if encoding not in (catalogue.encoding, "ascii"):
        _respell_escaped_bytes(splicer, catalogue)
    _set_fields(splicer, catalogue, dict(_missing_fields(catalogue, encoding, rule, language)))
    return splicer.result().encode(encoding)


def _translate(splicer: Splicer, message: Message, rows: Sequence[Row], rule: PluralRule) -> None:
    texts = [_with_edges(row.target.native, message.source) for row in rows]
    flags, old = message.flags, message.targets
    finished = all(
        text and row.state == "confirmed" and _compiles(message, text, form, rule)
        for form, (row, text) in enumerate(zip(rows, texts, strict=True))
    )
    spelt = [
        spell("msgstr" if message.plural is None else f"msgstr[{form}]", text, "no-wrap" not in flags)
        for form, text in enumerate(texts)
    ]
    if len(old) != len(texts):
        splicer.replace(old[0].start, old[-1].end, [line for lines in spelt for line in lines])
    else:
        for piece, text, lines in zip(old, texts, spelt, strict=True):
            if piece.text != text:
                splicer.replace(piece.start, piece.end, lines)
    _set_fuzzy(splicer, message, any(texts) and not finished)
    if finished:
        for comment in message.comments:
            if comment.text.startswith("#|"):
                splicer.remove_line(comment.start, comment.end)


def _with_edges(target: str, source: str) -> str:
    """msgfmt wants a line end at the start and at the end of a target just where its source has one."""
    if not target:
        return target
    target = target.replace("\x04", "")  # gettext keeps it to divide a context from a msgid.
    if source.startswith("\n") != target.startswith("\n"):
        target = "\n" + target if source.startswith("\n") else target.lstrip("\n")
    if source.endswith("\n") != target.endswith("\n"):
        target = target + "\n" if source.endswith("\n") else target.rstrip("\n")
    return target


def _compiles(message: Message, target: str, form: int, rule: PluralRule) -> bool:
    if message.plural is None:
        return fits_format(message.flags, message.source, target, complete=True)
    return fits_format(message.flags, message.plural, target, complete=rule.serves_many(form))


def _set_fuzzy(splicer: Splicer, message: Message, fuzzy: bool) -> None:
    lines = [comment for comment in message.comments if comment.text.startswith("#,")]
    if fuzzy == ("fuzzy" in message.flags):
        return
    if not fuzzy:
        for line in lines:
            if kept := [flag for flag in flags_of(line.text) if flag != "fuzzy"]:
                splicer.replace(line.start, line.end, ["#, " + ", ".join(kept)])
            else:
                splicer.remove_line(line.start, line.end)
    elif lines:  # Of several lines of flags, gettext heeds the last.
        last = lines[-1]
        splicer.replace(last.start, last.end, [", ".join(["#, fuzzy", *flags_of(last.text)])])
    else:
        start = next((c.start for c in message.comments if c.text.startswith("#|")), message.start)
        splicer.replace(start, start, ["#, fuzzy", ""])


def _encoding_for(catalogue: Catalogue, text: str) -> str:
    """The header's, if it is right and holds the text. msgfmt reads neither UTF-16 nor a byte-order mark."""
    declared = _declared(catalogue)
    if declared is None or declared not in (catalogue.encoding, "ascii"):
        return "utf-8"
    return declared if text.encode(declared, "replace").decode(declared, "replace") == text else "utf-8"


def _declared(catalogue: Catalogue) -> str | None:
    charset = re.search(r"charset=([\w.:-]+)", catalogue.header.get("content-type", ""))
    return codec_name(charset[1]) if charset else None


def _respell_escaped_bytes(splicer: Splicer, catalogue: Catalogue) -> None:
    """An escape such as \\351 means a letter only in the old encoding."""
    for run in re.finditer(r"\\\\|((?:\\[23][0-7]{2}|\\x[89a-fA-F][0-9a-fA-F])+)", catalogue.text):
        if run[1]:
            data = run[1].encode().decode("unicode_escape").encode("latin-1")
            splicer.replace(*run.span(), [data.decode(catalogue.encoding, "replace")])


def _missing_fields(
    catalogue: Catalogue, encoding: str, rule: PluralRule, language: str | None
) -> Iterator[tuple[str, str]]:
    header = catalogue.header
    if _declared(catalogue) != encoding:
        yield "Content-Type", "text/plain; charset=UTF-8"
    plurals = any(message.plural is not None for message in catalogue.messages)
    if (plurals or "plural-forms" in header) and stated_rule(header.get("plural-forms", "")) != rule:
        yield "Plural-Forms", rule.field
    template = not any(target.text for message in catalogue.messages for target in message.targets)
    if language and ((template and not header.get("language")) or is_for_another(header, language)):
        yield "Language", gettext_locale(language)


def _set_fields(splicer: Splicer, catalogue: Catalogue, fields: Mapping[str, str]) -> None:
    message = catalogue.header_message
    if not fields:
        return
    lines = re.findall(r"[^\n]+", message.targets[0].text) if message else []
    names = [line.partition(":")[0].strip().lower() for line in lines]
    for name, value in fields.items():
        if name.lower() in names:
            lines[names.index(name.lower())] = f"{name}: {value}"
        else:
            lines.append(f"{name}: {value}")
    if message:
        splicer.replace_strings(message.targets[0], [line + "\n" for line in lines])
    else:
        splicer.prepend(['msgid ""', *spell("msgstr", "\n".join([*lines, ""]), wrap=False), "", ""])
