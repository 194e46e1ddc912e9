"""A document that came as segments and not as a file. It is written out as text, a segment a line."""

import json
from collections.abc import Sequence
from pathlib import Path

from tm_store.documents.contents import Contents, DocumentFormat, OpenOptions, Row
from tm_store.segment import Segment


def pack(rows: Sequence[Row]) -> bytes:
    """What stands in for the original file."""
    return json.dumps([[row.source.to_wire(), row.target.to_wire(), row.state] for row in rows]).encode()


def _read(path: Path, _options: OpenOptions) -> Contents:
    return Contents(
        [
            Row(str(at), Segment.from_wire(source), Segment.from_wire(target), state)
            for at, (source, target, state) in enumerate(json.loads(path.read_bytes()))
        ]
    )


def _write(_original: Path, rows: Sequence[Row], _options: OpenOptions) -> bytes:
    return "".join(f"{(row.source if row.target.blank else row.target).native}\n" for row in rows).encode()


PASTED = DocumentFormat("pasted", _read, _write)
