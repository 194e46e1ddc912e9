"""Zip files, which DOCX and XLSX files are too, opened so that a bomb is refused before it is unpacked."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from tm_store.errors import BadFileError

MAX_MEMBERS = 50_000
MAX_UNPACKED_BYTES = 8_000_000_000
#: TMX in UTF-16 packs to about a thirtieth, and deflate's own ceiling is a thousandth.
MAX_RATIO = 200
_SMALL_BYTES = 20_000_000  # Up to this size, any ratio is harmless.
_ENCRYPTED = 0x1


@contextmanager
def open_archive(path: Path, max_bytes: int = MAX_UNPACKED_BYTES) -> Iterator[ZipFile]:
    """Damage that is found while the block reads a member is a `BadFileError` too."""
    try:
        with ZipFile(path) as archive:
            _check(path, archive, max_bytes)
            yield archive
    except (BadZipFile, EOFError, NotImplementedError, UnicodeDecodeError, zlib.error) as error:
        raise BadFileError(f"{path} is damaged, or is not what its name says: {error}.") from error


def unpacking_limit(path: Path) -> int:
    return min(MAX_UNPACKED_BYTES, max(_SMALL_BYTES, MAX_RATIO * path.stat().st_size))


def _check(path: Path, archive: ZipFile, max_bytes: int) -> None:
    # zipfile gives no more of a member than the size that it declares, so the declared sizes can be trusted.
    members = archive.infolist()
    size = sum(member.file_size for member in members)
    if any(member.header_offset < 0 for member in members):
        raise BadZipFile("a file lies before the start of the archive")
    if len(members) > MAX_MEMBERS:
        raise BadFileError(f"{path} holds {len(members):,} files; the limit is {MAX_MEMBERS:,}.")
    if size > max_bytes:
        raise BadFileError(f"{path} unpacks to {size:,} bytes; the limit is {max_bytes:,}.")
    if size > unpacking_limit(path):
        raise BadFileError(f"{path} unpacks to over {MAX_RATIO} times its size, which is the limit.")
    if any(member.flag_bits & _ENCRYPTED for member in members):
        raise BadFileError(f"{path} is protected by a password. Save it without one.")
    # The other methods unpack a whole block before its size is checked, and a block can be gigabytes.
    if any(member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for member in members):
        raise BadFileError(f"{path} is packed by a method other than Deflate. Unpack it first.")
