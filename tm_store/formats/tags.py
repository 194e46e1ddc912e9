"""Whether a file can hold a target's inline codes just as the translator placed them."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from tm_store.errors import BadSegmentError
from tm_store.formats.base import DocumentFormat, OpenOptions, Row
from tm_store.text.pairing import nests

_NAMED = 5  # segments in a message


def in_doubt(written: DocumentFormat, row: Row) -> bool:
    """Whether only the file can tell that it holds these codes. Most rows are spared the reading of it."""
    if written.tag_rules is None or row.locked or row.target.blank:
        return False
    wanted, found = ([(code.id, code.kind) for code in side.codes] for side in (row.source, row.target))
    if written.tag_rules.strict_singles and _singles(wanted) != _singles(found):
        return True
    used = {identifier for identifier, _ in found}
    return Counter(found) != Counter(tag for tag in wanted if tag[0] in used) or not nests(row.target.codes)


def check_tags(written: DocumentFormat, path: Path, rows: dict[int, Row], options: OpenOptions) -> None:
    """Raise if the file would get other codes than any of these rows has. They are given by position."""
    if (rules := written.tag_rules) is None:
        return
    mended = {row.anchor for row in rules.mended_rows(path, [*rows.values()], options)}
    if numbers := [str(position + 1) for position, row in rows.items() if row.anchor in mended]:
        more = f" and {len(numbers) - _NAMED:,} more" if len(numbers) > _NAMED else ""
        which = f"segment{'s' * (len(numbers) > 1)} {', '.join(numbers[:_NAMED])}{more}"
        raise BadSegmentError(f"The file cannot hold the tags of {which} as they stand. {rules.advice}")


def _singles(tags: Sequence[tuple[str, str]]) -> list[str]:
    return [identifier for identifier, kind in tags if kind == "standalone"]
