"""Which way a segment was first translated (Liao, Recht and Schmidt), and sets that mix the ways."""

from collections import Counter

from backend.testbed.testset import TestSet
from tm_store.errors import BadLanguageError
from tm_store.languages import base_language

DIRECTIONS = {
    "forward": "first written in the source language",
    "reverse": "first written in the target language",
    "third": "first written in a third language",
}


def plain_language(tag: str) -> str:
    try:
        return base_language(tag)
    except BadLanguageError:
        return tag


def direction(original: str, source: str, target: str) -> str:
    original, source, target = map(plain_language, (original, source, target))
    return "forward" if original == source else "reverse" if original == target else "third"


def mixture(test_set: TestSet) -> list[str]:
    """A warning, if the cases' `origlang` shows more than one direction."""
    originals = filter(None, (case.metadata.get("origlang") for case in test_set.cases))
    counts = Counter(direction(one, test_set.source_language, test_set.target_language) for one in originals)
    if len(counts) < 2:
        return []
    parts = ", ".join(f"{counts[way]:,} {words}" for way, words in DIRECTIONS.items() if counts[way])
    return [
        f"The test set mixes directions: {parts}. A source that is itself a translation scores differently, "
        "so the total depends on the mixture. A translator mostly meets text first written in the source "
        "language."
    ]
