"""The test sets of several years as one, and the segments of it that are to be scored."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

from backend.errors import UserError
from backend.evaluation.shift.editions import Edition, check_length, texts_for
from backend.evaluation.shift.wmt import is_wmt, is_xml, language_of, read_texts, year_in
from backend.evaluation.testset import Output, TestSet, direction, read_lines
from tm_store.text.languages import Pair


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
    """Several editions as one test set, of the segments that a `Choice` keeps."""

    def __init__(self, editions: Sequence[Edition], choice: Choice) -> None:
        self.editions = [*map(_with_directions, sorted(editions, key=lambda edition: edition.year or 0))]
        self.choice = choice
        self.notes = [note for edition in self.editions for note in edition.notes]
        for one, other in pairwise(self.editions):
            if one.languages != other.languages:
                raise UserError(
                    "other_pair",
                    f"{one.name} is {'-'.join(one.languages)}, but {other.name} is "
                    f"{'-'.join(other.languages)}. Choose one pair, with --from and --to.",
                )
            if one.year and one.year == other.year:
                self.notes.append(f"{one.name} and {other.name} are both counted under {one.year}.")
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
        self.test_set = TestSet(name, cases, *first.languages)

    def require(self, key: str) -> None:
        """Refuses a key that a set lacks. It goes set by set, so that the error names the file."""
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


def _with_directions(edition: Edition) -> Edition:
    cases = []
    for case in edition.test_set.cases:
        if all(edition.languages) and (origlang := case.metadata.get("origlang")):
            case = replace(
                case, metadata={**case.metadata, "direction": direction(origlang, *edition.languages)}
            )
        cases.append(case)
    return replace(edition, test_set=replace(edition.test_set, cases=cases))


# Files of translations, gathered into systems that each cover every test set.


#: A system's name, the place of a set in the series, and the system's translation of that set.
_Part = tuple[str, int, Sequence[str]]

# WMT names a submission like `newstest2019.Facebook_FAIR.6862.en-de`: set, system, serial number and pair.
_SET = re.compile(r"[a-z-]*(?<!\d)20\d\d(?!\d)[a-z]*", re.IGNORECASE)
_ENDING = re.compile(r"(\.\d+)?\.[a-z]{2,3}-[a-z]{2,3}(\.(txt|sgml?|xml))?$|\.(txt|sgml?|xml)$")


def system_name(path: Path) -> str:
    """What the files of one system for different years have in common."""
    return _SET.sub("", _ENDING.sub("", path.name), count=1).strip("._-") or path.parent.name or path.name


def read_outputs(paths: Sequence[Path], series: Series) -> list[Output]:
    parts = [(path, part) for path in dict.fromkeys(paths) for part in _parts(path, series)]
    counts = Counter((name, place) for _, (name, place, _) in parts)
    shared = {name for (name, _), count in counts.items() if count > 1}
    # Such as `old/hyp.txt` and `new/hyp.txt`.
    named = [
        (f"{name} ({path})" if name in shared else name, place, texts) for path, (name, place, texts) in parts
    ]
    return _gather(named, series)


def submissions(series: Series) -> list[Output]:
    """The systems that come with every one of the sets."""
    editions = series.editions
    parts = [
        (out.system, at, out.texts) for at, edition in enumerate(editions) for out in edition.submissions
    ]
    counts = Counter(name for name, _, _ in parts)
    return _gather([part for part in parts if counts[part[0]] == len(editions)], series)


def _gather(parts: Sequence[_Part], series: Series) -> list[Output]:
    systems: defaultdict[str, dict[int, Sequence[str]]] = defaultdict(dict)
    for name, place, texts in parts:
        systems[name][place] = texts
    for name, found in systems.items():
        if missing := [edition.name for at, edition in enumerate(series.editions) if at not in found]:
            raise UserError(
                "missing_output",
                f"The system {name} has no output for {', '.join(missing)}. "
                "Years can be compared only if every system covers them all.",
            )
    return [
        Output(name, series.chosen([found[place] for place in sorted(found)]))
        for name, found in systems.items()
    ]


def _parts(path: Path, series: Series) -> Iterator[_Part]:
    if not is_wmt(path):
        lines = read_lines(path)
        place = _place(path, year_in(path.name), len(lines), series)
        edition = series.editions[place]
        check_length(path, len(lines), edition.name, len(edition.test_set.cases))
        yield system_name(path), place, lines
        return
    texts = read_texts(path, "hyp")
    for text in texts:
        place = _place(path, text.year, len(text.lines), series)
        edition = series.editions[place]
        name = text.name if text.name and (len(texts) > 1 or is_xml(path)) else system_name(path)
        yield name, place, texts_for(text, edition.lines, len(edition.test_set.cases), edition.name)


def _place(path: Path, year: int | None, segments: int, series: Series) -> int:
    editions = series.editions
    if len(editions) == 1:
        return 0
    places = [at for at, edition in enumerate(editions) if year and edition.year == year]
    if not places:
        years = ", ".join(str(edition.year or edition.name) for edition in editions)
        raise UserError(
            "missing_metadata",
            f"The name of {path} does not say which of the test sets it translates ({years}). "
            "Put the year in it, as in newstest2019.SYSTEM.en-de.",
        )
    return next((at for at in places if len(editions[at].test_set.cases) == segments), places[0])
