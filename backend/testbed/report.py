"""What an evaluation found, apart from how it is shown."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    labels: int = 1  # how many of the first columns are words; the rest are aligned as numbers
    note: str = ""


@dataclass(frozen=True)
class Figure:
    title: str
    svg: str  # from `figures.draw`, and put into the page as it is
    note: str = ""


@dataclass(frozen=True)
class Report:
    title: str
    scores: Sequence[dict[str, Any]]  # what `--json` prints
    tables: Sequence[Table] = ()
    figures: Sequence[Figure] = ()
    findings: Sequence[str] = ()  # the conclusion, in plain words
    warnings: Sequence[str] = ()  # reasons to doubt it
    method: Sequence[str] = ()  # the sample, the systems and the signatures
    verdict: str = ""  # better, worse or inconclusive, if the report answers one question

    def to_wire(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if name != "figures"}
