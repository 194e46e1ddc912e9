"""Whether a file can hold a target's inline codes just as the translator placed them.

XLIFF and Word files must be well-formed, so their writers close, move or drop a code that is out of place.
The other formats write a code's markup as text, wherever it stands.
"""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from tm_store.errors import BadSegmentError
from tm_store.formats.base import OpenOptions, Row
from tm_store.formats.office import DOCX, docx
from tm_store.formats.xliff import XLIFF
from tm_store.formats.xliff import writing as xliff
from tm_store.text.pairing import nests

_MENDED = {XLIFF.name: xliff.mended_rows, DOCX.name: docx.mended_rows}
_RULES = {
    XLIFF.name: "Use only the source's tags, and open each pair before closing it, not across another.",
    DOCX.name: "Open each pair before closing it, not across another. Place each single tag once, "
    "and keep the two ends of a field, a bookmark or a comment in order.",
}
_NAMED = 5  # segments in a message


def in_doubt(format_name: str, row: Row) -> bool:
    """Whether only the file can tell that it holds these codes. Most rows are spared the reading of it."""
    if format_name not in _MENDED or row.locked or row.target.blank:
        return False
    wanted, found = ([(code.id, code.kind) for code in side.codes] for side in (row.source, row.target))
    if format_name == DOCX.name and _singles(wanted) != _singles(found):
        return True
    used = {identifier for identifier, _ in found}
    return Counter(found) != Counter(tag for tag in wanted if tag[0] in used) or not nests(row.target.codes)


def check_tags(format_name: str, path: Path, rows: dict[int, Row], options: OpenOptions) -> None:
    """Raise if the file would get other codes than any of these rows has. They are given by position."""
    mended = {row.anchor for row in _MENDED[format_name](path, [*rows.values()], options)}
    if numbers := [str(position + 1) for position, row in rows.items() if row.anchor in mended]:
        more = f" and {len(numbers) - _NAMED:,} more" if len(numbers) > _NAMED else ""
        which = f"segment{'s' * (len(numbers) > 1)} {', '.join(numbers[:_NAMED])}{more}"
        raise BadSegmentError(
            f"The file cannot hold the tags of {which} as they stand. {_RULES[format_name]}"
        )


def _singles(tags: Sequence[tuple[str, str]]) -> list[str]:
    return [identifier for identifier, kind in tags if kind == "standalone"]
