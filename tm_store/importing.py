"""Importing files into a memory."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tm_store.errors import BadFileError, BadSegmentError
from tm_store.formats.tsv import read_tsv
from tm_store.languages import Pair
from tm_store.store import Store
from tm_store.writer import check_entry


@dataclass
class ImportReport:
    added: int = 0
    duplicates: int = 0
    skipped: int = 0
    reasons: Counter[str] = field(default_factory=Counter)


def import_files(
    store: Store,
    paths: Sequence[Path | str],
    memory: str,
    pair: Pair | None,
    progress: Callable[[int], object] | None = None,
) -> ImportReport:
    report = ImportReport()
    with store.writing(memory) as writer:
        for path in map(Path, paths):
            entries = []
            for entry in read_tsv(path, pair):
                try:
                    check_entry(entry)
                    entries.append(entry)
                except BadSegmentError as error:
                    report.skipped += 1
                    report.reasons[str(error)] += 1
            if not entries:
                raise BadFileError(f"{path} holds no units.")
            added = sum(writer.add(entries[start : start + 900]) for start in range(0, len(entries), 900))
            report.added += added
            report.duplicates += len(entries) - added
            if progress:
                progress(path.stat().st_size)
    return report
