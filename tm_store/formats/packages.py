"""CAT tools' packages: finding the XLIFF files in one, and writing the package that goes back.

A Trados package is a zip with a project file (.sdlproj) at its top, and a folder for each language, the
source's among them. memoQ's .mqxlz and an .xlz are zips of an XLIFF file and its skeleton.
"""

import io
from collections.abc import Iterator, Mapping
from copy import copy
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath
from shutil import copyfileobj
from typing import NamedTuple
from zipfile import ZipFile, ZipInfo

from tm_store.errors import BadFileError, BadLanguageError
from tm_store.formats.archives import LITTER, member_name
from tm_store.formats.xliff import XLIFF
from tm_store.formats.xmlspans import Element, Splice, XmlFile
from tm_store.text.languages import normalise_language

#: The extension of each kind of package, and that of the package that goes back.
RETURNED = {".sdlppx": ".sdlrpx", ".sdlrpx": ".sdlrpx", ".mqxlz": ".mqxlz", ".xlz": ".xlz"}
MAX_PROJECT_FILE_BYTES = 50_000_000

_TRADOS = ".sdlrpx"


@dataclass(frozen=True, eq=False)
class Package:
    folder: str  # within its project
    name: str
    content: bytes = field(repr=False)

    @property
    def returned_name(self) -> str:
        name = PurePosixPath(self.name)
        return name.stem + RETURNED[name.suffix.lower()]


class WorkFile(NamedTuple):
    """An XLIFF file in a package. The languages are those that the package gives it, if it does."""

    member: ZipInfo
    name: PurePosixPath  # without the folder of its language
    source_language: str | None = None
    target_language: str | None = None


def list_package(path: Path, archive: ZipFile) -> tuple[list[WorkFile], list[str]]:
    """The files to translate, and the names of what else is meant for the translator."""
    members = {name: member for name, member in _members(archive).items() if not _is_litter(name)}
    if RETURNED[path.suffix.lower()] != _TRADOS:
        found = [name for name in members if name.suffix.lower() in XLIFF.extensions]
        return [WorkFile(members[name], name) for name in found], []
    project_name, project = _project_file(str(path), archive)
    elements = [*project.elements({"SourceLanguageCode", "ProjectFile"})]
    source = _source_language(elements)
    for_reference = {
        _spelling(version.get("PhysicalPath"))
        for file in elements
        if file.name == "ProjectFile" and file.get("Role") not in ("Translatable", "")
        for version in file.descendants()
    }
    work, others = [], []
    for name, member in members.items():
        language = _language(name.parts[0]) if len(name.parts) > 1 else None
        if language and name.suffix.lower() == ".sdlxliff" and _spelling(name) not in for_reference:
            if language != source:
                work.append(WorkFile(member, PurePosixPath(*name.parts[1:]), source, language))
        elif name != project_name and name.parts[0].lower() != "reports":
            others.append(str(name))
    return work, others


def write_package(package: Package, translated: Mapping[str, bytes]) -> bytes:
    """The package that goes back. `translated` is by the members' names in the zip."""
    packed = io.BytesIO()
    with ZipFile(io.BytesIO(package.content)) as archive, ZipFile(packed, "w") as result:
        members, new = _members(archive), dict(translated)
        if package.returned_name.endswith(_TRADOS):
            project_name, project = _project_file(package.name, archive)
            sizes = {name: len(new[each.filename]) for name, each in members.items() if each.filename in new}
            # Files of the other languages would replace their translators' work when the package is opened.
            languages = {name.parts[0] for name in sizes}
            languages.add(_source_language([*project.elements({"SourceLanguageCode"})]) or "")
            kept = {_language(language) for language in languages} - {None}
            new[members[project_name].filename] = project.spliced(_as_returned(project, kept, sizes))
            members = {
                name: member
                for name, member in members.items()
                if name == project_name or _language(name.parts[0]) in kept
            }
        for member in members.values():
            renamed = copy(member)
            renamed.filename = member_name(member)
            with result.open(renamed, "w") as target:
                if member.filename in new:
                    target.write(new[member.filename])
                else:
                    with archive.open(member) as source:
                        copyfileobj(source, target)
    return packed.getvalue()


def _as_returned(
    project: XmlFile, languages: set[str | None], sizes: Mapping[PurePosixPath, int]
) -> Iterator[Splice]:
    """The changes that make a return package's project file, which names only what goes back."""
    now = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S.%f}0Z"
    translated = {_spelling(name): size for name, size in sizes.items()}
    *elements, root = project.elements({"LanguageFile", "AutomaticTask", "TaskFile", "Report"})
    foreign = {
        element
        for element in elements
        if element.name == "LanguageFile" and _language(element.get("LanguageCode")) not in languages
    }
    gone = {element.get("Guid") for element in foreign}
    yield root.with_attribute("PackageType", "ReturnPackage")
    yield root.with_attribute("PackageCreatedAt", now)
    for element in elements:
        is_foreign = element in foreign or element.attributes.get("LanguageFileGuid") in gone
        if is_foreign or element.name in ("AutomaticTask", "Report"):
            yield element.removal()
            continue
        for version in element.descendants():
            if (size := translated.get(_spelling(version.get("PhysicalPath")))) is not None:
                yield version.with_attribute("Size", str(size))
                yield version.with_attribute("FileTimeStamp", now)


def _project_file(package: str, archive: ZipFile) -> tuple[PurePosixPath, XmlFile]:
    members = _members(archive)
    found = [name for name in members if name.suffix.lower() == ".sdlproj" and len(name.parts) == 1]
    if len(found) != 1:
        raise BadFileError(f"{package} is not a Trados package, which has one project file (.sdlproj).")
    member, name = members[found[0]], f"{package} ({found[0]})"
    if member.file_size > MAX_PROJECT_FILE_BYTES:
        raise BadFileError(f"{name} has {member.file_size:,} bytes; the limit is {MAX_PROJECT_FILE_BYTES:,}.")
    return found[0], XmlFile(archive.read(member), name)


def _source_language(elements: list[Element]) -> str | None:
    return next((_language(each.text) for each in elements if each.name == "SourceLanguageCode"), None)


def _members(archive: ZipFile) -> dict[PurePosixPath, ZipInfo]:
    """The files, by name. Trados writes some names with Windows's separator."""
    named = ((member_name(member).replace("\\", "/"), member) for member in archive.infolist())
    return {
        PurePosixPath(name.lstrip("/")): member for name, member in named if name.rsplit("/")[-1].strip(".")
    }


def _is_litter(name: PurePosixPath) -> bool:
    return any(LITTER.fullmatch(part) for part in name.parts if part != "..")


def _spelling(name: str | PurePosixPath) -> str:
    return str(name).replace("\\", "/").casefold()


def _language(text: str) -> str | None:
    try:
        return normalise_language(text)
    except BadLanguageError:
        return None
