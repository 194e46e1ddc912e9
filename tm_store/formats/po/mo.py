"""gettext's compiled catalogues, as memories. An entry's "line" is its number in the file."""

import struct
from collections.abc import Iterator
from pathlib import Path

from tm_store.errors import BadFileError
from tm_store.formats.base import ImportIssue, ReadOptions, Record, read_bytes
from tm_store.formats.po.catalogue import MO_BYTE_ORDERS, Message, Piece, declared_encoding, parse_header
from tm_store.formats.po.reading import read_messages

_LAST_SEGMENT = 0xFFFFFFFF
#: Strings may share their bytes, so a small file could otherwise name gigabytes of them.
_MAX_EXPANSION = 4


def read_mo(path: Path, options: ReadOptions) -> Iterator[Record | ImportIssue]:
    pairs = list(_Tables(path).pairs())
    head = next((target for source, target in pairs if not source), b"")
    encoding = options.encoding or declared_encoding(b"\n".join([head, *(t for _, t in pairs)])) or "utf-8"
    messages = []
    try:
        header = parse_header(head.decode(encoding, "replace"))
        for number, (source, target) in enumerate(pairs, 1):
            if source:
                messages.append(_message(number, source.decode(encoding), target.decode(encoding)))
    except UnicodeError as error:
        raise BadFileError(
            f"{path} is not valid {encoding.upper()}. Name its encoding with --encoding."
        ) from error
    except LookupError as error:
        raise BadFileError(f"{path}: {encoding!r} is not a known text encoding.") from error
    yield from read_messages(path, header, messages, options, in_order=False)


def _message(number: int, source: str, target: str) -> Message:
    context, _, source = source.rpartition("\x04")
    singular, divided, plural = source.partition("\0")
    targets = [Piece(form) for form in target.split("\0")]
    return Message(
        number, context=context, source=singular, plural=plural if divided else None, targets=targets
    )


class _Tables:
    """Every read is checked against the file's end, and against what a file of its size can hold."""

    def __init__(self, path: Path) -> None:
        self._path, self._data = path, read_bytes(path)
        if self._data[:4] not in MO_BYTE_ORDERS:
            raise BadFileError(f"{path} is not a compiled gettext catalogue.")
        self._order = MO_BYTE_ORDERS[self._data[:4]]
        self._allowance = _MAX_EXPANSION * len(self._data)

    def pairs(self) -> Iterator[tuple[bytes, bytes]]:
        revision, count, sources, targets = self._numbers(4, 4)
        if revision >> 16 > 1:
            raise BadFileError(f"{self._path} is in an unknown version of the MO format.")
        yield from zip(self._strings(sources, count), self._strings(targets, count), strict=True)
        if revision & 0xFFFF:  # Messages with a macro such as <PRIu64> are in tables of their own.
            macro_count, macro_table, count, sources, targets = self._numbers(28, 5)
            names = [name.rstrip(b"\0") for name in self._strings(macro_table, macro_count)]
            macros = [name if name == b"I" else b"<%s>" % name for name in names]
            for source, target in zip(
                self._numbers(sources, count), self._numbers(targets, count), strict=True
            ):
                yield self._assemble(source, macros), self._assemble(target, macros)

    def _assemble(self, at: int, macros: list[bytes]) -> bytes:
        (offset,), pieces = self._numbers(at, 1), []
        while True:
            length, macro = self._numbers(at + 4, 2)
            pieces.append(self._bytes(offset, length))
            if macro == _LAST_SEGMENT:
                return b"".join(pieces).removesuffix(b"\0")
            if macro >= len(macros):
                raise self._damaged()
            pieces.append(macros[macro])
            self._allowance -= len(macros[macro])
            at, offset = at + 8, offset + length

    def _strings(self, table: int, count: int) -> list[bytes]:
        places = struct.iter_unpack(f"{self._order}2I", self._bytes(table, 8 * count))
        return [self._bytes(offset, length) for length, offset in places]

    def _numbers(self, offset: int, count: int) -> tuple[int, ...]:
        return struct.unpack(f"{self._order}{count}I", self._bytes(offset, 4 * count))

    def _bytes(self, offset: int, length: int) -> bytes:
        self._allowance -= length
        if offset + length > len(self._data) or self._allowance < 0:
            raise self._damaged()
        return self._data[offset : offset + length]

    def _damaged(self) -> BadFileError:
        return BadFileError(f"{self._path} is damaged or cut short: its tables do not fit its size.")
