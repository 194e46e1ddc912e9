"""Importing files into a glossary: all of them, or nothing."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from tm_store.errors import BadFileError, NoUnitsError
from tm_store.formats.reading import ReadOptions, Remark
from tm_store.formats.sniffing import GLOSSARY_ROOTS, xml_root
from tm_store.formats.textfile import TextFile
from tm_store.gathering import check_importable
from tm_store.glossaries.import_log import begin_import, end_import
from tm_store.glossaries.reading import TermRecord
from tm_store.glossaries.store import Glossaries
from tm_store.glossaries.tables import read_text, read_workbook
from tm_store.glossaries.tbx import read_tbx
from tm_store.glossaries.term import BadTermError, TermEntry
from tm_store.import_report import ImportReport
from tm_store.languages import Pair

#: The files are read into RAM first, so that other writers wait only while the terms are stored.
MAX_IMPORT_TERMS = 1_000_000
MAX_IMPORT_CHARS = 500_000_000

_BATCH_TERMS = 800  # Each is a parameter of one query, and old SQLite builds allow 999.
_READERS: dict[str, Callable[[Path, ReadOptions], Iterator[TermRecord | Remark]]] = {
    **dict.fromkeys((".tbx", ".tbxm", ".xml"), read_tbx),
    **dict.fromkeys((".csv", ".tsv", ".tab", ".txt", ".utf8"), read_text),
    **dict.fromkeys((".xlsx", ".xlsm"), read_workbook),
}


def import_glossary(
    glossaries: Glossaries,
    paths: Sequence[Path],
    glossary: str,
    options: ReadOptions,
    author: str | None = None,
) -> ImportReport:
    """Add the files' terms to `glossary`, creating it if need be. The report counts sources with targets."""
    options = replace(options, usual_pair=glossaries.usual_pair(glossary))
    report = ImportReport()
    by_pair: defaultdict[Pair, list[TermEntry]] = defaultdict(list)
    count = characters = 0
    for path in paths:
        for pair, entry in _read_file(path, options, report):
            by_pair[pair].append(entry)
            count += 1
            characters += len(entry.source) + len(entry.target) + len(entry.note)
            if count > MAX_IMPORT_TERMS or characters > MAX_IMPORT_CHARS:
                raise BadFileError(
                    f"{path} goes past the limit of one import: {MAX_IMPORT_TERMS:,} terms, "
                    f"or {MAX_IMPORT_CHARS:,} characters. Split it."
                )
    with glossaries.writing(glossary) as writer:
        report.id = begin_import(writer.connection, glossary, report, author)
        for pair, entries in by_pair.items():
            for start in range(0, len(entries), _BATCH_TERMS):
                report.added += writer.add(pair, entries[start : start + _BATCH_TERMS], report.id)
        report.duplicates = count - report.added
        end_import(writer.connection, report)
    report.pairs.update(by_pair)
    return report


def _read_file(path: Path, options: ReadOptions, report: ImportReport) -> Iterator[tuple[Pair, TermEntry]]:
    reader = _READERS.get(path.suffix.lower())
    if not check_importable(path) or reader is None:
        raise BadFileError(f"{path} is not a glossary file that can be imported: {', '.join(_READERS)}.")
    own, found = ImportReport(), False
    try:
        if reader is read_text and xml_root(TextFile(path, options.encoding).head()) in GLOSSARY_ROOTS:
            reader = read_tbx
        for item in reader(path, options):
            if isinstance(item, Remark):
                own.record(path, item)
                continue
            try:
                yield item.pair, item.entry.tidied()
                found = True
            except BadTermError as error:
                own.record(path, Remark(item.line, str(error)))
    except OSError as error:
        raise BadFileError(f"{path} cannot be read: {error.strerror}.") from error
    except NoUnitsError as error:  # Tables are read by code that speaks of memories.
        raise NoUnitsError(str(error).replace(" holds no units", " holds no terms")) from error
    if not found:
        why = "".join(f" {count:,} skipped: {reason}" for reason, count in own.reasons.most_common(3))
        raise NoUnitsError(f"{path} holds no terms that can be imported.{why}")
    report.include(path, own)
