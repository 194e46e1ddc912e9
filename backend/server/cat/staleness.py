"""Whether a repair may still say what its match did, which a reply of one string has no way to tell."""

import re

from backend.schemas import Suggestion
from tm_store.text.segment import Segment
from tm_store.text.tags import split_codes

# Warnings that a fresh translation would do no better on. Any other is a doubt about the meaning.
_OF_FORM = ("codes", "placeholder_order", "term", "coined")
_WORD_OR_SIGN = re.compile(r"\w+|[^\w\s.,;:!…。、，；：！]")


def doubts(repair: Suggestion) -> list[str]:
    return [each.message for each in repair.warnings if not (each.about_the_pair or each.code in _OF_FORM)]


def is_stale(repair: Suggestion, source: Segment, match_source: Segment) -> bool:
    """A match that was left as it stood is stale unless its source has the same words, warning or not."""
    return bool(doubts(repair)) or (repair.kind == "copied" and _words(source) != _words(match_source))


def _words(segment: Segment) -> list[str]:
    text = " ".join(part for part in split_codes(segment) if isinstance(part, str))
    return _WORD_OR_SIGN.findall(text.casefold())
