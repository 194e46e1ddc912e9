"""JSON catalogues of messages: a row for each string that is a value. Keys and all else keep their bytes."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from tm_store.errors import BadFileError
from tm_store.formats.base import (
    MAX_KEY_CHARS,
    Contents,
    DocumentFormat,
    OpenOptions,
    Row,
    check_row_count,
    is_translated,
)
from tm_store.formats.omissions import Omissions
from tm_store.formats.text import decoded, encoded
from tm_store.text.segment import Segment

MAX_BYTES = 50_000_000
MAX_DEPTH = 100

_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[\[\]{},:]')
_ADDRESS = re.compile(r"(?:[a-z][\w+]*://|mailto:|www\.|\.{0,2}/(?=\w+[/.]))\S*+|#[0-9a-fA-F]{3,8}")
# Chrome's and FormatJS's catalogues have an object for each message, whose other members describe it.
_MESSAGES = ("message", "defaultMessage")
_DESCRIBING = (*_MESSAGES, "description", "id", "hash")

_Path = tuple[str | int, ...]


class _Value(NamedTuple):
    path: _Path
    text: str
    start: int
    end: int


def _values(path: Path, text: str) -> Iterator[_Value]:
    """Every string that is not a key, in the file's order."""
    try:
        json.loads(text.removeprefix("\ufeff"), parse_int=str, strict=False)
    except json.JSONDecodeError as error:
        raise BadFileError(f"{path}, line {error.lineno}: It is not JSON. {error.msg}.") from error
    except RecursionError as error:
        raise _too_deep(path) from error
    place: list[str | int] = []
    is_key = False
    for token in _TOKEN.finditer(text):
        match token[0]:
            case "{" | "[":
                is_key = token[0] == "{"
                place.append("" if is_key else 0)
                if len(place) > MAX_DEPTH:
                    raise _too_deep(path)
            case "}" | "]":
                place.pop()
            case ",":
                last = place[-1]
                is_key, place[-1] = (True, "") if isinstance(last, str) else (False, last + 1)
            case ":":
                is_key = False
            case string if is_key:
                place[-1] = json.loads(string, strict=False)
            case string:
                yield _Value(tuple(place), json.loads(string, strict=False), token.start(), token.end())


def _too_deep(path: Path) -> BadFileError:
    return BadFileError(f"{path} is nested more than {MAX_DEPTH} deep, which is the limit.")


def _read(path: Path, options: OpenOptions) -> Contents:
    text, file = decoded(path, options, MAX_BYTES)
    values, left, rows = [*_values(path, text)], Omissions(), []
    texts = {value.path: value.text for value in values}
    described = {own[:1] for own in texts if len(own) == 2 and own[1] in _MESSAGES}
    # In any other catalogue, "message" may be a key like the rest.
    if any(own[:1] not in described or (own[1] not in _DESCRIBING and len(own) == 2) for own in texts):
        described = set()
    for number, (own, words, _, _) in enumerate(values):
        is_about = own[:1] in described and own[1:] not in [(name,) for name in _MESSAGES]
        if (
            is_about
            or str(own[0] if own else "").startswith(("@", "$schema"))
            or not any(map(str.isalpha, words))
        ):
            continue
        if _ADDRESS.fullmatch(words):
            left.add("addresses and colours", words)
            continue
        name = own[:1] if own[:1] in described else own
        notes = (
            [(*name, "description")]
            if own[:1] in described
            else [(f"@{top}", "description") for top in own[:1]]
        )
        key = ".".join(map(str, name))[-MAX_KEY_CHARS:]
        rows.append(
            Row(str(number), Segment.of(words), key=key, note="".join(texts.get(n, "") for n in notes))
        )
        check_row_count(path, len(rows))
    if not rows:
        raise left.nothing_else(path)
    return Contents(rows, encoding=file.detected, notes=left.notes())


def _write(path: Path, rows: Sequence[Row], options: OpenOptions) -> bytes:
    targets = {row.anchor: row.target.native for row in rows if is_translated(row)}
    if not targets:
        return path.read_bytes()
    text, file = decoded(path, options, MAX_BYTES)
    escaped, pieces, done = text.isascii() and "\\u" in text, list[str](), 0
    for number, value in enumerate(_values(path, text)):
        # Flutter refuses a catalogue that names another language than its file does.
        locale = (
            options.pair.target.replace("-", "_") if options.pair and value.path == ("@@locale",) else None
        )
        if new := targets.get(str(number), locale):
            pieces += text[done : value.start], json.dumps(new, ensure_ascii=escaped)
            done = value.end
    return encoded("".join([*pieces, text[done:]]), file)


JSON = DocumentFormat(name="json", extensions=(".json", ".arb"), read_document=_read, write_document=_write)
