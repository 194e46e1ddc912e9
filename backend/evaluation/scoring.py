"""Scores outputs on the slices of a test set, and tests each against a baseline."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from backend.errors import UserError
from backend.evaluation.comet import measure_comet
from backend.evaluation.testset import Output, Slices, TestSet
from nat_core.evaluation.metrics import (
    LABELS,
    MIN_SEGMENTS,
    Counts,
    Difference,
    Statistics,
    compare,
    lengths,
    measure,
    ratio,
    resample,
    shares,
    unrelated_rate,
)

METRICS = ("bleu", "chrf", "ter")
MAX_TER_WORDS = 1000


@dataclass(frozen=True)
class Score:
    """One system on one slice."""

    system: str
    slice: str
    segments: int
    figures: Mapping[str, float]  # the metrics; with matches, unrelated, better and worse; rounds
    sys_len: int
    ref_len: int
    signatures: Mapping[str, str]
    baseline: str | None = None
    differences: Mapping[str, Difference] = field(default_factory=dict)  # from the baseline, by metric

    def to_wire(self) -> dict[str, Any]:
        wire = {"system": self.system, "slice": self.slice, "segments": self.segments}
        wire |= _rounded(self.figures) | {"sys_len": self.sys_len, "ref_len": self.ref_len}
        wire |= {"signature": self.signatures["bleu"], "signatures": dict(self.signatures)}
        if self.baseline is not None:
            tests = {metric: _rounded(asdict(found)) for metric, found in self.differences.items()}
            wire |= {"baseline": self.baseline, "significance": tests}
        return wire


class Scorer:
    """Measures each output once. Slices and comparisons then cost only sums."""

    def __init__(
        self, test_set: TestSet, outputs: Sequence[Output], metrics: Sequence[str] = METRICS
    ) -> None:
        """Measures `metrics`, and always BLEU and chrF."""
        for output in outputs:
            test_set.check(output)
        self._metrics = [*dict.fromkeys(["bleu", "chrf", *metrics])]
        if "ter" in metrics:
            _check_ter(test_set, outputs)
        self._statistics = {output.system: _measure(test_set, output, self._metrics) for output in outputs}
        self._resampled: dict[tuple[str, str, tuple[int, ...]], Counts] = {}

    def scores(self, slices: Slices, baseline: str | None = None) -> list[Score]:
        """Each system's score on each slice. The others are tested against `baseline`, if one is named."""
        return [
            self.score(system, name, positions, None if system == baseline else baseline)
            for name, positions in slices.items()
            for system in self._statistics
            if positions
        ]

    def score(self, system: str, name: str, positions: Sequence[int], baseline: str | None = None) -> Score:
        parts = {metric: whole.of(positions) for metric, whole in self._statistics[system].items()}
        # A share of nothing is left out: a slice with no matches has no unrelated tokens to copy.
        figures = {m: p.score for m, p in parts.items() if m in self._metrics or p.counts[:, 1].any()}
        return Score(
            system,
            name,
            len(positions),
            figures,
            *lengths(parts["bleu"]),
            {metric: parts[metric].signature for metric in self._metrics},
            baseline,
            {m: self.difference(system, baseline, m, positions) for m in self._metrics} if baseline else {},
        )

    def difference(self, system: str, baseline: str, metric: str, positions: Sequence[int]) -> Difference:
        sides = {name: self._statistics[name][metric].of(positions) for name in (system, baseline)}
        keys = {name: (name, metric, tuple(positions)) for name in sides}
        for name, key in keys.items():
            if key not in self._resampled:
                self._resampled[key] = resample(sides[name])
        gaps = self._resampled[keys[system]] - self._resampled[keys[baseline]]
        return compare(sides[system], sides[baseline], gaps)


def _measure(test_set: TestSet, output: Output, metrics: Sequence[str]) -> dict[str, Statistics]:
    references = [case.reference for case in test_set.cases]
    found = {
        name: measure_comet(test_set, output)
        if name == "comet"
        else measure(name, output.texts, references, test_set.target_language)
        for name in metrics
    }
    matches = [case.match or "" for case in test_set.cases]
    if any(matches):
        found["unrelated"] = unrelated_rate(output.texts, references, matches)
        found["better"], found["worse"] = shares(found["chrf"], references, matches)
    if output.rounds is not None:
        found["rounds"] = ratio([(rounds, 1) for rounds in output.rounds])
    return found


def _check_ter(test_set: TestSet, outputs: Sequence[Output]) -> None:
    """Refuses a text that has lost its line breaks, on which TER's search would take hours."""
    for texts in ([case.reference for case in test_set.cases], *(output.texts for output in outputs)):
        for number, text in enumerate(texts, 1):
            if len(text.split()) > MAX_TER_WORDS:
                raise UserError(
                    "segment_too_long",
                    f"Segment {number:,} has over {MAX_TER_WORDS:,} words, which is too long for TER. "
                    "Put one sentence on each line, or leave TER out with --metric bleu.",
                )


def _rounded(figures: Mapping[str, Any]) -> dict[str, Any]:
    return {name: round(value, 4) if isinstance(value, float) else value for name, value in figures.items()}


# Scores in plain words.


def comparison(score: Score) -> str:
    """A sentence that compares a system with its baseline, by every metric."""
    parts = (
        f"{LABELS[name]} {found.difference:+.{4 if name == 'comet' else 2}f}, {found.verdict}"
        for name, found in score.differences.items()
    )
    return f"{score.system} against {score.baseline}: {'; '.join(parts)}."


def verdict(score: Score) -> str:
    """Better or worse only if BLEU and chrF both say so, as when a trained model is judged."""
    bleu, chrf = (score.differences[name].verdict for name in ("bleu", "chrf"))
    return bleu if bleu == chrf else "inconclusive"


def gain(repair: Score, raw: Score, subject: str) -> list[str]:
    """What `subject` gains over the raw match, on segments that all have one."""
    headline = {
        "better": f"{subject} helps on this memory.",
        "worse": f"{subject} does worse than the raw match on this memory.",
        "inconclusive": f"Whether {subject[0].lower()}{subject[1:]} helps on this memory is inconclusive: "
        + (
            f"it takes at least {MIN_SEGMENTS} segments to tell."
            if repair.segments < MIN_SEGMENTS
            else "BLEU and chrF do not both show a difference that is more than chance."
        ),
    }[verdict(repair)]
    new, old, bleu = repair.figures, raw.figures, repair.differences["bleu"]
    sure = repair.segments >= MIN_SEGMENTS
    interval = f" (the gain lies between {bleu.low:+.1f} and {bleu.high:+.1f}, 95% sure)" if sure else ""
    edits = (
        f" It leaves {new['ter']:.0f} edits to make in every 100 words, where the raw match leaves "
        f"{old['ter']:.0f}."
        if "ter" in new
        else ""
    )
    return [
        headline,
        f"On {counted(repair.segments, 'segment')} with a fuzzy match, BLEU goes from {old['bleu']:.1f} to "
        f"{new['bleu']:.1f}{interval}.{edits} Of these matches, it makes {new.get('better', 0):.0f}% clearly "
        f"better and {new.get('worse', 0):.0f}% clearly worse.",
    ]


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
