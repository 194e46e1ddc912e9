"""Evaluates plain files of outputs against a reference."""

from collections.abc import Sequence
from pathlib import Path

from backend.errors import UserError
from backend.evaluation.report import Report, method, score_plots, score_table
from backend.evaluation.scoring import Scorer, comparison
from backend.evaluation.testset import ALL, Case, Output, TestSet, read_lines


def read_test_set(source: Path, reference: Path, matches: Path | None = None, language: str = "") -> TestSet:
    """`language` is the reference's."""
    sources, references = read_lines(source), read_lines(reference)
    sources = _trimmed(sources, len(references))
    if not any(sources):
        raise UserError("empty_test_set", f"{source} has no segments.")
    sides = [_beside(source, len(sources), reference, references)]
    sides += [_beside(source, len(sources), matches, read_lines(matches))] if matches else []
    cases = [
        Case(row[0], row[1], match=row[2] if matches else None) for row in zip(sources, *sides, strict=True)
    ]
    return TestSet(str(source), cases, target_language=language)


def evaluate_files(
    test_set: TestSet, paths: Sequence[Path], by: Sequence[str], metrics: Sequence[str]
) -> Report:
    """The first output is the baseline of the others."""
    slices, paths = test_set.slices(*by), [*dict.fromkeys(paths)]
    short = len({path.name for path in paths}) == len(paths)
    outputs = [
        Output(
            path.name if short else str(path),
            _beside(test_set.name, len(test_set.cases), path, read_lines(path)),
        )
        for path in paths
    ]
    scores = Scorer(test_set, outputs, metrics).scores(slices, outputs[0].system)
    return Report(
        f"Translations of {test_set.name}",
        [score.to_wire() for score in scores],
        [score_table("Scores", scores)],
        [*score_plots("BLEU", scores), *score_plots("chrF", scores, "chrf")],
        [comparison(score) for score in scores if score.slice == ALL and score.differences],
        method=method(scores),
    )


def _trimmed(lines: list[str], length: int) -> list[str]:
    """Without the empty lines past `length`, which editors leave at the end."""
    return lines if any(lines[length:]) else lines[:length]


def _beside(source: Path | str, length: int, path: Path, lines: list[str]) -> list[str]:
    lines = _trimmed(lines, length)
    if len(lines) != length:
        raise UserError(
            "unequal_length",
            f"{path} has {len(lines):,} lines, but {source} has {length:,}. They must be of equal length.",
        )
    return lines
