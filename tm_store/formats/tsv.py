"""Tab-separated memories."""

from collections.abc import Iterator
from pathlib import Path

from tm_store.errors import BadFileError
from tm_store.languages import Pair
from tm_store.segment import Segment
from tm_store.unit import Entry


def read_tsv(path: Path, pair: Pair | None) -> Iterator[Entry]:
    with path.open(encoding="utf-8-sig", newline="\n") as lines:
        rows = (line.rstrip("\r\n").split("\t") for line in lines)
        named = Pair.of(*next(rows)[:2])
        if pair and not named.serves(pair):
            raise BadFileError(f"{path} holds {named}, not {pair}.")
        for row in rows:
            if len(row) > 1:
                yield Entry(pair or named, Segment.of(row[0]), Segment.of(row[1]))
