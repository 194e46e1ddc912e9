"""The rows of a Word document."""

from pathlib import Path

from tm_store.documents.contents import Contents, OpenOptions, Row
from tm_store.errors import NoUnitsError
from tm_store.formats.docx.package import open_package
from tm_store.formats.docx.paragraphs import Paragraph, Walk, ancestors
from tm_store.formats.docx.sentence import Sentence
from tm_store.formats.prose import Anchor, check_row_count

_PLACES = {"txbxContent": "Text box", "tc": "Table"}


def read_document(path: Path, options: OpenOptions) -> Contents:
    """It names no language: Word's marks say how the author's keyboard was set, not what was typed."""
    language = options.pair.source if options.pair else None
    rows: list[Row] = []
    walk = Walk()
    with open_package(path) as package:
        package.verify()
        for part in package.parts():
            for paragraph in (each for _, block in walk.blocks(part) for each in block if not each.is_copy):
                note = part.label or _place(paragraph)
                for start, end in paragraph.strand.sentences(language):
                    source = Sentence(paragraph.strand.between(start, end)).source
                    rows.append(Row(str(Anchor(paragraph.number, start, end)), source, note=note))
                    check_row_count(path, len(rows))
    if not rows:
        raise NoUnitsError(f"{path} has no text to translate.")
    return Contents(rows)


def _place(paragraph: Paragraph) -> str:
    return next((_PLACES[each.name] for each in ancestors(paragraph.element) if each.name in _PLACES), "")
