"""Quality checks on the rows of a document."""

from dataclasses import dataclass
from typing import Literal

from backend.batch.job import Job
from backend.repair.checks import check_target
from tm_store import Store
from tm_store.documents.contents import Row

Check = Literal[
    "tags",
    "placeholders",
    "numbers",
    "terms",
    "spacing",
    "empty",
    "unchanged",
    "untranslated",
    "inconsistent",
]


@dataclass(frozen=True, slots=True)
class Finding:
    position: int
    code: Check
    message: str


class Checker:
    def __init__(self, store: Store, job: Job) -> None:
        self._job = job

    def row(self, position: int, row: Row) -> list[Finding]:
        if row.locked:
            return []
        if row.target.blank:
            return [Finding(position, "empty", "The target is empty.")]
        return [
            Finding(position, "numbers" if found.code == "numbers" else "tags", found.message)
            for found in check_target(row.source, row.target, None)
        ]

    def breaks(self, row: Row) -> bool:
        return bool(self.row(0, row))

    def all(self) -> list[Finding]:
        return [finding for at, row in enumerate(self._job.rows) for finding in self.row(at, row)]
