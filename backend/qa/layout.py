"""Whether a target keeps its source's lines and tabs, and closes what it opens."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

_WRAPPED_CHARS = 50  # A line of this length that ends in mid-sentence was only wrapped.
_SENTENCE_ENDS = tuple(".:!?。：！？")
_LINE_BREAK = re.compile("\r\n?|[\n\u2028]")
_INNER_TABS = re.compile(r"\S *+\t")

_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_OPENERS = {closer: opener for opener, closer in _CLOSERS.items()}
# A Chinese target may open a bracket in one width and close it in the other.
_NARROW = str.maketrans("（）［］｛｝【】〔〕", "()[]{}[][]")
_BRACKET = re.compile(r"[()\[\]{}]")
# An interval that is open at one end, a smiley, and a bracket that is itself quoted.
_NO_BRACKET = re.compile(
    r"""[\[\](][-−+\d.,∞ ]{1,20}+(?<=[\d ,∞])(?:;[-−+\d.,∞ ]{1,20}+)?[\[\])]|(?<!\S)[:;]-?[()]"""
    r"""|["'«»“„‘]\s?[()\[\]{}]\s?["'«»“”’]"""
)
_LIST_LABEL = re.compile(r"(?<![\w(])(?:[^\W\d_]|[0-9]{1,3}[a-z]?|[ivxIVX]{2,5}|([a-z])\1|bis|ter)\Z")
# Hebrew's abbreviations have one inside the word.
_QUOTE = re.compile('[“”„‟«»「」『』＂]|"(?<![א-ת]"(?=[א-ת]))')
_INCHES = re.compile(r'[0-9]["”]')
_SINGLY_QUOTED = re.compile(r"(?<!\w)['‘‚][^'‘’]++['‘’](?!\w)")
_LONE_SINGLE = re.compile(r"(?<!\w)['‘’`]")  # A quotation may begin or end in another segment.
_UNCLOSED_SINGLE = re.compile(r"(?<![^\s(])['‘‚](?![st]\b|[0-9]0)[^\s'‘’][^'‘’]*+\Z")
_DIRECTION_OPENED, _DIRECTION_CLOSED = re.compile("[\u202a\u202b\u202d\u202e\u2066-\u2068]"), "\u202c\u2069"


def layout_faults(source: str, target: str) -> Iterator[str]:
    """Says that line breaks or tabs are lost or added. A paragraph may be wrapped anew."""
    old, new = (_LINE_BREAK.split(text.strip()) for text in (source, target))
    if _meant_breaks(old) >= len(new) or _meant_breaks(new) >= len(old):
        yield f"The source has {counted(len(old), 'line')}, but the target has {len(new)}."
    wanted, found = (len(_INNER_TABS.findall(text.strip())) for text in (source, target))
    if wanted != found:
        yield f"The source has {counted(wanted, 'tab')}, but the target has {found}."


def _meant_breaks(lines: list[str]) -> int:
    """How many of the breaks are there for their own sake, and not to wrap a paragraph or an indented one."""
    return sum(
        not (line and following)
        or line.endswith(_SENTENCE_ENDS)
        or (len(line) < _WRAPPED_CHARS and not following.startswith("  "))
        for line, following in pairwise(lines)
    )


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def pairing_faults(source: str, target: str) -> Iterator[str]:
    """Says which bracket or quotation mark is left alone. It may be, where the source leaves one alone."""
    if (alone := _lone_brackets(target)) and not _lone_brackets(source):
        bracket = next(iter(alone))
        does, lacks = ("opens", "close") if bracket in _CLOSERS else ("closes", "open")
        yield f"The target {does} a bracket, “{bracket}”, that it does not {lacks}."
    goes_on = len(_QUOTE.findall(source)) % 2 or _LONE_SINGLE.search(_SINGLY_QUOTED.sub("", source))
    if (_has_lone_quote(target) and not goes_on) or _loses_single_quote(source, target):
        yield "The target has a quotation mark without its partner."
    if _open_directions(target) > max(_open_directions(source), 0):
        yield "The target has an invisible change of direction that is not closed."


def _lone_brackets(text: str) -> Counter[str]:
    """Those with no partner, but for the one after a list's label, as in "a)"."""
    text = _NO_BRACKET.sub("", text.translate(_NARROW))
    alone: Counter[str] = Counter()
    for found in _BRACKET.finditer(text):
        bracket = found[0]
        if bracket in _OPENERS and alone[_OPENERS[bracket]]:
            alone[_OPENERS[bracket]] -= 1
        elif bracket != ")" or not _LIST_LABEL.search(text, max(found.start() - 6, 0), found.start()):
            alone[bracket] += 1
    return +alone


def _has_lone_quote(text: str) -> bool:
    """Languages differ in which mark opens, so they are only counted."""
    return len(_QUOTE.findall(text)) % 2 == 1 and not _INCHES.search(text)


def _loses_single_quote(source: str, target: str) -> bool:
    """A single mark is as often an apostrophe, so only one that opens a word, with none after it, counts."""
    quoted = _SINGLY_QUOTED.search(source) and not _SINGLY_QUOTED.search(target)
    return bool(quoted and _UNCLOSED_SINGLE.search(target))


def _open_directions(text: str) -> int:
    return len(_DIRECTION_OPENED.findall(text)) - sum(map(text.count, _DIRECTION_CLOSED))
