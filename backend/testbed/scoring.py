"""Scores outputs on the slices of a test set, and tests each against a baseline."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from backend.errors import UserError
from backend.testbed.comet import measure_comet
from backend.testbed.testset import Output, Slices, TestSet
from nat_core.evaluation.copying import shares, unrelated_rate
from nat_core.evaluation.metrics import Counts, Statistics, lengths, measure, ratio
from nat_core.evaluation.significance import Difference, compare, resample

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
        """BLEU and chrF are always measured."""
        for output in outputs:
            test_set.check(output)
        self._metrics = [*dict.fromkeys(["bleu", "chrf", *metrics])]
        if "ter" in metrics:
            _check_ter(test_set, outputs)
        self._statistics = {output.system: _measure(test_set, output, self._metrics) for output in outputs}
        self._resampled: dict[tuple[str, str, tuple[int, ...]], Counts] = {}

    def scores(self, slices: Slices, baseline: str | None = None) -> list[Score]:
        """Slice by slice. Every other system is tested against `baseline`, if one is named."""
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
    """TER's search for moved phrases would take hours on a whole text that has lost its line breaks."""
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
