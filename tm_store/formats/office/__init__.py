"""Word documents: a row for each sentence, with its formatting and objects as inline codes."""

from tm_store.formats.base import DocumentFormat
from tm_store.formats.office.docx import read_document, write_document

DOCX = DocumentFormat("docx", read_document, write_document)
