"""The test sets of several years as one, and the segments of it that are to be scored."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

from backend.errors import UserError
from backend.testbed.directions import direction
from backend.testbed.shift.editions import Edition, read_edition, reference_beside
from backend.testbed.shift.named import read_named
from backend.testbed.shift.wmt import is_xml, language_of
from backend.testbed.testset import TestSet
from tm_store.languages import Pair

_SOURCE_NAME = re.compile(r".*src\.(\w+)\.sgml?", re.IGNORECASE)


@dataclass(frozen=True)
class Choice:
    """Which segments of each set are scored."""

    origlangs: Sequence[str] = ()
    sample: int | None = None
    seed: int = 1

    def positions(self, edition: Edition) -> list[int]:
        positions = [*range(len(edition.test_set.cases))]
        if self.origlangs:
            wanted, found = {*map(language_of, self.origlangs)}, edition.test_set.values("origlang")
            positions = [at for at in positions if found[at] in wanted]
        if self.sample:
            # A larger sample holds the smaller, so it finds those translations in the cache.
            random.Random(f"{self.seed} {edition.year}").shuffle(positions)
            positions = sorted(positions[: self.sample])
        return positions

    def describe(self) -> list[str]:
        lines = [f"Only text first written in {', '.join(self.origlangs)}."] if self.origlangs else []
        if self.sample:
            lines.append(f"A random sample of up to {self.sample:,} segments of each set, seed {self.seed}.")
        return lines


class Series:
    def __init__(self, editions: Sequence[Edition], choice: Choice) -> None:
        self.editions = [*map(_with_directions, sorted(editions, key=lambda edition: edition.year or 0))]
        self.choice = choice
        self.remarks = [remark for edition in self.editions for remark in edition.remarks]
        for one, other in pairwise(self.editions):
            if _pair(one) != _pair(other):
                raise UserError(
                    "other_pair",
                    f"{one.name} is {'-'.join(_pair(one))}, but {other.name} is {'-'.join(_pair(other))}. "
                    "Choose one pair, with --from and --to.",
                )
            if one.year and one.year == other.year:
                self.remarks.append(f"{one.name} and {other.name} are both counted under {one.year}.")
        self._positions = [choice.positions(edition) for edition in self.editions]
        cases = [
            edition.test_set.cases[at]
            for edition, positions in zip(self.editions, self._positions, strict=True)
            for at in positions
        ]
        first, last = self.editions[0], self.editions[-1]
        span = f"{first.year or first.name} to {last.year or last.name}"
        name = first.name if first is last else f"the {len(editions)} test sets of {span}"
        if not cases:
            known = sorted({value for edition in editions for value in edition.test_set.values("origlang")})
            raise UserError(
                "empty_test_set",
                f"No segment of {name} was first written in {', '.join(choice.origlangs)}. "
                f"The original languages are {', '.join(known)}.",
            )
        self.test_set = TestSet(name, cases, *_pair(first))

    def require(self, key: str) -> None:
        """Set by set, so that the error names the file."""
        for edition in self.editions:
            if key == "direction":
                edition.test_set.values("origlang")
                self.pair()
            edition.test_set.values(key)

    def lacking(self, key: str) -> list[str]:
        """The sets in which a segment has no `key`."""
        return [e.name for e in self.editions if not all(key in case.metadata for case in e.test_set.cases)]

    def pair(self) -> Pair:
        languages = self.test_set.source_language, self.test_set.target_language
        if not all(languages):
            raise UserError(
                "missing_metadata", f"{self.test_set.name} does not name its languages. Give --from and --to."
            )
        return Pair(*languages)

    def chosen(self, texts: Sequence[Sequence[str]]) -> list[str]:
        """From a whole output for each set, the texts of the segments that are scored."""
        return [whole[at] for whole, kept in zip(texts, self._positions, strict=True) for at in kept]


def find_editions(names: Sequence[str], pair: Pair | None) -> list[Edition]:
    """Each name is a source in SGML, a file in XML, a folder of those, or one of sacreBLEU's sets."""
    editions = []
    for name in dict.fromkeys(names):
        path = Path(name)
        if path.is_dir():
            editions += _in_folder(path, pair)
        elif path.exists() or path.suffix.lower() in (".sgm", ".sgml", ".xml"):
            editions.append(read_edition(path, reference_beside(path, pair), pair))
        else:
            editions.append(read_named(name, pair))
    return editions


def _in_folder(folder: Path, pair: Pair | None) -> list[Edition]:
    """The largest set of each year: 2014 came out both filtered and full."""
    found = []
    for path in sorted(folder.iterdir()):
        if named := _SOURCE_NAME.fullmatch(path.name):
            if pair and language_of(named[1]) != pair.base.source:
                continue
        elif not (path.suffix.lower() == ".xml" and path.is_file() and is_xml(path)):
            continue
        try:
            found.append(read_edition(path, reference_beside(path, pair), pair))
        except UserError as error:
            # WMT's folders hold every pair.
            if pair is None or error.code not in ("other_pair", "no_reference"):
                raise
    if not found:
        raise UserError(
            "bad_input",
            f"{folder} holds no WMT test set{f' for {pair}' if pair else ''}: "
            "neither NAME-src.en.sgm beside NAME-ref.de.sgm, nor an XML file.",
        )
    kept: dict[object, Edition] = {}
    for edition in sorted(found, key=lambda edition: -len(edition.test_set.cases)):
        key = edition.year or edition.name, _pair(edition)
        if larger := kept.get(key):
            remark = f"{edition.name} is left out: {larger.name} stands for {edition.year}."
            edition = replace(larger, remarks=[*larger.remarks, remark])
        kept[key] = edition
    return [*kept.values()]


def _pair(edition: Edition) -> tuple[str, str]:
    return edition.test_set.source_language, edition.test_set.target_language


def _with_directions(edition: Edition) -> Edition:
    cases = []
    for case in edition.test_set.cases:
        if all(_pair(edition)) and (origlang := case.metadata.get("origlang")):
            case = replace(
                case, metadata={**case.metadata, "direction": direction(origlang, *_pair(edition))}
            )
        cases.append(case)
    return replace(edition, test_set=replace(edition.test_set, cases=cases))
