import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from tests.tm_store.samples import seeded
from tm_store.search import index as index_module
from tm_store.search.index import FuzzyIndex

words = st.lists(st.sampled_from("abcde"), max_size=7)
keys = st.integers(0, 30)
operations = st.lists(st.tuples(keys, st.none() | words), min_size=10, max_size=50)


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
@given(
    operations,
    words.filter(bool),
    st.integers(1, 5),
    st.sampled_from([0, 0.2, 0.4, 0.75, 1]),
    st.frozensets(keys),
)
def test_every_search_between_inserts_and_deletes_equals_a_full_scan(steps, query, limit, minimum, exclude):
    with pytest.MonkeyPatch.context() as patch:
        # Small enough for these few segments to go through pruning, chunks and several shards.
        patch.setattr(index_module, "_FIRST_BLOCK", 1)
        patch.setattr(index_module, "_TOKENS_AT_ONCE", 32)
        patch.setattr(index_module, "_TINY_SHARD", 2)
        patch.setattr(index_module, "_SHARD_RATIO", 2)
        index, held = FuzzyIndex(), {}
        for key, tokens in steps:
            held.pop(key, None)
            if tokens is None:
                index.remove(key)
            else:
                index.add(key, tokens)
                held[key] = tokens
            if key % 3:  # so that changes also come several at a time
                continue
            assert index.search(query, limit, minimum, exclude) == scan(held, query, limit, minimum, exclude)
            assert len(index) == len(held)


def test_a_larger_memory_with_frequent_words_equals_a_full_scan(monkeypatch):
    monkeypatch.setattr(index_module, "_TOKENS_AT_ONCE", 5000)
    chance = random.Random(0)

    def sentence():
        return [f"w{int(chance.paretovariate(0.6))}" for _ in range(chance.randint(1, 15))]

    index, held = FuzzyIndex(), {key: sentence() for key in range(3000)}
    for key, tokens in held.items():
        index.add(key, tokens)
    index = FuzzyIndex.from_arrays(index.to_arrays())
    for minimum in (0, 0.4, 0.4, 0.6, 1) * 8:
        query = sentence()
        assert index.search(query, 3, minimum) == scan(held, query, 3, minimum)
        gone = chance.choice(list(held))
        index.remove(gone)
        del held[gone]


def test_a_similarity_exactly_at_the_minimum_is_kept():
    index = FuzzyIndex()
    index.add(1, list("abcdefghij"))
    assert index.search(list("axxxxxxxxx"), 1, 0.1) == [(1, 0.1)]


def test_an_empty_query_finds_nothing():
    index = FuzzyIndex()
    index.add(1, ["a"])
    assert index.search([], 3) == []


def test_words_and_queries_can_outnumber_what_one_or_two_bytes_count():
    index, held = FuzzyIndex(), {key: [f"{key}.{n}" for n in range(700)] for key in range(100)}
    for key, tokens in held.items():
        index.add(key, tokens)
    query = held[99][:400] + held[3][400:]
    assert index.search(query, 3, 0.4) == [(99, 4 / 7), (3, 3 / 7)]
