"""Scores models on the held-out units. A finished one is read from its folder, as users will get it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from backend.models.catalogue import ModelInfo
from backend.models.loading import load
from backend.training.data import Corpus
from backend.training.progress import Display
from nat_core.decoding.runtime import Runtime
from nat_core.evaluation.scores import score, score_bands
from nat_core.evaluation.trials import Trial, deletion_scores
from nat_core.loading import load_runtime
from nat_core.model.config import ModelConfig
from nat_core.model.example import Example, spell
from nat_core.training.calibration import calibrate, calibration_scores

_QUICK_VALIDATION = 200


def beats(new: dict[str, Any], old: dict[str, Any]) -> bool:
    return bool(new["bleu"] > old["bleu"] and new["chrf"] > old["chrf"])


def _figures(trials: Sequence[Trial]) -> dict[str, float]:
    scores = score([trial.result for trial in trials])
    return {"bleu": scores["bleu"], "chrf": scores["chrf"]}


class Validator:
    def __init__(self, corpus: Corpus, held_out: Sequence[Example], display: Display) -> None:
        self._corpus, self._held_out, self._display = corpus, held_out, display
        self._trials: dict[tuple[Path, str], list[Trial]] = {}

    def quickly(self, runtime: Runtime, step: int) -> None:
        """Of a model in training, on some of the units that have a match."""
        sample = [example for example in self._held_out if example.matches][:_QUICK_VALIDATION]
        if sample:
            self._display.log_activity(f"Scoring {len(sample)} held-out units")
            trials = self._corpus.trials(runtime, sample, runtime.config.system.decoders[0])
            self._display.held_out(step, score([trial.result for trial in trials]))

    def figures(self, config: ModelConfig, folder: Path) -> dict[str, float]:
        return _figures(self._decoded(config, folder, config.system.decoders[0]))

    def calibrated(self, config: ModelConfig, folder: Path) -> tuple[ModelConfig, dict[str, Any]]:
        """With the scores of each of its decoders."""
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
        """The model in use; or the raw match, if the pair has none."""
        if not current:
            return {"name": "the raw match", "bleu": new["copy_bleu"], "chrf": new["copy_chrf"]}
        self._display.begin(f"Scoring {current.name} on the same units")
        model, decoder = load(current), current.config.system.decoders[0]
        shares: dict[Runtime, list[Example]] = {}
        for example in self._held_out:  # As when it serves, it may leave unmatched text to the backbone.
            chosen = model if example.matches else model.for_unmatched(spell(example.source))
            shares.setdefault(chosen.runtime, []).append(example)
        trials = [
            t for runtime, share in shares.items() for t in self._corpus.trials(runtime, share, decoder)
        ]
        return {"name": current.name, **_figures(trials)}

    def _decoded(self, config: ModelConfig, folder: Path, decoder: str) -> list[Trial]:
        if (folder, decoder) not in self._trials:
            runtime = load_runtime(config, folder, self._corpus.processes.device)
            self._trials[folder, decoder] = self._corpus.trials(runtime, self._held_out, decoder)
        return self._trials[folder, decoder]
