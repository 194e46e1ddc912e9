"""Plain text as a document: a row for each sentence."""

import codecs
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from tm_store.documents.contents import Contents, DocumentFormat, OpenOptions, Row
from tm_store.errors import BadFileError, NoUnitsError
from tm_store.formats.plaintext.wrapping import LINE_END, paragraph_spans, rewrap, unwrap
from tm_store.formats.prose import Anchor, check_row_count, is_translated, read_bytes
from tm_store.formats.textfile import TextFile, assume_windows
from tm_store.segment import Segment
from tm_store.segmentation import gap_between, sentence_spans


def _read(path: Path, options: OpenOptions) -> Contents:
    text, _ = _decode(path, read_bytes(path), options)
    language = options.pair.source if options.pair else None
    rows = []
    for paragraph, (offset, limit) in enumerate(paragraph_spans(text)):
        for start, end in sentence_spans(text[offset:limit], language):
            sentence = unwrap(text[offset + start : offset + end])
            if any(map(str.isalnum, sentence)):
                rows.append(Row(str(Anchor(paragraph, offset + start, offset + end)), Segment.of(sentence)))
                check_row_count(path, len(rows))
    if not rows:
        raise NoUnitsError(f"{path} has no text to translate.")
    return Contents(rows)


def _write(path: Path, rows: Sequence[Row], options: OpenOptions) -> bytes:
    original = read_bytes(path)
    if not any(map(is_translated, rows)):
        return original
    text, encoding = _decode(path, original, options)
    first_end = LINE_END.search(text)
    line_end = first_end[0] if first_end else "\n"
    pieces, done = [], 0
    for _, group in groupby(((Anchor.parse(row.anchor), row) for row in rows), lambda at: at[0].paragraph):
        sentences = list(group)
        if any(is_translated(row) for _, row in sentences):
            start, end = sentences[0][0].start, sentences[-1][0].end
            translation = rewrap(_join(text, sentences), text, start, end)
            pieces += [text[done:start], line_end.join(LINE_END.split(translation))]
            done = end
    translated = "".join([*pieces, text[done:]])
    try:
        return translated.encode(encoding)
    except UnicodeEncodeError:
        return translated.encode()


def _join(text: str, sentences: Sequence[tuple[Anchor, Row]]) -> str:
    """One paragraph, on one line."""
    pieces: list[str] = []
    done, after_translation = sentences[0][0].start, False
    for anchor, row in sentences:
        gap = unwrap(text[done : anchor.start])
        pieces.append(gap_between(pieces[-1], gap) if after_translation else gap)
        done, after_translation = anchor.end, is_translated(row)
        pieces.append(row.target.native if after_translation else row.source.text)
    return "".join(pieces)


def _decode(path: Path, original: bytes, options: OpenOptions) -> tuple[str, str]:
    """The text, with its byte-order mark if it has one, and the encoding that gives the same bytes again."""
    file = TextFile(path, options.encoding)
    if file.fall_back_to_windows() and options.pair:
        assume_windows(path, options.pair.source)
    text, encoding = "".join(file.chunks()), codecs.lookup(file.encoding).name.removesuffix("-sig")
    if "\0" in text:
        raise BadFileError(f"{path} is not plain text: it holds NUL characters.")
    if encoding in ("utf-16", "utf-32"):
        encoding += "-le" if original.startswith(codecs.BOM_LE) else "-be"
    marked = encoding.startswith("utf") and original.startswith("\ufeff".encode(encoding))
    return "\ufeff" * marked + text, encoding


TEXT = DocumentFormat("text", _read, _write)
