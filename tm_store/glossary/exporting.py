"""Exporting a glossary to a file."""

from pathlib import Path

from tm_store.errors import BadFileError, UnknownPairError
from tm_store.files import replacing
from tm_store.formats.tables.terms import term_header, term_row
from tm_store.formats.tables.units import write_table
from tm_store.formats.tables.xlsx import write_workbook
from tm_store.formats.tbx import write_tbx
from tm_store.glossary.store import Glossaries
from tm_store.text.languages import Pair

EXTENSIONS = (".tbx", ".csv", ".tsv", ".xlsx")


def export_glossary(glossaries: Glossaries, glossary: str, path: Path, pair: Pair | None = None) -> int:
    """Write the glossary, or its terms for `pair`, in the format of the extension. Returns how many."""
    extension = path.suffix.lower()
    if extension not in EXTENSIONS:
        raise BadFileError(f"{path} must end in one of {', '.join(EXTENSIONS)}, which sets the format.")
    pairs, terms = glossaries.contents(glossary, pair)
    if not pairs:
        held = ", ".join(map(str, glossaries.pairs([glossary])))
        raise UnknownPairError(f"There is no {pair} in {glossary}, only {held}.")
    heading = pairs[0] if len(pairs) == 1 else pairs[0].base
    # A concept of TBX has no direction, so its sources must all be in one language.
    fits = (
        one.base.source == heading.source if extension == ".tbx" else one.serves(heading) for one in pairs
    )
    if len(pairs) > 1 and not all(fits):
        raise BadFileError(
            f"{glossary} has {', '.join(map(str, pairs))}, which one {extension} file cannot hold. "
            "Choose a pair with --from and --to."
        )
    with replacing(path) as partial, partial.open("wb") as file:
        if extension == ".tbx":
            return write_tbx(file, terms, heading.source)
        header, rows = term_header(heading), (term_row(term, heading) for term in terms)
        if extension == ".xlsx":
            return write_workbook(file, header, rows)
        return write_table(file, header, rows, "," if extension == ".csv" else "\t")
