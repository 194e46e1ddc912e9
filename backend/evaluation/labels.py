"""Scores under the names that a translator knows, in place of those that programs read."""

from collections.abc import Sequence
from dataclasses import replace

from backend.evaluation.repairers import COPY, Repairer, unaided
from backend.evaluation.scoring import Score
from backend.evaluation.testset import ALL, DIRECTIONS


def labelled(scores: Sequence[Score], repairers: Sequence[Repairer]) -> list[Score]:
    names = {COPY: "Raw match"}
    for one in repairers:
        names |= {one.name: one.title, unaided(one.name): unaided(one.title)}
    return [
        replace(
            score,
            system=names[score.system],
            slice=slice_label(score.slice),
            baseline=score.baseline and "the raw match",
        )
        for score in scores
    ]


def slice_label(name: str) -> str:
    """`period=2022,band=close` reads "2022, close matches"."""
    words = ", ".join(_words(*part.partition("=")[::2]) for part in name.split(",")) if name != ALL else name
    return words[0].upper() + words[1:]


def _words(key: str, value: str) -> str:
    known = {"band": f"{value} matches", "origlang": f"first written in {value}"}
    return DIRECTIONS[value] if key == "direction" else known.get(key, value or key)
