"""XLIFF 1.0 to 2.2 and the tools' flavours of it, as a document to translate and as a memory to import."""

from tm_store.documents.contents import DocumentFormat
from tm_store.formats.xliff.document import read_document
from tm_store.formats.xliff.memory import read_xliff
from tm_store.formats.xliff.writing import write_document

__all__ = ["XLIFF", "read_xliff"]

XLIFF = DocumentFormat("xliff", read_document, write_document)
