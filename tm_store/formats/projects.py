"""Opening files, folders, zips and packages as the documents of one job, and naming what goes back."""

import io
import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path, PurePath, PurePosixPath
from shutil import copyfileobj
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

from tm_store.errors import BadFileError, BadLanguageError, NoUnitsError
from tm_store.files import safe_file_name, scratch_folder
from tm_store.formats.archives import Found, Unpacker, open_archive
from tm_store.formats.base import MAX_ROWS, DocumentFormat, list_languages, read_bytes
from tm_store.formats.packages import RETURNED, Package, WorkFile, list_package, write_package
from tm_store.formats.registry import (
    DOCUMENT_FORMATS,
    UNKNOWN_LANGUAGE,
    OpenFile,
    check_importable,
    open_file,
    read_head,
    recognise,
)
from tm_store.text.languages import Pair, base_language, normalise_language

MAX_DOCUMENTS = 1000
MAX_PROJECT_BYTES = 1_000_000_000

DOCUMENT_EXTENSIONS = frozenset(end for each in DOCUMENT_FORMATS.values() for end in each.extensions)
_ZIPS = (".zip", ".gz")
_MAX_FOLDERS = 16  # around a file. With more, its path might be too long to write.
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)  # on Windows, in any folder
_NO_DOCUMENT = "It is not a document that Retouche opens."
_ADVICE = {
    ".tmx": "It is a memory. Import it to use it.",
    ".tbx": "It is a glossary. Import it to use it.",
    ".sdltm": "It is a Trados memory, which Retouche does not read. Ask for it as TMX.",
    ".sdltb": "It is a Trados termbase, which Retouche does not read. Ask for it as TBX.",
}


class PassedOver(NamedTuple):
    """A file of the job that is in no document."""

    name: str
    reason: str
    #: Whether it is in a document's format, and so was probably meant to be translated.
    unreadable: bool = False


@dataclass(frozen=True)
class Place:
    """Where a document stands in its project. No name here leads out of a folder that it is joined to."""

    folder: str
    name: str
    package: Package | None = None
    member: str = ""  # of the package

    @property
    def path(self) -> str:
        return str(PurePosixPath(self.folder, self.name))


@dataclass(frozen=True)
class OpenProject:
    name: str
    pair: Pair
    files: Sequence[tuple[Place, OpenFile]]
    passed_over: Sequence[PassedOver] = ()


def is_project(paths: Sequence[Path]) -> bool:
    """Whether these are anything but one document."""
    return len(paths) > 1 or os.path.isdir(paths[0]) or paths[0].suffix.lower() in (*_ZIPS, *RETURNED)  # noqa: PTH112


@contextmanager
def open_project(
    paths: Sequence[Path],
    source: str | None = None,
    target: str | None = None,
    encoding: str | None = None,
    languages_needed: bool = True,
    besides: Path | None = None,
    abbreviations: Callable[[str], frozenset[str]] = lambda _language: frozenset(),
) -> Iterator[OpenProject]:
    """Read the documents at these paths, in one language pair. They can be written until the block ends.

    A file that is named must open. One that is only found, in a folder or an archive, may be passed over.
    `besides` is an output, which a second run must not take for part of the job.
    """
    with ExitStack() as stack:
        if not is_project(paths):
            file = open_file(paths[0], source, target, encoding, languages_needed, abbreviations)
            yield OpenProject(_stem(paths[0]), file.pair, [(Place("", _safe(paths[0].name)), file)])
            return
        reader = _Reader(stack, source, target, encoding, cache(abbreviations))
        reader.find(paths, besides)
        name = _stem(paths[0]) if len(paths) == 1 else f"{_stem(paths[0])} and {len(paths) - 1} more"
        yield reader.project(name, languages_needed)


def named_languages(paths: Sequence[Path]) -> tuple[list[str], list[str]]:
    """The source languages and the target languages that the files at these paths name."""
    with ExitStack() as stack:
        reader = _Reader(stack)
        reader.find(paths)
        return sorted(reader.named(0)), sorted(reader.named(1))


def check_limits(documents: int, segments: int = 0) -> None:
    for count, limit, noun in ((documents, MAX_DOCUMENTS, "documents"), (segments, MAX_ROWS, "segments")):
        if count > limit:
            raise BadFileError(f"A project may have at most {limit:,} {noun}. Split the job.")


# What goes back.


def delivery(written: Iterable[tuple[Place, bytes]]) -> dict[str, bytes]:
    """The files to send back, by path. A package's documents go back in its return package."""
    files: list[tuple[PurePosixPath, bytes]] = []
    packed: defaultdict[Package, dict[str, bytes]] = defaultdict(dict)
    for place, content in written:
        if place.package:
            packed[place.package][place.member] = content
        else:
            files.append((PurePosixPath(place.folder, _safe(place.name)), content))
    for package, members in packed.items():
        files.append((PurePosixPath(package.folder, package.returned_name), write_package(package, members)))
    paths = _distinct([path for path, _ in files])
    return {str(path): content for path, (_, content) in zip(paths, files, strict=True)}


def sole_package(places: Iterable[Place]) -> Package | None:
    """The package that holds all of these documents, if one does. It then goes back with no zip around it."""
    first, *others = {place.package for place in places}
    return None if others else first


def zipped(files: Mapping[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with ZipFile(packed, "w", ZIP_DEFLATED) as archive:
        for path, content in files.items():
            archive.writestr(path, content)
    return packed.getvalue()


# Finding and reading.


@dataclass
class _Candidate:
    place: Place
    shown: str  # as messages name it
    unpack: Callable[[], Path]
    required: bool = False
    languages: tuple[str | None, str | None] = (None, None)  # that it, or its package, names
    file: OpenFile | None = None


class _Finder(Unpacker):
    """Leaves packages whole, as they must go back."""

    zips = (".zip",)
    max_bytes = MAX_PROJECT_BYTES

    def unwanted(self, name: Path) -> str:
        return _ADVICE.get(name.suffix.lower(), _NO_DOCUMENT)


class _Reader:
    def __init__(
        self,
        stack: ExitStack,
        source: str | None = None,
        target: str | None = None,
        encoding: str | None = None,
        abbreviations: Callable[[str], frozenset[str]] = lambda _language: frozenset(),
    ) -> None:
        self._stack, self._encoding, self._abbreviations = stack, encoding, abbreviations
        self._given = source and normalise_language(source), target and normalise_language(target)
        self._scratch = cache(lambda: stack.enter_context(scratch_folder()))
        self._candidates: list[_Candidate] = []
        self._passed_over: list[PassedOver] = []
        self._seen = self._bytes = self._segments = self._unpacked = 0

    def find(self, paths: Sequence[Path], besides: Path | None = None) -> None:
        """List the files, and read those that must be read to tell their languages."""
        paths = [*{path.resolve(): path for path in paths}.values()]
        for path in paths:
            check_importable(path)
        for path, top in zip(paths, _tops(paths), strict=True):
            try:
                self._find(path, top, besides)
            except OSError as error:
                raise BadFileError(f"{error.filename or path} cannot be read: {error.strerror}.") from error
        check_limits(sum(not candidate.languages[1] for candidate in self._candidates))
        self._candidates = [
            candidate
            for candidate in self._candidates
            if candidate.languages[1] or self._open(candidate, *self._given)
        ]

    def named(self, side: int) -> Counter[str]:
        return Counter(tag for candidate in self._candidates if (tag := candidate.languages[side]))

    def project(self, name: str, languages_needed: bool) -> OpenProject:
        source, target = self._source(), self._target()
        pair = Pair.of(source, target) if source and target else None
        if self._candidates and languages_needed and not pair:
            raise _ask_for_languages(source, target)
        chosen = self._of_language(target)
        check_limits(len(chosen))
        files = [
            (candidate.place, candidate.file)
            for candidate in chosen
            if (candidate.file and pair in (None, candidate.file.pair))
            or self._open(candidate, source, target)
            if candidate.file
        ]
        if not files:
            causes = sorted(self._passed_over, key=lambda each: each.reason == _NO_DOCUMENT)[:3]
            listed = "".join(f" {each.name}: {each.reason}" for each in causes)
            raise BadFileError(f"{name} has no document to translate.{listed}")
        paths = _distinct([PurePosixPath(place.path) for place, _ in files])
        return OpenProject(
            name,
            pair or Pair(source or UNKNOWN_LANGUAGE, target or UNKNOWN_LANGUAGE),
            [
                (replace(place, name=path.name), file)
                for path, (place, file) in zip(paths, files, strict=True)
            ],
            sorted(self._passed_over),
        )

    def _find(self, path: Path, top: PurePath, besides: Path | None) -> None:
        output = besides.resolve() if besides and path.resolve() in besides.resolve().parents else None

        def is_output(name: Path) -> bool:
            return output is not None and (path.resolve() / name.relative_to(path)).is_relative_to(output)

        def wanted(name: Path) -> bool:
            if name.suffix.lower() not in (*DOCUMENT_EXTENSIONS, *RETURNED, ".xml") or is_output(name):
                return False
            self._seen += name.suffix.lower() != ".xml"
            check_limits(self._seen)
            return True

        def within(name: Path) -> PurePosixPath:
            inner = name.parts[len(path.parts) :]
            return _safe_path([*top.parts, *inner] if inner else [*top.parent.parts, name.name])

        finder = _Finder(self._scratch, wanted)
        for found in finder.files(path):
            if found.named or not is_output(found.name):
                self._take(found, within(found.name), alone=not top.parts)
        self._passed_over += [
            PassedOver(str(within(name)), reason)
            for name, reason in finder.passed_over
            if not is_output(name)
        ]

    def _take(self, found: Found, path: PurePosixPath, alone: bool) -> None:
        self._charge(found.path.stat().st_size)
        place, suffix = _place(path), path.suffix.lower()
        shown = str(found.name if found.named else path)
        if suffix in RETURNED:
            with self._passing_over(found.path, shown, found.named):
                self._take_package(found, place, shown, alone and found.named)
        elif found.named or suffix != ".xml" or isinstance(recognise(read_head(found.path)), DocumentFormat):
            self._candidates.append(_Candidate(place, shown, lambda: found.path, found.named))
        else:
            self._passed_over.append(PassedOver(shown, _NO_DOCUMENT))

    def _take_package(self, found: Found, place: Place, shown: str, alone: bool) -> None:
        package = Package(place.folder, place.name, read_bytes(found.path))
        with open_archive(found.path, MAX_PROJECT_BYTES) as archive:
            self._charge(sum(member.file_size for member in archive.infolist()))
            work, others = list_package(found.path, archive)
            # A damaged skeleton would otherwise be found at the export, after the work.
            if damaged := archive.testzip():
                raise BadFileError(f"{found.path} is damaged: {damaged} cannot be unpacked.")
        if not work:
            raise BadFileError(f"{found.path} holds no XLIFF file to translate.")
        opened = cache(lambda: self._stack.enter_context(ZipFile(io.BytesIO(package.content))))
        stem = PurePosixPath(place.name).stem
        for file in work:
            if len(work) == 1 and not file.target_language:  # memoQ calls each one document.mqxliff.
                parts = [place.folder, stem + file.name.suffix]
            else:
                parts = [place.folder, "" if alone else stem, *file.name.parts]
            inner = _place(_safe_path(PurePosixPath(*parts).parts))
            self._candidates.append(
                _Candidate(
                    replace(inner, package=package, member=file.member.filename),
                    inner.path,
                    cache(partial(self._unpack, opened, file)),
                    languages=(file.source_language, file.target_language),
                )
            )
        for name in map(PurePosixPath, others):
            reason = _ADVICE.get(name.suffix.lower(), "The package has it for reference only.")
            self._passed_over.append(PassedOver(f"{place.path}/{_safe_path(name.parts)}", reason))

    def _unpack(self, archive: Callable[[], ZipFile], file: WorkFile) -> Path:
        self._unpacked += 1
        path = self._scratch() / f"packed-{self._unpacked}{file.name.suffix}"
        with archive().open(file.member) as packed, path.open("wb") as copy:
            copyfileobj(packed, copy)
        return path

    def _charge(self, size: int) -> None:
        self._bytes += size
        if self._bytes > MAX_PROJECT_BYTES:
            raise _TooLargeError(
                f"A project's files may have {MAX_PROJECT_BYTES:,} bytes in all. Split the job."
            )

    def _open(self, candidate: _Candidate, source: str | None, target: str | None) -> bool:
        """Read a file, in the languages that are known so far. False if it is passed over."""
        self._segments -= len(candidate.file.rows) if candidate.file else 0
        candidate.file, path = None, candidate.unpack()
        with self._passing_over(path, candidate.shown, candidate.required):
            candidate.file = open_file(path, source, target, self._encoding, False, self._abbreviations)
        if candidate.file:
            candidate.languages = candidate.file.named
            self._segments += len(candidate.file.rows)
            check_limits(0, self._segments)
        return candidate.file is not None

    @contextmanager
    def _passing_over(self, path: Path, shown: str, required: bool) -> Iterator[None]:
        try:
            yield
        except _TooLargeError:
            raise
        except (BadFileError, BadLanguageError) as error:
            if required:
                raise type(error)(str(error).replace(str(path), shown)) from error
            reason = str(error).replace(f"{path}, line", "Line").replace(str(path), "It")
            sound = isinstance(error, (NoUnitsError, BadLanguageError))
            self._passed_over.append(PassedOver(shown, reason, unreadable=not sound))

    def _source(self) -> str | None:
        named = self.named(0)
        if not self._given[0] and len({*map(base_language, named)}) > 1:
            listed = list_languages(named)
            raise BadLanguageError(f"The job has several source languages: {listed}. Choose one (--from).")
        return self._given[0] or next((tag for tag, _ in named.most_common(1)), None)

    def _target(self) -> str | None:
        given, named = self._given[1], self.named(1)
        fitting = [tag for tag in named if not given or base_language(tag) == base_language(given)]
        regional = [tag for tag in fitting if tag != base_language(tag)]
        if len({*map(base_language, fitting)}) > 1 or (len(regional) > 1 and given not in fitting):
            listed = list_languages(fitting)
            raise BadLanguageError(f"The job has several target languages: {listed}. Choose one (--to).")
        if given and named and not fitting and named.total() == len(self._candidates):
            raise BadLanguageError(f"The job has no file for {given}. It has {list_languages(named)}.")
        return given or next(iter(regional or fitting), None)

    def _of_language(self, target: str | None) -> list[_Candidate]:
        """The candidates for this language. Of a job in fr-CA and fr-FR, those for just one."""
        base = target and base_language(target)
        regional = {tag for tag in self.named(1) if base_language(tag) == base and tag != base}
        taken = {None, base, target, *(regional if len(regional) == 1 else ())}
        chosen, packaged = [], defaultdict[tuple[Package, str], int](int)
        for candidate in self._candidates:
            language, package = candidate.languages[1], candidate.place.package
            if language is None or language in taken:
                chosen.append(candidate)
            elif candidate.required:
                raise BadLanguageError(f"{candidate.shown} is for {language}, not {target}.")
            elif package and not candidate.file:
                packaged[package, language] += 1
            else:
                self._passed_over.append(PassedOver(candidate.shown, f"It is for {language}, not {target}."))
        for package, language in packaged:
            name = str(PurePosixPath(package.folder, package.name, language))
            self._passed_over.append(PassedOver(name, f"Its files are for {language}, not {target}."))
        return chosen


class _TooLargeError(BadFileError):
    """The whole job is refused, whichever file took it past the limit."""


def _ask_for_languages(source: str | None, target: str | None) -> BadLanguageError:
    if source or target:
        side, flag = ("target", "--to") if source else ("source", "--from")
        return BadLanguageError(f"No file names the job's {side} language. Choose one ({flag}).")
    return BadLanguageError("No file names the job's languages. Choose them (--from and --to).")


# Names.


def _tops(paths: Sequence[Path]) -> list[PurePath]:
    """What each path is called in the project: as little as tells it from the others, if there are any."""
    if len(paths) == 1:
        return [PurePath()]
    whole = [Path(os.path.abspath(path)) for path in paths]  # noqa: PTH100  # A link keeps its own name.
    if len({path.name.casefold() for path in whole}) == len(whole):
        return [PurePath(path.name) for path in whole]
    shared = len(os.path.commonprefix([path.parent.parts for path in whole]))  # noqa: RUF071  # By parts.
    return [PurePath(*path.parts[max(shared, 1) :]) for path in whole]


def _stem(path: Path) -> str:
    return _safe(path.resolve().name if path.is_dir() else path.stem)


def _place(path: PurePosixPath) -> Place:
    return Place("/".join(path.parts[:-1]), path.name)


def _safe(name: str) -> str:
    safe = safe_file_name(name.replace("\\", "_")) or "_"
    return f"_{safe}" if _DEVICE.fullmatch(safe) else safe


def _safe_path(parts: Sequence[str]) -> PurePosixPath:
    """A relative path that any system can write. A zip on the way becomes a folder."""
    folders = [re.sub(r"(?i)\.zip$", "", part) for part in parts[:-1] if part.strip("./ ")]
    return PurePosixPath(*map(_safe, [*folders[-_MAX_FOLDERS:], parts[-1]]))


def _distinct(paths: Sequence[PurePosixPath]) -> list[PurePosixPath]:
    """The paths, with a number in any that would be another's file or folder where case does not count."""
    taken = {str(folder).casefold() for path in paths for folder in path.parents}
    distinct = []
    for path in paths:
        free, number = path, 1
        while str(free).casefold() in taken:
            number += 1
            free = path.with_stem(f"{path.stem} ({number})")
        taken.add(str(free).casefold())
        distinct.append(free)
    return distinct
