"""Opening zips with limits that refuse a bomb, and finding the files in them and in folders."""

import gzip
import re
import unicodedata
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from tm_store.errors import BadFileError

MAX_MEMBERS = 50_000
MAX_UNPACKED_BYTES = 8_000_000_000
#: TMX in UTF-16 packs to about a thirtieth, and deflate's own ceiling is a thousandth.
MAX_RATIO = 200
_SMALL_BYTES = 20_000_000  # Up to this size, any ratio is harmless.
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800


@contextmanager
def open_archive(path: Path, max_bytes: int = MAX_UNPACKED_BYTES) -> Iterator[ZipFile]:
    """Open a zip that is within the limits. Damage that the block meets is a `BadFileError` too."""
    try:
        with ZipFile(path) as archive:
            _check(path, archive, max_bytes)
            yield archive
    except (BadZipFile, EOFError, NotImplementedError, UnicodeDecodeError, zlib.error) as error:
        raise BadFileError(f"{path} is damaged, or is not what its name says: {error}.") from error


def member_name(member: ZipInfo) -> str:
    """A member's name. macOS and `zip` write it in UTF-8 without saying so."""
    name = member.filename
    if not member.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return unicodedata.normalize("NFC", name)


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


# The files in folders, zips and .gz files. What is packed is copied out into a scratch folder.


#: Trados's and memoQ's packages are zips of XLIFF.
ZIPS = (".zip", ".sdlppx", ".sdlrpx", ".mqxlz", ".xlz")
ARCHIVES = (*ZIPS, ".gz")
MAX_ARCHIVE_DEPTH = 3

_CHUNK = 1 << 20
_KEPT_FOLDERS = 3  # Readers look for a language in a path such as fr/LC_MESSAGES/git.mo.
LITTER = re.compile(r"\..*|~\$.*|__MACOSX|thumbs\.db|desktop\.ini", re.IGNORECASE | re.DOTALL)
_UNSAFE = re.compile(r"[^\w.@ -]")


@dataclass(frozen=True)
class Found:
    name: Path  # as the user knows it
    path: Path  # where it can be read
    named: bool


class Unpacker:
    """Finds the files at a path. `wanted` says by name whether one in a folder or zip is worth a look."""

    zips: tuple[str, ...] = ZIPS
    max_bytes = MAX_UNPACKED_BYTES

    def __init__(self, scratch: Callable[[], Path], wanted: Callable[[Path], bool]) -> None:
        self._scratch, self._wanted = scratch, wanted
        self._copies = self._allowance = 0
        self.passed_over: list[tuple[Path, str]] = []

    def files(self, path: Path) -> Iterator[Found]:
        if not path.is_dir():
            yield from self._open(Found(path, path, named=True), depth=0)
            return
        folders, seen = [path], set()
        while folders:
            folder = folders.pop()
            if (real := folder.resolve()) in seen:  # Links can lead back to where they are.
                continue
            seen.add(real)
            children = sorted(child for child in folder.iterdir() if not LITTER.fullmatch(child.name))
            folders += [child for child in reversed(children) if child.is_dir()]
            for child in children:
                if child.is_file():
                    if self._takes(child, child.stat().st_size):
                        yield from self._open(Found(child, child, named=False), depth=0)
                elif not child.is_dir():
                    self.passed_over.append((child, "It is a broken link, or not an ordinary file."))

    def unwanted(self, name: Path) -> str:
        """Why a file is passed over."""
        return "It is not in a format that can be imported."

    def _takes(self, name: Path, size: int) -> bool:
        inner = name.with_suffix("") if name.suffix.lower() == ".gz" else name
        if not (inner.suffix.lower() in self.zips or self._wanted(inner)):
            self.passed_over.append((name, self.unwanted(inner)))
        elif not size:
            self.passed_over.append((name, "It is empty."))
        else:
            return True
        return False

    def _open(self, file: Found, depth: int) -> Iterator[Found]:
        suffix = file.name.suffix.lower()
        if suffix not in (*self.zips, ".gz"):
            yield file
            return
        if depth == MAX_ARCHIVE_DEPTH:
            raise BadFileError(f"{file.name} lies within {MAX_ARCHIVE_DEPTH} archives, which is the limit.")
        if depth == 0:  # Archives within this one draw on its allowance, or their ratios would multiply.
            self._allowance = min(self.max_bytes, unpacking_limit(file.path))
        try:
            members = list(self._gunzip(file) if suffix == ".gz" else self._unzip(file))
        except BadFileError as error:
            raise BadFileError(str(error).replace(str(file.path), str(file.name))) from error
        for member in members:
            yield from self._open(member, depth + 1)

    def _unzip(self, file: Found) -> Iterator[Found]:
        with open_archive(file.path, self.max_bytes) as archive:
            for member in sorted(archive.infolist(), key=lambda member: member.filename):
                parts = [part for part in re.split(r"[/\\]", member_name(member)) if part.strip(". ")]
                if not parts or member.filename.endswith(("/", "\\")) or any(map(LITTER.fullmatch, parts)):
                    continue
                name = file.name.joinpath(*parts)
                if self._takes(name, member.file_size):
                    with archive.open(member) as packed:
                        yield Found(name, self._copy(packed, name, file), named=False)

    def _gunzip(self, file: Found) -> Iterator[Found]:
        name = file.name.with_suffix("")
        try:
            with gzip.open(file.path) as packed:
                yield Found(name, self._copy(packed, name, file), file.named)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise BadFileError(f"{file.path} is damaged, or is not what its name says: {error}.") from error

    def _copy(self, packed: IO[bytes] | gzip.GzipFile, name: Path, archive: Found) -> Path:
        """Each copy has a folder of its own, and no name that a zip gives can lead out of it."""
        self._copies += 1
        if self._copies > MAX_MEMBERS:
            raise BadFileError(
                f"{archive.path} brings the files to unpack past the limit of {MAX_MEMBERS:,}."
            )
        parts = [_UNSAFE.sub("_", part)[-50:].strip(". ") for part in name.parts[-_KEPT_FOLDERS - 1 :]]
        path = self._scratch().joinpath(str(self._copies), *parts)
        path.parent.mkdir(parents=True)
        with path.open("wb") as copy:
            while chunk := packed.read(_CHUNK):
                self._allowance -= len(chunk)
                if self._allowance < 0:
                    raise BadFileError(
                        f"{archive.path} unpacks to over the limit of {MAX_RATIO} times its size."
                    )
                copy.write(chunk)
        return path
