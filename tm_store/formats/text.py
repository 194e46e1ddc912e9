"""Plain text as a document, with a row for each sentence, and segments that came without a file."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby, pairwise
from pathlib import Path

from tm_store.errors import BadFileError, NoUnitsError
from tm_store.formats.base import (
    MAX_DOCUMENT_BYTES,
    Anchor,
    Contents,
    DocumentFormat,
    OpenOptions,
    Passage,
    Row,
    by_paragraph,
    check_row_count,
    check_size,
    is_translated,
    read_bytes,
)
from tm_store.formats.cutting import passage_name, segment_passage
from tm_store.formats.textfile import TextFile, legacy_encodings
from tm_store.text.segment import Segment
from tm_store.text.sentences import (
    ITEM_MARKER,
    UNSPACED,
    Span,
    gap_between,
    opens_with_ordinal,
    sentence_spans,
)

# Wrapped lines


_LINE_END = re.compile(r"\r\n?|\n")

#: Nobody wraps prose narrower or wider than this, in columns.
_WIDTHS = range(40, 133)
_MAX_BLOCK = 10_000  # lines held at a time
_LINE = re.compile(r"[^\r\n\f\v\x85\u2028\u2029\x1a]+")
_MARKER = re.compile(rf"[\s\ufeff]*+(?:(?:{ITEM_MARKER}|[+>]|#{{1,6}})\s+)?")
_CELL = re.compile(r"[^\t]+")
_SOFT_BREAK = re.compile(r"(?<![ \t])[ \t]*+(?:\r\n?|\n)[ \t]*+")
_CLOSED = re.compile(r"[.!?:;…。！？：؟।][\"'”’»)」』\s]{0,4}$")
# A word with the spaces before it. Chinese and Japanese break anywhere but before a closing mark.
_WORD = re.compile(f" *+(?:{UNSPACED.pattern}[、。，！？：；）」』]*|(?:(?!{UNSPACED.pattern})[^ ])+)")


def _paragraph_spans(text: str, language: str | None) -> Iterator[Span]:
    """Each line, or run of wrapped lines, without its indent and bullet. A tab divides it, as in a table."""
    seen_wrapping = False
    for block in _blocks(text):
        runs = [(run, _is_wrapped([line[0] for line in run], seen_wrapping)) for run in _full_runs(block)]
        # In a long list of separate lines, a few look wrapped by chance.
        plausible = 2 * sum(len(run) for run, wrapped in runs if wrapped) >= len(block)
        seen_wrapping |= plausible
        for run, wrapped in runs:
            if wrapped and seen_wrapping:
                yield _start(run[0], language), run[-1].end()
                continue
            for line in run:
                cells = _CELL.finditer(text, _start(line, language), line.end())
                yield from (cell.span() for cell in cells)


def _start(line: re.Match[str], language: str | None) -> int:
    words = line[0].removeprefix("\ufeff")
    return (
        line.end() - len(words)
        if opens_with_ordinal(words, language)
        else line.start() + len(_marker(line[0]))
    )


def _unwrap(text: str) -> str:
    def joint(found: re.Match[str]) -> str:
        beside = text[found.start() - 1 : found.start()] + text[found.end() : found.end() + 1]
        return "" if len(UNSPACED.findall(beside)) == 2 else " "

    return _SOFT_BREAK.sub(joint, text)


def _rewrap(translation: str, text: str, start: int, end: int) -> str:
    """Give a translation the width and the indent of the paragraph `text[start:end]`, if that is wrapped."""
    first, *others = _LINE_END.split(text[start:end])
    if not others:
        return translation
    column = _columns(_LINE_END.split(text[max(start - _WIDTHS.stop, 0) : start])[-1])
    width = max(column + _columns(first), *map(_columns, others))
    indent = others[0].removesuffix(others[0].lstrip())
    pieces: list[str] = []
    for word in _WORD.findall(translation):
        if pieces and column + _columns(word) > width:
            pieces.append("\n")
            word, column = indent + word.lstrip(" "), 0
        pieces.append(word)
        column += _columns(word)
    return "".join(pieces)


def _blocks(text: str) -> Iterator[list[re.Match[str]]]:
    """Runs of lines with no empty one between them."""
    block: list[re.Match[str]] = []
    for line in _LINE.finditer(text):
        if line[0].isspace():
            continue
        if len(block) == _MAX_BLOCK or (
            block and not _LINE_END.fullmatch(text, block[-1].end(), line.start())
        ):
            yield block
            block = []
        block.append(line)
    if block:
        yield block


def _full_runs(block: Sequence[re.Match[str]]) -> Iterator[Sequence[re.Match[str]]]:
    """Runs of lines in which all but the last reach the margin."""
    widths = sorted(_columns(line[0]) for line in block)
    width = widths[-2 if len(widths) > 2 else -1]  # A word that was added later pushes one line past it.
    first = 0
    for end, line in enumerate(block, 1):
        if end == len(block) or width not in _WIDTHS or not _is_full(line[0], block[end][0], width):
            yield block[first:end]
            first = end


def _is_full(line: str, following: str, width: int) -> bool:
    """Whether the next line's first word would hardly have fitted on this one."""
    word = _WORD.match(following.lstrip())
    if word is None or _marker(following).strip() or "\t" in line.strip() or not word[0].strip("-=_*~"):
        return False
    return 0.8 * width - 1 - _columns(word[0]) < _columns(line) < 1.5 * width


def _is_wrapped(lines: Sequence[str], expected: bool) -> bool:
    """A list of long titles has full lines too, but no sentence that runs on from one line to the next."""
    openings = [
        after.lstrip()[0] for line, after in pairwise(lines) if not _CLOSED.search(line.rstrip()[-6:])
    ]
    closed = _CLOSED.search(lines[-1].rstrip()[-6:]) is not None
    runs_on = any(map(str.islower, openings))
    if not openings or (runs_on and (expected or lines[-1].startswith("  "))):
        return runs_on
    begins = not lines[0].removeprefix(_marker(lines[0]))[:1].islower()
    return closed and (expected or (begins and (runs_on or not any(map(str.isupper, openings)))))


def _marker(line: str) -> str:
    found = _MARKER.match(line)
    return found[0] if found else ""


def _columns(text: str) -> int:
    return len(text.expandtabs()) + (0 if text.isascii() else len(UNSPACED.findall(text)))


# Text files


def _read(path: Path, options: OpenOptions) -> Contents:
    text, file = decoded(path, options)
    language = options.pair.source if options.pair else None
    rows = []
    for paragraph, (offset, limit) in enumerate(_paragraph_spans(text, language)):
        for start, end in sentence_spans(text[offset:limit], language, options.abbreviations):
            sentence = _unwrap(text[offset + start : offset + end])
            if any(map(str.isalnum, sentence)):
                rows.append(Row(str(Anchor(paragraph, offset + start, offset + end)), Segment.of(sentence)))
                check_row_count(path, len(rows))
    if not rows:
        raise NoUnitsError(f"{path} has no text to translate.")
    return Contents(rows, encoding=file.detected)


def _write(path: Path, rows: Sequence[Row], options: OpenOptions) -> bytes:
    original = read_bytes(path)
    if not any(map(is_translated, rows)):
        return original
    text, file = decoded(path, options)
    first_end = _LINE_END.search(text)
    line_end = first_end[0] if first_end else "\n"
    pieces, done = [], 0
    for sentences in by_paragraph(rows).values():
        if any(is_translated(row) for _, row in sentences):
            start, end = sentences[0][0].start, sentences[-1][0].end
            translation = _rewrap(_join(text, sentences), text, start, end)
            pieces += [text[done:start], line_end.join(_LINE_END.split(translation))]
            done = end
    return encoded("".join([*pieces, text[done:]]), file)


def _passages(path: Path, options: OpenOptions, names: Collection[str]) -> Iterator[tuple[str, Passage]]:
    text, _ = decoded(path, options)
    return ((name, Passage(text, lambda start, end: Segment.of(_unwrap(text[start:end])))) for name in names)


def _join(text: str, sentences: Sequence[tuple[Anchor, Row]]) -> str:
    """One paragraph, on one line."""
    pieces: list[str] = []
    done, after_translation = sentences[0][0].start, False
    for anchor, row in sentences:
        gap = _unwrap(text[done : anchor.start])
        pieces.append(gap_between(pieces[-1], gap) if after_translation else gap)
        done, after_translation = anchor.end, is_translated(row)
        pieces.append(row.target.native if after_translation else row.source.text)
    return "".join(pieces)


def decoded(
    path: Path, options: OpenOptions, limit: int = MAX_DOCUMENT_BYTES, declared: str | None = None
) -> tuple[str, TextFile]:
    """The text, with its byte-order mark if it has one, and the file that it was read from."""
    check_size(path, limit)
    languages = [options.pair.source] if options.pair else []
    file = TextFile(path, options.encoding or declared, legacy_encodings(*languages))
    text = file.mark + file.text()
    if "\0" in text:
        raise BadFileError(f"{path} is not plain text: it holds NUL characters.")
    return text, file


def encoded(text: str, file: TextFile) -> bytes:
    """In the file's encoding, or in UTF-8 if that lacks a letter."""
    try:
        return text.encode(file.encoding)
    except UnicodeEncodeError:
        return text.encode()


TEXT = DocumentFormat(
    name="text", extensions=(".txt", ".text"), read_document=_read, write_document=_write, passages=_passages
)


# Pasted segments, which are written out as text, one on each line


def pack(rows: Sequence[Row]) -> bytes:
    """What stands in for the original file."""
    return json.dumps([[row.source.to_wire(), row.target.to_wire(), row.state] for row in rows]).encode()


def _read_pasted(path: Path, _options: OpenOptions) -> Contents:
    return Contents(
        [
            Row(str(at), Segment.from_wire(source), Segment.from_wire(target), state)
            for at, (source, target, state) in enumerate(json.loads(path.read_bytes()))
        ]
    )


def _write_pasted(_original: Path, rows: Sequence[Row], _options: OpenOptions) -> bytes:
    lines = []
    for _, halves in groupby(rows, passage_name):
        texts = [(row.source if row.target.blank else row.target).native for row in halves]
        lines += [texts[0], *(gap_between(before, "") + text for before, text in pairwise(texts)), "\n"]
    return "".join(lines).encode()


def _pasted_passages(
    path: Path, options: OpenOptions, names: Collection[str]
) -> Iterator[tuple[str, Passage]]:
    rows = _read_pasted(path, options).rows
    return ((row.anchor, segment_passage(row.source)) for row in rows if row.anchor in names)


PASTED = DocumentFormat(
    name="pasted", read_document=_read_pasted, write_document=_write_pasted, passages=_pasted_passages
)
