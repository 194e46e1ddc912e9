"""gettext's PO and POT files, as documents and as memories."""

from tm_store.formats.base import DocumentFormat
from tm_store.formats.po.reading import read_document
from tm_store.formats.po.writing import write_document

PO = DocumentFormat("po", read_document, write_document)
