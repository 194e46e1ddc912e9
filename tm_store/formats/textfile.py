"""A file of text in whichever encoding it was saved."""

import codecs
import io
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, TextIO

from tm_store.errors import BadFileError
from tm_store.formats.base import ImportIssue
from tm_store.text.languages import base_language

MAX_LINE_CHARS = 1_000_000

_CHUNK = 1 << 16
# UTF-32's little-endian mark begins with UTF-16's, so it is tried first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_BINARY_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b", b"%PDF-", b"SQLite format")
_XML_DECLARATION = re.compile(rb"\s*<\?xml[^>]*?encoding\s*=\s*[\"']([\w.:-]+)")
_UTF8_BEYOND_ASCII = re.compile("[^\x00-\x7f\ufffd]")
_WINDOWS_1252_LANGUAGES = frozenset(
    ("af", "br", "ca", "da", "de", "en", "es", "et", "eu", "fi", "fo", "fr", "ga", "gd", "gl")
) | frozenset(("id", "is", "it", "lb", "ms", "nb", "nl", "nn", "no", "oc", "pt", "sq", "sv", "sw"))
_ASK_FOR_ENCODING = "Save it as UTF-8, or name its encoding with --encoding."


class TextFile:
    """Reads can be repeated. A byte-order mark outranks `encoding`, which outranks an XML declaration."""

    def __init__(
        self, path: Path, encoding: str | None = None, opener: Callable[[], IO[bytes]] | None = None
    ) -> None:
        """With an `opener`, such as that of a zip's member, `path` only names the file."""
        self.path = path
        self._open: Callable[[], IO[bytes]] = opener or (lambda: path.open("rb"))
        with self._open() as file:
            head = file.read(1024)
        if head.startswith(_BINARY_STARTS):
            raise BadFileError(
                f"{path} is not text but a workbook, an archive or the like. Save it as TMX, TSV or CSV."
            )
        marked = next((name for mark, name in _MARKS if head.startswith(mark)), None)
        self._stated = marked or encoding or _unmarked_encoding(head)
        self.encoding = self._stated or "utf-8"
        try:
            "".encode(self.encoding)
        except (LookupError, ValueError) as error:
            raise BadFileError(f"{path}: {self.encoding!r} is not a known text encoding.") from error

    def fall_back_to_windows(self) -> bool:
        """Switch to Windows-1252, as spreadsheets save text, if the file is plainly not UTF-8.

        A UTF-8 file with a damaged byte stays UTF-8, and fails there: or every accent would be garbled.
        """
        if self._stated:
            return False
        valid = invalid = 0
        with self._lenient("utf-8") as file:
            while chunk := file.read(_CHUNK):
                if not chunk.isascii():
                    valid += _UTF8_BEYOND_ASCII.subn("", chunk)[1]
                    invalid += chunk.count("\ufffd")
        # Not "none valid": a capital accent before a no-break space is valid UTF-8 by chance.
        if invalid <= 10 * valid:
            return False
        self.encoding = "cp1252"
        return True

    def head(self) -> str:
        """The start of the text, to tell its format by. What cannot be decoded is replaced."""
        with suppress(UnicodeError), self._lenient(self.encoding) as file:
            return file.read(_CHUNK)
        return ""

    def chunks(self, progress: Callable[[int], object] | None = None) -> Iterator[str]:
        return self._read(lambda file: file.read(_CHUNK), progress)

    def lines(self, progress: Callable[[int], object] | None = None) -> Iterator[str]:
        """Each line with its ending, which is CR, LF or both."""
        for number, line in enumerate(self._read(lambda f: f.readline(MAX_LINE_CHARS + 1), progress), 1):
            if len(line) > MAX_LINE_CHARS:
                raise self.error(number, f"The line is longer than {MAX_LINE_CHARS:,} characters.")
            yield line

    def error(self, line: int, reason: str) -> BadFileError:
        return BadFileError(f"{self.path}, line {line}: {reason}")

    def _lenient(self, encoding: str) -> TextIO:
        return io.TextIOWrapper(self._open(), encoding, errors="replace")

    def _read(
        self, piece: Callable[[TextIO], str], progress: Callable[[int], object] | None
    ) -> Iterator[str]:
        reported = unreported_chars = 0
        with self._open() as raw, io.TextIOWrapper(raw, self.encoding, newline="") as file:
            try:
                while text := piece(file):
                    yield text
                    unreported_chars += len(text)
                    if progress and unreported_chars >= _CHUNK:
                        position = raw.tell()
                        progress(position - reported)
                        reported, unreported_chars = position, 0
            except UnicodeError as error:
                reason = f"The text is not valid {self.encoding.removesuffix('-sig').upper()}."
                raise self.error(self._first_undecodable_line(), f"{reason} {_ASK_FOR_ENCODING}") from error
            if progress:
                progress(raw.tell() - reported)

    def _first_undecodable_line(self) -> int:
        # The decoder works a buffer ahead of the reader, so its error does not say which line it had reached.
        line = 1
        try:
            with self._lenient(self.encoding) as file:
                while chunk := file.read(_CHUNK):
                    before, found, _ = chunk.partition("\ufffd")
                    line += before.count("\n")
                    if found:
                        break
        except UnicodeError:  # UTF-16 was asked for, and there is no byte-order mark.
            return 1
        return line


def assume_windows(path: Path, *languages: str) -> ImportIssue:
    """For a file that fell back to Windows-1252: a note, or an error if that cannot spell its languages."""
    if not set(map(base_language, languages)) <= _WINDOWS_1252_LANGUAGES:
        raise BadFileError(f"{path} is not UTF-8. Save it as that, or name its encoding with --encoding.")
    return ImportIssue(1, "The file is not UTF-8, so it was read as Windows-1252.", skipped=False)


def _unmarked_encoding(head: bytes) -> str | None:
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) > max(len(head) // 16, 1):
        return "utf-16-le" if odd > even else "utf-16-be"
    declaration = _XML_DECLARATION.match(head)
    if declaration is None:
        return None
    name = declaration[1].decode().lower()
    # The declaration could be read as ASCII, so one that says UTF-16 is left over from before a conversion.
    return "utf-8" if name.startswith(("utf-16", "utf-32", "utf16")) else name
