"""gettext's PO and POT files, as documents and as memories."""

from tm_store.documents.contents import DocumentFormat
from tm_store.formats.po.memory import read_po
from tm_store.formats.po.rows import read_document
from tm_store.formats.po.writing import write_document

__all__ = ["PO", "read_po"]

PO = DocumentFormat("po", read_document, write_document)
