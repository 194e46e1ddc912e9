"""Importing files into a memory: all of them, or nothing."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from tm_store.errors import BadAuthorError, BadFileError, BadSegmentError, SegmentTooLongError
from tm_store.formats.reading import Quoting, ReadOptions, Record, Remark
from tm_store.gathering import READERS, MemoryFile, check_importable, gather
from tm_store.languages import Pair
from tm_store.segment import MAX_MARKUP_CHARS, MAX_SEGMENT_CHARS
from tm_store.store import Store
from tm_store.unit import Entry
from tm_store.writer import MemoryWriter, check_entry

__all__ = ["MAX_LISTED", "READERS", "ImportReport", "check_importable", "import_files"]

#: Lines listed for each reason. All are counted.
MAX_LISTED = 20

_BATCH_UNITS = 900  # Each is a parameter of one query, and old SQLite builds allow 999.
_TOO_LONG = f"A segment has over {MAX_SEGMENT_CHARS:,} characters of text or {MAX_MARKUP_CHARS:,} of markup."


@dataclass
class ImportReport:
    """`reasons` counts the skipped units, and `notes` what was mended or assumed; `remarks` says where."""

    added: int = 0
    duplicates: int = 0
    skipped: int = 0
    pairs: set[Pair] = field(default_factory=set)
    reasons: Counter[str] = field(default_factory=Counter)
    notes: Counter[str] = field(default_factory=Counter)
    remarks: list[tuple[Path, Remark]] = field(default_factory=list)

    def record(self, path: Path, remark: Remark) -> None:
        counts = self.reasons if remark.skipped else self.notes
        counts[remark.reason] += 1
        self.skipped += remark.skipped
        if counts[remark.reason] <= MAX_LISTED:
            self.remarks.append((path, remark))

    def to_wire(self) -> dict[str, object]:
        return {
            "added": self.added,
            "duplicates": self.duplicates,
            "skipped": self.skipped,
            "pairs": [{"from": pair.source, "to": pair.target} for pair in sorted(self.pairs)],
            "reasons": dict(self.reasons),
            "notes": dict(self.notes),
            "remarks": [
                {"file": str(path), "line": remark.line, "reason": remark.reason, "skipped": remark.skipped}
                for path, remark in self.remarks
            ],
        }


def import_files(
    store: Store,
    paths: Sequence[Path | str],
    memory: str,
    pair: Pair | None,
    progress: Callable[[int], object] | None = None,
    *,
    encoding: str | None = None,
    quoting: Quoting = "auto",
) -> ImportReport:
    """Add the files' units to `memory`, creating it if need be. `progress` is given each step, in bytes.

    A unit that cannot be kept is skipped and reported. A file that cannot be read, or that has no unit to
    offer, raises `BadFileError`, and then none of the files has changed anything.
    """
    report = ImportReport()
    with gather([Path(path) for path in paths], pair) as gathered, store.writing(memory) as writer:
        for file in gathered.files:
            options = ReadOptions(pair, _usual_pair(writer.pairs), encoding, quoting, progress)
            try:
                _import_file(writer, file, options, report)
            except OSError as error:
                raise BadFileError(f"{file.name} cannot be read: {error.strerror}.") from error
    return report


def _usual_pair(pairs: Sequence[Pair]) -> Pair | None:
    return pairs[0] if pairs and all(pair.overlaps(pairs[0]) for pair in pairs) else None


def _import_file(writer: MemoryWriter, file: MemoryFile, options: ReadOptions, report: ImportReport) -> None:
    path, earlier_reasons = file.name, report.reasons.copy()
    entries = _usable_entries(file.read(options), path, report)
    offered = 0
    while batch := list(islice(entries, _BATCH_UNITS)):
        added = writer.add(batch)
        report.added += added
        report.duplicates += len(batch) - added
        report.pairs.update(entry.pair for entry in batch)
        offered += len(batch)
    if not offered:
        reasons = (report.reasons - earlier_reasons).most_common(3)
        why = "".join(f" {count:,} skipped: {reason}" for reason, count in reasons)
        raise BadFileError(f"{path} holds no units that can be imported.{why}")


def _usable_entries(items: Iterable[Record | Remark], path: Path, report: ImportReport) -> Iterator[Entry]:
    for item in items:
        if isinstance(item, Remark):
            report.record(path, item)
            continue
        try:
            check_entry(item.entry)
        except SegmentTooLongError:
            report.record(path, Remark(item.line, _TOO_LONG))  # One reason, whatever each one's length.
        except (BadSegmentError, BadAuthorError) as error:
            report.record(path, Remark(item.line, str(error)))
        else:
            yield item.entry
