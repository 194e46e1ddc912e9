"""Word, PowerPoint and Excel files: a row for each sentence, with formatting and objects as inline codes."""

from tm_store.formats.base import DocumentFormat, TagRules
from tm_store.formats.office.docx import mended_rows, read_document, read_passages, write_document
from tm_store.formats.office.pptx import PRESENTATION
from tm_store.formats.office.xlsx import WORKBOOK
from tm_store.formats.tables.terms import read_xlsx_terms, write_xlsx_terms
from tm_store.formats.tables.units import read_xlsx, write_xlsx

_ADVICE = "Open each pair before closing it, not across another, and place each single tag once."

DOCX = DocumentFormat(
    name="docx",
    extensions=(".docx",),
    read_document=read_document,
    write_document=write_document,
    passages=read_passages,
    tag_rules=TagRules(
        mended_rows,
        "Open each pair before closing it, not across another. Place each single tag once, "
        "and keep the two ends of a field, a bookmark or a comment in order.",
        strict_singles=True,
    ),
)
PPTX = DocumentFormat(
    name="pptx",
    extensions=(".pptx", ".pptm", ".ppsx", ".potx"),
    read_document=PRESENTATION.read_document,
    write_document=PRESENTATION.write_document,
    passages=PRESENTATION.passages,
    tag_rules=TagRules(PRESENTATION.mended_rows, _ADVICE, strict_singles=True),
)
XLSX = DocumentFormat(
    name="xlsx",
    extensions=(".xlsx", ".xlsm"),
    read_memory=read_xlsx,
    write_memory=write_xlsx,
    read_glossary=read_xlsx_terms,
    write_glossary=write_xlsx_terms,
    read_document=WORKBOOK.read_document,
    write_document=WORKBOOK.write_document,
    passages=WORKBOOK.passages,
    tag_rules=TagRules(WORKBOOK.mended_rows, _ADVICE, strict_singles=True),
)
