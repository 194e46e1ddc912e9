"""The shortest way from a draft to the reference by deleting and inserting: what the heads are taught."""

from collections.abc import Sequence

from rapidfuzz.distance import Indel


def alignment(draft: Sequence[int], reference: Sequence[int]) -> list[int | None]:
    """For each token of the draft, its place in the reference, or None if it must go."""
    places: list[int | None] = [None] * len(draft)
    for block in Indel.opcodes(draft, reference).as_matching_blocks():
        places[block.a : block.a + block.size] = range(block.b, block.b + block.size)
    return places


def gap_sizes(kept: Sequence[int], reference_length: int) -> list[int]:
    """How many tokens are missing before each kept place of the reference, and after the last."""
    return [right - left - 1 for left, right in zip([-1, *kept], [*kept, reference_length], strict=True)]
