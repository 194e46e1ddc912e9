"""Dividing text into lines and sentences, and putting translated sentences side by side again.

`sentence_spans` decides where a sentence ends. A stored document is cut again when it is exported, so a
change to its rules must leave the cuts of those documents as they were.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

import sentencex

from tm_store.text.languages import primary_subtag
from tm_store.text.literals import hide_literals
from tm_store.text.tags import CODE_MARK

Span = tuple[int, int]

#: sentencex is quadratic in Chinese, so it sees this much at a time. It is also the longest sentence.
WINDOW_CHARS = 2_000

#: Chinese and Japanese letters and punctuation, which take no space on either side.
UNSPACED = re.compile("[\u3000-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uff9f\U00020000-\U0003ffff]")
_UNSPACED_END = re.compile(f"{UNSPACED.pattern}[”’]?$")
# What sentencex takes for a whole sentence, or for the end of one: "1.", "M." and the shorthand of manuals.
_LABEL = re.compile(r"\W*(?:[\d.]+|[^\W\d]|[IVX]+)\.")
_BEFORE_NUMBER = re.compile(r"\b(?:approx|ca|chap|env|incl|max|min|nr|pos|réf|ref|sect|tab|tel)\.$", re.I)
_JAPANESE_QUOTATIVE = re.compile("[」』）](?:と|って|[をがはのに])")
# What follows an end that is beyond doubt: white space and then no number, except in Chinese and Japanese.
_SURE_END = re.compile(
    rf"(?:(?<=[.!?…])|(?<=[.!?…][\"”»)])){CODE_MARK}?(?P<gap>[ \t]+)(?=[^\sa-zß-ÿ0-9»])"
    r"|(?:(?<=[。！？])|(?<=[。！？][」』”）]))(?P<no_gap>)(?=\S)"
)
# A full stop after these may belong to an initial, a title, an abbreviation or an ordinal.
_SHORT_FORM = re.compile(r"\b(?:[^\W\d]|[A-Z][a-z]{1,2}|[IVX]+|\d{1,3}|vs|cf|ex|bzw)\.$")
_LINE = re.compile(r"\S(?:[^\n]*\S)?")
_LINE_BREAK = re.compile(r"([\r\n]+)")
_BLOCKS = "blockquote|body|br|d[dlt]|div|h[1-6]|hr|html|li|[ou]l|p|t[dhr]|table|tbody|thead"
_HTML_BREAK = re.compile(rf"([\r\n]+|</?(?:{_BLOCKS})\b[^<>]*+>)", re.IGNORECASE)


def sentence_spans(text: str, language: str | None) -> list[Span]:
    """Where each sentence starts and ends. Only white space lies outside them, and a line end is a space."""
    flat = re.sub(r"\s", " ", text)
    cuts = [0, *_cuts(flat, primary_subtag(language or "en")), len(flat)]
    spans = []
    for start, end in pairwise(cuts):
        piece = flat[start:end]
        if words := piece.strip():
            first = end - len(piece.lstrip())
            spans.append((first, first + len(words)))
    return spans


def sentence_gaps(text: str, language: str) -> list[Span]:
    """The white space between the lines and sentences of a segment, whose codes are each a `CODE_MARK`.

    A segment may be a program's message, so only sure ends count: none in a literal or in `java.util.Map`.
    """
    # sentencex takes a backtick for a quotation mark, and never cuts inside a quotation.
    text = hide_literals(text, CODE_MARK).replace("`", "_")
    lines = [*_LINE.finditer(text)]
    gaps = [(line.end(), following.start()) for line, following in pairwise(lines)]
    for line in lines:
        ends = {line.start() + end for _, end in sentence_spans(line[0], language)}
        for sure in _SURE_END.finditer(text, line.start(), line.end()):
            start, end = sure.span(sure.lastgroup or 0)
            # sentencex misses ends in a quotation, or after "me", and the model may then drop a sentence.
            before = text[max(line.start(), start - 12) : start].removesuffix(CODE_MARK)
            if ends & {sure.start(), start} or (sure["gap"] and not _SHORT_FORM.search(before)):
                gaps.append((start, end))
    return sorted(gaps)


def split_lines(text: str, is_html: bool) -> list[str]:
    """Lines, with what parts them at the odd places: line breaks, and in HTML the tags of blocks."""
    return (_HTML_BREAK if is_html else _LINE_BREAK).split(text)


def gap_between(before: str, gap: str) -> str:
    """What follows the translated sentence `before`, where `gap` followed its source."""
    if gap.strip(" \u3000"):
        return gap
    if _UNSPACED_END.search(before[-2:]):
        return gap.replace(" ", "")
    return gap.replace("\u3000", " ") or ("" if before[-1:].isspace() else " ")


def _cuts(text: str, language: str) -> Iterator[int]:
    start = 0
    while True:
        window = text[start : start + WINDOW_CHARS]
        last = 0
        for sentence in sentencex.get_sentence_boundaries(language, window):
            cut = sentence["start_index"]
            if cut > last and _is_boundary(window, last, cut):
                yield start + cut
                last = cut
        if start + WINDOW_CHARS >= len(text):
            return
        if not last:
            last = window.rfind(" ") + 1 or WINDOW_CHARS
            yield start + last
        start += last


def _is_boundary(text: str, start: int, cut: int) -> bool:
    """A sentence cut in two cannot be translated, while two that stay together can: so doubt joins them."""
    before, following = text[start:cut].strip(), text[cut:].lstrip()[:1]
    return not (
        (following.islower() and following.title() != following)  # Georgian has no capitals to begin with.
        or (len(before) < 12 and _LABEL.fullmatch(before))
        or (following.isdigit() and _BEFORE_NUMBER.search(before[-8:]))
        or _JAPANESE_QUOTATIVE.match(text, cut - 1)
    )
