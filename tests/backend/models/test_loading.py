"""A fault in loading a model leaves the plain matches, or the CPU."""

import pytest
import torch

from backend.cli.main import main
from backend.models.loading import Models
from backend.settings import Settings
from nat_core import devices, loading
from tests import tiny
from tm_store.text.languages import Pair

EN_FR = Pair("en", "fr")


@pytest.fixture
def models(monkeypatch):
    monkeypatch.delenv("RETOUCHE_DEVICE", raising=False)
    models = Models(Settings.from_environment())
    models.catalogue.install(EN_FR, tiny.erratic_model())
    return models


@pytest.fixture(params=["choosing", "loading"])
def broken_gpu(request, monkeypatch):
    """torch is told that there is a GPU, with an index that no machine has."""

    def choose(_name=None):
        return real("cuda:99") if request.param == "choosing" else torch.device("cuda:99")

    real = devices.choose_device
    monkeypatch.setattr(devices, "choose_device", choose)


def test_a_device_that_was_not_asked_for_gives_way_to_the_cpu(models, broken_gpu, capsys):
    assert models.get(EN_FR).name == "en-fr/t5+own-adapter"
    assert "the CPU is used instead" in capsys.readouterr().err


def test_a_device_that_was_asked_for_does_not(models, broken_gpu, monkeypatch):
    monkeypatch.setenv("RETOUCHE_DEVICE", "cuda:99")
    assert models.get(EN_FR).code == "model_unavailable"


@pytest.mark.parametrize("fault", [MemoryError(), ImportError("no onnxruntime"), RuntimeError("Bad.\nAt 1")])
def test_any_fault_in_loading_is_reported_without_a_traceback(models, monkeypatch, capsys, fault):
    def load_runtime(*_):
        raise fault

    monkeypatch.setattr(loading, "load_runtime", load_runtime)
    caution = models.get(EN_FR)
    assert caution.code == "model_unavailable"
    assert (str(fault).partition("\n")[0] or "MemoryError") in caution.message
    assert models.status()[0].message == caution.message
    assert main(["models", "use", "--from=en", "--to=fr", f"--model={tiny.erratic_model()}"]) == 2
    assert "cannot be loaded" in capsys.readouterr().err
