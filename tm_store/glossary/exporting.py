"""Exporting a glossary to a file."""

from pathlib import Path

from tm_store.errors import BadFileError, UnknownPairError
from tm_store.files import replacing
from tm_store.formats.registry import GLOSSARY_EXPORTS, choose_export
from tm_store.glossary.store import Glossaries
from tm_store.text.languages import Pair


def export_glossary(glossaries: Glossaries, glossary: str, path: Path, pair: Pair | None = None) -> int:
    """Write the glossary, or its terms for `pair`, in the format of the extension. Returns how many."""
    found, write = choose_export(path, GLOSSARY_EXPORTS)
    pairs, terms = glossaries.contents(glossary, pair)
    if not pairs:
        held = ", ".join(map(str, glossaries.pairs([glossary])))
        raise UnknownPairError(f"There is no {pair} in {glossary}, only {held}.")
    heading = pairs[0] if len(pairs) == 1 else pairs[0].base
    # A concept of TBX has no direction, so its sources must all be in one language.
    fits = (one.base.source == heading.source if found.multilingual else one.serves(heading) for one in pairs)
    if len(pairs) > 1 and not all(fits):
        raise BadFileError(
            f"{glossary} has {', '.join(map(str, pairs))}, which one {path.suffix.lower()} file cannot hold. "
            "Choose a pair with --from and --to."
        )
    with replacing(path) as partial, partial.open("wb") as file:
        return write(file, terms, heading)
