"""A test set, its slices, and what a system made of it."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from backend.errors import UserError
from tm_store.errors import BadLanguageError
from tm_store.formats.textfile import MAX_LINE_CHARS, TextFile, legacy_encodings
from tm_store.text.languages import base_language

ALL = "all"
Slices = dict[str, list[int]]  # by name, the positions of a slice's cases


@dataclass(frozen=True)
class Case:
    source: str
    reference: str
    metadata: Mapping[str, str] = field(default_factory=dict)  # such as origlang, year, domain, band
    match: str | None = None  # the best match's target: empty if none was found, None if none was sought


@dataclass(frozen=True)
class Output:
    """A system's translation of each case, and the rounds of edits that each took, if it edits."""

    system: str
    texts: Sequence[str]
    rounds: Sequence[int] | None = None


@dataclass(frozen=True)
class TestSet:
    __test__ = False  # for pytest, which collects classes by this name

    name: str
    cases: Sequence[Case]
    source_language: str = ""
    target_language: str = ""

    def slices(self, *by: str) -> Slices:
        """`all`, then one for each value of each of `by`. `"band,domain"` crosses two keys."""
        slices = {ALL: list(range(len(self.cases)))}
        for crossed in by:
            keys = [key.strip() for key in crossed.split(",")]
            groups = defaultdict(list)
            for at, values in enumerate(zip(*map(self.values, keys), strict=True)):
                groups[",".join(map("=".join, zip(keys, values, strict=True)))].append(at)
            slices |= dict(sorted(groups.items()))
        return slices

    def values(self, key: str) -> list[str]:
        """Each case's value of `key`, which every case must have."""
        values = [case.metadata.get(key, "") for case in self.cases]
        if not any(values):
            known = sorted({name for case in self.cases for name, value in case.metadata.items() if value})
            advice = f"It has {', '.join(known)}." if known else "Plain text has no metadata; WMT files do."
            raise UserError("missing_metadata", f"{self.name} has no {key!r} to slice by. {advice}")
        if not all(values):
            raise UserError(
                "missing_metadata",
                f"{values.count(''):,} of the {len(values):,} segments of {self.name} have no {key!r} "
                f"to slice by; the first is segment {values.index('') + 1:,}.",
            )
        return values

    def part(self, positions: Sequence[int]) -> "TestSet":
        return replace(self, cases=[self.cases[at] for at in positions])

    def check(self, output: Output) -> None:
        if not self.cases:
            raise UserError("empty_test_set", f"{self.name} has no segments.")
        if len(output.texts) != len(self.cases):
            raise UserError(
                "unequal_length",
                f"{output.system} has {len(output.texts):,} segments, but {self.name} has "
                f"{len(self.cases):,}. They must be of equal length.",
            )


# Which way a segment was first translated (Liao, Recht and Schmidt), and sets that mix the ways.


DIRECTIONS = {
    "forward": "first written in the source language",
    "reverse": "first written in the target language",
    "third": "first written in a third language",
}


def plain_language(tag: str) -> str:
    try:
        return base_language(tag)
    except BadLanguageError:
        return tag


def direction(original: str, source: str, target: str) -> str:
    original, source, target = map(plain_language, (original, source, target))
    return "forward" if original == source else "reverse" if original == target else "third"


def mixture(test_set: TestSet) -> list[str]:
    """A warning, if the cases' `origlang` shows more than one direction."""
    originals = filter(None, (case.metadata.get("origlang") for case in test_set.cases))
    counts = Counter(direction(one, test_set.source_language, test_set.target_language) for one in originals)
    if len(counts) < 2:
        return []
    parts = ", ".join(f"{counts[way]:,} {words}" for way, words in DIRECTIONS.items() if counts[way])
    return [
        f"The test set mixes directions: {parts}. A source that is itself a translation scores differently, "
        "so the total depends on the mixture. A translator mostly meets text first written in the source "
        "language."
    ]


# Plain text with one segment on each line.


def read_lines(path: Path) -> list[str]:
    """An empty line is an empty segment. A lone CR ends a line only in a file with no LF, as in `wc -l`."""
    try:
        text = "".join(TextFile(path, legacy=legacy_encodings()).lines())
    except OSError as error:
        raise UserError("bad_file", f"Cannot read {path}: {error.strerror}.") from error
    lines = text.split("\n" if "\n" in text else "\r")
    if max(map(len, lines)) > MAX_LINE_CHARS:
        raise UserError("bad_file", f"{path} has a line of more than {MAX_LINE_CHARS:,} characters.")
    return [line.rstrip() for line in (lines if lines[-1] else lines[:-1])]
