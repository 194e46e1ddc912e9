"""The user chooses what CAT tools are served, and it counts at once."""

import json

import pytest

from backend.cli.main import main
from backend.errors import UserError
from backend.server.cat.profiles import for_this_run
from tests.backend.server.cat.tools import EN_ES, Tools
from tm_store.db.cat_profiles import CatProfile, read_profile, save_profile
from tm_store.db.keys import Keys
from tm_store.glossary.store import Glossaries
from tm_store.memory import editing
from tm_store.memory.store import Store

CLOSE = "Close the valve."


def targets(tools, prefix=""):
    answer = tools.client.get(f"{prefix}/tmserver/en/es/unit/{CLOSE}")
    return [match["target"] for match in answer.json] if answer.status_code == 200 else answer.status_code


def test_a_choice_is_stored_for_each_key_and_goes_with_it(url):
    with Store(url) as store:
        keys, choice = Keys(store.database), CatProfile(("b", "a"), ("terms",), "a", True)
        keys.create("anna", {})
        anna = keys.named("anna").id
        for key_id, chosen in ((None, choice), (None, CatProfile(("c",))), (anna, choice)):
            save_profile(store.database, key_id, chosen)
        assert read_profile(store.database, anna) == choice
        keys.clear()
        assert (read_profile(store.database, None), read_profile(store.database, anna)) == (
            CatProfile(("c",)),
            CatProfile(),
        )


def test_the_command_changes_what_a_running_server_gives(tools, capsys):
    tools.add(CLOSE, "Cierra.", "acme")
    Glossaries(tools.store).create("terms", EN_ES)
    assert targets(tools) == 404
    assert main(["cat", "use", "--memory", "acme", "--memory", "pumps", "--glossary", "terms"]) == 0
    assert "http://127.0.0.1:8501/tmserver" in capsys.readouterr().out
    assert targets(tools) == ["Cierra.", "Cierre la válvula."]
    editing.delete_memory(tools.store, "acme")
    Glossaries(tools.store).delete("terms")
    assert targets(tools) == ["Cierre la válvula."]
    assert main(["cat", "use", "--memory", "pmups"]) == 2
    assert "no memory named 'pmups'" in capsys.readouterr().err
    assert main(["cat", "clear"]) == 0
    assert targets(tools) == 404


def test_each_key_has_its_own_choice_and_none_inherits_the_keyless_one(tools, capsys):
    tools.add(CLOSE, "Cierra.", "acme")
    tools.serve("pumps")
    prefixes = []
    for options in (["anna", "--serve", "acme"], ["boss", "--admin"]):
        assert main(["key", "create", *options]) == 0
        prefixes.append(f"/key/{capsys.readouterr().out.strip()}")
    anna, boss = prefixes
    assert (targets(tools, anna), targets(tools, boss)) == (["Cierra."], 404)
    assert main(["key", "create", "carl", "--serve", "nothing"]) == 2
    assert main(["cat", "use", "--memory", "pumps"]) == 2
    assert main(["cat", "--key", "anna", "use", "--memory", "pumps"]) == 2
    assert main(["cat", "use", "--key", "anna", "--memory", "acme", "--write-to", "acme"]) == 2
    assert main(["cat", "--json"]) == 0
    shown = json.loads(capsys.readouterr().out)
    assert [(each["key"], each["memories"]) for each in shown] == [("anna", ["acme"]), ("boss", [])]
    assert tools.client.put(f"{boss}/api/v1/served?key_name=anna", json={"memories": []}).status_code == 200
    assert targets(tools, anna) == 404
    assert tools.client.put(f"{anna}/api/v1/served", json={"memories": ["acme"]}).json["memories"] == ["acme"]
    assert targets(tools, anna) == ["Cierra."]


def test_one_run_may_have_its_own_choice(tools, home):
    other = Tools(home, keyless_profile=for_this_run(tools.store, ["pumps"]))
    with other.store:
        assert (targets(other), targets(tools)) == (["Cierre la válvula."], 404)
    Keys(tools.store.database).create("anna", {})
    with pytest.raises(UserError, match="--key"):
        for_this_run(tools.store, ["pumps"])
