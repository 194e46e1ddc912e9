import random
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from tests.tm_store.samples import seeded
from tm_store import index as index_module
from tm_store.index import FuzzyIndex

words = st.lists(st.sampled_from("abcde"), min_size=1, max_size=7)
keys = st.integers(0, 30)
operations = st.lists(st.tuples(keys, st.none() | words), min_size=10, max_size=80)


def scan(held, query, limit, minimum, exclude=()):
    """What the index must return. `held` is in order of age."""
    hits = []
    for key, tokens in reversed(held.items()):
        longer = max(len(query), len(tokens))
        value = (longer - Levenshtein.distance(query, tokens)) / longer
        if value >= minimum and key not in exclude:
            hits.append((key, value))
    return sorted(hits, key=lambda hit: -hit[1])[:limit]


@seeded
@given(operations, words, st.integers(1, 5), st.sampled_from([0, 0.2, 0.4, 0.75, 1]), st.frozensets(keys))
def test_every_search_between_inserts_and_deletes_equals_a_full_scan(steps, query, limit, minimum, exclude):
    with pytest.MonkeyPatch.context() as patch:
        # Small enough for these few segments to go through pruning and compaction.
        patch.setattr(index_module, "_FIRST_BLOCK", 1)
        patch.setattr(index_module, "_SLOTS_WORTH_COMPACTING", 4)
        index, held = FuzzyIndex(), {}
        for key, tokens in steps:
            held.pop(key, None)
            if tokens is None:
                index.remove(key)
            else:
                index.add(key, tokens)
                held[key] = tokens
            assert index.search(query, limit, minimum, exclude) == scan(held, query, limit, minimum, exclude)
            assert len(index) == len(held)


def test_a_larger_memory_with_frequent_words_equals_a_full_scan():
    chance = random.Random(0)

    def sentence():
        return [f"w{int(chance.paretovariate(0.6))}" for _ in range(chance.randint(1, 15))]

    index, held = FuzzyIndex(), {key: sentence() for key in range(2000)}
    for key, tokens in held.items():
        index.add(key, tokens)
    for query in (sentence() for _ in range(25)):
        assert index.search(query, 3, 0.4) == scan(held, query, 3, 0.4)


def test_a_similarity_exactly_at_the_minimum_is_kept():
    index = FuzzyIndex()
    index.add(1, list("abcdefghij"))
    assert index.search(list("axxxxxxxxx"), 1, 0.1) == [(1, 0.1)]


def test_an_empty_query_finds_nothing():
    index = FuzzyIndex()
    index.add(1, ["a"])
    assert index.search([], 3) == []


def test_there_can_be_more_words_than_unicode_has_characters():
    class Crowded(dict):
        def __len__(self):
            return super().__len__() + sys.maxunicode - 2

    index = FuzzyIndex()
    index._symbols = Crowded()
    index.add(1, ["a", "b"])
    index.add(2, ["a", "b", "c", "d"])
    assert index.search(["a", "b"], 2) == [(1, 1), (2, 0.5)]
    assert index.search(["a", "b", "c", "d"], 2) == [(2, 1), (1, 0.5)]
