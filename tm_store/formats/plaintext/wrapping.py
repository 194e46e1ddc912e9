"""Telling a line end that closes a paragraph from one that only wraps it, and wrapping a translation."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from tm_store.segmentation import UNSPACED, Span

LINE_END = re.compile(r"\r\n?|\n")

#: Nobody wraps prose narrower or wider than this, in columns.
_WIDTHS = range(40, 133)
_MAX_BLOCK = 10_000  # lines held at a time
_LINE = re.compile(r"[^\r\n\f\v\x85\u2028\u2029\x1a]+")
_MARKER = re.compile(r"[\s\ufeff]*+(?:(?:[-*+•–>]|#{1,6}|\d{1,2}(?:\.\d{1,2}){0,3}[.)]|\(?[a-z]\))\s+)?")
_CELL = re.compile(r"[^\t]+")
_SOFT_BREAK = re.compile(r"(?<![ \t])[ \t]*+(?:\r\n?|\n)[ \t]*+")
_CLOSED = re.compile(r"[.!?:;…。！？：؟।][\"'”’»)」』\s]{0,4}$")
# A word with the spaces before it. Chinese and Japanese break anywhere but before a closing mark.
_WORD = re.compile(f" *+(?:{UNSPACED.pattern}[、。，！？：；）」』]*|(?:(?!{UNSPACED.pattern})[^ ])+)")


def paragraph_spans(text: str) -> Iterator[Span]:
    """Each line, or run of wrapped lines, without its indent and bullet. A tab divides it, as in a table."""
    seen_wrapping = False
    for block in _blocks(text):
        runs = [(run, _is_wrapped([line[0] for line in run], seen_wrapping)) for run in _full_runs(block)]
        # In a long list of separate lines, a few look wrapped by chance.
        plausible = 2 * sum(len(run) for run, wrapped in runs if wrapped) >= len(block)
        seen_wrapping |= plausible
        for run, wrapped in runs:
            if wrapped and seen_wrapping:
                yield run[0].start() + len(_marker(run[0][0])), run[-1].end()
                continue
            for line in run:
                cells = _CELL.finditer(text, line.start() + len(_marker(line[0])), line.end())
                yield from (cell.span() for cell in cells)


def unwrap(text: str) -> str:
    def joint(found: re.Match[str]) -> str:
        beside = text[found.start() - 1 : found.start()] + text[found.end() : found.end() + 1]
        return "" if len(UNSPACED.findall(beside)) == 2 else " "

    return _SOFT_BREAK.sub(joint, text)


def rewrap(translation: str, text: str, start: int, end: int) -> str:
    """Give a translation the width and the indent of the paragraph `text[start:end]`, if that is wrapped."""
    first, *others = LINE_END.split(text[start:end])
    if not others:
        return translation
    column = _columns(LINE_END.split(text[max(start - _WIDTHS.stop, 0) : start])[-1])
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
            block and not LINE_END.fullmatch(text, block[-1].end(), line.start())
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
