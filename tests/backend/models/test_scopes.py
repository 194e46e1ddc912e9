"""A trained model serves only requests that name the memories that it learnt from."""

import json
import os
import shutil
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from sqlalchemy import update

from backend.cli.main import main
from backend.evaluation.exposure import record_sources
from backend.models.catalogue import Catalogue, write_gate
from backend.models.loading import Models
from backend.models.scopes import SCOPE, MemoryId, Scope, existing_memories, identify, read_scope, write_scope
from backend.settings import Settings
from backend.training.jobs import JobConfig
from nat_core.model.config import CONFIG, SCORES, read_config, write_config
from tests import tiny
from tm_store.db import schema
from tm_store.db.cat_profiles import CatProfile, save_profile
from tm_store.db.keys import Keys
from tm_store.memory import editing
from tm_store.text.languages import Pair
from tm_store.text.segment import Segment

PAIR, EN_FR, FLAGS = Pair("en", "fr"), {"from": "en", "to": "fr"}, ("--from=en", "--to=fr")
TRAINED, UNTRAINED = "en-fr/t5+own-adapter", "en-fr/marian+gate"


def fill(store, name, units=tiny.UNITS[:2]):
    store.create_memory(name, PAIR)
    for unit in units:
        store.confirm(name, PAIR, *map(Segment.of, unit))


@pytest.fixture
def catalogue(api, tmp_path):
    """Three clients' memories, and a model for the pair that has learnt from none."""
    for name in ("acme", "bolt", "cog"):
        fill(api.store, name)
    catalogue = Catalogue(Settings.from_environment(), api.store)
    catalogue.install(PAIR, write_gate(tmp_path / "gate", PAIR, str(tiny.marian())))
    return catalogue


def install(catalogue, *names):
    return catalogue.install(PAIR, tiny.erratic_model(), Scope(identify(names, catalogue.existing())))


def serving(api, *memories):
    return api("POST", "/suggest", {"source": "Open the red door.", "memories": memories, **EN_FR})["model"]


def key(api, name):
    return {"Authorization": f"Bearer {Keys(api.store.database).create(name, {('memory', name): 'read'})}"}


def job_with_model(home, scope):
    (folder := home / "jobs" / "1").mkdir(parents=True)
    config = JobConfig(memories=scope.names, source="en", target="fr", steps=1, started=datetime.now(UTC))
    (folder / "order.json").write_text(config.model_dump_json())
    write_scope(shutil.copytree(tiny.erratic_model(), folder / "model"), scope)
    return folder


def test_a_request_gets_a_model_only_if_it_names_all_its_memories(api, catalogue):
    install(catalogue, "acme", "bolt")
    assert [serving(api, *names) for names in ((), ("acme",), ("bolt", "cog"))] == [UNTRAINED] * 3
    assert serving(api, "cog", "bolt", "acme") == TRAINED


def test_the_model_of_the_most_memories_is_chosen_and_then_that_of_the_first(catalogue):
    acme, bolt, both = (
        install(catalogue, "acme"),
        install(catalogue, "bolt"),
        install(catalogue, "bolt", "cog"),
    )
    requests = (["acme", "bolt"], ["bolt", "acme"], ["acme", "bolt", "cog"])
    assert [catalogue.find(Pair("en-GB", "fr"), names).folder for names in requests] == [acme, bolt, both]


def test_a_whole_pair_is_served_by_one_model_and_only_while_an_administrator_says_so(api, catalogue):
    acme, bolt = install(catalogue, "acme"), install(catalogue, "bolt")
    api("PATCH", "/models", {**EN_FR, "memories": ["acme"], "whole_pair": True})
    assert [catalogue.find(PAIR, [name]).folder for name in ("acme", "bolt", "cog")] == [acme, bolt, acme]
    assert main(["models", "share", *FLAGS, "--memory=bolt"]) == 0
    assert catalogue.find(PAIR).folder == bolt
    assert main(["models", "unshare", *FLAGS, "--memory=bolt"]) == 0
    assert serving(api, "cog") == UNTRAINED

    catalogue.share(PAIR, ["acme"], whole_pair=True)
    assert (
        main(["models", "use", *FLAGS, f"--model={shutil.copytree(acme, acme.parent.parent / 'copy')}"]) == 0
    )
    assert serving(api, "cog") == UNTRAINED
    assert api.send("PATCH", "/models", {**EN_FR, "memories": ["cog"], "whole_pair": True}).status_code == 404


def test_one_model_is_set_aside_or_all_of_them(api, catalogue):
    for name in ("acme", "bolt"):
        install(catalogue, name)
    api("DELETE", "/models", from_="en", to="fr", memory="acme")
    assert (serving(api, "acme"), serving(api, "bolt")) == (UNTRAINED, TRAINED)
    api("DELETE", "/models", from_="en", to="fr", untrained=True)
    assert [catalogue.find(PAIR, [name]).own for name in ("acme", "bolt")] == [False, True]
    api("DELETE", "/models", from_="en", to="fr")
    assert not catalogue.find(PAIR, ["bolt"]).own


def test_a_listing_names_no_memory_that_the_key_cannot_read(api, catalogue):
    for names in (["acme"], ["bolt"], ["bolt", "cog"]):
        install(catalogue, *names)
    catalogue.share(PAIR, ["acme"], whole_pair=True)
    answer = api.send("GET", "/models", headers=key(api, "bolt"))
    assert "acme" not in answer.text and "cog" not in answer.text
    listed = [(one["model"], one["memories"]) for one in answer.json["models"] if one["to"] == "fr"]
    assert listed == [(TRAINED, []), (TRAINED, ["bolt"])]


def test_cat_tools_pretranslation_and_evaluation_choose_by_their_memories(
    api, catalogue, monkeypatch, tmp_path
):
    install(catalogue, "acme")
    used, get = [], Models.get
    monkeypatch.setattr(Models, "get", lambda *asked: used.append(get(*asked)) or used[-1])
    (file := tmp_path / "a.txt").write_text("Nothing like it at all")

    def tool(memory):
        save_profile(api.store.database, None, CatProfile((memory,), machine=True))
        for text in ("Open the red valve slowly.", file.read_text()):
            api.client.post("/translate", json={"q": text, "source": "en", "target": "fr"})

    def pretranslation(memory):
        output = f"--output={tmp_path / memory}.txt"
        assert main(["pretranslate", str(file), f"--memory={memory}", *FLAGS, "--machine", output]) == 0

    def evaluation(memory):
        fill(api.store, memory, tiny.UNITS[:40])
        api("POST", "/evaluations", {"memory": memory, "sample": 2, **EN_FR})
        assert main(["evaluate", f"--memory={memory}", "--sample=2", f"--cache={tmp_path / 'cache'}"]) == 0

    for path in (tool, pretranslation, evaluation):
        for memory, expected in (("acme", TRAINED), ("bolt", UNTRAINED)):
            used.clear()
            path(memory)
            assert {model.name for model in used} == {expected}, path.__name__


@pytest.mark.parametrize("by", ["route", "command"])
def test_deleting_a_memory_deletes_what_learnt_from_it(api, catalogue, home, by):
    install(catalogue, "acme"), install(catalogue, "acme"), install(catalogue, "acme", "bolt")
    kept, scope = install(catalogue, "bolt"), Scope(identify(["acme"], catalogue.existing()))
    catalogue.share(PAIR, ["acme"], whole_pair=True)
    job_with_model(home, scope)
    write_scope(home / "training" / "en_fr", scope)
    if by == "route":
        api("DELETE", "/memories", name="acme")
    else:
        assert main(["delete-memory", "--memory=acme", "--yes"]) == 0
    assert {path.parent for path in home.rglob(SCOPE)} == {kept, catalogue.own_folder(PAIR)}
    assert api("GET", "/trainings") == {"trainings": []}


def test_a_new_memory_inherits_nothing_from_one_that_another_backend_deleted(api, catalogue, home, capsys):
    folder = install(catalogue, "acme")
    job_with_model(home, read_scope(folder))
    catalogue.share(PAIR, ["acme"], whole_pair=True)
    assert serving(api, "acme") == TRAINED
    editing.delete_memory(api.store, "acme")
    fill(api.store, "acme")
    assert (serving(api, "acme"), serving(api, "bolt")) == (UNTRAINED, UNTRAINED)
    assert api("GET", "/models")["models"][-1]["state"] == api("GET", "/trainings/1")["state"] == "retired"
    for action in ("promote", "resume"):
        assert "acme, which has been deleted" in api.send("POST", f"/trainings/1/{action}").text
    assert (
        api.send("PATCH", "/models", {**EN_FR, "memories": ["acme"], "whole_pair": True}).status_code == 409
    )

    use = ["models", "use", *FLAGS, f"--model={folder}"]
    assert main(use) == 2
    assert "learnt from acme, deleted since" in capsys.readouterr().err
    assert main([*use, "--memory=cog"]) == 0
    assert (serving(api, "acme"), serving(api, "cog")) == (UNTRAINED, TRAINED)
    assert "retired" not in api.send("GET", "/models", headers=key(api, "acme")).text


def released(folder, memories, sources, written=0, **scores):
    """A model's folder with no scope, as an earlier release wrote it."""
    shutil.copytree(tiny.erratic_model(), folder)
    (folder / SCORES).write_text(json.dumps({"memories": dict.fromkeys(memories, 9), **scores}))
    record_sources(folder, sources)
    os.utime(folder / CONFIG, (written, written))
    return folder


@pytest.fixture
def old_memories(api):
    for name in ("acme", "bolt", "cog", "dyn"):
        fill(api.store, name)
    with api.store.database.writing() as connection:
        connection.execute(update(schema.memories).values(uid=None))


def test_an_earlier_releases_model_serves_its_memories_and_its_ancestors(api, old_memories, home):
    released(home / "models" / "en_fr.old1", ["dyn"], ["d"], written=1)
    released(home / "models" / "en_fr.old2", ["acme"], ["a"], written=2)
    released(home / "models" / "en_fr", ["bolt"], ["a", "b"], written=3, back_translated=["cog"])
    (run := home / "training" / "en_fr").mkdir(parents=True)
    (run / "run.json").write_text(json.dumps({"memories": ["dyn"], "fresh": False}))
    (run / "checkpoint.pt").touch()
    catalogue, names = Catalogue(Settings.from_environment()), ["acme", "bolt", "cog"]
    assert catalogue.find(PAIR, names).scope == Scope(frozenset(map(MemoryId, names)))
    assert not catalogue.find(PAIR, ["bolt", "cog"]).own
    assert read_scope(run).names == [*names, "dyn"]
    editing.delete_memory(api.store, "bolt")
    fill(api.store, "bolt")
    assert not catalogue.find(PAIR, names).own


def test_a_pair_with_nothing_shipped_keeps_its_backbone_for_other_memories(old_memories, home):
    folder, pair = released(home / "models" / "en_es", ["acme"], ["a"]), Pair("en", "es")
    write_config(folder, replace(read_config(folder), target="es", backbone=str(tiny.marian())))
    catalogue = Catalogue(Settings.from_environment())
    names = [catalogue.find(pair, [memory]).name for memory in ("acme", "bolt")]
    assert names == ["en-es/marian+own-adapter", "en-es/marian+gate"]


def test_an_earlier_releases_folder_is_installed_for_the_memories_that_it_names(api, catalogue, tmp_path):
    folder = released(tmp_path / "model", ["acme"], ["a"])
    assert main(["models", "use", *FLAGS, f"--model={folder}"]) == 0
    assert (serving(api, "acme"), serving(api, "bolt")) == (TRAINED, UNTRAINED)
    assert main(["models", "use", *FLAGS, f"--model={folder}", "--whole-pair"]) == 0
    assert serving(api, "bolt") == TRAINED


def test_a_model_whose_memories_cannot_be_told_serves_nobody(api, catalogue):
    (install(catalogue, "acme") / SCOPE).write_text("{")
    assert serving(api, "bolt") is None
    assert "which memories the model learnt from" in api("GET", "/models")["models"][0]["message"]
    api("DELETE", "/models", from_="en", to="fr")
    assert not catalogue.find(PAIR).own


def train(tmp_path, *arguments):
    assert main(["train", *FLAGS, "--steps=1", f"--output={tmp_path / 'new'}", *arguments]) == 0
    return read_scope(tmp_path / "new"), read_config(tmp_path / "new")


def test_training_never_continues_from_another_clients_model(api, catalogue, tmp_path):
    install(catalogue, "acme")
    catalogue.share(PAIR, ["acme"], whole_pair=True)
    scope, config = train(tmp_path, "--memory=bolt")
    assert (scope, config.backbone) == (Scope(identify(["bolt"], catalogue.existing())), str(tiny.marian()))
    scope, config = train(tmp_path, "--memory=bolt", "--back-translated=acme")
    assert (scope.names, config.backbone) == (["acme", "bolt"], str(tiny.t5()))


def test_a_model_has_the_memories_of_its_teacher_and_of_its_prepared_examples(api, catalogue, tmp_path):
    arguments = (
        "--memory=bolt",
        "--preset=kd",
        f"--teacher={install(catalogue, 'acme')}",
        f"--data={tmp_path}/d",
    )
    assert train(tmp_path, *arguments)[0].names == ["acme", "bolt"]
    editing.delete_memory(api.store, "bolt")
    fill(api.store, "bolt")
    assert train(tmp_path, *arguments)[0].missing(existing_memories(api.store)) == ["bolt"]


def test_a_checkpoint_is_not_resumed_on_a_new_memory_of_its_name(api, catalogue, tmp_path, home, capsys):
    train(tmp_path, "--memory=bolt")
    (home / "training" / "en_fr" / "checkpoint.pt").touch()
    editing.delete_memory(api.store, "bolt")
    fill(api.store, "bolt")
    assert main(["train", *FLAGS, "--memory=bolt", f"--output={tmp_path / 'new'}"]) == 2
    assert "(a memory that has been deleted since)" in capsys.readouterr().err


def test_only_so_many_trained_models_stay_loaded(api, catalogue, monkeypatch):
    monkeypatch.setenv("RETOUCHE_LOADED_MODELS", "2")
    for name in ("acme", "bolt", "cog"):
        install(catalogue, name)
    models = Models(Settings.from_environment(), api.store)

    def loaded():
        return [status.scope.names for status in models.status() if status.state == "ready"]

    models.warm(PAIR)
    assert loaded() == [[], ["acme"], ["bolt"]]
    first = models.get(PAIR, ["acme"])
    models.get(PAIR, ["cog"])
    assert loaded() == [[], ["acme"], ["cog"]]
    assert models.get(PAIR, ["acme"]) is first
