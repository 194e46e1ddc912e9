"""Writes the shortlist of a model's target language into its folder, and says how much it lacks.

    python -m benchmarks.shortlist nat_core/shipped/en-fr ../shared/{corpus,domains}/en-fr/*.memory.tsv

It lists the pieces of the memories' translations, and those that the model finds likeliest along a sample of
them. The second kind covers subjects that no memory has.
"""

import argparse
from pathlib import Path
from random import Random

import numpy as np

from backend.evaluation.split import split_memory
from nat_core.loading import load_runtime
from nat_core.model.config import read_config
from nat_core.model.example import Example
from nat_core.model.shortlist import SHORTLIST, write_shortlist
from tm_store.memory.importing import import_files
from tm_store.memory.store import Store
from tm_store.text.languages import Pair
from tm_store.text.unit import Unit

LIKELIEST = 11_000
SAMPLE, LONGEST = 150, 150  # units, and the characters of each


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model", type=Path)
    parser.add_argument("memories", type=Path, nargs="+")
    args = parser.parse_args()
    config, units, held_out = read_config(args.model), [], []
    pair = Pair(config.source, config.target)
    with Store("sqlite://") as store:
        for number, path in enumerate(args.memories):
            import_files(store, [path], str(number), pair)
            split = split_memory(store, str(number), pair)
            units += split.training
            held_out += split.held_out
    (args.model / SHORTLIST).unlink(missing_ok=True)
    runtime = load_runtime(config, args.model, "cpu")
    vocabulary = runtime.vocabulary

    def target(unit: Unit) -> list[int]:
        return [token.id for token in vocabulary.sentence((unit.target.text,))]

    def uncopied(unit: Unit) -> list[int]:
        source = {token.id for token in vocabulary.sentence((unit.source.text,), "source")}
        return [piece for piece in target(unit) if piece not in source]

    sample = Random(0).sample([unit for unit in units if len(unit.source.text) < LONGEST], SAMPLE)
    scores = (runtime.encode([Example((u.source.text,))]).force_decode(0, [target(u)])[0] for u in sample)
    at_best = np.percentile(np.concatenate([*scores]), 95, axis=0)
    pieces = {*np.argsort(-at_best)[:LIKELIEST].tolist(), *(i for unit in units for i in uncopied(unit))}
    pieces |= {i for i, piece in vocabulary.pieces.items() if len(piece.strip()) <= 1}
    write_shortlist(args.model, pieces)
    lacking = sum(piece not in pieces for unit in held_out for piece in uncopied(unit))
    share = lacking / sum(len(target(unit)) for unit in held_out)
    print(f"{len(pieces):,} of {len(vocabulary):,} pieces, which lack {share:.2%} of the held-out tokens.")


if __name__ == "__main__":
    main()
