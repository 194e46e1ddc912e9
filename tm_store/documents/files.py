"""Opening a file as a document: which format it has, and which languages."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tm_store.documents.contents import Contents, DocumentFormat, OpenOptions, Row
from tm_store.documents.document import Document
from tm_store.documents.pasted import PASTED
from tm_store.errors import BadFileError, BadLanguageError
from tm_store.formats.docx import DOCX
from tm_store.formats.plaintext import TEXT
from tm_store.formats.po import PO
from tm_store.formats.xliff import XLIFF
from tm_store.languages import Pair, base_language

UNKNOWN_LANGUAGE = "und"

_BY_EXTENSION = {
    **dict.fromkeys((".xlf", ".xliff", ".sdlxliff", ".mqxliff", ".mxliff", ".txlf", ".xlf2"), XLIFF),
    **dict.fromkeys((".po", ".pot"), PO),
    ".docx": DOCX,
    **dict.fromkeys((".txt", ".text"), TEXT),
}
FORMATS = {known.name: known for known in (*_BY_EXTENSION.values(), PASTED)}

_XLIFF_ROOT = re.compile(rb"<(?:[\w.-]{1,40}:)?xliff[\s>]")
_HEAD_BYTES = 65_536


@dataclass(frozen=True)
class OpenFile:
    path: Path
    format: DocumentFormat
    rows: Sequence[Row]
    pair: Pair
    encoding: str | None = None

    @property
    def bilingual(self) -> bool:
        """Whether the file keeps a target beside its source, with a state."""
        return self.format in (XLIFF, PO)

    def written(self, rows: Sequence[Row]) -> bytes:
        return self.format.write(self.path, rows, OpenOptions(self.pair, self.encoding))


def open_file(
    path: Path,
    source: str | None = None,
    target: str | None = None,
    encoding: str | None = None,
    languages_needed: bool = True,
) -> OpenFile:
    """`source` and `target` are the languages, each needed only if the file does not name it."""
    found = _format_of(path)
    if not (source and target):
        contents = found.read(path, OpenOptions(None, encoding))
        given = source or target
        source, target = source or contents.source_language, target or contents.target_language
        if not (source and target and source != target):
            if languages_needed:
                raise _ask_for_languages(path, source, target)
            return OpenFile(path, found, contents.rows, Pair(source or UNKNOWN_LANGUAGE, UNKNOWN_LANGUAGE))
        if not given:
            return _opened(path, found, contents, Pair.of(source, target), encoding)
    # The pair decides how many plural forms there are, and where sentences end.
    pair = Pair.of(source, target)
    return _opened(path, found, found.read(path, OpenOptions(pair, encoding)), pair, encoding)


def check_extension(output: Path, written: DocumentFormat) -> None:
    """Nothing is converted, so a name that promises another format would make a file that nothing opens."""
    if _BY_EXTENSION.get(output.suffix.lower(), written) not in (written, TEXT):
        raise BadFileError(
            f"{output} has the extension of another format: the file stays {written.name.upper()}."
        )


def export_name(document: Document) -> str:
    """The document's name, with the extension of its file added if it has none that fits its format."""
    written = TEXT if document.format == PASTED.name else FORMATS[document.format]
    fitting = [extension for extension, known in _BY_EXTENSION.items() if known is written]
    own = document.extension or fitting[0]
    name = re.sub(r"[/\\]", "_", document.name).strip(". ") or "document"
    if name.lower().endswith((own.lower(), *fitting, *([".xml"] if written is XLIFF else []))):
        return name
    return name + own


def _opened(
    path: Path, found: DocumentFormat, contents: Contents, pair: Pair, encoding: str | None
) -> OpenFile:
    source, target = contents.source_language, contents.target_language
    # A template is often labelled as a translation into its own language.
    target = None if target == (source or pair.source) else target
    for side, named, given in (("source", source, pair.source), ("target", target, pair.target)):
        if named and base_language(named) != base_language(given):
            raise BadLanguageError(f"{path} says that its {side} language is {named}, not {given}.")
    if not contents.rows:
        raise BadFileError(f"{path} has no text to translate.")
    return OpenFile(path, found, contents.rows, pair, encoding)


def _ask_for_languages(path: Path, source: str | None, target: str | None) -> BadLanguageError:
    if source:
        return BadLanguageError(f"{path} names no target language other than {source}. Choose one (--to).")
    if target:
        return BadLanguageError(f"{path} does not name its source language. Choose one (--from).")
    return BadLanguageError(f"{path} does not name its languages. Choose them (--from and --to).")


def _format_of(path: Path) -> DocumentFormat:
    try:
        with path.open("rb") as file:
            head = file.read(_HEAD_BYTES)
    except OSError as error:
        raise BadFileError(f"{path} cannot be read: {error.strerror}.") from error
    if found := _BY_EXTENSION.get(path.suffix.lower()):
        return found
    # Many tools give XLIFF an extension of their own, or .xml. Without its NULs, UTF-16 reads as ASCII.
    if _XLIFF_ROOT.search(head.replace(b"\0", b"")):
        return XLIFF
    raise BadFileError(
        f"{path} is not a document that Retouche opens. It takes XLIFF, PO, DOCX and plain text (.txt)."
    )
