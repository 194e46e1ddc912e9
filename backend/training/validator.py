"""Scores models on the held-out units. A finished one is read from its folder, as users will get it."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from backend.models.catalogue import ModelInfo
from backend.models.loading import load
from backend.repair.parts import new_job
from backend.training.progress import Display
from nat_core.decoding.runtime import Runtime
from nat_core.evaluation.scores import score, score_bands
from nat_core.evaluation.trials import Trial, deletion_scores, run_trials
from nat_core.loading import load_runtime
from nat_core.model.config import SCORES, ModelConfig
from nat_core.model.example import Example, spell
from nat_core.training.calibration import calibrate, calibration_scores
from nat_core.training.processes import Processes
from tm_store.files import write_whole

_CHUNK = 256  # examples between two reports of progress
_QUICK_VALIDATION = 200


def beats(new: dict[str, Any], old: dict[str, Any]) -> bool:
    return bool(new["bleu"] > old["bleu"] and new["chrf"] > old["chrf"])


def write_scores(folder: Path, report: dict[str, Any]) -> None:
    write_whole(folder / SCORES, (json.dumps(report, indent=2, ensure_ascii=False) + "\n").encode())


def _figures(trials: Sequence[Trial]) -> dict[str, float]:
    scores = score([trial.result for trial in trials])
    return {"bleu": scores["bleu"], "chrf": scores["chrf"]}


class Validator:
    def __init__(self, held_out: Sequence[Example], processes: Processes, display: Display) -> None:
        self._held_out, self._processes, self._display = held_out, processes, display
        self._trials: dict[tuple[Path, str], list[Trial]] = {}

    def trials(self, runtime: Runtime, examples: Sequence[Example], decoder: str) -> list[Trial]:
        """Decodes the examples, a share in each process."""
        processes = self._processes
        share, trials = examples[processes.rank :: processes.count], []
        with self._display.bar(f"Validating ({decoder})", "units", len(share)) as bar:
            for start in range(0, len(share), _CHUNK):
                chunk = share[start : start + _CHUNK]
                jobs = [new_job(example, runtime.vocabulary, runtime.config.target) for example in chunk]
                trials += run_trials(runtime, jobs, decoder)
                bar.update(len(trials))
        return processes.gather(trials)

    def validate(self, runtime: Runtime, step: int) -> None:
        """Reports the scores of a model in training, on some of the units that have a match."""
        sample = [example for example in self._held_out if example.matches][:_QUICK_VALIDATION]
        if sample:
            self._display.log_activity(f"Scoring {len(sample)} held-out units")
            trials = self.trials(runtime, sample, runtime.config.system.decoders[0])
            self._display.held_out(step, score([trial.result for trial in trials]))

    def figures(self, config: ModelConfig, folder: Path) -> dict[str, float]:
        return _figures(self._decoded(config, folder, config.system.decoders[0]))

    def calibrated(self, config: ModelConfig, folder: Path) -> tuple[ModelConfig, dict[str, Any]]:
        """The config with each decoder's confidence fitted, and the scores of each decoder."""
        scores = {}
        for decoder in config.system.decoders if self._held_out else ():
            self._display.begin(f"Scoring {decoder} on {len(self._held_out)} held-out units")
            trials = self._decoded(config, folder, decoder)
            calibration = calibrate(trials, config.calibration.get(decoder))
            config = replace(config, calibration=config.calibration | {decoder: calibration})
            scores[decoder] = score_bands([trial.result for trial in trials]) | {
                "deletion": deletion_scores([trial for trial in trials if trial.result.band == "close"]),
                "confidence": calibration_scores(trials, calibration),
            }
        return config, scores

    def rival(self, current: ModelInfo | None, new: dict[str, Any]) -> dict[str, Any]:
        """The scores of the model in use; or of the raw match, if the pair has none."""
        if not current:
            return {"name": "the raw match", "bleu": new["copy_bleu"], "chrf": new["copy_chrf"]}
        self._display.begin(f"Scoring {current.name} on the same units")
        model, decoder = load(current), current.config.system.decoders[0]
        shares: dict[Runtime, list[Example]] = {}
        for example in self._held_out:  # As when it serves, it may leave unmatched text to the backbone.
            chosen = model if example.matches else model.for_unmatched(spell(example.source))
            shares.setdefault(chosen.runtime, []).append(example)
        trials = [t for runtime, share in shares.items() for t in self.trials(runtime, share, decoder)]
        return {"name": current.name, **_figures(trials)}

    def _decoded(self, config: ModelConfig, folder: Path, decoder: str) -> list[Trial]:
        if (folder, decoder) not in self._trials:
            runtime = load_runtime(config, folder, self._processes.device)
            self._trials[folder, decoder] = self.trials(runtime, self._held_out, decoder)
        return self._trials[folder, decoder]
