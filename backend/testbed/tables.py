"""Scores laid out as tables and plots."""

from collections.abc import Sequence

from backend.testbed.figures import bars
from backend.testbed.report import Figure, Table
from backend.testbed.scoring import Score
from nat_core.evaluation.metrics import LABELS
from nat_core.evaluation.significance import LEVEL, MIN_SEGMENTS, RESAMPLES, Difference

HEADINGS = LABELS | {"unrelated": "Unrelated %", "better": "Better %", "worse": "Worse %", "rounds": "Rounds"}
_MAX_BARS = 120


def score_table(title: str, scores: Sequence[Score]) -> Table:
    """A row for each score, and a column for each figure that any of them has."""
    names = [name for name in HEADINGS if any(name in score.figures for score in scores)]
    columns = ["Slice", "System", "Segments", *(HEADINGS[name] for name in names)]
    baseline = next((score.baseline for score in scores if score.baseline), None)
    rows = []
    for score in scores:
        rows.append(
            [score.slice, score.system, f"{score.segments:,}", *(cell(score, name) for name in names)]
        )
        if baseline:
            rows[-1].append(_gain(score) if score.differences else "")
    if not baseline:
        return Table(title, columns, rows, labels=2)
    return Table(title, [*columns, "BLEU gain"], rows, labels=2, note=f"Gains are over {baseline}.")


def cell(score: Score, name: str) -> str:
    return f"{score.figures[name]:.{4 if name == 'comet' else 2}f}" if name in score.figures else "-"


def verdict(found: Difference) -> str:
    return f"{found.difference:+.2f} {found.verdict} (p={found.p:.3f})"


def _gain(score: Score) -> str:
    found = score.differences["bleu"]
    return (
        verdict(found)
        if score.segments >= MIN_SEGMENTS
        else f"{found.difference:+.2f} inconclusive (too few)"
    )


def score_plots(title: str, scores: Sequence[Score], metric: str = "bleu") -> list[Figure]:
    """One plot, or none if it would be empty or too crowded to read."""
    series: dict[str, dict[str, float]] = {}
    for score in scores:
        if metric in score.figures:
            series.setdefault(score.system, {})[score.slice] = score.figures[metric]
    return [bars(title, HEADINGS[metric], series)] if series and len(scores) <= _MAX_BARS else []


def method(scores: Sequence[Score]) -> list[str]:
    lines = [f"{LABELS[name]}: {signature}" for name, signature in scores[0].signatures.items()]
    if any(score.differences for score in scores):
        lines.append(
            f"Differences: paired bootstrap, {RESAMPLES:,} resamples, two-sided. One with p of {LEVEL} or "
            f"more, with 0 in its 95% interval, or on fewer than {MIN_SEGMENTS} segments, is inconclusive."
        )
    return lines
