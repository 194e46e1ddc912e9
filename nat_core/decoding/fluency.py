"""How well the model thinks that a whole sentence reads, as a translation of its row's source."""

from collections.abc import Sequence

from nat_core.decoding.runtime import Reading

# Each token of a pass has scores for the whole vocabulary, which take an eighth of a MB.
_PASS_TOKENS = 200


def most_fluent(reading: Reading, row: int, sentences: Sequence[list[int]]) -> int:
    """The place of the likeliest sentence; of equals, the first."""
    size = max(1, _PASS_TOKENS // (max(map(len, sentences)) + 1))
    passes = (sentences[at : at + size] for at in range(0, len(sentences), size))
    totals = [total for some in passes for total in _log_probabilities(reading, row, some)]
    return totals.index(max(totals))


def _log_probabilities(reading: Reading, row: int, sentences: Sequence[list[int]]) -> list[float]:
    end = reading.engine.vocabulary.end
    return [
        # A piece that the model may not write is in every candidate, and must not drown the rest.
        float(scores[range(len(ids) + 1), [*ids, end]].clamp(min=-25.0).sum())
        for ids, scores in zip(sentences, reading.forced(row, sentences), strict=True)
    ]
