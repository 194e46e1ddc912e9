"""`retouche train --gate`: fits the copy gate and its confidence on memories."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from backend.catalogue import portable, task
from backend.errors import UserError
from backend.learning.corpus import Corpus
from backend.learning.progress import Display
from backend.scopes import Scope, existing_memories, identify, write_scope
from nat_core.decoding.gated import GatedRuntime
from nat_core.evaluation.scores import score_bands
from nat_core.folder import GATE, SCORES, ModelConfig, Tuning, write_config, write_json
from nat_core.gate import CopyGate
from nat_core.loading import load_model
from nat_core.training.calibration import calibrate, calibration_scores
from nat_core.training.gate import fit_gate, observe
from nat_core.training.processes import Processes
from nat_core.weights import save_weights
from tm_store.languages import Pair

_UNITS = 1400  # a few thousand parameters need no more
_HELD_OUT = 490


def train_gate(
    corpus: Corpus, pair: Pair, backbone: str, output: Path, seed: int, processes: Processes
) -> dict[str, Any]:
    display, pair = Display(processes.leads), pair.base
    scope = Scope(identify(corpus.memories, existing_memories(corpus.store)))
    config = ModelConfig(pair.source, pair.target, portable(backbone), task(pair, backbone), rank=0)
    config = replace(config, tuning=Tuning(keep_bias=0.0))  # The gate is itself a bias toward keeping.
    runtime = GatedRuntime(load_model(config, None, processes.device), config, CopyGate())
    memories = corpus.training(runtime.vocabulary, most=max(1, _UNITS // len(corpus.splits)))
    examples = [example for built in memories.values() for example in built if example.matches]
    if not examples:
        raise UserError("too_few_units", "No unit has a fuzzy match, so the gate has nothing to learn from.")
    display.say(f"Reading {len(examples)} examples with the backbone.")
    observations = processes.gather(observe(runtime, examples[processes.rank :: processes.count]))
    gate, loss = fit_gate(observations, seed)
    runtime.gate = gate.to(processes.device)
    held_out = corpus.held_out(runtime.vocabulary)[:_HELD_OUT]
    display.say(f"Loss {loss:.3f}. Scoring {len(held_out)} held-out units.")
    trials = corpus.trials(runtime, held_out, "sequential")
    calibration = calibrate(trials, None)
    scores = score_bands([trial.result for trial in trials]) | {
        "confidence": calibration_scores(trials, calibration)
    }
    report = {
        "training": {"examples": len(examples), "loss": round(loss, 3)},
        "held_out": {"sequential": scores},
    }
    if processes.leads:
        write_scope(output, scope)
        save_weights(gate, output / GATE)
        write_json(output / SCORES, report)
        write_config(output, replace(config, calibration={"sequential": calibration}))
    return report | {"serves": scope.names, "installed": False, "folder": str(output)}
