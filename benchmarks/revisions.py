"""Repairs matches whose source has changed in meaning, each from a memory that holds only its match.

    python -m benchmarks.revisions ../shared/cases/revisions.tsv

The file has a header, and the columns pair, match source, match target, source, reference, change. Each row
is printed for reading, unless it equals its reference.
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

from backend.models.loading import Models
from backend.repair.request import Request
from backend.repair.service import Suggester
from backend.settings import Settings
from tm_store.text.languages import Pair
from tm_store.text.segment import Segment


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("revisions", type=Path)
    parser.add_argument("--decoder")
    args = parser.parse_args()
    counts = Counter[tuple[str, str]]()
    with tempfile.TemporaryDirectory() as home:
        settings = Settings(Path(home), f"sqlite:///{home}/revisions.db")
        with settings.open_store() as store:
            suggester = Suggester(store, Models(settings))
            for number, line in enumerate(args.revisions.read_text(encoding="utf-8").splitlines()[1:], 2):
                name, old, target, source, reference, change = line.split("\t")
                pair, memory = Pair.of(*name.split("-")), f"line {number}"
                unit = store.confirm(memory, pair, Segment.of(old), Segment.of(target))
                request = Request(Segment.of(source), pair, (memory,), args.decoder, unit.id)
                (found,) = suggester.suggestions([request])
                equal = _plain(found.target.text) == _plain(reference)
                counts[
                    name, "equal" if equal else "other, warned" if found.warnings else "other, unwarned"
                ] += 1
                if not equal:
                    codes = [warning.code for warning in found.warnings]
                    print(
                        f"{number} {change}, {found.confidence} {codes}\n  {found.target.text}\n  {reference}"
                    )
    for (name, verdict), count in sorted(counts.items()):
        print(name, verdict, count, sep="\t")


def _plain(text: str) -> list[str]:
    return text.replace("’", "'").split()


if __name__ == "__main__":
    main()
