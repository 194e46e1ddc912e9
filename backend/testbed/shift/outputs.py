"""Files of translations, gathered into systems that each cover every test set."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from backend.errors import UserError
from backend.testbed.plain import read_lines
from backend.testbed.shift.editions import check_length, texts_for
from backend.testbed.shift.series import Series
from backend.testbed.shift.wmt import is_wmt, is_xml, read_texts, year_in
from backend.testbed.testset import Output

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
