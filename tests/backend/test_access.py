"""No route gives a key another client's memory. A route that the table lacks fails the first test."""

from types import SimpleNamespace

import flask
import pytest
from sqlalchemy import select

from backend.server.routes import all_routes
from tests.backend.api import open_api
from tm_store import schema
from tm_store.backup import back_up, restore
from tm_store.keys import Keys
from tm_store.served import Choice, save_choice

SECRET = "Zanzibar"
SOURCE = f"Close the {SECRET} valve."
# A pair with no model, so that none is loaded.
PAIR = {"from": "en", "to": "es"}
ASKING = {**PAIR, "source": "Close the valve."}
TABLE = f"en\tes\n{SECRET} pump\t{SECRET} bomba\n".encode()
DRAFT = {"target": "otro", "version": 0}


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
    case("list", "GET", "/glossaries"),
    case("write", "POST", "/glossaries", {"name": "acme", "from": "en", "to": "it"}),
    case("write", "DELETE", "/glossaries", name="acme"),
    case("write", "POST", "/glossaries/import", data=TABLE, filename="more.tsv", glossary="acme"),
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
    case("list", "GET", "/savings"),
    case("read", "GET", "/savings", memory="acme"),
    case("read", "GET", "/savings", document=1),
    case("list", "GET", "/models"),
    case("admin", "DELETE", "/models", **PAIR),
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
    api("PUT", "/units/1", {"target": f"{SECRET} cierre"})

    def key(right):
        rights = {(holding, "other"): "write" for holding in ("memory", "glossary")}
        rights |= {(holding, "acme"): right for holding in ("memory", "glossary") if right}
        return {"Authorization": f"Bearer {Keys(api.store).create(right or 'stranger', rights)}"}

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


def tool(right, method, path, json=None, data=None):
    return SimpleNamespace(right=right, method=method, path=path, json=json, data=data)


UNIT = {"source": "Stop.", "target": "Pare."}
LIBRE = {"q": ASKING["source"], "source": "en", "target": "es"}
OPUS = "?input=Close the valve.&srcLangCode=en&trgLangCode=es"
# CAT tools name no memory. A `read` route gives acme's to a key that is served it.
TOOL_CASES = [
    *(
        asked
        for base in ("/tmserver", "/tmserver/", "/api/v1", "/api/v1/")
        for asked in (
            tool("list", "GET", f"{base}/languages/"),
            tool("read", "GET", f"{base}/en/es/unit/Close the valve."),
            tool("read", "GET", f"{base}/en/es/unit/?source=Close the valve."),
            tool("list", "GET", f"{base}/en/es/"),
            *(
                tool("write", m, f"{base}/en/es/unit/{t}", UNIT)
                for m in ("PUT", "POST")
                for t in ("", "Stop.")
            ),
            tool("write", "POST", f"{base}/en/es/store/a.po", [UNIT]),
            tool("write", "PUT", f"{base}/en/es/store/a.tsv", data=TABLE),
        )
    ),
    tool("read", "GET", "/translate?langpair=en|es&q=Close the valve."),
    tool("list", "GET", "/listPairs"),
    *(
        asked
        for base in ("/MtRestService", "/MTRestService")
        for asked in (
            *(tool("read", "GET", f"{base}/{name}{OPUS}") for name in ("TranslateJson", "Translate")),
            tool("read", "POST", f"{base}/TranslatePost{OPUS}"),
            *(
                tool("list", "GET", f"{base}/{name}{OPUS}")
                for name in ("ListSupportedLanguagePairs", "GetLanguagePairModelTags", "CheckModelStatus")
            ),
            *(
                tool("list", "POST", f"{base}/{name}{OPUS}", ["Stop."])
                for name in ("PreOrderBatch", "Customize")
            ),
        )
    ),
    tool("read", "POST", "/translate", {**LIBRE, "alternatives": 5}),
    tool("list", "GET", "/languages"),
    tool("list", "POST", "/detect", LIBRE),
    tool("write", "POST", "/suggest", {**LIBRE, "q": "Stop.", "s": "Pare."}),
    *(
        tool("list", "GET", path)
        for path in ("/metrics", "/api/v1/openapi.json", "/api/v1/stream.schema.json")
    ),
]


def test_the_tables_leave_out_no_route_of_the_application_but_health(api):
    made = []
    with flask.request_started.connected_to(lambda app: made.append(app)):
        api.client.get("/health")
    routes = made[0].url_map.bind("localhost")
    asked = [(c.method, f"/api/v1{c.path}") for c in CASES] + [(c.method, c.path) for c in TOOL_CASES]
    listed = {(m, routes.match(path.partition("?")[0], m, return_rule=True)[0].rule) for m, path in asked}
    served = {(m, rule.rule) for rule in routes.map.iter_rules() for m in rule.methods - {"HEAD", "OPTIONS"}}
    assert served - listed == {("GET", "/health"), ("GET", "/health/ready")}


@pytest.fixture(scope="module")
def tools(tmp_path_factory):
    """Each key was served acme's memory and wrote to it, and has kept only the right that it is named for."""
    with open_api(tmp_path_factory.mktemp("home")) as opened:
        for name, target in (("acme", f"{SECRET} cierra"), ("other", "cierra")):
            source = ASKING["source"] if name == "acme" else "Close the main valve."
            opened("POST", "/units", {**PAIR, "memory": name, "source": source, "target": target})
        opened("POST", "/memories", {"name": "acme", "from": "en", "to": "tlh"})
        keys, headers = Keys(opened.store), {}
        for right in ("none", "read", "write", "unchosen"):
            secret = keys.create(right, {("memory", name): "write" for name in ("acme", "other")})
            headers[right] = {"Authorization": f"Bearer {secret}"}
            chosen = Choice(("other",)) if right == "unchosen" else Choice(("acme", "other"), write_to="acme")
            save_choice(opened.store, keys.named(right).id, chosen)
        keys.grant("none", {("memory", "acme"): None})
        keys.grant("read", {("memory", "acme"): "read"})
        yield opened, headers


@pytest.mark.parametrize("asked", TOOL_CASES, ids=lambda c: f"{c.method} {c.path}")
def test_a_tool_gets_and_changes_only_what_was_chosen_and_is_still_its_own(tools, asked):
    api, keys = tools

    def send(right):
        return api.client.open(
            asked.path, method=asked.method, json=asked.json, data=asked.data, headers=keys.get(right)
        )

    before = api.store.memories(), [*api.store.units("acme")]
    assert "This server needs a key." in send(None).text
    for right in ("none", "unchosen"):
        answer = send(right)
        assert not any(word in answer.text for word in (SECRET, "acme", "tlh"))
        assert answer.status_code == 403 if asked.right == "write" else answer.status_code in (200, 400)
    if asked.right == "read":
        assert SECRET in send("read").text
    if asked.right == "write":
        assert send("read").status_code == 403
    assert (api.store.memories(), [*api.store.units("acme")]) == before
    if asked.right == "write":
        assert send("write").status_code == 200
