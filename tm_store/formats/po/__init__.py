"""gettext's PO and POT files, as documents and as memories, and its compiled MO files as memories.

Both are read by hand. polib does not write a PO file back byte for byte, and it loses the messages of an MO
file that hold a macro such as <PRIu64>.
"""

from tm_store.formats.base import DocumentFormat, Format
from tm_store.formats.po.mo import read_mo
from tm_store.formats.po.reading import read_document, read_po
from tm_store.formats.po.writing import write_document

PO = DocumentFormat(
    name="po",
    extensions=(".po", ".pot"),
    bilingual=True,
    read_document=read_document,
    write_document=write_document,
    read_memory=read_po,
)
MO = Format(name="mo", extensions=(".mo", ".gmo"), read_memory=read_mo)
