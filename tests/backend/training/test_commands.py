"""`retouche train`, `models` and `translate`, on tiny backbones."""

import json
import subprocess
from pathlib import Path

import pytest

from nat_core.model.config import read_config
from tests import tiny
from tests.backend.training.conftest import EN_FR, TRAIN
from tests.processes import RETOUCHE, wait_until


def test_a_new_model_replaces_the_old_one_only_if_it_wins(retouche, manual):
    manual()
    retouche("models", "use", *EN_FR, "--model", tiny.erratic_model())

    first = json.loads(
        retouche(*TRAIN, "--backbone", tiny.marian(), "--steps", 60, "--learning-rate", 0.02).out
    )
    assert first["installed"]
    assert first["held_out"]["sequential"]["all"]["bleu"] > first["rival"]["bleu"]
    assert "marian+own-adapter\tonly for manual" in retouche("models").out
    assert first["serves"] == ["manual"]
    weights = (installed := Path(first["folder"]) / "adapter.safetensors").read_bytes()

    # With no rate to learn at, it is the adapter that it continues from, and a tie is no win.
    second = json.loads(retouche(*TRAIN, "--steps", 1, "--learning-rate", 0).out)
    assert second["rival"]["bleu"] == pytest.approx(second["held_out"]["sequential"]["all"]["bleu"])
    assert not second["installed"]
    assert installed.read_bytes() == weights

    assert "set aside" in retouche("models", "reset", *EN_FR).out
    assert "t5-small+adapter" in retouche("models").out


def test_a_killed_run_resumes_and_another_command_cannot_overwrite_it(retouche, manual, home, tmp_path):
    manual(tiny.UNITS[:60])
    command = (*TRAIN, "--backbone", str(tiny.t5()), "--output", str(tmp_path / "model"))
    with subprocess.Popen([*RETOUCHE, *command, "--steps", "100000", "--validate-every", "2"]) as process:
        try:
            wait_until(
                lambda: process.poll() is not None or (home / "training" / "en_fr" / "checkpoint.pt").exists()
            )
        finally:
            process.kill()
    assert "other settings (seed)" in retouche(*command, "--seed", 9, status=2).err
    assert "Resuming at step" in retouche(*command, "--steps", 20).err
    assert read_config(tmp_path / "model").calibration.keys() == {"sequential", "parallel"}
    retouche("models", "use", *EN_FR, "--model", tmp_path / "model")
    assert (
        "not en-de"
        in retouche(
            "models", "use", "--from", "en", "--to", "de", "--model", tmp_path / "model", status=2
        ).err
    )


def test_a_run_takes_a_sample_of_a_memory_with_the_shares_and_weights_given(retouche, manual, tmp_path):
    manual()
    command = (*TRAIN, "--backbone", tiny.t5(), "--steps", 1, "--output", tmp_path / "model")
    command += ("--weight", "manual=2")
    options = ("--units-per-memory", 20, "--held-out-per-memory", 3, "--share", "minimal_pair=0.5")
    report = json.loads(retouche(*command, *options).out)
    assert 10 < report["memories"]["manual"] <= 20
    assert report["held_out"]["sequential"]["all"]["segments"] == 3
    recipe = report["training"]["recipe"]
    assert (recipe["minimal_pair_share"], recipe["weights"]) == (0.5, {"manual": 2})
    assert "--weight cannot be used" in retouche(*command, "--data", tmp_path / "data", status=2).err


def test_a_gate_is_fitted_and_serves_its_pair(retouche, manual, tmp_path):
    manual(tiny.UNITS[:60])
    report = json.loads(
        retouche(*TRAIN, "--gate", "--backbone", tiny.marian(), "--output", tmp_path / "gate").out
    )
    # The backbone is noise, so every word that is right was copied from a match.
    assert report["held_out"]["sequential"]["all"]["chrf"] > 50
    assert "marian+gate" in retouche("models", "use", *EN_FR, "--model", tmp_path / "gate").out


def test_a_memory_too_small_to_judge_a_model_is_refused(retouche, manual):
    manual(tiny.UNITS[:30])
    assert "can be held out" in retouche(*TRAIN, status=2).err
    assert "nowhere" in retouche("train", "--memory", "nowhere", *EN_FR, status=2).err


def test_marian_serves_a_pair_that_t5_lacks(retouche):
    en_es = ("--from", "en", "--to", "es")
    assert "no model for en-es" in retouche("translate", *en_es, stdin="Open %s\n").err
    assert "name a Marian model" in retouche("models", "use", *en_es, "--backbone", tiny.t5(), status=2).err
    retouche("models", "use", *en_es, "--backbone", tiny.marian())
    suggestion = json.loads(retouche("translate", *en_es, "--json", stdin="Open %s\n").out)
    assert (suggestion["kind"], suggestion["target"].count("%s")) == ("scratch", 1)


def test_another_t5_is_served_by_the_gate(retouche, monkeypatch):
    monkeypatch.setenv("RETOUCHE_BACKBONE", "google-t5/t5-base")
    assert retouche("models").out.splitlines()[0] == "en\tfr\ten-fr/t5-base+gate"


def test_translate_keeps_its_lines_in_step(retouche, manual):
    manual([("Close the valve.", "Fermez la vanne.")])
    lines = "Open the valve.\n\nClose the valve.\r\nThe sky is blue today\n"
    out, err = retouche("translate", "--memory", "manual", *EN_FR, stdin=lines)
    *repaired, scratch = out.splitlines()
    assert repaired == ["Ouvrez la vanne.", "", "Fermez la vanne."]
    assert "ciel" in scratch
    assert "line 4: Lines with no match are machine translation" in err
    copied = retouche("translate", "--memory", "manual", *EN_FR, "--decoder", "copy", stdin=lines).out
    assert copied == "Fermez la vanne.\n\nFermez la vanne.\n\n"
    assert (
        "Line 2"
        in retouche("translate", *EN_FR, "--decoder", "copy", stdin="a\n" + "b" * 10_001, status=2).err
    )
