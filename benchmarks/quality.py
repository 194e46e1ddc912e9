"""Scores the suggestions that users get on the dev sets of a corpus folder, each domain with its own memory.

    python benchmarks/quality.py ../shared/corpus/en-fr

The folder is named after its pair and holds DOMAIN.memory.tsv and DOMAIN.dev.tsv. A dev file has a header,
and the columns source, reference, band, similarity, match source, match target.
"""

import argparse
import json
import re
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from backend.models.catalogue import SHIPPED_GATE, T5_SMALL, gate_config
from backend.models.loading import Models
from backend.models.scopes import Scope
from backend.repair.lanes import finish
from backend.repair.repair import Repair
from backend.repair.request import Request
from backend.repair.segmenting import peel
from backend.repair.service import Suggester
from backend.settings import Settings
from nat_core.evaluation.scores import Result, calibration_error, score, score_bands
from nat_core.evaluation.trials import Trial, deletion_scores, judge
from nat_core.model.config import write_config
from tm_store.memory.importing import import_files
from tm_store.text.languages import Pair
from tm_store.text.placeholders import find_placeholders
from tm_store.text.segment import Segment
from tm_store.text.tags import same_codes


@dataclass(frozen=True)
class Row:
    request: Request
    reference: str
    band: str
    match: str  # the dev file's own, so that the copy baseline does not depend on our look-up


def read_rows(path: Path, memory: str, pair: Pair) -> list[Row]:
    lines = path.read_text(encoding="utf-8").split("\n")[1:]
    cells = (line.split("\t") for line in lines if line)
    return [Row(Request(Segment.of(c[0]), pair, (memory,)), c[1], c[2], c[5]) for c in cells]


def measure(suggester: Suggester, rows: Sequence[Row], decoder: str) -> tuple[dict[str, Any], list[Result]]:
    began = time.monotonic()
    repairs = [suggester.prepare(replace(row.request, decoder=decoder)) for row in rows]
    finish(repairs)
    suggestions = [suggester.suggestion(repair) for repair in repairs]
    seconds = round(time.monotonic() - began)
    results = [
        Result(r.band, s.target.text, r.reference, r.match) for r, s in zip(rows, suggestions, strict=True)
    ]
    coded = [
        (r, s) for r, s in zip(rows, suggestions, strict=True) if find_placeholders(r.request.source.text)
    ]
    rated = [
        (suggestion, suggestion.target.text.split() == row.reference.split())
        for row, suggestion in zip(rows, suggestions, strict=True)
    ]
    warned = {
        name: [any(not w.about_the_pair for w in s.warnings) for s, right in rated if right == wanted]
        for name, wanted in (("equal", True), ("other", False))
    }
    report: dict[str, Any] = score_bands(results, rows[0].request.pair.target) | {
        "warned": {name: f"{sum(some)} of {len(some)}" for name, some in warned.items()},
        "calibration_error": round(
            calibration_error([(s.confidence, right) for s, right in rated if s.confidence is not None]), 3
        ),
        "seconds": seconds,
        "kinds": Counter(suggestion.kind for suggestion in suggestions),
        "stops": Counter(suggestion.stop for suggestion in suggestions),
        "warnings": Counter(warning.code for suggestion in suggestions for warning in suggestion.warnings),
        "segments_with_codes": len(coded),
        "wrong_codes": sum(
            not same_codes(r.request.source, s.target) for r, s in zip(rows, suggestions, strict=True)
        ),
        "wrong_codes_in_raw_match": sum(
            not same_codes(r.request.source, Segment.of(r.match)) for r, _ in coded if r.match
        ),
    }
    trials = [
        (row, trial) for row, repair in zip(rows, repairs, strict=True) if (trial := as_trial(row, repair))
    ]
    model = next((repair.model for repair in repairs if repair.model), None)
    if model and model.runtime.has_heads:
        report["first_deletion_close"] = deletion_scores(
            [trial for row, trial in trials if row.band == "close"]
        )
        report["first_deletion_all"] = deletion_scores([trial for _, trial in trials])
    return report, results


def as_trial(row: Row, repair: Repair) -> Trial | None:
    """Of a segment that the model took in one piece, masked as it was for the model."""
    decoded = [(part.job, part.outcome, part.masking) for part in repair.parts if part.job and part.outcome]
    if len(decoded) != 1:
        return None
    job, outcome, masking = decoded[0]
    source = peel(row.request.source)
    return judge(job, outcome, masking.target(peel(Segment.of(row.reference), source.layers).core))


def measure_prefix(
    suggester: Suggester, rows: Sequence[Row], unaided: Sequence[Result], words: int
) -> dict[str, Any]:
    """BLEU of what follows the reference's first words, when they were typed and when they were not."""
    opening = re.compile(rf"(?:\S+\s+){{{words}}}")
    cases = [
        (r, u, found[0]) for r, u in zip(rows, unaided, strict=True) if (found := opening.match(r.reference))
    ]
    aided = suggester.suggestions([replace(row.request, prefix=Segment.of(typed)) for row, _, typed in cases])
    with_prefix, without, spliced = [], [], []
    for (row, result, typed), suggestion in zip(cases, aided, strict=True):
        rest = replace(result, reference=row.reference[len(typed) :])
        with_prefix.append(replace(rest, hypothesis=suggestion.target.text[len(typed) :]))
        # The unaided suggestion is cut wherever its rest scores best, which favours it.
        cuts = [0, *(space.end() for space in re.finditer(r"\s+", result.hypothesis))][: 2 * words + 2]
        spliced.append(
            max((replace(rest, hypothesis=result.hypothesis[cut:]) for cut in cuts), key=lambda r: r.chrf)
        )
        without.append(replace(rest, hypothesis=opening.sub("", result.hypothesis, count=1)))
    return {
        "segments": len(cases),
        "prefix_changed": sum(
            not s.target.text.startswith(t) for (_, _, t), s in zip(cases, aided, strict=True)
        ),
        "bleu_with": score(with_prefix)["bleu"],
        "bleu_without": score(without)["bleu"],
        "bleu_without_at_best_cut": score(spliced)["bleu"],
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--decoder", action="append", help="default: the one that users get")
    parser.add_argument(
        "--prefix-words", type=int, action="append", default=[], help="also type this many words"
    )
    parser.add_argument("--outputs", type=Path, help="a folder for the translations")
    parser.add_argument("--band", choices=("close", "fair", "none"), help="only this one")
    parser.add_argument("--gate", action="store_true", help="score the bare backbone with the copy gate")
    parser.add_argument("--model", type=Path, help="a model folder, in place of the shipped one")
    parser.add_argument("--model-only", action="store_true", help="with no rules and no fragments")
    args = parser.parse_args()
    pair = Pair.of(*args.corpus.resolve().name.split("-"))
    with tempfile.TemporaryDirectory() as home:
        settings = Settings(Path(home), f"sqlite:///{Path(home) / 'corpus.db'}")
        with settings.open_store() as store:
            rows: list[Row] = []
            for path in sorted(args.corpus.glob("*.dev.tsv")):
                domain = path.name.split(".")[0]
                import_files(store, [path.with_name(f"{domain}.memory.tsv")], domain, pair)
                rows += (row for row in read_rows(path, domain, pair) if args.band in (None, row.band))
            models = Models(settings)
            if args.model:
                models.catalogue.install(pair, args.model, Scope(whole_pair=True))
            if args.model_only:
                rows = [replace(row, request=replace(row.request, model_only=True)) for row in rows]
            if args.gate:
                models.catalogue.install(pair, SHIPPED_GATE)
                write_config(models.catalogue.own_folder(pair), gate_config(pair, T5_SMALL))
            suggester = Suggester(store, models)
            report: dict[str, Any] = {}
            for decoder in args.decoder or ["sequential" if models.catalogue.find(pair, ()) else "memory"]:
                print(f"Translating {len(rows)} segments with {decoder}.", file=sys.stderr)
                report[decoder], results = measure(suggester, rows, decoder)
                if args.outputs:
                    args.outputs.mkdir(parents=True, exist_ok=True)
                    text = "".join(f"{result.hypothesis}\n" for result in results)
                    (args.outputs / f"{pair}.{decoder}.txt").write_text(text, encoding="utf-8")
                for words in args.prefix_words if decoder == "sequential" else ():
                    report[f"prefix_{words}"] = measure_prefix(suggester, rows, results, words)
    print(json.dumps(report, indent=2))


if __name__ == "__main__":
    main()
