"""A PO file decoded and parsed, and the fields of a catalogue's header."""

import codecs
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tm_store.errors import BadFileError
from tm_store.formats.po.syntax import GrammarError, Message, parse
from tm_store.formats.prose import read_bytes
from tm_store.formats.textfile import TextFile

#: By name in lower case.
Header = dict[str, str]

MO_BYTE_ORDERS = {b"\xde\x12\x04\x95": "<", b"\x95\x04\x12\xde": ">"}
_CONTENT_TYPE = re.compile(rb"(?i)(?:\"|\\n|\n|\A)content-type:[^\n]{0,80}?charset *= *([\w.:-]+)")
_DOUBLE_BYTE = ("big5", "cp9", "euc", "gb", "johab", "shift")


@dataclass(frozen=True)
class Catalogue:
    original: bytes
    text: str
    encoding: str
    header_message: Message | None
    header: Header
    messages: list[Message]  # all but the header


def open_catalogue(path: Path, encoding: str | None) -> Catalogue:
    original = read_bytes(path)
    if original[:4] in MO_BYTE_ORDERS:
        raise BadFileError(f"{path} is a compiled catalogue. Name it .mo to import it.")
    file = TextFile(path, encoding or declared_encoding(original))
    text, encoding = "".join(file.chunks()), codecs.lookup(file.encoding).name.removesuffix("-sig")
    try:
        messages = list(parse(text, encoding))
    except GrammarError as error:
        raise file.error(error.line, str(error)) from error
    first = next((message for message in messages if message.is_header), None)
    header = parse_header(first.targets[0].text) if first else {}
    return Catalogue(original, text, encoding, first, header, [m for m in messages if not m.is_header])


def declared_encoding(content: bytes) -> str | None:
    """The header's charset, unless it is a template's placeholder, or left over from before a conversion."""
    found = _CONTENT_TYPE.search(content)
    name = codec_name(found[1].decode()) if found else None
    if name is None or name.startswith(("ascii", "utf-16", "utf-32")):
        return None
    if not content.isascii() and not name.startswith(_DOUBLE_BYTE):
        with suppress(UnicodeError):
            content.decode()  # Text in a code page is as good as never valid UTF-8.
            return "utf-8"
    return name


def codec_name(charset: str) -> str | None:
    """Python's name for a charset in which a PO file can be written."""
    with suppress(LookupError, ValueError):
        if b'msgid "\\n+"'.decode(charset) == 'msgid "\\n+"':
            return codecs.lookup(charset).name
    return None


def parse_header(text: str) -> Header:
    fields = (line.partition(":") for line in reversed(text.split("\n")))
    return {name.strip().lower(): value.strip() for name, _, value in fields}
