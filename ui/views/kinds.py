"""How the page of memories differs from the page of glossaries."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Kind:
    noun: str  # also the name of the query's field
    entry: str
    list_path: str
    import_path: str
    export_path: str
    reads: str
    writes: tuple[str, ...]  # the first can hold several pairs


MEMORY = Kind(
    "memory",
    "unit",
    "/memories",
    "/imports",
    "/export",
    "TMX, XLIFF, PO, MO, Wordfast, CSV, TSV, XLSX, or a zip of these or of line-aligned texts",
    ("tmx", "xlsx", "tsv", "csv"),
)
GLOSSARY = Kind(
    "glossary",
    "term",
    "/glossaries",
    "/glossaries/import",
    "/glossaries/export",
    "TBX, CSV, TSV or XLSX",
    ("tbx", "xlsx", "tsv", "csv"),
)
