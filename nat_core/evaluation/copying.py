"""What a translation took from its match, and whether it improved on it."""

import re
from collections import Counter
from collections.abc import Sequence

from nat_core.evaluation.metrics import Statistics, measure, ratio
from nat_core.evaluation.scores import WORSE_BY

_TOKEN = re.compile(r"\w+|[^\w\s]")


def unrelated_rate(
    hypotheses: Sequence[str], references: Sequence[str], matches: Sequence[str]
) -> Statistics:
    """Of the match's tokens that the reference lacks, the percentage that the hypothesis has all the same."""
    parts = []
    for texts in zip(hypotheses, references, matches, strict=True):
        hypothesis, reference, match = (Counter(_TOKEN.findall(text)) for text in texts)
        unrelated = Counter({token: times for token, times in match.items() if token not in reference})
        parts.append(((unrelated & hypothesis).total(), unrelated.total()))
    return ratio(parts, 100)


def shares(
    chrf: Statistics, references: Sequence[str], matches: Sequence[str]
) -> tuple[Statistics, Statistics]:
    """Of the segments with a match, the percentages whose `chrf` is clearly over it, and clearly under."""
    raw = measure("chrf", matches, references)
    gains = [chrf.formula(own) - raw.formula(its) for own, its in zip(chrf.counts, raw.counts, strict=True)]
    cases = [(gain if match else 0.0, bool(match)) for gain, match in zip(gains, matches, strict=True)]
    return (
        ratio([(gain > WORSE_BY, counted) for gain, counted in cases], 100),
        ratio([(gain < -WORSE_BY, counted) for gain, counted in cases], 100),
    )
