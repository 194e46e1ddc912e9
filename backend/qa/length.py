"""Whether a target fits the room that its file gives it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from tm_store.formats.base import Row
from tm_store.text.limits import Limit


class Lengths:
    """The sizes of a document's targets, as far as rows share a limit."""

    def __init__(self, rows: Iterable[Row]) -> None:
        self._sizes: defaultdict[Limit, dict[str, int]] = defaultdict(dict)
        for row in rows:
            for limit in row.limits:
                if limit.scope:  # What has no translation yet is taken to keep its source's size.
                    self._sizes[limit][row.anchor] = limit.size(row.target.text or row.source.text)
        self._totals = {limit: sum(sizes.values()) for limit, sizes in self._sizes.items()}

    def faults(self, row: Row) -> Iterator[str]:
        """Says which of its limits the row's target breaks. The target may be newer than the document's."""
        for limit in row.limits:
            others = self._totals.get(limit, 0) - self._sizes[limit].get(row.anchor, 0)
            size = limit.size(row.target.text) + others + limit.taken
            subject = "With the rest of its string, the target" if limit.scope else "The target"
            if limit.most and size > limit.most:
                yield f"{subject} has {limit.amount(size)}, but the file allows {limit.most:,}."
            elif size < limit.least:
                yield f"{subject} has {limit.amount(size)}, but the file asks for at least {limit.least:,}."
