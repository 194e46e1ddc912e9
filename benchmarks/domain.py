"""Notes in a t5-small adapter's folder what its training text was like, and says how much of a corpus fits.

    python -m benchmarks.domain ../shared/corpus/en-fr nat_core/shipped/en-fr

With that note, the backbone alone translates a source that has no match and is of another kind.
"""

import argparse
from pathlib import Path

from backend.evaluation.split import split_memory
from backend.models.catalogue import T5_SMALL
from nat_core.model.backbone.loading import outline_backbone
from nat_core.model.backbone.pieces import PIECES, read_pieces
from nat_core.model.domain import Domain
from nat_core.model.vocabulary import Vocabulary
from tm_store.memory.importing import import_files
from tm_store.memory.store import Store
from tm_store.text.languages import Pair


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path, help="as quality.py takes it")
    parser.add_argument("model", type=Path)
    args = parser.parse_args()
    pair, splits = Pair.of(*args.corpus.resolve().name.split("-")), []
    with Store("sqlite://") as store:
        for path in sorted(args.corpus.glob("*.memory.tsv")):
            import_files(store, [path], path.stem, pair)
            splits.append(split_memory(store, path.stem, pair))
    subwords, files = outline_backbone(T5_SMALL)
    pieces = read_pieces(files[0].with_name(PIECES))
    general = [pieces.get_score(i) for i in range(len(pieces))]
    domain = Domain.of((u.source.text for s in splits for u in s.training), general, Vocabulary(subwords))
    domain.write(args.model)
    held = [domain.holds(unit.source.text) for split in splits for unit in split.held_out]
    print(f"{sum(held):,} of {len(held):,} held-out sources are in the domain.")


if __name__ == "__main__":
    main()
