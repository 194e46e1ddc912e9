"""The zip file around a Word, PowerPoint or Excel file, and the parts of it that hold text."""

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


class Application(NamedTuple):
    name: str
    file: str  # what one of its files is called, with the article
    extension: str


WORD = Application("Word", "a Word document", ".docx")
POWERPOINT = Application("PowerPoint", "a PowerPoint presentation", ".pptx")
EXCEL = Application("Excel", "an Excel workbook", ".xlsx")


class Relation(NamedTuple):
    id: str
    kind: str  # the ending of its type
    member: ZipInfo


class Part(NamedTuple):
    member: str
    label: str
    xml: XmlFile


class Package:
    def __init__(self, path: Path, archive: ZipFile, application: Application = WORD) -> None:
        self._path, self._archive, self._application = path, archive, application
        self._members = {_spelling(member.filename): member for member in archive.infolist()}

    def parts(self) -> Iterator[Part]:
        """Word's, the main part first. One that is named but missing is passed over, as in Word's repair."""
        main = self.main()
        yield Part(main.filename, "", self.xml(main))
        kinds = self._kinds()
        for story, label in _STORIES.items():
            members = [member for member, kind in kinds.items() if kind == story]
            for member in sorted(members, key=lambda each: (len(each.filename), each.filename)):
                yield Part(member.filename, label, self.xml(member))

    def related(self, wanted: Collection[str]) -> Iterator[tuple[str, XmlFile]]:
        """The other parts of these kinds, such as "styles", each with its kind."""
        return ((kind, self.xml(member)) for member, kind in self._kinds().items() if kind in wanted)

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

    def main(self) -> ZipInfo:
        main = next((each.member for each in self.relations(None) if each.kind == "officeDocument"), None)
        if main is None or not main.filename.lower().endswith(".xml"):
            raise self.mistaken()
        return main

    def mistaken(self) -> BadFileError:
        _, file, extension = self._application
        return BadFileError(f"{self._path} is a zip file, but not {file}. Save it as {extension}.")

    def members(self) -> Collection[ZipInfo]:
        return self._members.values()

    def relations(self, part: ZipInfo | None) -> Iterator[Relation]:
        """What a part refers to within the package. With None, what the package itself does."""
        folder, name = posixpath.split(_spelling(part.filename) if part else "")
        if listing := self._members.get(posixpath.join(folder, "_rels", f"{name}.rels")):
            for relationship in self.xml(listing).elements({"Relationship"}):
                target = posixpath.join("/", folder, relationship.get("Target").replace("\\", "/"))
                if member := self._members.get(_spelling(posixpath.normpath(target))):
                    kind = relationship.get("Type").rpartition("/")[2]
                    yield Relation(relationship.get("Id"), kind, member)

    def read(self, member: ZipInfo) -> bytes:
        if (size := member.file_size) > MAX_DOCUMENT_BYTES:
            limit = f"the limit is {MAX_DOCUMENT_BYTES:,}"
            raise BadFileError(f"{self._path} ({member.filename}) has {size:,} bytes; {limit}.")
        return self._archive.read(member)

    def xml(self, member: ZipInfo) -> XmlFile:
        name, data = f"{self._path} ({member.filename})", self.read(member)
        if re.search(rb"<!DOCTYPE\s", data[:4096].replace(b"\0", b"")):
            raise BadFileError(f"{name} has a DOCTYPE, which {self._application.name} does not allow.")
        return XmlFile(data, name)

    def _kinds(self) -> dict[ZipInfo, str]:
        main = self.main()
        return {member: kind for _, kind, member in self.relations(main) if member is not main}


@contextmanager
def open_package(path: Path, application: Application = WORD) -> Iterator[Package]:
    _check_kind(path, read_bytes(path), application)
    with open_archive(path, MAX_UNPACKED_BYTES) as archive:
        yield Package(path, archive, application)


def _check_kind(path: Path, content: bytes, application: Application) -> None:
    name, _, extension = application
    if not content:
        raise BadFileError(f"{path} is empty.")
    if content.startswith(_COMPOUND_FILE) and _ENCRYPTED in content:
        raise BadFileError(
            f"{path} is protected by a password. Remove it in {name}, and save the file again."
        )
    if content.startswith((_COMPOUND_FILE, b"{\\rtf")):
        kind = f"the old {extension[:-1]} format" if content.startswith(_COMPOUND_FILE) else "RTF"
        raise BadFileError(
            f"{path} is in {kind}. Open it in {name} or LibreOffice, and save it as {extension}."
        )


def _spelling(name: str) -> str:
    return unquote(name).replace("\\", "/").lstrip("/").lower()
