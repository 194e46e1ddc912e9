"""SubRip subtitles: a row for each cue's text. Numbers and timings keep their bytes."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from tm_store.errors import BadFileError
from tm_store.formats.base import Contents, DocumentFormat, OpenOptions, Row, check_row_count, is_translated
from tm_store.formats.text import decoded, encoded
from tm_store.text.segment import Segment

MAX_BYTES = 20_000_000

_TIME = r"\d{1,3}:\d\d?:\d\d?(?:[,.]\d{1,3})?"
_TIMING = re.compile(
    rf"(?:^|(?<=[\r\ufeff]))[ \t]*+({_TIME})[ \t]*+-->[ \t]*+({_TIME})[^\r\n]*+", re.MULTILINE
)
_LINE_END = re.compile(r"\r\n?|\n")
_POSITION = re.compile(r"\s*+(?:\{\\[^{}]*+\})*+")  # such as {\an8}


def _cues(text: str) -> Iterator[tuple[re.Match[str], int, int]]:
    """Each timing, with the start and the end of its text. Empty lines may be missing, or too many."""
    timings = [*_TIMING.finditer(text)]
    for timing, following in zip(timings, [*timings[1:], None], strict=False):
        body = text[timing.end() : following.start() if following else None].rstrip()
        last = body[max(body.rfind("\n"), body.rfind("\r")) + 1 :]
        if following and last.strip(" \t\ufeff").isdecimal():
            body = body.removesuffix(last).rstrip()
        lead = _POSITION.match(body)
        yield timing, timing.end() + (lead.end() if lead else 0), timing.end() + len(body)


def _read(path: Path, options: OpenOptions) -> Contents:
    text, file = decoded(path, options, MAX_BYTES)
    rows: list[Row] = []
    for number, (timing, start, end) in enumerate(_cues(text)):
        if any(map(str.isalpha, words := _LINE_END.sub("\n", text[start:end]))):
            rows.append(Row(str(number), Segment.of(words), note=f"{timing[1]} to {timing[2]}"))
            check_row_count(path, len(rows))
    if not rows:
        raise BadFileError(
            f"{path} has no subtitle: a line such as 00:00:01,000 --> 00:00:04,000, and then text."
        )
    return Contents(rows, encoding=file.detected)


def _write(path: Path, rows: Sequence[Row], options: OpenOptions) -> bytes:
    targets = {row.anchor: row.target.native for row in rows if is_translated(row)}
    if not targets:
        return path.read_bytes()
    text, file = decoded(path, options, MAX_BYTES)
    line_end, pieces, done = next(iter(_LINE_END.findall(text[:10_000])), "\n"), list[str](), 0
    for number, (_, start, end) in enumerate(_cues(text)):
        if target := targets.get(str(number)):
            # An empty line would end the cue, and a line like a timing would begin another.
            lines = (
                line.replace("-->", "→") if _TIMING.match(line) else line for line in _LINE_END.split(target)
            )
            pieces += text[done:start], line_end.join(filter(str.strip, lines))
            done = end
    return encoded("".join([*pieces, text[done:]]), file)


SRT = DocumentFormat(name="srt", extensions=(".srt",), read_document=_read, write_document=_write)
