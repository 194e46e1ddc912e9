"""The checks of a target against its source, for suggestions, the editor and `retouche check` alike."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from backend.qa.markup import Marked, placeholder_faults, tag_faults
from backend.qa.numbers import number_faults
from backend.schemas import Check
from tm_store.text.languages import Pair
from tm_store.text.literals import find_literals
from tm_store.text.tags import CODE_MARK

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
    """Wrong tags, placeholders and numbers. With `count_optional`, a plural form may say "one" for %d."""
    yield from (Fault("tags", message) for message in tag_faults(source, target))
    yield from (
        Fault("placeholders", message)
        for message in placeholder_faults(source, target, pair.target, count_optional)
    )
    # "1 file" may be "%d fichier", whose form serves 0 as well.
    counted = re.sub(r"\b1\b", "one", source.prose) if count_optional or source.message else source.prose
    yield from (Fault("numbers", message) for message in number_faults(counted, target.prose, pair))


def style_faults(source: Marked, target: Marked, pair: Pair) -> Iterator[Fault]:
    """Stray spaces, and a target that is still the source."""
    yield from (Fault("spacing", message) for message in _spacing_faults(source.prose, target.prose))
    if pair.base.source != pair.base.target and _looks_untranslated(source.prose, target.prose):
        yield Fault("untranslated", "The target is the same as the source.")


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
