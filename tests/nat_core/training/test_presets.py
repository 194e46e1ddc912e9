"""Each of the paper's systems trains and decodes as that system does."""

import json
from dataclasses import replace
from functools import cache

import pytest
import torch

from backend.repair.parts import new_job
from nat_core.decoding.draft import Delete, Fill
from nat_core.decoding.loop import decode
from nat_core.decoding.runtime import Runtime
from nat_core.engines.eager import EagerEngine
from nat_core.errors import ModelError
from nat_core.loading import load_model, load_runtime
from nat_core.model.config import CONFIG, FULL_RANK, Calibration, ModelConfig, read_config, write_config
from nat_core.model.encoding import Formatter, Mark
from nat_core.model.example import Example, Match, Symbol, spell, symbols
from nat_core.training.distillation import distil, drawn
from nat_core.training.processes import Processes
from nat_core.training.recipe import SYSTEMS, Recipe, paper_settings
from nat_core.training.sampler import Epochs
from nat_core.training.trainer import Trainer, save_model
from tests import tiny
from tests.nat_core.training.test_trainer import CPU, EXAMPLES, trainer, write_dataset

EDITS = {"delete", "gap", "fill", "final_delete"}


@cache
def erratic():
    return load_model(read_config(tiny.erratic_model()), tiny.erratic_model(), CPU)


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    return write_dataset(tmp_path_factory.mktemp("dataset"), EXAMPLES, erratic().vocabulary)


def epochs(dataset, name):
    recipe = Recipe(**SYSTEMS[name].recipe, steps=1, examples=8)
    return Epochs(dataset, Formatter(erratic().vocabulary, "", source_diff=False), recipe, "fr"), recipe


def runtime_of(name, **changes):
    preset = SYSTEMS[name]
    config = replace(read_config(tiny.erratic_model()), system=preset.system, source_diff=preset.source_diff)
    return Runtime(
        EagerEngine(erratic()), replace(config, tuning=replace(preset.tuning, max_rounds=2), **changes)
    )


def decoded(runtime, example, decoder="sequential", prefix=()):
    job = new_job(example, runtime.vocabulary, "fr")
    job.constrain(prefix, finish_words=decoder == "sequential")
    return job, [step for _, step in decode(runtime, [job], decoder)]


@pytest.mark.parametrize(
    ("name", "in_source", "as_draft", "losses"),
    [
        ("ar", True, False, {"causal"}),
        ("teacher", False, False, {"causal"}),
        ("levt", True, False, EDITS - {"delete"}),
        ("levt-from-match", True, False, EDITS - {"delete"}),
        ("tm-levt", True, True, EDITS),
        ("no-target-match", True, False, EDITS),
        ("no-source-match", False, True, EDITS),
        ("no-final-deletion", True, True, EDITS - {"final_delete"}),
    ],
)
def test_what_a_system_is_shown_and_taught(dataset, name, in_source, as_draft, losses):
    sampler, recipe = epochs(dataset, name)
    (((batch,), _),) = sampler.turns(1, range(1), 0)
    assert sum(Mark.TARGET in lesson.encoding.marks for lesson in batch) == 4 * in_source
    assert sum(lesson.draft is not None for lesson in batch) == 4 * as_draft
    assert not any({Mark.SAME, Mark.REMOVED} & {*lesson.encoding.marks} for lesson in batch)
    (progress,) = Trainer(trainer(tiny.t5(), recipe)[0], sampler, recipe, Processes(CPU)).steps()
    assert progress.losses.keys() == losses


def test_the_systems_see_the_same_references_in_the_same_batches(dataset):
    seen = [
        [lesson.reference for lesson in next(epochs(dataset, name)[0].turns(1, range(1), 0)).batches[0]]
        for name in SYSTEMS.keys() - {"retouche", "teacher"}
    ]
    assert all(references == seen[0] for references in seen)


def test_self_prediction_changes_only_what_follows_the_first_deletion(dataset):
    def losses(name):
        sampler, recipe = epochs(dataset, name)
        model = trainer(tiny.t5(), recipe)[0]
        torch.nn.init.constant_(model.delete_head.output.bias, 5.0)  # It would delete everything.
        return next(Trainer(model, sampler, recipe, Processes(CPU)).steps()).losses

    own, oracle = losses("tm-levt"), losses("no-self-prediction")
    assert own["delete"] == oracle["delete"]
    assert own["gap"] != oracle["gap"]


def test_the_papers_rate_peaks_after_its_warm_up_and_falls_with_the_root():
    recipe = Recipe(**paper_settings(SYSTEMS["tm-levt"].system))
    rates = [recipe.learning_rate * recipe.rate_factor(step - 1) for step in (5000, 10_000, 40_000)]
    assert rates == pytest.approx([2.5e-4, 5e-4, 2.5e-4])


@pytest.mark.parametrize("name", ["ar", "levt", "levt-from-match", "tm-levt", "no-source-match"])
def test_what_a_system_reads_and_starts_from(name):
    runtime, example = runtime_of(name), EXAMPLES[0]
    other = replace(example, matches=(Match(("Close it.",), ("Fermez la porte.",), 0.5),))
    read, passes = [], set()
    real_encode = runtime.encode

    def spy(examples):
        read.extend(examples)
        encoder_output = real_encode(examples)
        for method in ("predict_edits", "score_slots", "new_cache"):
            real = getattr(encoder_output, method)
            setattr(encoder_output, method, lambda *given, m=method, real=real: passes.add(m) or real(*given))
        return encoder_output

    runtime.encode = spy
    job, steps = decoded(runtime, other, "parallel" if name == "ar" else "sequential")
    assert bool(read[0].matches) == (name != "no-source-match")
    assert passes == ({"new_cache"} if name == "ar" else {"predict_edits", "score_slots"})
    deleted = [(cell.origin, p) for cell, p in steps[0].tokens] if isinstance(steps[0], Delete) else []
    emptied = deleted == [(at, 1.0) for at in range(len(job.draft.original))]
    assert emptied == (name in ("ar", "levt"))
    if name != "ar":
        rounds = [step.round for step in steps if isinstance(step, Fill)]
        assert len(rounds) <= 1 + len({*rounds})  # One pass a round, and perhaps a space mended at the end.


def test_a_papers_system_answers_for_itself():
    """The raw match never stands in for it."""
    doubt = Calibration({}, {"bias": -9.0}, {}, 0.5)
    stops = {}
    for name in ("retouche", "tm-levt"):
        runtime = runtime_of(name, calibration={"parallel": doubt})
        stops[name] = decoded(runtime, EXAMPLES[0], "parallel")[1][-1].stop
    assert stops["retouche"] == "low_confidence"
    assert stops["tm-levt"] in ("done", "max_rounds")


@pytest.mark.parametrize("name", ["ar", "levt"])
def test_a_half_typed_word_survives_in_any_system(name):
    job, _ = decoded(runtime_of(name), EXAMPLES[0], prefix=("Fermez la po",))
    assert job.text.startswith(" Fermez la po")


@pytest.mark.parametrize("matches_too", [False, True])
def test_a_teacher_rewrites_only_what_the_run_will_see(matches_too):
    teacher, code = runtime_of("teacher"), Symbol("code", 0, "%s")
    coded = replace(EXAMPLES[0], source=("Open ", code), reference=("Ouvrez ", code))
    seen, unseen = distil(teacher, [coded, EXAMPLES[9]], drawn([[1]], 2), matches_too)
    assert unseen == EXAMPLES[9]
    assert spell(seen.reference) == decoded(teacher, Example(coded.source))[0].text.strip()
    assert symbols(seen.reference) == [code]
    assert (seen.matches != coded.matches) == matches_too


def test_every_config_is_written_in_format_2_and_read_back(tmp_path):
    plain = ModelConfig("en", "fr", "b", "")
    others = [replace(plain, system=SYSTEMS[name].system) for name in SYSTEMS.keys() - {"retouche"}]
    for config in (plain, replace(plain, rank=FULL_RANK), *others):
        write_config(tmp_path, config)
        assert json.loads((tmp_path / CONFIG).read_bytes())["format"] == 2
        assert read_config(tmp_path) == config
    values = json.loads((tmp_path / CONFIG).read_bytes()) | {"system": {"heads": False, "causal": False}}
    (tmp_path / CONFIG).write_text(json.dumps(values))
    with pytest.raises(ModelError, match="needs `heads` or `causal`"):
        read_config(tmp_path)


def test_a_config_of_format_1_is_read_with_the_default_system(tmp_path):
    values = {"format": 1, "source": "en", "target": "fr", "backbone": "b", "task": "", "rank": 16}
    (tmp_path / CONFIG).write_text(json.dumps(values))
    assert read_config(tmp_path) == ModelConfig("en", "fr", "b", "", rank=16)


@pytest.mark.parametrize("backbone", [tiny.t5, tiny.marian])
def test_full_training_moves_every_weight_and_its_folder_holds_them(backbone, tmp_path):
    config, recipe = (
        ModelConfig("en", "fr", str(backbone()), "", rank=FULL_RANK),
        Recipe(steps=2, dropout=0.1),
    )
    model, untrained = (load_model(config, None, CPU) for _ in range(2))
    sampler = Epochs(
        write_dataset(tmp_path, EXAMPLES[:40], model.vocabulary),
        Formatter(model.vocabulary, ""),
        recipe,
        "fr",
    )
    *_, _last = Trainer(model, sampler, recipe, Processes(CPU)).steps()
    assert {"embeddings.table", "encoder.attention.0.qkv.weight"} <= model.state_dict().keys()
    assert not any(map(torch.equal, model.thawed, untrained.thawed))
    save_model(model, config, tmp_path)
    torch.testing.assert_close(
        load_model(config, tmp_path, CPU).state_dict(), model.state_dict(), atol=1e-3, rtol=1e-3
    )
    assert decoded(load_runtime(read_config(tmp_path), tmp_path, CPU), EXAMPLES[0])[0].text
