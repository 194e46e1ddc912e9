"""Word documents: a row for each sentence, with its formatting and objects as inline codes."""

from tm_store.formats.base import DocumentFormat, TagRules
from tm_store.formats.office.docx import mended_rows, read_document, write_document

DOCX = DocumentFormat(
    name="docx",
    extensions=(".docx",),
    read_document=read_document,
    write_document=write_document,
    tag_rules=TagRules(
        mended_rows,
        "Open each pair before closing it, not across another. Place each single tag once, "
        "and keep the two ends of a field, a bookmark or a comment in order.",
        strict_singles=True,
    ),
)
