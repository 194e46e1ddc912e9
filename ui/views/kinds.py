"""How the page of memories differs from the page of glossaries."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Kind:
    noun: str  # also the name of the query's field
    entry: str
    list_path: str
    upload_path: str
    imports_path: str
    export_path: str
    reads: str
    writes: tuple[str, ...]  # the first can hold several pairs


MEMORY = Kind(
    noun="memory",
    entry="unit",
    list_path="/memories",
    upload_path="/imports",
    imports_path="/imports",
    export_path="/export",
    reads="TMX, XLIFF, PO, MO, Wordfast, CSV, TSV, XLSX, or a zip of these or of line-aligned texts",
    writes=("tmx", "xlsx", "tsv", "csv"),
)
GLOSSARY = Kind(
    noun="glossary",
    entry="term",
    list_path="/glossaries",
    upload_path="/glossaries/import",
    imports_path="/glossaries/imports",
    export_path="/glossaries/export",
    reads="TBX, CSV, TSV or XLSX",
    writes=("tbx", "xlsx", "tsv", "csv"),
)
