"""`retouche train --gate`: fits the copy gate and its confidence on memories."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from backend.errors import UserError
from backend.models.catalogue import portable, task
from backend.models.scopes import Scope, existing_memories, identify, write_scope
from backend.training.data import Corpus, Preparation
from backend.training.progress import Display
from backend.training.validator import Validator, write_scores
from nat_core.decoding.gated import GatedRuntime
from nat_core.engines.eager import EagerEngine
from nat_core.evaluation.scores import score_bands
from nat_core.loading import load_model
from nat_core.model.config import (
    GATE,
    ModelConfig,
    write_config,
)
from nat_core.model.copy_gate import CopyGate
from nat_core.model.weights import save_weights
from nat_core.training.calibration import calibrate, calibration_scores
from nat_core.training.copy_gate import fit_gate, observe
from nat_core.training.processes import Processes
from tm_store.files import scratch_folder
from tm_store.memory.store import Store
from tm_store.text.languages import Pair

_UNITS = 1400  # a few thousand parameters need no more
_HELD_OUT = 490


def train_gate(
    store: Store,
    memories: Sequence[str],
    pair: Pair,
    backbone: str,
    output: Path,
    seed: int,
    processes: Processes,
) -> dict[str, Any]:
    """Writes the gate's model folder to `output`, and returns its scores."""
    display, base = Display(processes.leads), pair.base
    scope = Scope(identify(memories, existing_memories(store)))
    config = ModelConfig(base.source, base.target, portable(backbone), task(base, backbone), rank=0)
    runtime = GatedRuntime(EagerEngine(load_model(config, None, processes.device)), config, CopyGate())
    corpus = Corpus(store, memories, pair, most=max(1, _UNITS // len(set(memories))))
    with scratch_folder() as folder:  # They are so few that each process prepares its own.
        preparation = Preparation(corpus, folder, processes.alone(), display)
        examples, held_out = map(list, preparation.datasets(runtime.vocabulary))
    examples, held_out = [example for example in examples if example.matches], held_out[:_HELD_OUT]
    if not examples:
        raise UserError("too_few_units", "No unit has a fuzzy match, so the gate has nothing to learn from.")
    display.say(f"Reading {len(examples)} examples with the backbone.")
    observations = processes.gather(observe(runtime, examples[processes.rank :: processes.count]))
    gate, loss = fit_gate(observations, seed)
    runtime.gate = gate.to(processes.device)
    display.say(f"Loss {loss:.3f}. Scoring {len(held_out)} held-out units.")
    trials = Validator(held_out, processes, display).trials(runtime, held_out, "sequential")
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
        write_scores(output, report)
        write_config(output, replace(config, calibration={"sequential": calibration}))
    return report | {"serves": scope.names, "installed": False, "folder": str(output)}
