"""Writing translations into a PO file, whose other lines stay as they are."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from tm_store.formats.base import OpenOptions, Row
from tm_store.formats.po.catalogue import (
    Catalogue,
    Message,
    Piece,
    PluralRule,
    codec_name,
    flags_of,
    gettext_locale,
    is_for_another,
    open_catalogue,
    plural_rule,
    quoted,
    spell,
    stated_rule,
)
from tm_store.formats.po.reading import holds_only_copies, rows_of
from tm_store.formats.warning_notes import is_warning, notes_for
from tm_store.text import printf
from tm_store.text.placeholders import find_placeholders

# Changes to the text of a PO file, in its own line ends and indents.


_LINE_END = re.compile(r"\r\n?|\n")
_INDENT = re.compile(r"(?:\A|[\r\n])([ \t]*)\Z")
_MAX_INDENT = 80
# The strings of a header up to one that ends a field.
_FIELD = re.compile(r'(?:"(?:[^"\\\r\n]|\\.)++(?<!\\n)"\s*+)*+(?:"(?:[^"\\\r\n]|\\.)++")?')


class Splicer:
    """Offsets are those of the original text. Of two changes that overlap, the earlier one is made."""

    def __init__(self, text: str) -> None:
        self._text = text
        first = _LINE_END.search(text)
        self._line_end = first[0] if first else "\n"
        self._changes: list[tuple[int, int, str]] = []

    @property
    def changed(self) -> bool:
        return bool(self._changes)

    def replace(self, start: int, end: int, lines: Sequence[str]) -> None:
        self._changes.append((start, end, (self._line_end + self._indent(start)).join(lines)))

    def prepend(self, lines: Sequence[str]) -> None:
        self._changes.insert(0, (0, 0, self._line_end.join(lines)))

    def remove_line(self, start: int, end: int) -> None:
        line_end = _LINE_END.match(self._text, end)
        self._changes.append((start - len(self._indent(start)), line_end.end() if line_end else end, ""))

    def replace_strings(self, header: Piece, fields: Sequence[str]) -> None:
        """Give a header these fields. One that it has already keeps its lines, however they are broken."""
        written = _FIELD.findall(self._text[header.start : header.end].replace('""', "", 1))
        kept = {re.sub(r'"\s*[\r\n]\s*"', "", strings): strings for strings in written if strings}
        lines = [kept.get(quoted(field), quoted(field)) for field in fields]
        self.replace(header.start, header.end, ['msgstr ""', *lines])

    def result(self) -> str:
        pieces, done = [], 0
        for start, end, text in sorted(self._changes, key=lambda change: change[:2]):
            if start >= done:
                pieces += [self._text[done:start], text]
                done = end
        return "".join([*pieces, self._text[done:]])

    def _indent(self, start: int) -> str:
        found = _INDENT.search(self._text[max(start - _MAX_INDENT, 0) : start])
        return found[1] if found else ""


# Whether a translation uses the arguments of a format string as `msgfmt --check` demands.


#: The type of each argument, by its name or position. None is a string that is not a valid format.
Arguments = dict[str | int, str] | None

# In these, an argument that is left over is an error.
_USE_EVERY_POSITION = ("python", "lua", "ruby", "lisp", "scheme")
_C_TYPES = str.maketrans("ioxXeEFgGaAqZ", "duuufffffffLz")
_PYTHON_TYPES = str.maketrans("iouxXeEgGr", "dddddffffs")


def fits_format(flags: Iterable[str], source: str, target: str, complete: bool) -> bool:
    """Unless it must be `complete`, a target may leave arguments out: "one file" for "%d files"."""
    for flag in flags:
        if not flag.endswith("-format") or flag.startswith(("no-", "impossible-")):
            continue
        syntax = flag.removesuffix("-format").removeprefix("possible-")
        arguments = _SYNTAXES.get(syntax, _placeholders)
        given, used = arguments(source), arguments(target)
        if given is None:
            given, used = _placeholders(source), _placeholders(target)
        if used is None or given is None or not used.items() <= given.items():
            return False
        if used != given and (complete or syntax == "qt" or (syntax in _USE_EVERY_POSITION and 1 in given)):
            return False
    return True


def _printf(dialect: re.Pattern[str], types: dict[int, int], text: str) -> Arguments:
    found = [*dialect.finditer(text)]
    if not all(directive["type"] for directive in found):
        return None
    uses = [(key, kind.translate(types)) for each in found for key, kind in printf.arguments(each)]
    if len({type(name) for name, _ in uses}) > 1:
        return None
    arguments: dict[str | int, str] = {}
    for place, (name, kind) in enumerate(uses, 1):
        if arguments.setdefault(place if name is None else name, kind) != kind:
            return None
    skips_one = any(isinstance(name, int) and name > len(arguments) for name in arguments)
    return None if skips_one else arguments


def _named(pattern: str, text: str) -> Arguments:
    """In the pattern, a group is an argument's name, and `bad` is what cannot stand alone."""
    found = list(re.finditer(pattern, text))
    if any(each.lastgroup == "bad" for each in found):
        return None
    return {each[each.lastindex]: "" for each in found if each.lastindex}


def _java(text: str) -> Arguments:
    """An apostrophe quotes what follows it, so "l'objet {0}" has no argument."""
    return _named(r"'[^']*+'?|\{([0-9]++)(?:,(?:[^{}]|\{[^{}]*+\})*+)?\}|(?P<bad>[{}])", text)


def _placeholders(text: str) -> Arguments:
    """For any other syntax: the same placeholders, as often, in any order."""
    found = find_placeholders(text, percent_names=False)
    # No flag of gettext's stands for the others, and a target may differ in an ICU message's categories.
    counts = Counter(each.text for each in found if each.syntax in ("printf", "qt", "brace", "mustache"))
    return {placeholder: str(count) for placeholder, count in counts.items()}


def _lisp(text: str) -> Arguments:
    return dict(enumerate(filter(None, re.findall(r"~(?:~|[0-9,:@]*+([a-z]))", text.lower())), 1))


_c = partial(_printf, printf.C, _C_TYPES)
_qt = partial(_named, r"%L?([0-9]{1,2})")
_SYNTAXES: dict[str, Callable[[str], Arguments]] = {
    "c": _c,
    "objc": _c,
    "python": partial(_printf, printf.PYTHON, _PYTHON_TYPES),
    "python-brace": partial(_named, r"\{\{|\{(\w(?:[^{}]|\{\w*+\})*+)\}|(?P<bad>\{)"),
    "perl-brace": partial(_named, r"\{([A-Za-z_]\w*+)\}"),
    "csharp": partial(_named, r"\{\{|\}\}|\{([0-9]++)(?:[,:][^{}]*+)?\}|(?P<bad>[{}])"),
    "java": _java,
    "sh": partial(_named, r"(?a)\$([A-Za-z_]\w*+)|\$\{([A-Za-z_]\w*+)\}|(?P<bad>\$)"),
    "qt": _qt,
    "kde": _qt,
    "kde-kuit": _qt,
    "qt-plural": partial(_named, r"%L?(n)"),
    "lisp": _lisp,
    "scheme": _lisp,
    **dict.fromkeys(
        ("awk", "elisp", "gcc-internal", "java-printf", "javascript", "lua", "perl", "php", "ruby", "tcl"),
        partial(_printf, printf.OTHER, str.maketrans("i", "d")),
    ),
}


# Writing the changed entries and the header.


_PLAIN_SIGNS = str.maketrans({"“": '"', "”": '"', "…": "..."})


def write_document(path: Path, rows: Sequence[Row], options: OpenOptions) -> bytes:
    catalogue = open_catalogue(path, options.encoding)
    language = options.pair.target if options.pair else None
    rule = plural_rule(catalogue.header, language)
    splicer, current = Splicer(catalogue.text), {row.anchor: row for row in rows}
    only_copies = holds_only_copies(catalogue.header, catalogue.messages, options.pair)
    miscounted, copied = [], []
    for message in catalogue.messages:
        old = list(rows_of(message, rule, only_copies))
        new = [current.get(row.anchor, row) for row in old]
        if any(was.work != now.work for was, now in zip(old, new, strict=True)):
            _set_warnings(splicer, message, new, catalogue.encoding)
            _translate(splicer, message, new, rule)
        elif only_copies and old and all(row.state == "empty" for row in old) and message.targets[0].text:
            copied.append((message, old))
        elif message.plural is not None and len(message.targets) != rule.count and message.targets[0].text:
            miscounted.append(message)
    if not splicer.changed:
        return catalogue.original
    for message, empty in copied:  # Among translations, they would pass for some.
        _translate(splicer, message, empty, rule)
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


def _set_warnings(splicer: Splicer, message: Message, rows: Sequence[Row], encoding: str) -> None:
    """As a translator's comments, which editors show and msgmerge keeps. Those of an earlier run go."""
    lines = [f"# {note}" for note in notes_for(rows, "form")]
    if not _holds(encoding, "“”…"):  # They are no reason to change the file's encoding.
        lines = [line.translate(_PLAIN_SIGNS) for line in lines]
    for comment in message.comments:
        if is_warning(comment.text[1:]):
            splicer.remove_line(comment.start, comment.end)
    if lines:
        start = next(
            (c.start for c in message.comments if c.text[1:2] in (".", ":", ",", "|")), message.start
        )
        splicer.replace(start, start, [*lines, ""])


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
    return declared if _holds(declared, text) else "utf-8"


def _holds(encoding: str, text: str) -> bool:
    return text.encode(encoding, "replace").decode(encoding, "replace") == text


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
