"""XLIFF 1.0 to 2.2 and the tools' flavours of it, as a document to translate and as a memory to import."""

from tm_store.formats.base import DocumentFormat, TagRules
from tm_store.formats.xliff.reading import read_document, read_passages, read_xliff
from tm_store.formats.xliff.writing import mended_rows, write_document
from tm_store.formats.xmlstream import xml_root

XLIFF = DocumentFormat(
    name="xliff",
    extensions=(".xlf", ".xlf2", ".xliff", ".sdlxliff", ".mqxliff", ".mxliff", ".txlf"),
    recognises=lambda head: xml_root(head) == "xliff",
    multilingual=True,
    bilingual=True,
    read_document=read_document,
    write_document=write_document,
    passages=read_passages,
    tag_rules=TagRules(
        mended_rows, "Use only the source's tags, and open each pair before closing it, not across another."
    ),
    read_memory=read_xliff,
)
