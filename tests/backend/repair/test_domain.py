import shutil

import pytest
import torch

from backend.models.catalogue import SHIPPED
from backend.models.loading import LazyBaseModel, Models, load
from backend.repair.request import Request
from backend.settings import Settings
from backend.training.progress import Display
from backend.training.validator import Validator
from nat_core.errors import ModelError
from nat_core.model.domain import DOMAIN, Domain
from nat_core.model.example import Example
from nat_core.training.processes import Processes
from tm_store.text.languages import Pair
from tm_store.text.segment import Segment

EN_FR = Pair("en", "fr")
NEWS = "The minister told voters on Sunday that taxes would fall next year."
SOFTWARE = "Cannot open the configuration file"


def runtime_for(suggest, source, **options):
    return suggest.suggester.prepare(Request(Segment.of(source), EN_FR, **options)).model.runtime


def test_the_backbone_translates_only_unmatched_text_of_another_kind(suggest):
    adapter = suggest.models.get(EN_FR).runtime
    assert runtime_for(suggest, SOFTWARE) is adapter
    assert runtime_for(suggest, NEWS).config.rank == 0
    assert runtime_for(suggest, NEWS) is runtime_for(suggest, NEWS)
    assert runtime_for(suggest, NEWS, decoder="parallel") is adapter
    suggest.store.confirm("news", EN_FR, Segment.of(NEWS.replace("fall", "rise")), Segment.of("Le ministre."))
    assert runtime_for(suggest, NEWS, memories=("news",)) is adapter
    done = suggest(NEWS)
    assert (done["kind"], suggest.events[0]["model"]) == ("scratch", "en-fr/t5-small+adapter")
    assert "ministre" in done["target"]


def test_the_adapter_stands_in_for_a_backbone_that_cannot_be_prepared(suggest, monkeypatch):
    def refuse(*_, **__):
        raise ModelError("cannot_write", "The disk is full.")

    loaded = suggest.models.get(EN_FR)
    base = LazyBaseModel(suggest.models.catalogue.find(EN_FR), loaded.base.domain)
    monkeypatch.setattr("backend.models.loading.load", refuse)
    monkeypatch.setattr(LazyBaseModel, "_loaded", {})
    fresh = type(loaded)(loaded.name, loaded.runtime, base)
    assert fresh.for_unmatched(NEWS) is fresh


def test_a_server_has_the_backbone_ready_before_it_is_asked(suggest, monkeypatch):
    models = Models(Settings.from_environment())
    models.warm(EN_FR)
    monkeypatch.delattr("backend.models.loading.load")
    assert models.get(EN_FR).for_unmatched(NEWS).runtime.config.rank == 0


def test_the_model_in_use_is_judged_with_its_backbone(suggest):
    served = suggest(NEWS)["target"]
    validator = Validator([Example((NEWS,), (), (served,))], Processes(torch.device("cpu")), Display(False))
    info = suggest.models.catalogue.find(EN_FR)
    assert validator.rival(info, {})["chrf"] == 100 > validator.figures(info.config, info.folder)["chrf"]


def test_a_domain_is_what_its_sources_have_more_of(suggest, tmp_path):
    vocabulary = suggest.models.get(EN_FR).runtime.vocabulary
    assert Domain.read(tmp_path, vocabulary) is None
    Domain.of([NEWS], [-10.0] * 32000, vocabulary).write(tmp_path)
    domain = Domain.read(tmp_path, vocabulary)
    assert [domain.holds(text) for text in ("Taxes fall on Sunday", "Open file", "", "5 %")] == [1, 0, 1, 1]


def test_a_damaged_domain_is_named(suggest, tmp_path):
    shutil.copytree(SHIPPED / "en-fr", tmp_path / "model")
    (tmp_path / "model" / DOMAIN).write_bytes(b"cut")
    with pytest.raises(ModelError, match=DOMAIN):
        load(suggest.models.catalogue.at(tmp_path / "model"))
