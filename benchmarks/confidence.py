"""Fits the shipped confidence on units that are held out of some memories.

    python -m benchmarks.confidence CACHE ../shared/domains/*/*.memory.tsv ../shared/corpus/*/*.memory.tsv

Run it after `benchmarks.ranker`, with the same CACHE. It prints the calibration error, and how often a
suggestion draws a warning when it is right and when it is not.
"""

import argparse
import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from backend.decoders import MEMORY
from backend.models.loading import Models
from backend.repair.confidence import WEIGHTS, features, kind
from backend.repair.lanes import finish
from backend.repair.repair import Repair, weigh
from backend.repair.service import Suggester
from backend.settings import Settings
from benchmarks.held_out import Case, cases, decoded, pair_of
from nat_core.decoding.confidence import Features, probability
from nat_core.evaluation.scores import calibration_error
from nat_core.training.calibration import logistic


class Row(NamedTuple):
    features: Features
    right: bool
    warnings: set[str]


def repairs(path: Path, cache: Path, models: Models) -> Iterator[tuple[Case, Repair]]:
    """By the memory alone, of the cases that its ranker has not seen; and by the pair's model."""
    for case in cases(path, cache):
        if case.kept_out and case.matches:
            repair = Repair(replace(case.request, decoder=MEMORY), case.matches, None, case.knowledge)
            finish([repair])
            yield case, repair
    if models.catalogue.find(pair_of(path), ()):
        for case, repair, part, outcome in decoded(path, cache, models):
            repair.settle()
            repair.record(part, outcome)
            for _ in weigh([repair]):
                pass
            yield case, repair


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("cache", type=Path)
    parser.add_argument("memories", type=Path, nargs="+")
    args = parser.parse_args()
    settings, rows = Settings(args.cache, f"sqlite:///{args.cache / 'empty.db'}"), defaultdict(list)
    with settings.open_store() as store:
        models = Models(settings)
        suggester = Suggester(store, models)
        for case, repair in (found for path in args.memories for found in repairs(path, args.cache, models)):
            suggestion = suggester.suggestion(repair)
            parts = [part.worked for part in repair.parts if part.worked.account]
            if len(parts) == 1:
                codes = {warning.code for warning in suggestion.warnings if not warning.about_the_pair}
                right = suggestion.target.text.split() == case.unit.target.text.split()
                rows[kind(parts[0])].append(Row(features(parts[0], bool(codes)), right, codes))
    weights = {name: logistic([row[:2] for row in some], {}) for name, some in sorted(rows.items())}
    WEIGHTS.write_text(json.dumps(weights, indent=2) + "\n", encoding="utf-8")
    for name, some in rows.items():
        error = calibration_error([(probability(weights[name], row.features), row.right) for row in some])
        print(f"{name}: calibration error {error:.3f}")
        for right in (True, False):
            warned = [row.warnings for row in some if row.right == right]
            codes = Counter(code for found in warned for code in found).most_common()
            print(f"  {'right' if right else 'wrong'}: {sum(map(bool, warned))} of {len(warned)}, {codes}")


if __name__ == "__main__":
    main()
