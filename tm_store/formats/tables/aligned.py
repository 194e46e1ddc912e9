"""Line-aligned text: one file for each language, in which line n translates line n."""

import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from tm_store.errors import BadFileError, NoUnitsError
from tm_store.formats.base import (
    ASK_FOR_PAIR,
    ImportIssue,
    ReadOptions,
    Record,
    closest_languages,
    list_languages,
)
from tm_store.formats.tables.columns import tag_language
from tm_store.formats.textfile import MAX_LINE_CHARS, TextFile, legacy_encodings
from tm_store.text.languages import Pair
from tm_store.text.segment import Segment
from tm_store.text.unit import Entry

_SEPARATOR = re.compile(r"([._ -])")
_TAG_PIECES = (5, 3, 1)  # of a split name: "zh-Hant-TW", "pt_BR", "en"


def name_language(path: Path, expected: Pair | None) -> tuple[Path, str] | None:
    """What the file shares with its translations, and its language.

    So for `corpus.en`, `manual.en-US.txt`, `manual_en.txt`, `en.txt`, `en_manual.txt` and `en/manual.txt`.
    """
    is_text = path.suffix.lower() == ".txt"
    pieces = _SEPARATOR.split(path.stem if is_text else path.name)
    if is_text:
        ends = [(max(len(pieces) - count, 0), len(pieces)) for count in _TAG_PIECES]
        spans = ends + [(0, count) for count in _TAG_PIECES]
    else:
        spans = [(len(pieces) - len(_SEPARATOR.split(path.suffix[1:])), len(pieces))] if path.suffix else []
    for start, end in spans:
        tag = "".join(pieces[start:end])
        if "." not in tag and " " not in tag and (language := tag_language(tag, expected)):
            return path.with_name("".join([*pieces[:start], "*", *pieces[end:]])), language
    if is_text and (language := tag_language(path.parent.name, expected)):
        return path.parent.with_name("*") / path.name, language
    return None


def read_languages(
    files: Mapping[str, Path], in_order: bool, options: ReadOptions
) -> Iterator[Record | ImportIssue]:
    """Read the two files that the pair calls for. `in_order` says that the user named the source first."""
    names = " and ".join(map(str, files.values()))
    pair = options.pair or _only_pair(files, in_order, options.usual_pair)
    if pair is None:
        raise NoUnitsError(f"{names} do not say which is the source and which the target. {ASK_FOR_PAIR}")
    sources = closest_languages(files, pair.source, pair.target)
    targets = closest_languages(files, pair.target, pair.source)
    if not sources or not targets:
        raise NoUnitsError(f"{names} hold no units for {pair}. Their languages are: {list_languages(files)}.")
    for target in targets:
        yield from _read(files[sources[0]], files[target], pair, options)


def read_aligned(source: Path, target: Path, options: ReadOptions) -> Iterator[Record | ImportIssue]:
    """For files whose names do not give their languages."""
    pair = options.pair or options.usual_pair
    if pair is None:
        raise BadFileError(f"{source} and {target} do not name their languages. {ASK_FOR_PAIR}")
    return _read(source, target, pair, options)


def _only_pair(files: Mapping[str, Path], in_order: bool, usual: Pair | None) -> Pair | None:
    if len(files) != 2:
        return None
    ways = Pair(*files), Pair(*reversed(list(files)))
    for way in ways:
        if usual and way.serves(usual):
            return way
    if in_order:
        return ways[0]
    return next((way for way in ways if f"{way.source}-{way.target}" in files[way.source].name), None)


def _read(source: Path, target: Path, pair: Pair, options: ReadOptions) -> Iterator[Record | ImportIssue]:
    files = [
        TextFile(path, options.encoding, legacy_encodings(language))
        for path, language in ((source, pair.source), (target, pair.target))
    ]
    for file in files:
        yield from file.issues()
    # Empty lines at the end are only how an editor saved the file.
    counts = [max((n for n, line in enumerate(_lines(file), 1) if line.strip()), default=0) for file in files]
    totals = counts if counts[0] == counts[1] else [sum(1 for _ in _lines(file)) for file in files]
    if totals[0] != totals[1]:
        raise BadFileError(
            f"{source} has {counts[0]:,} lines and {target} has {counts[1]:,}, so they are not aligned."
        )
    sides = (_lines(file, options.progress) for file in files)
    for line, texts in enumerate(zip(*sides, strict=False), 1):
        if any(map(str.strip, texts)):
            yield Record(line, Entry(pair, Segment.of(texts[0]), Segment.of(texts[1])))


def _lines(file: TextFile, progress: Callable[[int], object] | None = None) -> Iterator[str]:
    """Corpora hold stray CRs, so one ends a line only in a file that has no LF."""
    has_lf = "\n" in next(file.chunks(), "")
    pieces: list[str] = []
    number, length = 1, 0
    for piece in file.lines(progress):
        pieces.append(piece)
        length += len(piece)
        if length > MAX_LINE_CHARS:
            raise file.error(number, f"The line is longer than {MAX_LINE_CHARS:,} characters.")
        if not (has_lf and piece.endswith("\r")):
            yield "".join(pieces).rstrip("\r\n")
            pieces, number, length = [], number + 1, 0
    if pieces:
        yield "".join(pieces).rstrip("\r")
