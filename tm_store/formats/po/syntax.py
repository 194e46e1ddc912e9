"""The grammar of a PO file. Every part keeps its place in the text, so that it alone can be replaced."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

_STRING = r'"((?:[^"\\\r\n]++|\\.|\\\r?\n)*+)"'
_TOKEN = re.compile(
    rf"""[\s\ufeff\x1a]*+(?:
        (?P<comment>\#[^\r\n]*+)
      | (?P<keyword>msgctxt|msgid_plural|msgid|msgstr|domain)(?:\s*+\[\s*+(?P<form>[0-9]{{1,3}})\s*+\])?
        (?P<strings>(?:\s*+{_STRING})++)
      | (?P<stray>\S[^\r\n]{{0,40}})
      | \Z
    )""",
    re.VERBOSE,
)
_STRINGS = re.compile(_STRING)
_OBSOLETE_ID = re.compile(r"#~\s*msgid\b")
_ESCAPE = re.compile(r"\\(?:([0-7]{1,3})|x([0-9A-Fa-f]{1,2})|\r?\n|(.))")
_ESCAPED_BYTES = re.compile("[\udc80-\udcff]+")
_CONTROLS = dict(zip('abfnrtv"\\', '\a\b\f\n\r\t\v"\\', strict=True))
_ESCAPES = {code: f"\\{code:03o}" for code in range(32)} | {ord(c): f"\\{e}" for e, c in _CONTROLS.items()}
_WIDTH = 77  # gettext's 79 columns, less the quotes


class GrammarError(Exception):
    def __init__(self, line: int, reason: str) -> None:
        super().__init__(reason)
        self.line = line


class Piece(NamedTuple):
    """A comment, or the value of a keyword, and where it is in the file, keyword and all."""

    text: str
    start: int = 0
    end: int = 0


@dataclass(slots=True)
class Message:
    line: int = 0  # of the msgid
    start: int = -1  # of the first keyword
    comments: list[Piece] = field(default_factory=list)
    context: str | None = None
    source: str = ""
    plural: str | None = None
    targets: list[Piece] = field(default_factory=list)
    obsolete: bool = False

    @property
    def flags(self) -> list[str]:
        return [flag for line in self.comments if line.text.startswith("#,") for flag in flags_of(line.text)]

    @property
    def is_header(self) -> bool:
        return not self.source and self.context is None and self.plural is None and not self.obsolete


def flags_of(comment: str) -> list[str]:
    return [flag.strip() for flag in comment[2:].split(",") if flag.strip()]


def parse(text: str, encoding: str) -> Iterator[Message]:
    """`encoding` is that of the bytes which octal and hexadecimal escapes stand for."""
    line_end = "\n" if "\n" in text else "\r"
    message, line, counted = Message(), 1, 0
    for token in _TOKEN.finditer(text):
        comment, keyword, stray = token.group("comment", "keyword", "stray")
        if not (comment or keyword or stray):
            break
        start = token.start("comment" if comment else "keyword" if keyword else "stray")
        line, counted = line + text.count(line_end, counted, start), start
        if stray:
            raise GrammarError(line, f"{stray!r} is not a comment, or a keyword with a text in quotes.")
        if message.targets and keyword != "msgstr":
            yield message
            message = Message()
        if comment and comment.startswith("#~"):
            message.comments.clear()  # They were the obsolete entry's.
            if _OBSOLETE_ID.match(comment):
                yield Message(line, obsolete=True)
        elif comment:
            message.comments.append(Piece(comment, start, token.end()))
        elif keyword != "domain":
            value = _unescape(token["strings"], encoding, line)
            _add(message, keyword, token["form"], Piece(value, start, token.end()), line)
    if message.targets:
        yield message
    elif message.start >= 0:
        raise GrammarError(line, "The file ends before the last entry's msgstr.")


def _add(message: Message, keyword: str, form: str | None, value: Piece, line: int) -> None:
    if keyword == "msgctxt" and message.start < 0:
        message.context = value.text
    elif keyword == "msgid" and not message.line:
        message.source, message.line = value.text, line
    elif keyword == "msgid_plural" and message.line and message.plural is None:
        message.plural = value.text
    elif keyword == "msgstr" and message.line:
        if int(form or 0) != len(message.targets) or (message.targets and message.plural is None):
            raise GrammarError(line, "This msgstr is repeated, or its plural form is out of order.")
        message.targets.append(value)
    else:
        missing = "msgstr" if message.line else "msgid"
        raise GrammarError(line, f"There is no {missing} before this {keyword}.")
    if message.start < 0:
        message.start = value.start


def _unescape(strings: str, encoding: str, line: int) -> str:
    text = "".join([_ESCAPE.sub(_character, s) if "\\" in s else s for s in _STRINGS.findall(strings)])
    try:
        return _ESCAPED_BYTES.sub(
            lambda run: run[0].encode("ascii", "surrogateescape").decode(encoding), text
        )
    except UnicodeError as error:
        raise GrammarError(line, f"The escaped bytes are not valid {encoding.upper()}.") from error


def _character(escape: re.Match[str]) -> str:
    octal, hexadecimal, letter = escape.groups()
    if octal or hexadecimal:
        byte = int(octal, 8) & 0xFF if octal else int(hexadecimal, 16)
        return chr(byte if byte < 0x80 else 0xDC00 + byte)
    return _CONTROLS.get(letter, letter if letter in "'?" else escape[0]) if letter else ""


def quoted(text: str) -> str:
    return f'"{text.translate(_ESCAPES)}"'


def spell(keyword: str, text: str, wrap: bool) -> list[str]:
    """The lines of a keyword and its value, broken as gettext breaks them."""
    lines = re.findall(r"[^\n]*\n|[^\n]+", text)
    if len(lines) < 2 and (not wrap or len(keyword) + len(quoted(text)) <= _WIDTH + 1):
        return [f"{keyword} {quoted(text)}"]
    if wrap:
        fitting = rf"(?s).{{1,{_WIDTH}}}\Z|.{{1,{_WIDTH - 1}}} |[^ ]+ ?| "
        lines = [piece for line in lines for piece in re.findall(fitting, line)]
    return [f'{keyword} ""', *map(quoted, lines)]
