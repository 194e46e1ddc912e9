"""Word documents: a row for each sentence, with its formatting and objects as inline codes."""

from tm_store.documents.contents import DocumentFormat
from tm_store.formats.docx.reading import read_document
from tm_store.formats.docx.writing import write_document

__all__ = ["DOCX"]

DOCX = DocumentFormat("docx", read_document, write_document)
