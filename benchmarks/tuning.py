"""Compares settings of the edit loop on units held out from memories in the store, never on a dev set.

python benchmarks/tuning.py --memory git --decoder parallel '{"fill_passes": 1}' '{"fill_passes": 4}'
"""

import argparse
import json
import time
from dataclasses import replace

from backend.models.loading import Model, Models, configured_device
from backend.settings import Settings
from backend.training.data import Corpus
from backend.training.progress import Display
from backend.training.validator import Validator
from nat_core.evaluation.scores import score_bands
from nat_core.evaluation.trials import deletion_scores
from nat_core.training.processes import Processes
from tm_store.text.languages import Pair


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("settings", nargs="+", type=json.loads, help="fields of Tuning, as JSON")
    parser.add_argument("--memory", action="append", required=True)
    parser.add_argument("--pair", default="en-fr")
    parser.add_argument("--decoder", default="sequential")
    parser.add_argument("--units", type=int, default=600, help="of those that have a match")
    args = parser.parse_args()
    pair, settings = Pair.of(*args.pair.split("-")), Settings.from_environment()
    model = Models(settings).get(pair, args.memory)
    if not isinstance(model, Model):
        raise SystemExit(model.message)
    runtime, config = model.runtime, model.runtime.config
    with settings.open_store() as store, Processes(configured_device()) as processes:
        held_out = Corpus(store, args.memory, pair).held_out(runtime.vocabulary, processes)
        validator = Validator(held_out, processes, Display(processes.leads))
        examples = [example for example in held_out if example.matches][: args.units]
        for changes in args.settings:
            runtime.config = replace(config, tuning=replace(config.tuning, **changes))
            began = time.monotonic()
            trials = validator.trials(runtime, examples, args.decoder)
            report = {"settings": changes, "seconds": round(time.monotonic() - began)}
            report |= score_bands([trial.result for trial in trials])
            report["deletion"] = deletion_scores([trial for trial in trials if trial.result.band == "close"])
            if processes.leads:
                print(json.dumps(report), flush=True)


if __name__ == "__main__":
    main()
