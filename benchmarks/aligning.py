"""Aligning old translations: how many imported pairs are right, and how many true ones are found.

    python -m benchmarks.aligning ../shared/domains/en-pl/*.memory.tsv [--units 1000] [--start 0]

Each memory gives two text files, of consecutive units that are one sentence in both languages. 5% of the
units lose one side, and 5% are joined to the next on one side. Every sentence is a paragraph of its own, so
structure tells nothing. They are aligned with an empty memory, and with one of the file's other units.
A pair is right only if both of its sides are exactly those of a true one.
"""

import argparse
import resource
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from tm_store.documents.aligning.files import Pairing, align_files
from tm_store.formats.registry import open_file
from tm_store.memory.importing import import_files
from tm_store.memory.store import Store
from tm_store.text.languages import Pair
from tm_store.text.tokens import is_unspaced

DROPPED = JOINED = 0.05

Unit = tuple[str, str]
Truth = tuple[list[str], list[str]]


def read(path: Path) -> tuple[Pair, list[Unit]]:
    header, *lines = (line.split("\t") for line in path.read_text("utf-8").rstrip("\n").split("\n"))
    return Pair.of(*header), [(source, target) for source, target in lines]


def sentences(paragraphs: Sequence[str], path: Path, pair: Pair) -> dict[int, list[str]]:
    """Writes a text file, and returns the sentences that Retouche reads in each paragraph."""
    path.write_text("\n\n".join(paragraphs), "utf-8")
    found = defaultdict(list)
    for row in open_file(path, pair.source, pair.target).rows:
        found[int(row.anchor.split(":")[0])].append(row.source.text)
    return found


def single_sentences(units: Sequence[Unit], pair: Pair, folder: Path) -> Iterator[tuple[int, Unit]]:
    """The units that are one sentence in both languages, with their places. The rest have no known truth."""
    for first in range(0, len(units), 200):
        some = units[first : first + 200]
        own = sentences([unit[0] for unit in some], folder / "own.txt", pair)
        other = sentences([unit[1] for unit in some], folder / "other.txt", pair.opposite)
        for at, (source, target) in enumerate(some):
            if len(own[at]) == len(other[at]) == 1 and own[at][0] in source and other[at][0] in target:
                yield first + at, (own[at][0], other[at][0])


def damaged(units: Sequence[Unit], random: Random) -> Iterator[Truth]:
    at = 0
    while at < len(units):
        lot, side = random.random(), random.randrange(2)
        count = 2 if DROPPED <= lot < DROPPED + JOINED and at + 1 < len(units) else 1
        truth = [unit[0] for unit in units[at : at + count]], [unit[1] for unit in units[at : at + count]]
        if lot < DROPPED:
            truth[side].clear()
        elif count == 2:
            first, second = truth[side]
            comma = "、" if is_unspaced(first[-1]) else ", "
            truth[side][:] = [first.rstrip(".!?:;,。！？ \u00a0") + comma + second[0].lower() + second[1:]]
        yield truth
        at += count


def documents(path: Path, start: int, count: int, folder: Path) -> tuple[Pair, set[Unit], list[Unit]]:
    """Writes `source.txt` and `target.txt`. Returns their true pairs, and the units that they do not use."""
    pair, units = read(path)
    chosen: list[Unit] = []
    for last, unit in single_sentences(units[start:], pair, folder):  # noqa: B007
        chosen.append(unit)
        if len(chosen) == count:
            break
    truths = [*damaged(chosen, Random(f"{path.name} {pair}"))]
    for side, name in enumerate(("source.txt", "target.txt")):
        (folder / name).write_text("\n\n".join(one for truth in truths for one in truth[side]), "utf-8")
    used = {source for source, _ in units[start : start + last + 1]}
    true = {(_bare(source), _bare(target)) for source, target in truths if source and target}
    return pair, true, [unit for unit in units if unit[0] not in used]


def _bare(texts: Sequence[str]) -> str:
    return "".join("".join(texts).split())


def text_of(pairing: Pairing) -> Unit:
    return _bare([one.text for one in pairing.source]), _bare([one.text for one in pairing.target])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--units", type=int, default=1000, help="in a document, before the damage")
    parser.add_argument("--start", type=int, default=0, help="the first unit")
    parser.add_argument("--memory-units", type=int, default=3000, help="at most; 0 for the empty one alone")
    args = parser.parse_args()
    print(
        "| Text | Memory | True pairs | Right | Found | Unsure | CPU seconds |\n|---|--:|--:|--:|--:|--:|--:|"
    )
    for path in args.files:
        with TemporaryDirectory() as name, Store(f"sqlite:///{name}/retouche.db") as store:
            folder = Path(name)
            pair, true, rest = documents(path, args.start, args.units, folder)
            for units in ([], rest[-args.memory_units :]) if args.memory_units and rest else ([],):
                if units:
                    (folder / "rest.tsv").write_text("".join(f"{s}\t{t}\n" for s, t in units), "utf-8")
                    import_files(store, [folder / "rest.tsv"], "client", pair, quoting="none")
                began = time.process_time()
                pairings = align_files(store, folder / "source.txt", folder / "target.txt", "client", pair)
                seconds = time.process_time() - began
                sure = [text_of(pairing) for pairing in pairings if pairing.sure]
                unsure = sum(bool(pairing.chance) for pairing in pairings) - len(sure)
                right, found = (
                    sum(one in true for one in sure) / max(1, len(sure)),
                    len(true & {*sure}) / len(true),
                )
                print(
                    f"| {pair} {path.name.split('.')[0]} | {len(units):,} | {len(true):,} | {right:.1%} "
                    f"| {found:.1%} | {unsure} | {seconds:.1f} |",
                    flush=True,
                )
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    main()
