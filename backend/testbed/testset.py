"""A test set, its slices, and what a system made of it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from backend.errors import UserError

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
