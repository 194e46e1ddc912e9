"""Checks on a target's plain text: its spaces, and whether it was translated at all."""

import re
from collections.abc import Iterator

from backend.repair.codes import CODE_MARK
from backend.repair.literals import find_literals

_SPACES = " \u00a0\u202f\u2009"
_DOUBLE = re.compile(rf"(?<=\S)[{_SPACES}]{{2,}}+(?=\S)")
_LAID_OUT = re.compile(rf"[{_SPACES}]{{2}}|\t")
_BEFORE_A_STOP = re.compile(r"(?<=[^\W\d_]{2}) [,.](?=\s|$)")
# French sets these off with a space, even at the very start or end of a segment that is part of a sentence.
_FRENCH_OPENING = re.compile(rf"[{_SPACES}][:;!?%»]")
_FRENCH_ENDING = re.compile(rf"«[{_SPACES}]")
_FULL_WIDTH_SIGN = re.compile("[\u3000-\u303f\uff01-\uff20]")
_PROSE_WORD = re.compile(r"(?<!\S)[^\W\d_]{2,}+(?=[,.;:!?]?(?!\S))")
_NOT_PROSE = re.compile(rf"[=|<>\[\]{{}}\\_$]|(?<!\S)--?\w|\w\(|^[\s{CODE_MARK}]*(?:git|sudo|pip|npm) ")
_MIN_PROSE_WORDS = 3


def spacing_faults(source: str, target: str) -> Iterator[str]:
    """A source that is laid out with spaces, as a table or a usage line is, may be laid out anew."""
    if not _LAID_OUT.search(source) and (double := _DOUBLE.search(target)):
        yield f"The target has a double space after “{target[: double.start()].split()[-1][-30:]}”."
    if not re.search(r"\s[,.]|[,.]['\"`]", source) and (stop := _BEFORE_A_STOP.search(target)):
        yield f"The target has a space before “{stop[0][1]}”."
    for edge, strip, sign, excuse in (
        ("starts", str.lstrip, target[:1], _FRENCH_OPENING.match(target)),
        ("ends", str.rstrip, target[-1:], _FRENCH_ENDING.fullmatch(target[-2:])),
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


def looks_untranslated(source: str, target: str) -> bool:
    """Names, commands and single words are often the same in two languages. A run of plain words is not."""
    if source.split() != target.split():
        return False
    ends = [0, *(end for literal in find_literals(source) for end in literal.span()), len(source)]
    source = CODE_MARK.join(source[start:end] for start, end in zip(ends[::2], ends[1::2], strict=True))
    words = _PROSE_WORD.findall(source)
    # A capital marks a name, except where it opens the sentence.
    plain = [word for at, word in enumerate(words) if not any(map(str.isupper, word if at else word[1:]))]
    return len(plain) >= _MIN_PROSE_WORDS and not _NOT_PROSE.search(source)
