"""Makes edits in a list of words, and sets the space at each seam."""

import unicodedata
from collections.abc import Iterable

from backend.repair.memory.proposals import Proposal
from tm_store.alignment.words import Words, is_code, space_of
from tm_store.text.tokens import is_unspaced

_OPENERS = "([{¿¡„‚（「『"
_JOINERS = "-/‐‑"
_QUOTES = "\"'“”‘’«»"


def edited(target: Words, proposals: Iterable[Proposal]) -> list[str]:
    """The target with the edits, which must not overlap. Words that meet no edit keep their exact text."""
    words: list[str] = []
    done = 0

    def extend(run: Words, like: str, seam: bool) -> None:
        if run:
            space = (
                space_of(target[0])
                if not words
                else _space(words, run[0], like)
                if seam
                else space_of(run[0])
            )
            words.extend((space + run[0].lstrip(), *run[1:]))

    for proposal in sorted(proposals, key=lambda p: (p.start, p.end)):
        extend(target[done : proposal.start], "", seam=done > 0 or bool(words))
        # A word in the place of another, such as one inside a tag, stands as that one did.
        same_place = proposal.start > done or not words
        like = target[proposal.start] if same_place and proposal.start < proposal.end else ""
        extend(proposal.words, like, seam=True)
        done = proposal.end
    extend(target[done:], "", seam=bool(words))
    return words


def _is_word(word: str) -> bool:
    return is_code(word) or unicodedata.category(word.lstrip()[:1] or " ")[0] in "LNM"


def _space(before: Words, word: str, like: str) -> str:
    """The space before `word`, which has the one that it had in its unit. It may replace the word `like`."""
    previous, own, body = before[-1], space_of(word), word.lstrip()
    left = previous.lstrip()
    if not left or not body:
        return own * (not body)
    if left in _OPENERS or (len(left) > 1 and left[-1] in "'’" and not is_code(left)):
        return ""
    if not _is_word(word):
        return own or " " * (body in _OPENERS and not is_unspaced(left[-1]) and left[-1].isalpha())
    if is_unspaced(left[-1]) and is_unspaced(body[0]):
        return ""
    if like and _is_word(like):
        return space_of(like)
    if is_code(left) or is_code(word) or is_unspaced(left[-1]) or is_unspaced(body[0]):
        return own
    opens = left in _QUOTES and (
        len(before) == 1 or bool(space_of(previous)) or before[-2].lstrip() in _OPENERS
    )
    if opens and left not in "«»":
        return ""
    if opens or (left in _JOINERS + "'’" and not space_of(previous) and len(before) > 1):
        return own if opens else ""
    return own or " "
