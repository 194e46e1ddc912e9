"""Compares settings of the edit loop on units held out from memories in the store, never on a dev set.

python benchmarks/tuning.py --memory git --decoder parallel '{"fill_passes": 1}' '{"fill_passes": 4}'
"""

import argparse
import json
import time
from dataclasses import replace

from backend.learning.corpus import Corpus
from backend.models import Loaded, Models
from backend.settings import Settings
from nat_core.evaluation.scores import score_bands
from nat_core.evaluation.trials import deletion_scores
from nat_core.training.processes import Processes
from tm_store import Pair


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "settings", nargs="+", type=json.loads, help="fields of nat_core.folder.Tuning, as JSON"
    )
    parser.add_argument("--memory", action="append", required=True)
    parser.add_argument("--pair", default="en-fr")
    parser.add_argument("--decoder", default="sequential")
    parser.add_argument("--units", type=int, default=600, help="of those that have a match")
    args = parser.parse_args()
    pair, settings = Pair.of(*args.pair.split("-")), Settings.from_environment()
    model = Models(settings).get(pair)
    if not isinstance(model, Loaded):
        raise SystemExit(model.message)
    runtime, config = model.runtime, model.runtime.config
    with settings.open_store() as store, Processes(runtime.model.device) as processes:
        corpus = Corpus(store, args.memory, pair, processes)
        examples = [example for example in corpus.held_out(runtime.vocabulary) if example.matches][
            : args.units
        ]
        for changes in args.settings:
            runtime.config = replace(config, tuning=replace(config.tuning, **changes))
            began = time.monotonic()
            trials = corpus.trials(runtime, examples, args.decoder)
            report = {"settings": changes, "seconds": round(time.monotonic() - began)}
            report |= score_bands([trial.result for trial in trials])
            report["deletion"] = deletion_scores([trial for trial in trials if trial.result.band == "close"])
            if processes.leads:
                print(json.dumps(report), flush=True)


if __name__ == "__main__":
    main()
