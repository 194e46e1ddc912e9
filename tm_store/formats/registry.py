"""The list of formats: which one a file has, and opening it as a document."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from tm_store.errors import BadFileError, BadLanguageError, NoUnitsError
from tm_store.formats.archives import ZIPS
from tm_store.formats.base import (
    Contents,
    DocumentFormat,
    Format,
    GlossaryReader,
    OpenOptions,
    Row,
)
from tm_store.formats.html import HTML
from tm_store.formats.json_catalogue import JSON
from tm_store.formats.office import DOCX, PPTX, XLSX
from tm_store.formats.po import MO, PO
from tm_store.formats.srt import SRT
from tm_store.formats.tables import CSV, OMEGAT, TSV, WORDFAST
from tm_store.formats.tbx import TBX
from tm_store.formats.text import PASTED, TEXT
from tm_store.formats.textfile import TextFile
from tm_store.formats.tmx import TMX
from tm_store.formats.xliff import XLIFF
from tm_store.text.languages import Pair, base_language

FORMATS: tuple[Format, ...] = (
    *(TMX, TBX, XLIFF, PO, MO, TSV, CSV, XLSX, OMEGAT, WORDFAST),
    *(DOCX, PPTX, HTML, JSON, SRT, TEXT, PASTED),
)

#: By name.
DOCUMENT_FORMATS = {each.name: each for each in FORMATS if isinstance(each, DocumentFormat)}
# The rest are by extension.
MEMORY_READERS = {end: each.read_memory for each in FORMATS if each.read_memory for end in each.extensions}
GLOSSARY_READERS = {
    end: each.read_glossary for each in FORMATS if each.read_glossary for end in each.extensions
}
MEMORY_EXPORTS = {each.extensions[0]: (each, each.write_memory) for each in FORMATS if each.write_memory}
GLOSSARY_EXPORTS = {
    each.extensions[0]: (each, each.write_glossary) for each in FORMATS if each.write_glossary
}
_DOCUMENTS = {end: each for each in DOCUMENT_FORMATS.values() for end in each.extensions}

UNKNOWN_LANGUAGE = "und"
DOCUMENT_KINDS = "XLIFF, PO, DOCX, PPTX, XLSX, HTML, JSON, SRT and plain text (.txt)"

_Export = TypeVar("_Export")


def read_head(path: Path) -> str:
    """The start of a file, to tell its format by. Nothing if it is not text: its reader will say why."""
    try:
        return TextFile(path).head()
    except BadFileError:
        return ""


def recognise(head: str) -> Format | None:
    """The format that a file's start shows. Many tools choose extensions of their own, or just .xml."""
    return next((each for each in FORMATS if each.recognises(head)), None)


def check_importable(path: Path) -> int:
    """The size of a file that could be read, or 0 for a folder. Its format may depend on the other files."""
    try:
        size = path.stat().st_size
    except OSError as error:
        raise BadFileError(f"{path} cannot be read: {error.strerror}.") from error
    if path.is_dir():
        return 0
    if not path.is_file():
        raise BadFileError(f"{path} is not an ordinary file.")
    if size == 0:
        raise BadFileError(f"{path} is empty.")
    return size


def glossary_reader(path: Path) -> GlossaryReader:
    reader = GLOSSARY_READERS.get(path.suffix.lower())
    if not check_importable(path) or reader is None:
        known = ", ".join(GLOSSARY_READERS)
        raise BadFileError(f"{path} is not a glossary file that can be imported: {known}.")
    found = recognise(read_head(path))
    return found.read_glossary if found and found.read_glossary else reader


def choose_export(path: Path, exports: Mapping[str, _Export]) -> _Export:
    """The format and the writer that the extension calls for, of `MEMORY_EXPORTS` or `GLOSSARY_EXPORTS`."""
    if path.suffix.lower() not in exports:
        raise BadFileError(f"{path} must end in one of {', '.join(exports)}, which sets the format.")
    return exports[path.suffix.lower()]


@dataclass(frozen=True)
class OpenFile:
    """A file that was read as a document."""

    path: Path
    format: DocumentFormat
    rows: Sequence[Row]
    pair: Pair
    encoding: str | None = None
    notes: tuple[str, ...] = ()
    #: The source and the target language as the file itself names them.
    named: tuple[str | None, str | None] = (None, None)

    @property
    def bilingual(self) -> bool:
        """Whether the file keeps a target beside its source, with a state."""
        return self.format.bilingual

    def written(self, rows: Sequence[Row]) -> bytes:
        return self.format.write_document(self.path, rows, OpenOptions(self.pair, self.encoding))


def open_file(
    path: Path,
    source: str | None = None,
    target: str | None = None,
    encoding: str | None = None,
    languages_needed: bool = True,
    abbreviations: Callable[[str], frozenset[str]] = lambda _language: frozenset(),
) -> OpenFile:
    """Read a document. Its `source` and `target` languages are needed only if it does not name them.

    `abbreviations` gives the user's own for the source language, once that is known.
    """
    found = _format_of(path)
    if not (source and target):
        contents = found.read_document(path, OpenOptions(None, encoding))
        given = source or target
        source, target = source or contents.source_language, target or contents.target_language
        if not (source and target and source != target):
            if languages_needed:
                raise _ask_for_languages(path, source, target)
            unknown = Pair(source or UNKNOWN_LANGUAGE, UNKNOWN_LANGUAGE)
            return OpenFile(path, found, contents.rows, unknown, named=_named(contents, source))
        if not given:
            return _opened(path, found, contents, Pair.of(source, target), encoding)
    # The pair decides how many plural forms there are, and where sentences end.
    pair = Pair.of(source, target)
    contents = found.read_document(path, OpenOptions(pair, encoding, abbreviations(pair.source)))
    return _opened(path, found, contents, pair, encoding)


def check_extension(output: Path, written: DocumentFormat) -> None:
    """Refuse a name that promises another format. Nothing is converted, so nothing would open that file."""
    if _DOCUMENTS.get(output.suffix.lower(), written) not in (written, TEXT):
        raise BadFileError(
            f"{output} has the extension of another format: the file stays {written.name.upper()}."
        )


def file_name(name: str, format_name: str, extension: str | None) -> str:
    """A document's name as that of a file, with its original's `extension` unless it has one that fits."""
    written = TEXT if format_name == PASTED.name else DOCUMENT_FORMATS[format_name]
    own = extension or written.extensions[0]
    name = re.sub(r"[/\\]", "_", name).strip(". ") or "document"
    fitting = (own.lower(), *written.extensions, *([".xml"] if written is XLIFF else []))
    return name if name.lower().endswith(fitting) else name + own


def _opened(
    path: Path, found: DocumentFormat, contents: Contents, pair: Pair, encoding: str | None
) -> OpenFile:
    source, target = _named(contents, pair.source)
    for side, named, given in (("source", source, pair.source), ("target", target, pair.target)):
        if named and base_language(named) != base_language(given):
            raise BadLanguageError(f"{path} says that its {side} language is {named}, not {given}.")
    if not contents.rows:
        raise NoUnitsError(f"{path} has no text to translate.")
    return OpenFile(
        path, found, contents.rows, pair, encoding or contents.encoding, contents.notes, (source, target)
    )


def _named(contents: Contents, assumed_source: str | None) -> tuple[str | None, str | None]:
    source, target = contents.source_language, contents.target_language
    # A template is often labelled as a translation into its own language.
    return source, None if target == (source or assumed_source) else target


def _ask_for_languages(path: Path, source: str | None, target: str | None) -> BadLanguageError:
    if source:
        return BadLanguageError(f"{path} names no target language other than {source}. Choose one (--to).")
    if target:
        return BadLanguageError(f"{path} does not name its source language. Choose one (--from).")
    return BadLanguageError(f"{path} does not name its languages. Choose them (--from and --to).")


def _format_of(path: Path) -> DocumentFormat:
    try:
        head = read_head(path)
    except OSError as error:
        raise BadFileError(f"{path} cannot be read: {error.strerror}.") from error
    found = _DOCUMENTS.get(path.suffix.lower()) or recognise(head)
    if isinstance(found, DocumentFormat):
        return found
    if path.suffix.lower() in ZIPS:
        raise BadFileError(f"{path} is a zip or a package, not one document. Open it as a project.")
    raise BadFileError(f"{path} is not a document that Retouche opens. It takes {DOCUMENT_KINDS}.")
