import shutil
from dataclasses import replace

from backend.models.catalogue import SHIPPED_GATE, Catalogue
from backend.settings import Settings
from nat_core.model.config import write_config
from tm_store.text.languages import Pair


def test_a_model_under_a_withdrawn_language_code_is_found_and_one_set_aside_is_not(home):
    for name in ("en_iw", "en_es.old1", "my_own_notes"):
        shutil.copytree(SHIPPED_GATE, home / "models" / name)
    catalogue = Catalogue(Settings.from_environment())
    assert [catalogue.find(Pair("en", tag)).folder.name for tag in ("iw", "he-IL")] == ["en_iw", "en_iw"]
    assert [pair.target for pair in catalogue.pairs()] == ["fr", "de", "ro", "he"]


def test_a_config_is_read_again_only_when_it_has_changed(home):
    folder = shutil.copytree(SHIPPED_GATE, home / "models" / "en_es")
    catalogue, pair = Catalogue(Settings.from_environment()), Pair("en", "es")
    write_config(folder, replace(catalogue.find(pair).config, backbone="first"))
    first = catalogue.find(pair).config
    assert catalogue.find(pair).config is first
    write_config(folder, replace(first, backbone="the second"))
    assert (first.backbone, catalogue.find(pair).config.backbone) == ("first", "the second")
