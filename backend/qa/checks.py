"""The checks of a target against its source, for suggestions, the editor and `retouche check` alike."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from backend.qa.addresses import address_faults
from backend.qa.figures import Figures
from backend.qa.layout import layout_faults, pairing_faults
from backend.qa.markup import Marked, placeholder_faults, tag_faults
from backend.qa.negation import negation_faults
from backend.qa.numbers import number_faults
from backend.qa.units import unit_faults
from backend.schemas import Check
from tm_store.text.languages import Pair
from tm_store.text.literals import find_literals
from tm_store.text.tags import CODE_MARK

_INVISIBLE = re.compile("[\xad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
_SPACES = " \u00a0\u202f\u2009"
_DOUBLE = re.compile(rf"(?<=\S)[{_SPACES}]{{2,}}+(?=\S)")
_LAID_OUT = re.compile(rf"[{_SPACES}]{{2}}|\t")
_BEFORE_A_STOP = re.compile(r"(?<=[^\W\d_]{2}) [,.](?=\s|$)")
# Some languages set these off with a space, even at the very start or end of part of a sentence.
_SPACED_OPENING = re.compile(rf"[{_SPACES}][:;!?%»]")
_SPACED_ENDING = re.compile(rf"«[{_SPACES}]")
_FULL_WIDTH_SIGN = re.compile("[\u3000-\u303f\uff01-\uff20]")
_PROSE_WORD = re.compile(r"(?<!\S)[^\W\d_]{2,}+(?=[,.;:!?]?(?!\S))")
_NOT_PROSE = re.compile(rf"[=|<>\[\]{{}}\\_$]|(?<!\S)--?\w|\w\(|^[\s{CODE_MARK}]*(?:git|sudo|pip|npm) ")
_MIN_PROSE_WORDS = 3


class Fault(NamedTuple):
    """What a check has found. It becomes a finding in a document, and a warning on a suggestion."""

    code: Check
    message: str


def content_faults(
    source: Marked, target: Marked, pair: Pair, count_optional: bool = False
) -> Iterator[Fault]:
    """All that is wrong but for spaces. With `count_optional`, a plural form may say "one" for %d."""
    old, new = visible(source.prose), visible(target.prose)
    # "1 file" may be "%d fichier", whose form serves 0 as well.
    counted = re.sub(r"\b1\b", "one", old) if count_optional or source.message else old
    wanted = Figures(counted, pair.source)
    found = Figures(new, pair.target, wanted)
    codes = [
        *_faults("tags", tag_faults(source, target)),
        *_faults("placeholders", placeholder_faults(source, target, pair.target, count_optional)),
    ]
    yield from codes
    yield from _faults("numbers", number_faults(wanted, found))
    yield from _faults("units", unit_faults(wanted, found))
    yield from _faults("negation", negation_faults(old, new, pair, may_add=bool(source.message)))
    yield from _faults("addresses", address_faults(old, new, pair.target))
    if not source.message:  # Its lines are its branches, of which a language may have more.
        yield from _faults("layout", layout_faults(old, new))
    if not codes:  # A broken code leaves its brackets in the text.
        yield from _faults("punctuation", pairing_faults(source.prose, target.prose))


def style_faults(source: Marked, target: Marked, pair: Pair) -> Iterator[Fault]:
    """Stray spaces, and a target that is still the source."""
    old, new = visible(source.prose), visible(target.prose)
    yield from _faults("spacing", _spacing_faults(old, new))
    if pair.base.source != pair.base.target and _looks_untranslated(old, new):
        yield Fault("untranslated", "The target is the same as the source.")


def visible(text: str) -> str:
    """The text without its direction marks and the like, which would hide a space or split a number."""
    return text if text.isascii() else _INVISIBLE.sub("", text)


def _faults(code: Check, messages: Iterator[str]) -> Iterator[Fault]:
    return (Fault(code, message) for message in messages)


def _spacing_faults(source: str, target: str) -> Iterator[str]:
    """Double spaces, and spaces before a stop or at either end. A table may be laid out anew."""
    if not _LAID_OUT.search(source) and (double := _DOUBLE.search(target)):
        yield f"The target has a double space after “{target[: double.start()].split()[-1][-30:]}”."
    if not re.search(r"\s[,.]|[,.]['\"`]", source) and (stop := _BEFORE_A_STOP.search(target)):
        yield f"The target has a space before “{stop[0][1]}”."
    for edge, strip, sign, excuse in (
        ("starts", str.lstrip, target[:1], _SPACED_OPENING.match(target)),
        ("ends", str.rstrip, target[-1:], _SPACED_ENDING.fullmatch(target[-2:])),
    ):
        wanted, found = (_edge(text, len(text) - len(strip(text)), edge) for text in (source, target))
        if (
            wanted == found
            or (excuse and not wanted)
            or (wanted == "a space" and _FULL_WIDTH_SIGN.match(sign))
        ):
            continue
        if wanted and found:
            yield f"The source {edge} with {wanted}, but the target with {found}."
        else:
            has, lacks = ("source", "target") if wanted else ("target", "source")
            yield f"The {has} {edge} with {wanted or found}, but the {lacks} does not."


def _edge(text: str, width: int, edge: str) -> str:
    space = text[:width] if edge == "starts" else text[len(text) - width :]
    return "a line break" if "\n" in space else "a space" if space else ""


def _looks_untranslated(source: str, target: str) -> bool:
    """Whether a run of plain words is unchanged. Names, commands and single words often rightly are."""
    if source.split() != target.split():
        return False
    ends = [0, *(end for literal in find_literals(source) for end in literal.span()), len(source)]
    source = CODE_MARK.join(source[start:end] for start, end in zip(ends[::2], ends[1::2], strict=True))
    words = _PROSE_WORD.findall(source)
    # A capital marks a name, except where it opens the sentence.
    plain = [word for at, word in enumerate(words) if not any(map(str.isupper, word if at else word[1:]))]
    return len(plain) >= _MIN_PROSE_WORDS and not _NOT_PROSE.search(source)
