"""Turning a file's bytes into text, for every reader.

The encoding is the one that a byte-order mark gives, or else the user, or else an XML declaration. Where none
does, it is UTF-8 or one that the file's languages are saved in, which charset_normalizer chooses.
"""

import codecs
import io
import math
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import filterfalse
from pathlib import Path
from typing import IO, TextIO

from charset_normalizer import from_bytes

from tm_store.errors import BadFileError
from tm_store.formats.base import ImportIssue
from tm_store.text.language_records import Language
from tm_store.text.languages import primary_subtag

MAX_LINE_CHARS = 1_000_000
#: UTF-32's little-endian mark begins with UTF-16's, so it comes first.
UNICODE_ENCODINGS = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be", "utf-8")

_CHUNK = 1 << 16
_SAMPLE_BYTES = 1 << 14
_BINARY_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b", b"%PDF-", b"SQLite format")
# No text holds these, but ISO 8859 reads some of Windows's letters so.
_C1_CONTROLS = re.compile("[\x80-\x9f]")
_XML_DECLARATION = re.compile(rb"\s*<\?xml[^>]*?encoding\s*=\s*[\"']([\w.:-]+)")


def legacy_encodings(*languages: str) -> list[str]:
    """What a file in all these languages may be saved in, besides Unicode. With none, Western Europe's.

    French with Polish has none, and must be named: detection cannot tell their two code pages apart.
    """
    # English fits in every encoding, so the languages beside it decide.
    deciding = [tag for tag in languages if primary_subtag(tag) != "en"] or ["en"]
    first, *others = (Language.of(tag).legacy_encodings for tag in deciding)
    return [encoding for encoding in first if all(encoding in other for other in others)]


def marked_encoding(data: bytes) -> str | None:
    """The encoding of the byte-order mark that the data starts with."""
    return next((name for name in UNICODE_ENCODINGS if data.startswith("\ufeff".encode(name))), None)


def undecodable(encoding: str) -> str:
    return (
        f"The text is not valid {encoding.upper()}. Save it as UTF-8, or name its encoding with --encoding."
    )


class TextFile:
    """A file that is streamed as text, as often as need be, without its byte-order mark."""

    def __init__(
        self,
        path: Path,
        encoding: str | None = None,
        legacy: Sequence[str] = (),
        opener: Callable[[], IO[bytes]] | None = None,
    ) -> None:
        """`legacy` are the encodings to choose from. With an `opener`, `path` only names the file."""
        self.path = path
        self._opener: Callable[[], IO[bytes]] = opener or (lambda: path.open("rb"))
        with self._opener() as file:
            head = file.read(1024)
        if head.startswith(_BINARY_STARTS):
            raise BadFileError(
                f"{path} is not text but a workbook, an archive or the like. Save it as TMX, TSV or CSV."
            )
        marked = marked_encoding(head)
        self.mark = "\ufeff" if marked else ""
        stated = marked or encoding or _unmarked_encoding(head)
        #: The legacy encoding that was chosen, if one was.
        self.detected = _detect(self._sample(), legacy) if legacy and not stated else None
        name = stated or self.detected or "utf-8"
        try:
            "".encode(name)
        except (LookupError, ValueError) as error:
            raise BadFileError(f"{path}: {name!r} is not a known text encoding.") from error
        self.encoding = codecs.lookup(name).name.removesuffix("-sig")

    def issues(self) -> Iterator[ImportIssue]:
        """The note of an encoding that had to be detected."""
        if self.detected:
            name = self.encoding.upper().replace("CP", "Windows-")
            yield ImportIssue(1, f"The file is not UTF-8, so it was read as {name}.", skipped=False)

    def text(self) -> str:
        return "".join(self.chunks())

    def head(self) -> str:
        """The start of the text, to tell its format by. What cannot be decoded is replaced."""
        with suppress(UnicodeError), self._lenient() as file:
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

    def _open(self) -> IO[bytes]:
        file = self._opener()
        if self.mark:
            file.read(len(self.mark.encode(self.encoding)))
        return file

    def _lenient(self) -> TextIO:
        return io.TextIOWrapper(self._open(), self.encoding, errors="replace")

    def _sample(self) -> bytes:
        """The first lines that are not ASCII. Only they tell encodings apart, and a file may be gigabytes."""
        sample = b""
        with self._opener() as file:
            for line in filterfalse(bytes.isascii, iter(partial(file.readline, MAX_LINE_CHARS), b"")):
                if len(sample := sample + line) > _SAMPLE_BYTES:
                    break
        return sample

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
                raise self.error(self._first_undecodable_line(), undecodable(self.encoding)) from error
            if progress:
                progress(raw.tell() - reported)

    def _first_undecodable_line(self) -> int:
        # The decoder works a buffer ahead of the reader, so its error does not say which line it had reached.
        line = 1
        try:
            with self._lenient() as file:
                while chunk := file.read(_CHUNK):
                    before, found, _ = chunk.partition("\ufffd")
                    line += before.count("\n")
                    if found:
                        break
        except UnicodeError:  # UTF-16 was asked for, and there is no byte-order mark.
            return 1
        return line


def _detect(sample: bytes, legacy: Sequence[str]) -> str | None:
    """Which of the legacy encodings the sample is in. None for UTF-8, or if none of them fits.

    Unicode is not among the library's choices. It takes UTF-8 with one damaged byte for Windows-1252, which
    garbles every accent, and short UTF-8 with terminal escapes for UTF-16.
    """
    as_utf8 = sample.decode(errors="replace")
    if 2 * as_utf8.count("\ufffd") <= len(as_utf8) - len(as_utf8.encode("ascii", "ignore")):
        return None
    # With a threshold, it would refuse messages that are thick with symbols.
    matches = from_bytes(sample, cp_isolation=list(legacy), threshold=math.inf, chunk_size=_SAMPLE_BYTES)
    return next((match.encoding for match in matches if not _C1_CONTROLS.search(str(match))), None)


def _unmarked_encoding(head: bytes) -> str | None:
    """What the first bytes say, as XML prescribes: UTF-16 by its NULs, or else a declaration."""
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) > max(len(head) // 16, 1):
        return "utf-16-le" if odd > even else "utf-16-be"
    declaration = _XML_DECLARATION.match(head)
    if declaration is None:
        return None
    name = declaration[1].decode().lower()
    # The declaration could be read as ASCII, so one that says UTF-16 is left over from before a conversion.
    return "utf-8" if name.startswith(("utf-16", "utf-32", "utf16")) else name
