"""Times three jobs beside their small cases, in CPU time, and prints a Markdown table.

    python benchmarks/scaling.py ../shared/corpus/en-fr

Each large case should cost at most twice its small one. The two take turns, so a busy machine slows both.
"""

import argparse
import random
import re
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from million import read_columns

from backend.models.loading import Models
from backend.repair.request import MATCHES, Request
from backend.repair.service import Suggester
from backend.settings import Settings
from tm_store.glossary.store import Glossaries
from tm_store.memory.importing import import_files
from tm_store.memory.store import Store
from tm_store.text.languages import Pair
from tm_store.text.segment import Segment
from tm_store.text.term import TermEntry
from tm_store.text.unit import Context, Entry

UNITS, MEMORIES, TERMS, TARGETS, SEGMENTS = 10_000, 50, 50_000, 5_000, 100
ROUNDS = 5

Sides = Sequence[tuple[str, str]]
Case = tuple[str, Callable[[], object], Callable[[], object]]  # its name, the small job and the large one


class Bench:
    def __init__(self, store: Store, settings: Settings, corpus: Path) -> None:
        self._store, self._settings, self._chance = store, settings, random.Random(0)
        self._pair = Pair.of(*corpus.resolve().name.split("-"))
        self._units = [row[1:] for row in read_columns(corpus, "memory")]
        self._chance.shuffle(self._units)
        self._sources = [
            Segment.of(row[1]) for row in self._chance.sample(read_columns(corpus, "dev"), SEGMENTS)
        ]
        self._fill("whole", self._units[:UNITS])

    def glossary(self) -> Iterator[Case]:
        """Terms are runs of two or three words from the corpus, so the segments do have some of them."""
        entries: dict[str, TermEntry] = {}
        while len(entries) < TERMS:
            source, target = map(self._phrase, self._chance.choice(self._units))
            if source and target:
                entries[source] = TermEntry(source, target).tidied()
        glossaries = Glossaries(self._store)
        with glossaries.writing("terms") as writer:
            listed = [*entries.values()]
            for start in range(0, TERMS, 500):
                writer.add(self._pair, listed[start : start + 500])
        hits = sum(len(glossaries.find(source, ["terms"], self._pair)) for source in self._sources)
        suggester = Suggester(self._store, Models(self._settings, self._store))

        def suggest(*names: str) -> None:
            suggester.suggestions(
                [
                    Request(source, self._pair, ("whole",), "copy", glossaries=names)
                    for source in self._sources
                ]
            )

        name = f"Suggest with `copy`: no glossary, and {TERMS:,} terms ({hits} of them in the segments)"
        yield name, suggest, partial(suggest, "terms")

    def targets(self) -> Iterator[Case]:
        for count in (5, TARGETS):
            with self._store.writing(f"{count} targets") as writer:
                for n in range(count):
                    sides = map(Segment.of, ("Open the valve.", f"Ouvrez la vanne {n}."))
                    writer.insert(Entry(self._pair, *sides, contexts=(Context(f"Step {n}.", f"Note {n}."),)))
        asked = {
            "exact": ("Open the valve.", None),
            "exact, with a context": ("Open the valve.", Context("Step 1.", "Note 1.", "valve")),
            "fuzzy": ("Open the red valve.", None),
        }
        for name, (source, context) in asked.items():
            look_up = partial(self._look_up, [Segment.of(source)] * SEGMENTS, context=context)
            yield (
                f"Look up, {name}: 5 targets for the source, and {TARGETS:,}",
                partial(look_up, ["5 targets"]),
                partial(look_up, [f"{TARGETS} targets"]),
            )

    def memories(self) -> Iterator[Case]:
        names = [f"part {number}" for number in range(MEMORIES)]
        for number, name in enumerate(names):
            self._fill(name, self._units[number:UNITS:MEMORIES])
        look_up = partial(self._look_up, self._sources)
        name = f"Look up {UNITS:,} units: in one memory, and in {MEMORIES}"
        yield name, partial(look_up, ["whole"]), partial(look_up, names)

    def _phrase(self, text: str) -> str:
        words, length = re.findall(r"[^\W\d_]+", text), self._chance.choice((2, 3))
        start = self._chance.randrange(max(len(words) - length, 0) + 1)
        return " ".join(words[start : start + length]) if len(words) >= length else ""

    def _fill(self, memory: str, units: Sides) -> None:
        path = self._settings.home / "units.tsv"
        rows = [(self._pair.source, self._pair.target), *units]
        path.write_text("".join(f"{source}\t{target}\n" for source, target in rows), encoding="utf-8")
        import_files(self._store, [path], memory, None)

    def _look_up(
        self, sources: Sequence[Segment], memories: Sequence[str], context: Context | None = None
    ) -> None:
        for source in sources:
            self._store.lookup(source, memories, self._pair, MATCHES, context=context)


def milliseconds(job: Callable[[], object]) -> float:
    start = time.process_time()
    job()
    return 1000 * (time.process_time() - start) / SEGMENTS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path, help="as million.py takes it")
    kinds = ("glossary", "targets", "memories")
    parser.add_argument("--only", nargs="+", choices=kinds, default=kinds)
    args = parser.parse_args()
    print("| For each segment | Small, ms | Large, ms | Ratio |\n|---|--:|--:|--:|")
    with TemporaryDirectory() as home:
        settings = Settings(Path(home), f"sqlite:///{Path(home, 'retouche.db')}")
        with settings.open_store() as store:
            bench = Bench(store, settings, args.corpus)
            for name, *jobs in (case for kind in args.only for case in getattr(bench, kind)()):
                rounds = [[*map(milliseconds, jobs)] for _ in range(ROUNDS + 1)][1:]  # The first warms up.
                small, large = map(median, zip(*rounds, strict=True))
                print(f"| {name} | {small:.2f} | {large:.2f} | {large / small:.2f} |", flush=True)


if __name__ == "__main__":
    main()
