"""No route gives a key another client's memory. A route that the table lacks fails the first test."""

from types import SimpleNamespace

import pytest
from sqlalchemy import select

from backend.server.routes import all_routes
from tests.backend.api import open_api
from tests.backend.projects.jobs import xliff, zipped
from tm_store.backup import back_up, restore
from tm_store.db import schema
from tm_store.db.keys import Keys

SECRET = "Zanzibar"
SOURCE = f"Close the {SECRET} valve."
# A pair with no model, so that none is loaded.
PAIR = {"from": "en", "to": "es"}
ASKING = {**PAIR, "source": "Close the valve."}
TABLE = f"en\tes\n{SECRET} pump\t{SECRET} bomba\n".encode()
DRAFT = {"target": "otro", "version": 0}
JOB = zipped({"a.txt": f"Stop the {SECRET} pump."})
OLD_JOB = zipped({"source/a.txt": "Stop.", "target/a.txt": "Pare."})
ALIGNED = b'{"files": ["a", "b"], "pairs": [{"source": ["Stop."], "target": ["Pare."], "sure": true}]}'
REVISED = xliff((SOURCE, "otro"), to="es").encode()


def case(right, method, path, json=None, data=None, **query):
    return SimpleNamespace(right=right, method=method, path=path, json=json, data=data, query=query)


# Each asks for what belongs to "acme". A `list` is answered for everyone, with only what is theirs.
CASES = [
    case("list", "GET", "/me"),
    case("list", "GET", "/served"),
    case("admin", "GET", "/served", key_name="acme-tools"),
    case("read", "PUT", "/served", {"memories": ["other", "acme"]}),
    case("read", "PUT", "/served", {"memories": ["other"], "glossaries": ["acme"]}),
    case("write", "PUT", "/served", {"memories": ["other"], "write_to": "acme"}),
    case("admin", "PUT", "/served", {"memories": ["other"]}, key_name="acme-tools"),
    case("list", "GET", "/demo"),
    case("admin", "POST", "/demo"),
    case("list", "GET", "/memories"),
    case("write", "POST", "/memories", {"name": "acme", "from": "en", "to": "it"}),
    case("write", "DELETE", "/memories", name="acme"),
    case("read", "GET", "/export", memory="acme"),
    case("read", "GET", "/history", memory="acme"),
    case("read", "POST", "/matches", {**ASKING, "memories": ["other", "acme"]}),
    case("read", "POST", "/concordance", {**PAIR, "text": "valve", "memories": ["other", "acme"]}),
    case("read", "POST", "/suggest", {**ASKING, "memories": ["other", "acme"]}),
    case("read", "POST", "/suggest", {**ASKING, "memories": ["other"], "glossaries": ["acme"]}),
    case("nobody", "POST", "/suggest", {**ASKING, "memories": ["other"], "match": 1}),
    case("write", "POST", "/imports", data=TABLE, filename="more.tsv", memory="acme"),
    case("list", "GET", "/imports"),
    case("read", "GET", "/imports", memory="acme"),
    case("write", "DELETE", "/imports/1"),
    case("write", "POST", "/units", {**ASKING, "target": "cierre", "memory": "acme"}),
    case("read", "GET", "/units", memory="acme"),
    case("read", "GET", "/units/1"),
    case("write", "PUT", "/units/1", {"target": "otro"}),
    case("write", "DELETE", "/units/1"),
    case("read", "GET", "/units/1/history"),
    case("write", "POST", "/units/1/restore", {}),
    case("read", "GET", "/abbreviations", memory="acme"),
    case("write", "POST", "/abbreviations", {"memory": "acme", "texts": ["el."]}),
    case("write", "DELETE", "/abbreviations", memory="acme", text="hydr."),
    case("list", "GET", "/glossaries"),
    case("write", "POST", "/glossaries", {"name": "acme", "from": "en", "to": "it"}),
    case("write", "DELETE", "/glossaries", name="acme"),
    case("write", "POST", "/glossaries/import", data=TABLE, filename="more.tsv", glossary="acme"),
    case("read", "GET", "/glossaries/imports", glossary="acme"),
    case("write", "DELETE", "/glossaries/imports/1"),
    case("list", "POST", "/placeholders", {"texts": ["%s"]}),
    case("read", "GET", "/glossaries/export", glossary="acme"),
    case("read", "GET", "/terms", glossary="acme"),
    case("write", "POST", "/terms", {**PAIR, "glossary": "acme", "source": "pump", "target": "bomba"}),
    case("read", "POST", "/terms/find", {**ASKING, "glossaries": ["acme"]}),
    case("write", "PUT", "/terms/1", {"source": "valve", "target": "otro"}),
    case("write", "DELETE", "/terms/1"),
    case("list", "GET", "/documents"),
    case("write", "POST", "/documents", data=b"Stop.", filename="a.txt", memory="acme", **PAIR),
    case("read", "POST", "/documents", data=b"Stop.", filename="a.txt", memory=["other", "acme"], **PAIR),
    case(
        "read",
        "POST",
        "/documents/pasted",
        {**PAIR, "name": "a", "text": "Stop.", "memories": ["other", "acme"]},
    ),
    case(
        "read",
        "POST",
        "/documents/pasted",
        {**PAIR, "name": "a", "text": "Stop.", "memories": ["other"], "glossaries": ["acme"]},
    ),
    case("read", "GET", "/documents/1"),
    case("write", "PATCH", "/documents/1", {"memories": ["other"]}),
    case("read", "PATCH", "/documents/2", {"memories": ["other", "acme"]}),
    case("read", "PATCH", "/documents/2", {"glossaries": ["acme"]}),
    case("write", "DELETE", "/documents/1"),
    case("read", "POST", "/documents/1/analysis", {}),
    case("read", "POST", "/documents/1/analysis/csv", {}),
    case("read", "POST", "/documents/1/check"),
    case("read", "GET", "/documents/1/export"),
    case("write", "POST", "/documents/1/pretranslate", {}),
    case("read", "GET", "/documents/1/rows"),
    case("write", "PUT", "/documents/1/rows", {"rows": [{**DRAFT, "position": 0}]}),
    case("write", "PUT", "/documents/1/rows/0", {**DRAFT, "confirm": True}),
    case("read", "POST", "/documents/1/rows/0/check", {"target": "otro"}),
    case("write", "POST", "/documents/1/rows/0/review", {"version": 0, "comment": "Why?"}),
    case("read", "GET", "/documents/1/review"),
    case("write", "POST", "/documents/4/review", data=REVISED, filename="a.xlf"),
    case("write", "POST", "/documents/1/rows/0/split", {"version": 0, "at": 6}),
    case("write", "POST", "/documents/3/rows/0/join", {"version": 1}),
    case("write", "POST", "/documents/3/rows/0/undo", {"version": 1}),
    case("write", "PUT", "/documents/3/source", data=b"Stop.", filename="a.txt", dry_run=True),
    case("list", "GET", "/projects"),
    case("list", "POST", "/projects/languages", data=JOB, filename="a.zip"),
    case("write", "POST", "/projects", data=JOB, filename="a.zip", memory="acme", **PAIR),
    case("read", "POST", "/projects", data=JOB, filename="a.zip", memory=["other", "acme"], **PAIR),
    case("read", "GET", "/projects/1"),
    case("write", "PATCH", "/projects/1", {"memories": ["other"]}),
    case("write", "DELETE", "/projects/1"),
    case("read", "GET", "/projects/1/export"),
    case("read", "POST", "/projects/1/analysis", {}),
    case("read", "POST", "/projects/1/analysis/csv", {}),
    case("write", "POST", "/projects/1/pretranslate", {}),
    case("read", "POST", "/projects/1/check"),
    case("read", "POST", "/alignments", data=OLD_JOB, filename="a.zip", memory="acme", **PAIR),
    case("write", "POST", "/alignments/import", data=ALIGNED, filename="a.json", memory="acme", **PAIR),
    case("read", "POST", "/links", {**ASKING, "target": "cierre", "memories": ["other", "acme"]}),
    case("read", "POST", "/fragments", {**ASKING, "memories": ["other", "acme"]}),
    case("read", "POST", "/terms/propose", {**PAIR, "memory": "acme"}),
    case("read", "POST", "/terms/propose", {**PAIR, "memory": "other", "glossary": "acme"}),
    case("list", "GET", "/savings"),
    case("read", "GET", "/savings", memory="acme"),
    case("read", "GET", "/savings", document=1),
    case("read", "POST", "/evaluations", {**PAIR, "memory": "acme", "decoders": ["copy"]}),
    case("read", "GET", "/terms/1"),
    case("write", "POST", "/terms/1/restore"),
    case("write", "GET", "/imports/1/undo"),
    case("write", "GET", "/glossaries/imports/1/undo"),
    case("list", "GET", "/models"),
    case("admin", "DELETE", "/models", **PAIR),
    case("admin", "POST", "/models", {"from": "en", "to": "tlh"}),
    case("admin", "PATCH", "/models", {**PAIR, "memories": ["acme"], "whole_pair": True}),
    case("admin", "GET", "/trainings"),
    case("admin", "POST", "/trainings", {**PAIR, "memories": ["acme"]}),
    case("admin", "GET", "/trainings/1"),
    case("admin", "DELETE", "/trainings/1"),
    *(case("admin", "POST", f"/trainings/1/{action}") for action in ("promote", "resume", "stop")),
]


def test_the_table_has_every_route():
    listed = {
        (c.method, "/".join("{}" if part.isdigit() else part for part in c.path.split("/"))) for c in CASES
    }
    served = {
        (r.method, "/".join("{}" if "{" in part else part for part in r.path.split("/")))
        for r in all_routes()
    }
    assert listed == served


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    with open_api(tmp_path_factory.mktemp("home")) as opened:
        yield opened


@pytest.fixture(scope="module")
def keys(api):
    """Fills two clients' memories, glossaries and documents, and gives a key of each standing."""
    for name, word in (("acme", SECRET), ("other", "main")):
        source = f"Close the {word} valve."
        api(
            "POST",
            "/imports",
            data=f"en\tes\n{source}\t{word} cierra\n".encode(),
            filename=f"{word}.tsv",
            memory=name,
        )
        api("POST", "/terms", {**PAIR, "glossary": name, "source": "valve", "target": word})
        api(
            "POST",
            "/documents/pasted",
            {**PAIR, "name": word, "text": source, "memories": [name], "glossaries": [name]},
        )
    api("POST", "/projects", data=JOB, filename=f"{SECRET}.zip", memory="acme", **PAIR)
    api("POST", "/documents", data=REVISED, filename=f"{SECRET}.xlf", memory="acme")
    api("POST", "/documents/3/rows/0/split", {"version": 0, "at": 5})
    api("PUT", "/units/1", {"target": f"{SECRET} cierre"})
    api("POST", "/abbreviations", {"memory": "acme", "texts": ["hydr.", SECRET]})
    api("POST", "/glossaries/import", data=TABLE, filename=f"{SECRET}.tsv", glossary="acme")

    def key(right):
        rights = {(holding, "other"): "write" for holding in ("memory", "glossary")}
        rights |= {(holding, "acme"): right for holding in ("memory", "glossary") if right}
        return {"Authorization": f"Bearer {Keys(api.store.database).create(right or 'stranger', rights)}"}

    return {right: key(right) for right in (None, "read", "write")}


@pytest.fixture(scope="module")
def backup(api, keys, tmp_path_factory):
    back_up(api.store, path := tmp_path_factory.mktemp("backup") / "filled.db")
    return path


def everything(store):
    with store.database.reading() as connection:
        return [connection.execute(select(table)).all() for table in schema.metadata.sorted_tables]


@pytest.mark.parametrize("asked", CASES, ids=lambda c: f"{c.method} {c.path}")
def test_a_key_gets_and_changes_only_what_is_its_own(api, keys, backup, asked):
    def send(headers):
        return api.send(asked.method, asked.path, asked.json, data=asked.data, headers=headers, **asked.query)

    before = everything(api.store)
    assert send(None).status_code == 401
    stranger = send(keys[None])
    assert SECRET not in stranger.text
    if asked.right == "list":
        assert (stranger.status_code, "acme" in stranger.text) == (200, False)
    else:
        assert stranger.status_code in (403, 404)
    for right in {"write": ["read"], "admin": ["read", "write"]}.get(asked.right, []):
        assert send(keys[right]).status_code == 403
    assert everything(api.store) == before
    if asked.right in keys:
        allowed = send(keys[asked.right])
        if everything(api.store) != before:
            restore(api.store, backup, replace=True)
        assert allowed.status_code < 300, allowed.text
