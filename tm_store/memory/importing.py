"""Importing files into a memory: all of them, or nothing."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from tm_store.db.sections import all_sections, lock_clock
from tm_store.errors import (
    BadAuthorError,
    BadFileError,
    BadSegmentError,
    NoUnitsError,
    SegmentTooLongError,
    StoreError,
)
from tm_store.formats.base import ImportIssue, Quoting, ReadOptions, Record
from tm_store.formats.gathering import Gathered, MemoryFile, gather
from tm_store.memory.import_log import MemoryImports
from tm_store.memory.import_report import ImportReport
from tm_store.memory.staging import BATCH_UNITS, Staging, staging
from tm_store.memory.store import Store
from tm_store.memory.writer import check_author, check_entry, check_memory_name
from tm_store.text.languages import Pair, usual_pair
from tm_store.text.segment import MAX_MARKUP_CHARS, MAX_SEGMENT_CHARS
from tm_store.text.unit import Entry

_MAX_EXPLAINED = 5
_TOO_LONG = f"A segment has over {MAX_SEGMENT_CHARS:,} characters of text or {MAX_MARKUP_CHARS:,} of markup."


def import_files(
    store: Store,
    paths: Sequence[Path | str],
    memory: str,
    pair: Pair | None,
    progress: Callable[[int], object] | None = None,
    *,
    encoding: str | None = None,
    quoting: Quoting = "auto",
    author: str | None = None,
) -> ImportReport:
    """Add the files' units to `memory`, creating it if need be. `progress` is given each step, in bytes.

    A unit that cannot be kept is skipped and reported. A file that cannot be read, or a named one that has no
    unit to offer, raises `BadFileError`, and then none of the files has changed anything.
    """
    options = ReadOptions(pair, None, encoding, quoting, progress)
    with gather([Path(path) for path in paths], pair) as gathered:
        return import_gathered(store, gathered, memory, options, author)


def import_gathered(
    store: Store, gathered: Gathered, memory: str, options: ReadOptions, author: str | None = None
) -> ImportReport:
    """Add files that are already gathered, for a caller that needs their sizes first.

    `author` goes in the import log.
    """
    check_memory_name(memory)
    check_author(author)
    report = ImportReport(passed_over=list(gathered.passed_over))
    with staging(store.database) as staged:
        held = [section.pair for section in all_sections(staged.connection) if section.memory == memory]
        for file in gathered.files:
            _stage_file(staged, file, replace(options, usual_pair=usual_pair(held + staged.pairs)), report)
        if not staged.count:
            raise _nothing_found(report.passed_over)
        writer = staged.writer(memory)
        log = MemoryImports(store)
        # Dated as its units are: an export tells by that whether their dates came from the file.
        log.begin(staged.connection, report, author, writer.now, memory_id=writer.memory_id(), revision=0)
        report.added = staged.merge(writer, report.id)
        report.duplicates = staged.count - report.added
        report.pairs.update(staged.pairs)
        log.end(staged.connection, report, revision=lock_clock(staged.connection))
        staged.connection.commit()
    return report


def index_after_import(store: Store, memory: str, staying: bool = True) -> None:
    """Build the memory's index, to spare the next look-up the wait, and start on its lexicon.

    If this fails, the import still stands, and that look-up does it.
    """
    with suppress(StoreError, OSError):
        store.prepare([memory])
        store.prepare_lexicons([memory], staying)


def _stage_file(staged: Staging, file: MemoryFile, options: ReadOptions, report: ImportReport) -> None:
    own, earlier = ImportReport(), staged.count
    try:
        entries = _usable_entries(file.read(options), file.name, own)
        while batch := list(islice(entries, BATCH_UNITS)):
            staged.add(batch)
        if staged.count == earlier:
            why = "".join(f" {count:,} skipped: {reason}" for reason, count in own.reasons.most_common(3))
            raise NoUnitsError(f"{file.name} holds no units that can be imported.{why}")
    except OSError as error:
        raise BadFileError(f"{file.name} cannot be read: {error.strerror}.") from error
    except NoUnitsError as error:
        if file.named:
            raise
        report.passed_over.append((file.name, str(error).replace(f"{file.name} ", "It ", 1)))
    else:
        report.include(file.name, own)


def _nothing_found(passed_over: Sequence[tuple[Path, str]]) -> NoUnitsError:
    # The files that were read come last, and their reasons name the languages found.
    reasons = [f"{path}: {reason}" for path, reason in passed_over[-_MAX_EXPLAINED:]]
    if len(passed_over) > _MAX_EXPLAINED:
        reasons.append(f"{len(passed_over) - _MAX_EXPLAINED:,} more files were passed over.")
    return NoUnitsError(" ".join(["There is nothing to import.", *reasons]))


def _usable_entries(
    items: Iterable[Record | ImportIssue], path: Path, report: ImportReport
) -> Iterator[Entry]:
    for item in items:
        if isinstance(item, ImportIssue):
            report.record(path, item)
            continue
        try:
            check_entry(item.entry)
        except SegmentTooLongError:
            report.record(path, ImportIssue(item.line, _TOO_LONG))  # One reason, whatever each one's length.
        except (BadSegmentError, BadAuthorError) as error:
            report.record(path, ImportIssue(item.line, str(error)))
        else:
            yield item.entry
