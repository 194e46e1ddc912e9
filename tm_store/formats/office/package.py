"""The zip file around a Word document, and the parts of it that hold text."""

import io
import posixpath
import re
import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote
from zipfile import ZipFile, ZipInfo

from tm_store.errors import BadFileError
from tm_store.formats.archives import open_archive
from tm_store.formats.base import MAX_DOCUMENT_BYTES, read_bytes
from tm_store.formats.xmlspans import XmlFile

MAX_UNPACKED_BYTES = 5 * MAX_DOCUMENT_BYTES

#: By the ending of a relationship's type, in the order of the rows: what the note calls the part.
_STORIES = {
    "footnotes": "Footnote",
    "endnotes": "Endnote",
    "header": "Header",
    "footer": "Footer",
    "comments": "Comment",
}
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")


class Part(NamedTuple):
    member: str
    label: str
    xml: XmlFile


class Package:
    def __init__(self, path: Path, archive: ZipFile) -> None:
        self._path, self._archive = path, archive
        self._members = {_spelling(member.filename): member for member in archive.infolist()}

    def parts(self) -> Iterator[Part]:
        """The main part first. A part that is named but missing is passed over, as Word's repair does."""
        main = self._main()
        yield Part(main.filename, "", self._xml(main))
        kinds = self._kinds()
        for story, label in _STORIES.items():
            members = [member for member, kind in kinds.items() if kind == story]
            for member in sorted(members, key=lambda each: (len(each.filename), each.filename)):
                yield Part(member.filename, label, self._xml(member))

    def related(self, wanted: Collection[str]) -> Iterator[tuple[str, XmlFile]]:
        """The other parts of these kinds, such as "styles", each with its kind."""
        return ((kind, self._xml(member)) for member, kind in self._kinds().items() if kind in wanted)

    def verify(self) -> None:
        """Check every member, so that a damaged picture is found before the work, and not at the export."""
        try:
            damaged = self._archive.testzip()
        except OSError:  # An offset leads to before the start of the file.
            damaged = "its directory"
        if damaged:
            raise BadFileError(f"{self._path} is damaged: {damaged} cannot be unpacked.")

    def repacked(self, changed: Mapping[str, bytes]) -> bytes:
        packed = io.BytesIO()
        with ZipFile(packed, "w") as result:
            result.comment = self._archive.comment
            for member in self._members.values():
                with result.open(copy(member), "w") as new:
                    if member.filename in changed:
                        new.write(changed[member.filename])
                    else:
                        with self._archive.open(member) as old:
                            shutil.copyfileobj(old, new)
        return packed.getvalue()

    def _main(self) -> ZipInfo:
        main = next((member for kind, member in self._related("") if kind == "officeDocument"), None)
        if main is None or not main.filename.lower().endswith(".xml"):
            raise BadFileError(f"{self._path} is a zip file, but not a Word document. Save it as .docx.")
        return main

    def _kinds(self) -> dict[ZipInfo, str]:
        main = self._main()
        return {
            member: kind for kind, member in self._related(_spelling(main.filename)) if member is not main
        }

    def _related(self, part: str) -> Iterator[tuple[str, ZipInfo]]:
        folder, name = posixpath.split(part)
        if listing := self._members.get(posixpath.join(folder, "_rels", f"{name}.rels")):
            for relationship in self._xml(listing).elements({"Relationship"}):
                target = posixpath.join("/", folder, relationship.get("Target").replace("\\", "/"))
                if member := self._members.get(_spelling(posixpath.normpath(target))):
                    yield relationship.get("Type").rpartition("/")[2], member

    def _xml(self, member: ZipInfo) -> XmlFile:
        name = f"{self._path} ({member.filename})"
        if member.file_size > MAX_DOCUMENT_BYTES:
            raise BadFileError(f"{name} has {member.file_size:,} bytes; the limit is {MAX_DOCUMENT_BYTES:,}.")
        data = self._archive.read(member)
        if re.search(rb"<!DOCTYPE\s", data[:4096].replace(b"\0", b"")):
            raise BadFileError(f"{name} has a DOCTYPE, which Word does not allow.")
        return XmlFile(data, name)


@contextmanager
def open_package(path: Path) -> Iterator[Package]:
    _check_kind(path, read_bytes(path))
    with open_archive(path, MAX_UNPACKED_BYTES) as archive:
        yield Package(path, archive)


def _check_kind(path: Path, content: bytes) -> None:
    if not content:
        raise BadFileError(f"{path} is empty.")
    if content.startswith(_COMPOUND_FILE) and _ENCRYPTED in content:
        raise BadFileError(f"{path} is protected by a password. Remove it in Word, and save the file again.")
    if content.startswith((_COMPOUND_FILE, b"{\\rtf")):
        kind = "the old .doc format" if content.startswith(_COMPOUND_FILE) else "RTF"
        raise BadFileError(f"{path} is in {kind}. Open it in Word or LibreOffice, and save it as .docx.")


def _spelling(name: str) -> str:
    return unquote(name).replace("\\", "/").lstrip("/").lower()
