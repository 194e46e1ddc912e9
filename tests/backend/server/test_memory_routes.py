from functools import partial

import pytest

from tests.backend.api import open_api
from tests.tm_store.samples import tmx, tu
from tm_store.db.keys import Keys

FILE = tmx(
    tu("Open", "Ouvir", 'tuid="7"'), tu("Close", "Fermer"), tu("Summer", "ÉTÉ"), tu("Stop", "")
).encode()


@pytest.fixture
def api():
    with open_api() as opened:
        opened.report = opened("POST", "/imports", data=FILE, filename="a.tmx", memory="a/b", author="Ann")
        yield opened


def targets(api, **query):
    return [unit["target"] for unit in api("GET", "/units", memory="a/b", **query)["units"]]


def test_an_import_is_reported_listed_and_undone(api):
    assert (api.report["added"], api.report["pairs"]) == (3, [{"from": "en", "to": "fr"}])
    assert api.report["remarks"] == [
        {"file": "a.tmx", "line": 6, "reason": "The target is empty.", "skipped": True}
    ]
    (listed,) = api("GET", "/imports", memory="a/b")["imports"]
    assert (listed["id"], listed["files"], listed["author"]) == (api.report["id"], ["a.tmx"], "Ann")
    plan = api("GET", f"/imports/{listed['id']}/undo")
    assert (plan["removed"], plan["done"]) == (3, False)
    assert api.send("DELETE", f"/imports/{listed['id']}", removed=2).status_code == 409
    undone = api("DELETE", f"/imports/{listed['id']}", removed=3)
    assert (undone["removed"], undone["memory_deleted"]) == (3, False)
    assert [(one["name"], one["units"]) for one in api("GET", "/memories")["memories"]] == [("a/b", 0)]
    assert api.send("DELETE", f"/imports/{listed['id']}").status_code == 409


def test_units_are_paged_and_searched(api):
    first = api("GET", "/units", memory="a/b", limit=2)
    assert [unit["target"] for unit in first["units"]] == ["Ouvir", "Fermer"]
    assert targets(api, after=first["next"]) == ["ÉTÉ"]
    assert api("GET", "/units", memory="a/b", limit=3)["next"] is None
    assert (targets(api, search="e\u0301té"), targets(api, search="CLO")) == (["ÉTÉ"], ["Fermer"])
    assert targets(api, search="%") == []


def test_a_unit_is_edited_deleted_and_restored(api):
    unit = api("GET", "/units", memory="a/b")["units"][0]
    path, edit = f"/units/{unit['id']}", {"target": "Ouvrir", "revision": unit["revision"], "author": "Bob"}
    assert api("PUT", path, edit) == api("GET", path)
    assert api.send("PUT", path, edit | {"target": "Ouvre"}).status_code == 409
    assert api("DELETE", path, author="Cy")["before"]["target"] == "Ouvrir"
    assert api.send("GET", path).status_code == 404
    changes = api("GET", f"{path}/history")["changes"]
    assert [(change["action"], change["author"]) for change in changes] == [("delete", "Cy"), ("edit", "Bob")]
    assert api("GET", "/history", memory="a/b", before=changes[0]["id"])["changes"] == changes[1:]
    assert api("POST", f"{path}/restore", {})["target"] == "Ouvrir"
    assert api("POST", f"{path}/restore", {"change": changes[1]["id"]})["target"] == "Ouvir"


def test_a_memory_is_exported_and_deleted(api):
    answer = api.send("GET", "/export", memory="a/b", format="tsv")
    assert "Close\tFermer" in answer.text and "b.tsv" in answer.headers["Content-Disposition"]
    assert api.send("GET", "/export", memory="a/b", from_="en").status_code == 400
    assert api("DELETE", "/memories", name="a/b") == {"name": "a/b", "units": 3}
    assert api("GET", "/imports") == {"imports": []}


@pytest.mark.parametrize(
    ("grants", "reads", "writes"),
    [
        ({}, [403, 403, 403, 403, 404, 404], [403, 403, 404, 404, 404, 404]),
        ({("memory", "a/b"): "read"}, [200] * 6, [403] * 6),
    ],
)
def test_every_route_checks_the_callers_rights(api, grants, reads, writes):
    api.send = partial(
        api.send, headers={"Authorization": f"Bearer {Keys(api.store.database).create('guest', grants)}"}
    )
    answers = [api.send("GET", path, memory="a/b") for path in ("/units", "/history", "/imports", "/export")]
    answers += [api.send("GET", "/units/1"), api.send("GET", "/units/1/history")]
    assert [answer.status_code for answer in answers] == reads
    answers = [
        api.send("POST", "/imports", data=FILE, filename="a.tmx", memory="a/b"),
        api.send("DELETE", "/memories", name="a/b"),
        api.send("DELETE", "/imports/1"),
        api.send("PUT", "/units/1", {"target": "x"}),
        api.send("DELETE", "/units/1"),
        api.send("POST", "/units/1/restore", {}),
    ]
    assert [answer.status_code for answer in answers] == writes
    assert len(api.send("GET", "/imports").json["imports"]) == len(grants)
