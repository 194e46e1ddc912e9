"""No CAT route gives a key another client's memory. With the table of /api/v1, this one has every route."""

from types import SimpleNamespace

import flask
import pytest

from tests.backend.api import open_api
from tests.backend.server.test_access import ASKING, CASES, PAIR, SECRET, TABLE
from tm_store.db.cat_profiles import CatProfile, save_profile
from tm_store.db.keys import Keys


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
def holders(tmp_path_factory):
    """Each key was served acme's memory and wrote to it, and has kept only the right that it is named for."""
    with open_api(tmp_path_factory.mktemp("home")) as opened:
        for name, target in (("acme", f"{SECRET} cierra"), ("other", "cierra")):
            source = ASKING["source"] if name == "acme" else "Close the main valve."
            opened("POST", "/units", {**PAIR, "memory": name, "source": source, "target": target})
        opened("POST", "/memories", {"name": "acme", "from": "en", "to": "tlh"})
        keys, headers = Keys(opened.store.database), {}
        for right in ("none", "read", "write", "unchosen"):
            secret = keys.create(right, {("memory", name): "write" for name in ("acme", "other")})
            headers[right] = {"Authorization": f"Bearer {secret}"}
            chosen = (
                CatProfile(("other",))
                if right == "unchosen"
                else CatProfile(("acme", "other"), write_to="acme")
            )
            save_profile(opened.store.database, keys.named(right).id, chosen)
        keys.grant("none", {("memory", "acme"): None})
        keys.grant("read", {("memory", "acme"): "read"})
        yield opened, headers


@pytest.mark.parametrize("asked", TOOL_CASES, ids=lambda c: f"{c.method} {c.path}")
def test_a_tool_gets_and_changes_only_what_was_chosen_and_is_still_its_own(holders, asked):
    api, keys = holders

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
