"""How often the quality checks flag a published translation, and how many planted faults they catch.

python benchmarks/checks.py ../shared/corpus [--show CODE]
"""

import argparse
import random
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from backend.projects.checking import Checker
from backend.projects.job import Job
from tm_store.documents.document import StoredRow
from tm_store.formats.base import Row
from tm_store.memory.store import Store
from tm_store.text.languages import Pair
from tm_store.text.segment import Segment

PLANTED = 1000  # of each fault, in each language
Plant = Callable[[str, str], str]


def _changing(pattern: str, new: str | Callable[[re.Match[str]], str]) -> Plant:
    """Only where the source has the pattern too."""
    return lambda source, target: (
        re.sub(pattern, new, target, count=1) if re.search(pattern, source) else target
    )


_FREE_NUMBER = r"(?<![\w%$.{-])[0-9]+(?![\w$}]|\.[0-9]*[a-z])"
FAULTS: dict[str, tuple[str, Plant]] = {
    "a closing tag removed": ("tags", _changing(r"</(?:b|i|p|a|em|strong|span)>", "")),
    "a placeholder removed": ("placeholders", _changing(r"%(?:[1-9]\$)?s|%[1-9](?![$\w])", "")),
    "%s turned into %d": ("placeholders", _changing("%s", "%d")),
    "a number changed": ("numbers", _changing(_FREE_NUMBER, lambda found: str(int(found[0]) + 1))),
    "a number removed": ("numbers", _changing(_FREE_NUMBER, "")),
    "a space doubled": ("spacing", _changing(r"(?<=\w) (?=\w)", "  ")),
    "a space at the end": ("spacing", _changing(r"(?<=\S)\Z", " ")),
    "a source of five words copied": ("untranslated", lambda s, t: s if len(s.split()) >= 5 else t),
}


def units(folder: Path) -> Iterator[StoredRow]:
    for path in sorted(folder.glob("*.memory.tsv")):
        for line in path.read_text("utf-8").split("\n")[1:-1]:
            source, target = map(Segment.of, line.split("\t"))
            yield StoredRow(0, Row(path.name, source, target, "confirmed"), 0)


def plant_faults(checker: Checker, clean: list[StoredRow]) -> None:
    random.Random(0).shuffle(clean)
    for name, (code, plant) in FAULTS.items():
        planted = caught = 0
        for stored in clean:
            faulty = Segment.of(plant(stored.row.source.text, stored.row.target.text))
            if faulty != stored.row.target and not faulty.blank and planted < PLANTED:
                findings = checker.row(replace(stored, row=replace(stored.row, target=faulty)))
                planted, caught = planted + 1, caught + any(found.code == code for found in findings)
        print(f"  {name}: {caught} of {planted} caught")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--show", nargs="+", default=[], help="print the findings with these codes")
    args = parser.parse_args()
    with Store("sqlite://") as store:
        for folder in sorted(args.corpus.glob("*-*")):
            checker = Checker(store, Job([], "table", Pair.of(*folder.name.split("-"))))
            checked = [(stored, checker.row(stored)) for stored in units(folder)]
            print(f"{folder.name}: {len(checked):,} units")
            alarms = Counter(code for _, findings in checked for code in {found.code for found in findings})
            for code, count in sorted(alarms.items()):
                print(f"  {code}: {count} ({count / len(checked):.3%})")
            for stored, findings in checked:
                for found in (found for found in findings if found.code in args.show):
                    print(found.code, found.message, stored.row.source.text, stored.row.target.text, sep="\t")
            plant_faults(checker, [stored for stored, findings in checked if not findings])


if __name__ == "__main__":
    main()
