"""Dividing text into lines and sentences, and putting translated sentences side by side again.

sentencex proposes the ends of sentences, and each language's `FullStops` correct it. The rules may change
freely: a stored row records where it lies in its file, and no writer cuts a file again.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise

import sentencex
from babel import localedata
from babel.dates import get_month_names

from tm_store.text.full_stops import COMMON
from tm_store.text.language_records import Language
from tm_store.text.languages import primary_subtag
from tm_store.text.literals import hide_literals
from tm_store.text.tags import CODE_MARK

Span = tuple[int, int]

#: sentencex is quadratic in Chinese, so it sees this much at a time. It is also the longest sentence.
WINDOW_CHARS = 2_000

#: Chinese and Japanese letters and punctuation, which take no space on either side.
UNSPACED = re.compile("[\u3000-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uff9f\U00020000-\U0003ffff]")
_UNSPACED_END = re.compile(f"{UNSPACED.pattern}[”’]?$")
#: A pattern for what is typed before an item of a list, and is no part of its sentence.
ITEM_MARKER = r"(?:[-*•–]|\d{1,2}(?:\.\d{1,2}){0,3}[.)]|\(?[a-z]\))"
_JAPANESE_QUOTATIVE = re.compile("[」』）](?:と|って|[をがはのに])")
# What follows an end that is beyond doubt: white space and then no number, except in Chinese and Japanese.
_SURE_END = re.compile(
    rf"(?:(?<=[.!?…])|(?<=[.!?…][\"”»)])){CODE_MARK}?(?P<gap>[ \t]+)(?=[^\sa-zß-ÿ0-9»])"
    r"|(?:(?<=[。！？])|(?<=[。！？][」』”）]))(?P<no_gap>)(?=\S)"
)
# A full stop after these may belong to an initial, a title, an abbreviation or an ordinal.
_SHORT_FORM = re.compile(r"\b(?:[^\W\d]|[A-Z][a-z]{1,2}|[IVX]+|\d{1,3}|ex)\.$")
_NUMBERED = re.compile(r"\s*+\d{1,2}\.\s++(\w+)")
_LINE = re.compile(r"\S(?:[^\n]*\S)?")
_LINE_BREAK = re.compile(r"([\r\n]+)")
#: A pattern for the names of the elements of HTML that no sentence runs into or out of.
HTML_BLOCKS = (
    "address|article|aside|blockquote|body|caption|d[dlt]|details|div|fieldset|figcaption|figure|footer|form|"
    "h[1-6r]|head|header|html|legend|li|main|nav|[ou]l|option|p|pre|section|summary|t[dhr]|table|tbody|tfoot|"
    "thead|title"
)
_HTML_BREAK = re.compile(rf"([\r\n]+|</?(?:br|{HTML_BLOCKS})\b[^<>]*+>)", re.IGNORECASE)


def sentence_spans(
    text: str, language: str | None, abbreviations: frozenset[str] = frozenset()
) -> list[Span]:
    """Where each sentence starts and ends. Only white space lies outside them, and a line end is a space.

    None ends in or after one of the user's own `abbreviations`.
    """
    flat = re.sub(r"\s", " ", text)
    cuts = [0, *_rules(primary_subtag(language or "en"), abbreviations).cuts(flat), len(flat)]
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
    rules = _rules(primary_subtag(language), frozenset())
    lines = [*_LINE.finditer(text)]
    gaps = [(line.end(), following.start()) for line, following in pairwise(lines)]
    for line in lines:
        ends = {line.start() + end for _, end in sentence_spans(line[0], language)}
        for sure in _SURE_END.finditer(text, line.start(), line.end()):
            start, end = sure.span(sure.lastgroup or 0)
            # sentencex misses ends in a quotation, and the model may then drop a sentence.
            before = text[max(line.start(), start - 12) : start].removesuffix(CODE_MARK)
            plain = sure["gap"] and not (_SHORT_FORM.search(before) or rules.goes_on(text, sure.start()))
            if plain or ends & {sure.start(), start}:
                gaps.append((start, end))
    return sorted(gaps)


def opens_with_ordinal(text: str, language: str | None) -> bool:
    """Whether what looks like an item's number belongs to the sentence, as in "3. Oktober"."""
    found = _NUMBERED.match(text)
    return found is not None and found[1].lower() in _ranked(primary_subtag(language or "en"))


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


@lru_cache(maxsize=64)
def _ranked(language: str) -> frozenset[str]:
    stops = Language.of(language).full_stops
    if not (stops.ordinals and localedata.exists(language)):
        return frozenset()
    months = get_month_names(locale=language).values()
    return frozenset(name.lower() for name in (*months, *stops.ranked.split()))


# Whether a sentence ends at a mark.


_REACH = 60  # characters that are read on either side of it
_CLOSERS = "\"'”’“»«)]」』）"
# Ends that sentencex passes over: after a word on its list, such as "me", after a citation that is set in
# superscript digits, and before a digit in Chinese and Japanese.
_PASSED_OVER = re.compile(
    r"(?<=\w)(?P<stop>\.) +(?=\S)"
    r"|(?<=[^\W\d][.!?])[⁰¹²³⁴-⁹][⁰¹²³⁴-⁹,˒⁻–-]{0,20}+ +"
    r"|[。！？][」』”）]?+ *+(?=\d)"
)
_QUOTED = re.compile(r'"[^"]*+"|“[^“”]*+”|„[^„“”]*+[“”]|«[^«»]*+»|「[^「」]*+」|\([^()]*+\)|（[^（）]*+）')
_LABEL = re.compile(r"\W*(?:(?:[^\W\d]\.)?[\d.]+|[^\W\d]|[IVX]+|\d+ (?:bis|ter|quater))\.")
_CITATION = re.compile(r"(?:\[[\d, –-]+\])+$")
# An abbreviation is what follows a space, a bracket, a slash or an elided article.
_WORD_START = re.compile(r".*[\s(\[/'’\"“„«‘\ufffc]|", re.DOTALL)
_INITIAL = re.compile(r"[^\W\d]\.")
_LETTERS = re.compile(r"(?<![\w.])(?:[^\W\d]\.[ -]?)+[^\W\d]\.$")
_ORDINAL = re.compile(r"(?<![\w.,:/–-])(?:\d{1,2}\.[/–-])?(?:\d{1,3}|[IVX]{1,5})\.$")
_MEASURE = re.compile(r"\d\s(?:[Mm]in|sec|[ckm]?m|[km]?g|m?l|[hs]|ft|lbs?|oz|[скм]?м|кг|мин|сек)\.$")
_NUMBER = re.compile(
    rf"[(\[§#<>≤≥±~+−$€£-]? ?[\d{CODE_MARK}]|\(\w{{1,4}}\)|[IVXLC]{{2,}}\b|[A-Z]{{1,3}}[ .-]?\d"
)
_PARTICLE = re.compile(r"\w\w [A-ZÀ-Þ]")


def _forms(*lists: str) -> frozenset[str]:
    return _spellings(word for words in lists for word in words.split())


def _spellings(words: Iterable[str]) -> frozenset[str]:
    """With the capitals of a sentence's start and of a heading. A capital alone is an initial, though."""
    return frozenset(
        form
        for word in words
        for form in (
            (word,) if _INITIAL.fullmatch(word) else (word, word[0].upper() + word[1:], word.upper())
        )
    )


class _Rules:
    """A sentence cut in two cannot be translated, while two that stay together can: so doubt joins them."""

    def __init__(self, language: str, abbreviations: frozenset[str]) -> None:
        self._language, stops = language, Language.of(language).full_stops
        self._own = _spellings("".join(each.split()) for each in abbreviations)
        self._leading = _forms(COMMON.leading, stops.leading)
        self._numbering = _forms(COMMON.numbering, stops.numbering)
        self._trailing = _forms(COMMON.trailing, stops.trailing)
        self._ordinals, self._capitalises_nouns = stops.ordinals, Language.of(language).capitalises_nouns
        labels = "|".join(f"{COMMON.labels} {stops.labels}".split())
        self._label = re.compile(rf"\b(?i:{labels})\w{{0,2}}\s(?:[^\W_]|\d{{2,3}}|[IVX]+)\.$")
        self._opener = re.compile(rf"[¿¡]|(?:{'|'.join(stops.openers.split()) or '(?!)'})(?![\w.-])")

    def cuts(self, text: str) -> Iterator[int]:
        start = 0
        while True:
            window = text[start : start + WINDOW_CHARS]
            last = 0
            proposed = sentencex.get_sentence_boundaries(self._language, window)
            for cut in sorted({*(each["start_index"] for each in proposed), *self._passed_over(window)}):
                if cut > last and self._is_boundary(window, last, cut):
                    yield start + cut
                    last = cut
            if start + WINDOW_CHARS >= len(text):
                return
            if not last:
                last = window.rfind(" ") + 1 or WINDOW_CHARS
                yield start + last
            start += last

    def goes_on(self, text: str, end: int) -> bool:
        """Whether the full stop before `end` is only that of an abbreviation, an initial or an ordinal."""
        before, after = text[max(end - _REACH, 0) : end], text[end : end + _REACH].lstrip()
        if not before.endswith("."):
            return False
        word, letters = _last_word(before), _LETTERS.search(before)
        if self._own and self._is_own(before, after):
            return True
        if self._closes_a_value(before, after):
            return False
        if (letters[0].replace(" ", "") if letters else word) in self._leading:  # "z. B." is one.
            return True
        if word in self._numbering and (
            _NUMBER.match(after)
            or ((following := after.partition(" ")[0]) in self._numbering and following[0].isupper())
            or (word[0].isupper() and re.match(r"[A-Z]\b", after))
        ):
            return True
        opens = self._opener.match(after)
        if _INITIAL.fullmatch(word) and (word.isupper() or _INITIAL.match(after)):
            return not opens or bool(not self._capitalises_nouns and _PARTICLE.match(after))
        if self._ordinals and (ordinal := _ORDINAL.search(before)):
            counted = _last_word(before[: ordinal.start()].rstrip()) in self._numbering
            return not (opens or (counted and after[:1].isalpha()))
        return bool(letters or word in self._trailing) and not opens

    def _closes_a_value(self, before: str, after: str) -> bool:
        """Whether a sentence follows a measure, "5 min.", or a label, "Annex B."."""
        if not after[:1].isupper() or _INITIAL.match(after):
            return False
        if _MEASURE.search(before):
            return not self._capitalises_nouns or bool(self._opener.match(after))  # "5 Min. Pause"
        return bool(self._label.search(before))

    def _is_own(self, before: str, after: str) -> bool:
        """One may have several words, and this stop may be that of any of them."""
        words, rest = before.split()[-4:], after.split()[:3]
        heads = (_last_word(words[at]) + "".join(words[at + 1 :]) for at in range(len(words)))
        tails = ["".join(rest[:count]).rstrip(f",;:{_CLOSERS}") for count in range(len(rest) + 1)]
        return any(head + tail in self._own for head in heads for tail in tails)

    def _passed_over(self, text: str) -> Iterator[int]:
        """As in sentencex, none lies in a quotation or in brackets."""
        unquoted = _QUOTED.sub(lambda quoted: quoted[0][-2:].rjust(len(quoted[0]), "_"), text)
        for found in _PASSED_OVER.finditer(unquoted):
            stop, cut = found.start() + 1, found.end()
            before, after = text[max(stop - _REACH, 0) : stop], text[cut : cut + _REACH]
            if not found["stop"] or self._opener.match(after) or self._closes_a_value(before, after):
                yield cut

    def _is_boundary(self, text: str, start: int, cut: int) -> bool:
        before, following = text[start:cut].rstrip(), text[cut:].lstrip()[:1]
        end = start + len(before)
        last = _CITATION.sub("", before[-_REACH:]).rstrip(f"{_CLOSERS} ")[-1:]
        return not (
            not before
            or (following.islower() and following.title() != following)  # Georgian has no capitals.
            or following in ",;:)]"
            or (
                (last.isalpha() or last.isdecimal()) and following != "•"
            )  # sentencex takes "(1)" for a list.
            or (before.endswith(".") and text[end] not in f" {CODE_MARK}" and not UNSPACED.match(following))
            or (len(before) < 12 and _LABEL.fullmatch(before))
            or _JAPANESE_QUOTATIVE.match(text, cut - 1)
            or self.goes_on(text, end)
        )


_rules = lru_cache(maxsize=64)(_Rules)


def _last_word(text: str) -> str:
    return _WORD_START.sub("", text, count=1)
