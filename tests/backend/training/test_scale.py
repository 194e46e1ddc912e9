"""`retouche train` with presets, from scratch, on prepared examples and in several processes."""

import json
import os
import shutil
import subprocess
import sys

import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from backend.models.scopes import read_scope
from backend.settings import Settings
from backend.training.run_directory import RunDirectory
from backend.training.validator import Validator
from nat_core.model.config import ADAPTER, read_config
from nat_core.model.weights import read_weights
from tests import tiny
from tests.backend.training.conftest import EN_FR, TRAIN
from tests.processes import PATIENCE, RETOUCHE, free_port

FEW = tiny.UNITS[:40]
SMALL = ("--from-scratch", "--vocabulary-size", 200, "--width", 64, "--layers", 1, "--precision", "float32")


def test_a_pair_with_no_backbone_is_trained_from_scratch_and_served(retouche, tmp_path, monkeypatch):
    fr_nl, model = ("--from", "fr", "--to", "nl"), tmp_path / "model"
    for memory, units in (("real", tiny.UNITS[::8]), ("made", tiny.UNITS[1::20])):
        (tmp_path / "units.tsv").write_text("".join(f"{b}\t{a}\n" for a, b in units), encoding="utf-8")
        retouche("import", tmp_path / "units.tsv", "--memory", memory, *fr_nl)
    command = ("train", "--memory", "real", *fr_nl, "--data", tmp_path / "data", "--output", model, "--json")
    command += (*SMALL, "--back-translated", "made", "--preset", "ar", "--learning-rate", 0.005)
    logged = ("--examples", 600, "--batch-tokens", 400, "--tensorboard", tmp_path / "curves")
    report = json.loads(retouche(*command, *logged, "--validate-every", 20).out)
    assert report["training"]["examples"] == 600
    assert (report["back_translated"], report["memories"]["made"]) == (["made"], 20)
    assert report["held_out"]["sequential"]["all"]["segments"] == 50 - report["memories"]["real"]
    assert read_config(model).back_translated

    curves = EventAccumulator(str(tmp_path / "curves")).Reload()
    losses = [event.value for event in curves.Scalars("loss/causal")]
    assert len(losses) == report["training"]["steps"]
    assert losses[-1] < losses[0] / 2
    assert curves.Scalars("held_out/bleu")[0].step == 20

    monkeypatch.setenv("RETOUCHE_HOME", str(tmp_path / "elsewhere"))  # Prepared examples need no memory.
    assert "were prepared" in retouche(*command, "--steps", 1, "--output", tmp_path / "other").err
    assert read_scope(tmp_path / "other") == read_scope(model)  # So it serves them when it is brought back.
    assert "(vocabulary)" in retouche(*command, "--steps", 1, "--vocabulary-size", 99, status=2).err

    retouche("models", "use", *fr_nl, "--model", model, "--whole-pair")
    for folder in (model, tmp_path / "data"):
        shutil.rmtree(folder)
    assert " the " in retouche("translate", *fr_nl, stdin=tiny.UNITS[0][1]).out

    # The installed model goes on as the system that it is, with its own vocabulary.
    retouche("import", tmp_path / "units.tsv", "--memory", "more", *fr_nl)
    report = json.loads(
        retouche("train", "--memory", "more", *fr_nl, "--steps", 1, "--output", model, "--json").out
    )
    assert report["training"]["recipe"]["edit_losses"] is False
    assert read_config(model).backbone == str(model.resolve() / "transformer")
    assert len(read_weights(model / "sources.safetensors")["sources"]) > 20


@pytest.mark.skipif(sys.platform == "win32", reason="torchrun's store needs libuv, which Windows builds lack")
@pytest.mark.parametrize(("tokens", "batches"), [(700, 1), (10, 2)], ids=["full", "some batches are empty"])
def test_two_processes_make_the_update_that_one_makes_of_both_batches(
    retouche, manual, tmp_path, tokens, batches
):
    manual(FEW)
    command = [*TRAIN, *map(str, SMALL), "--preset", "tm-levt", "--learning-rate", "0.01"]
    command += ["--batch-tokens", str(tokens), "--output"]
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2"]
    torchrun += ["--master-addr", "127.0.0.1", "--master-port", str(free_port()), "-m", "--", "backend"]
    both = subprocess.run(
        [*torchrun, *command, tmp_path / "two", "--steps", "3", "--accumulate", str(batches)],
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )
    assert both.returncode == 0, both.stderr
    alone = retouche(*command, tmp_path / "one", "--steps", 3, "--accumulate", 2 * batches)
    one, two = (json.loads(printed)["training"] for printed in (alone.out, both.stdout))
    assert (one["examples"] < 3 * 2 * batches) == (batches > 1)
    assert (two["processes"], two["examples"]) == (2, one["examples"])
    retouche(*command, tmp_path / "half", "--steps", 3)
    two, one, half = (read_weights(tmp_path / name / ADAPTER) for name in ("two", "one", "half"))
    torch.testing.assert_close(two, one, atol=1e-3, rtol=0)
    assert max((half[name] - one[name]).abs().max() for name in one) > 0.01


@pytest.mark.skipif(sys.platform == "win32", reason="torch's store needs libuv, which Windows builds lack")
def test_machines_that_share_no_disk_each_prepare_the_examples(manual, tmp_path):
    manual(FEW)
    command = [*RETOUCHE, *TRAIN, "--backbone", tiny.t5(), "--steps", "2", "--output", tmp_path / "model"]
    common = os.environ | {"WORLD_SIZE": "2", "MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(free_port())}
    common["RETOUCHE_DATABASE_URL"] = Settings.from_environment().database_url
    machines = [
        subprocess.Popen(command, env=common | {"RANK": rank, "RETOUCHE_HOME": str(tmp_path / rank)})
        for rank in "01"
    ]
    try:
        assert [machine.wait(PATIENCE) for machine in machines] == [0, 0]
    finally:
        for machine in machines:
            machine.kill()
    assert json.loads((tmp_path / "model" / "scores.json").read_bytes())["training"]["processes"] == 2
    assert not [*tmp_path.rglob("examples.jsonl")]


def test_a_run_at_the_papers_settings_resumes_to_the_same_weights(retouche, manual, tmp_path, monkeypatch):
    manual(tiny.UNITS[::20])
    command = (*TRAIN, *SMALL, "--preset", "paper", "--warm-up", 2, "--output")
    recipe = json.loads(retouche(*command, tmp_path / "whole", "--steps", 4).out)["training"]["recipe"]
    assert (recipe["schedule"], recipe["learning_rate"], recipe["dropout"]) == ("inverse_sqrt", 5e-4, 0.1)
    monkeypatch.setattr(RunDirectory, "clear", lambda self: None)
    retouche(*command, tmp_path / "parts", "--steps", 2)
    assert "Resuming at step 2" in retouche(*command, tmp_path / "parts", "--steps", 4).err
    assert (tmp_path / "parts" / ADAPTER).read_bytes() == (tmp_path / "whole" / ADAPTER).read_bytes()


def test_a_student_learns_from_its_teachers_translations(retouche, manual, tmp_path):
    manual(FEW)
    command = (*TRAIN, "--backbone", tiny.t5(), "--examples", 8, "--output", tmp_path, "--preset")
    plain = retouche(*command, "tm-levt").err
    taught = retouche(*command, "kd-tm", "--teacher", tiny.erratic_model()).err
    assert plain.partition("Losses:")[2].splitlines()[0] not in taught
    assert read_config(tmp_path).system.name == "kd-tm"
    assert read_config(tmp_path).calibration.keys() == {"parallel"}


def test_the_mean_is_kept_only_if_it_scores_better(retouche, manual, tmp_path, monkeypatch):
    manual(FEW)
    weights = {}
    for winner in ("last", "mean"):
        figures = lambda self, config, folder, won=winner: dict.fromkeys(("bleu", "chrf"), folder.name == won)  # noqa: E731
        monkeypatch.setattr(Validator, "figures", figures)
        command = (*TRAIN, *SMALL, "--preset", "levt", "--steps", 4, "--output", tmp_path / winner)
        averaging = json.loads(retouche(*command, "--average", 3).out)["averaging"]
        assert (averaging["steps"], averaging["kept"]) == ([2, 3, 4], winner)
        weights[winner] = (tmp_path / winner / ADAPTER).read_bytes()
    retouche(*command)
    assert (tmp_path / "mean" / ADAPTER).read_bytes() == weights["last"] != weights["mean"]


def test_a_run_resumes_without_its_examples_but_not_without_its_settings(
    retouche, manual, home, tmp_path, monkeypatch
):
    manual(FEW)
    command, directory = (*TRAIN, "--backbone", tiny.t5(), "--output", tmp_path), home / "training" / "en_fr"
    monkeypatch.setattr(RunDirectory, "clear", lambda self: None)
    retouche(*command, "--steps", 2)
    shutil.rmtree(directory / "data")  # The last release kept none for the default recipe.
    assert "other settings (accumulate)" in retouche(*command, "--accumulate", 2, status=2).err
    assert "Resuming at step 2 of 3" in retouche(*command, "--steps", 3).err
    settings = json.loads((directory / "run.json").read_bytes())
    del settings["early_gap_weight"]
    (directory / "run.json").write_text(json.dumps(settings))
    assert "begun by an earlier release" in retouche(*command, status=2).err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--preset lev --output x", "no preset 'lev'; use retouche, ar"),
        ("--preset levt", "needs an --output"),
        ("--preset levt --preset ar --output x", "one system"),
        ("--preset kd --output x", "needs a --teacher"),
        ("--preset kd --output x --teacher nowhere", "Cannot read nowhere"),
        ("--teacher x", "is for the presets"),
        ("--steps 1 --examples 1", "not both"),
        ("--from-scratch", "needs --steps or --examples"),
        ("--from-scratch --steps 1 --width 100", "multiple of 64"),
        ("--layers 2", "are for --from-scratch"),
        ("--back-translated manual", "cannot be both"),
        ("--weight other=2", "--weight must name a --memory"),
        ("--gate --output x --share twin=0", "--gate cannot be used with --share"),
        ("--gate --output x --full", "--gate cannot be used with --full"),
    ],
)
def test_options_that_make_no_sense_are_refused_at_once(retouche, options, message):
    assert message in retouche("train", "--memory", "manual", *EN_FR, *options.split(), status=2).err
