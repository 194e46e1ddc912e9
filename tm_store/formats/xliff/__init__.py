"""XLIFF 1.0 to 2.2 and the tools' flavours of it, as a document to translate and as a memory to import."""

from tm_store.formats.base import DocumentFormat
from tm_store.formats.xliff.reading import read_document
from tm_store.formats.xliff.writing import write_document

XLIFF = DocumentFormat("xliff", read_document, write_document)
