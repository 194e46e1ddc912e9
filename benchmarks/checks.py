"""How often the quality checks flag a published translation, and how many planted faults they catch.

python benchmarks/checks.py ../shared/domains [--every N] [--dev] [--plant] [--show CODE...]
"""

import argparse
import random
import re
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from backend.projects.checking import Checker
from backend.projects.job import Job
from backend.qa.suggestions import check_length, check_target
from tm_store.documents.document import StoredRow
from tm_store.formats.base import Row
from tm_store.memory.store import Store
from tm_store.text.languages import Pair
from tm_store.text.placeholders import find_placeholders
from tm_store.text.segment import Segment

PLANTED = 200  # of each fault, in each pair
Plant = Callable[[str, str], str]


def _changing(pattern: str, new: str | Callable[[re.Match[str]], str], in_source: str = "") -> Plant:
    """Only where the source has the pattern too, or else `in_source`."""
    return lambda source, target: (
        re.sub(pattern, new, target, count=1) if re.search(in_source or pattern, source) else target
    )


_FREE_NUMBER = r"(?<![\w%$.{-])[0-9]+(?![\w$}]|\.[0-9]*[a-z])"
FAULTS: dict[str, tuple[str, Plant]] = {
    "a closing tag removed": ("tags", _changing(r"</(?:b|i|p|a|em|strong|span)>", "")),
    "a placeholder removed": ("placeholders", _changing(r"%(?:[1-9]\$)?s|%[1-9](?![$\w])", "")),
    "%s turned into %d": ("placeholders", _changing("%s", "%d")),
    "a number changed": ("numbers", _changing(_FREE_NUMBER, lambda found: str(int(found[0]) + 1))),
    "a number removed": ("numbers", _changing(_FREE_NUMBER, "")),
    "a decimal sign removed": ("numbers", _changing(r"(?<=\d)[.,](?=\d\d?\b)", "")),
    "mg turned into µg": ("units", _changing(r"(?<=\d\s)mg\b", "µg")),
    "euros turned into pounds": ("units", _changing("€|EUR\\b", "£", r"(?:€|EUR)\s?\d|\d\s?(?:€|EUR\b)")),
    "> turned into <": ("units", _changing(r"(?<=\s)[>≥](?=\s?\d)", "<")),
    "“nicht” removed": ("negation", _changing(r" nicht\b", "", r"\bnot\b")),
    "“ne … pas” removed": ("negation", _changing(r"\bne (\w+) pas\b", r"\1", r"\bnot\b")),
    "an address changed": ("addresses", _changing(r"(?<=\w)@(?=\w+\.\w)|(?<=www)\.", r"\g<0>x")),
    "a closing bracket removed": ("punctuation", _changing(r"(\([^()]+)\)", r"\1")),
    "a space doubled": ("spacing", _changing(r"(?<=\w) (?=\w)", "  ")),
    "a space at the end": ("spacing", _changing(r"(?<=\S)\Z", " ")),
    "a source of five words copied": ("untranslated", lambda s, t: s if len(s.split()) >= 5 else t),
}


def units(folder: Path, pair: Pair, kind: str, every: int) -> Iterator[Row]:
    """The header names the columns, since opposite pairs share their files."""
    for path in sorted(folder.glob(f"*.{kind}.tsv")):
        header, *lines = (line.split("\t") for line in path.read_text("utf-8").split("\n")[:-1])
        for cells in lines[::every]:
            source, target = (Segment.of(cells[header.index(side)]) for side in (pair.source, pair.target))
            yield Row(path.name.partition(".")[0], source, target, "confirmed")


def faults(checker: Checker, row: Row) -> dict[str, str]:
    return {found.code: found.message for found in checker.row(StoredRow(0, row, 0))}


def warnings(row: Row, pair: Pair) -> dict[str, str]:
    """What a suggestion would draw from the checks if it equalled this reference, and had no match."""
    found = (*check_target(row.source, row.target, pair), *check_length(row.source, row.target, None))
    return {warning.code: warning.message for warning in found}


def plant_faults(checker: Checker, clean: list[Row]) -> Counter[tuple[str, bool]]:
    """By fault, how many were caught and how many were not."""
    random.Random(0).shuffle(clean)
    outcomes: Counter[tuple[str, bool]] = Counter()
    for name, (code, plant) in FAULTS.items():
        for row in clean:
            if (text := plant(row.source.text, row.target.text)) != row.target.text and text.strip():
                outcomes[name, code in faults(checker, replace(row, target=Segment.of(text)))] += 1
                if outcomes[name, True] + outcomes[name, False] == PLANTED:
                    break
    return outcomes


def report(name: str, counts: Counter[str]) -> None:
    total = counts["units read"]
    shares = (f"{code} {count:,} ({count / total:.2%})" for code, count in counts.most_common()[1:])
    print(f"{name}: {total:,} units;", ", ".join(shares), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder of folders such as en-fr")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="read only each Nth unit")
    parser.add_argument("--dev", action="store_true", help="take the dev sets' references for suggestions")
    parser.add_argument("--plant", action="store_true", help="plant faults in the units that are clean")
    parser.add_argument("--show", nargs="+", default=[], help="print findings: any, variables, or a code")
    args = parser.parse_args()
    totals, outcomes = Counter[str](), Counter[tuple[str, bool]]()
    with Store("sqlite://") as store:
        for folder in sorted(args.corpus.glob("*-*")):
            pair = Pair.of(*folder.name.split("-"))
            checker, counts, clean = Checker(store, Job([], "table", pair)), Counter[str](), []
            for row in units(folder, pair, "dev" if args.dev else "memory", args.every):
                found = warnings(row, pair) if args.dev else faults(checker, row)
                if found:
                    found["any"] = " ".join(f"[{code}] {message}" for code, message in found.items())
                else:
                    clean.append(row)
                named = (p for side in (row.source, row.target) for p in find_placeholders(side.text))
                if variables := [p.text for p in named if p.syntax in ("variable", "shortcode")]:
                    found["variables"] = " ".join(variables)
                counts.update(["units read", *found])
                for code in found.keys() & args.show:
                    print(folder.name, row.anchor, found[code], row.source.text, row.target.text, sep="\t")
            report(folder.name, counts)
            totals += counts
            if args.plant:
                outcomes += plant_faults(checker, clean)
    report("all", totals)
    for name in FAULTS if args.plant else ():
        print(f"{name}: {outcomes[name, True]:,} of {outcomes[name, True] + outcomes[name, False]:,} caught")
    print(f"{time.process_time():.0f} s of CPU time")


if __name__ == "__main__":
    main()
