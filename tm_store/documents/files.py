"""Opening a file as a document: which format it has, and which languages."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tm_store.documents.contents import MAX_DOCUMENT_BYTES, MAX_ROWS, DocumentFormat, OpenOptions, Row
from tm_store.documents.pasted import PASTED
from tm_store.errors import BadFileError, BadLanguageError
from tm_store.languages import Pair, base_language

_BY_EXTENSION: dict[str, DocumentFormat] = {}
FORMATS = {known.name: known for known in (*_BY_EXTENSION.values(), PASTED)}


@dataclass(frozen=True)
class OpenFile:
    path: Path
    format: DocumentFormat
    rows: Sequence[Row]
    pair: Pair
    encoding: str | None = None

    def written(self, rows: Sequence[Row]) -> bytes:
        return self.format.write(self.path, rows, OpenOptions(self.pair, self.encoding))


def open_file(
    path: Path, source: str | None = None, target: str | None = None, encoding: str | None = None
) -> OpenFile:
    """`source` and `target` are the languages, each needed only if the file does not name it."""
    found = _format_of(path)
    given = Pair.of(source, target) if source and target else None
    contents = found.read(path, OpenOptions(given, encoding))
    pair = Pair.of(
        _language(path, "source", source, contents.source_language),
        _language(path, "target", target, contents.target_language),
    )
    if len(contents.rows) > MAX_ROWS:
        raise BadFileError(f"{path} has {len(contents.rows):,} segments; the limit is {MAX_ROWS:,}.")
    return OpenFile(path, found, contents.rows, pair, encoding)


def _format_of(path: Path) -> DocumentFormat:
    try:
        size = path.stat().st_size
    except OSError as error:
        raise BadFileError(f"{path} cannot be read: {error.strerror}.") from error
    if size > MAX_DOCUMENT_BYTES:
        raise BadFileError(f"{path} has {size:,} bytes; the limit for a document is {MAX_DOCUMENT_BYTES:,}.")
    if found := _BY_EXTENSION.get(path.suffix.lower()):
        return found
    raise BadFileError(f"{path} is not a document that Retouche opens: {', '.join(_BY_EXTENSION)}.")


def _language(path: Path, side: str, given: str | None, named: str | None) -> str:
    if given and named and base_language(given) != base_language(named):
        raise BadLanguageError(f"The {side} language of {path} is {named}, not {given}.")
    if language := given or named:
        return language
    flag = "--from" if side == "source" else "--to"
    raise BadLanguageError(f"{path} does not name its {side} language. Choose one ({flag}).")
