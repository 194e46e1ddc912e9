"""An XLIFF file as a document to translate."""

from pathlib import Path

from tm_store.documents.contents import MAX_DOCUMENT_BYTES, MAX_ROWS, Contents, OpenOptions, Row
from tm_store.errors import BadFileError
from tm_store.formats.reading import ASK_FOR_PAIR
from tm_store.formats.xliff.pairs import list_pairs, only_pair, serving
from tm_store.formats.xliff.parsing import read_units
from tm_store.formats.xliff.units import Languages
from tm_store.formats.xmlspans import XmlFile


def read_document(path: Path, options: OpenOptions) -> Contents:
    """Of a file with several pairs, only the part that is in `options.pair`."""
    rows: list[tuple[Languages, Row]] = []
    for unit in read_units(XmlFile.open(path, options.encoding, MAX_DOCUMENT_BYTES)):
        rows += [(unit.languages, slot.row) for slot in unit.slots]
        if len(rows) > MAX_ROWS:
            raise BadFileError(f"{path} has more than {MAX_ROWS:,} segments. Split it into smaller files.")
    found = chosen = {languages for languages, _ in rows}
    named = only_pair(found)
    if named is None:
        pair = options.pair
        if pair is None:
            raise BadFileError(f"{path} holds several language pairs: {list_pairs(found)}. {ASK_FOR_PAIR}")
        chosen = serving(found, pair)
        if not chosen:
            raise BadFileError(
                f"{path} holds no segments for {pair}. Its languages are: {list_pairs(found)}."
            )
        named = only_pair(chosen) or Languages(pair.source, pair.target)
    return Contents([row for languages, row in rows if languages in chosen], *named)
