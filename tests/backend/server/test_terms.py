from functools import partial

import pytest

from tm_store.db.keys import Keys

PAIR = {"from": "en", "to": "fr"}


def add(api, source, target, **more):
    return api("POST", "/terms", {"glossary": "a/b", **PAIR, "source": source, "target": target, **more})


def found(api, source):
    terms = api("POST", "/terms/find", {"source": source, "glossaries": ["a/b"], **PAIR})["terms"]
    return [(term["words"], term["target"], term["forbidden"]) for term in terms]


def test_a_term_is_added_found_edited_and_deleted(api):
    banned = add(api, "valve", "soupape", forbidden=True)
    term = add(api, " valve ", "vane", note="typo")
    assert term == {"id": 2, "glossary": "a/b", **PAIR} | {
        "source": "valve",
        "target": "vane",
        "forbidden": False,
        "note": "typo",
        "revision": api("GET", "/terms/2")["revision"],
    }
    api("PUT", "/terms/2", {"source": "valve", "target": "vanne"})
    assert found(api, "Valves, Valves!") == [("Valves", "vanne", False), ("Valves", "soupape", True)]
    api("DELETE", f"/terms/{banned['id']}")
    assert found(api, "a valve") == [("valve", "vanne", False)]
    assert api("GET", "/glossaries") == {"glossaries": [{"name": "a/b", "pairs": [PAIR], "terms": 1}]}
    api("DELETE", "/glossaries", name="a/b")
    assert api("GET", "/glossaries") == {"glossaries": []}


def test_terms_are_listed_by_the_page_and_searched(api):
    api("POST", "/glossaries", {"name": "a/b", **PAIR})
    assert api("GET", "/terms", glossary="a/b") == {"terms": [], "next": None}
    for source, target in (("nut", "Écrou"), ("100%", "tout"), ("bolt", "boulon")):
        add(api, source, target)
    first = api("GET", "/terms", glossary="a/b", limit=2)
    rest = api("GET", "/terms", glossary="a/b", limit=2, after=first["next"])
    assert [term["source"] for term in first["terms"] + rest["terms"]] == ["nut", "100%", "bolt"]
    assert rest["next"] is None
    for search, source in (("éCR", "nut"), ("%", "100%")):
        assert [term["source"] for term in api("GET", "/terms", glossary="a/b", search=search)["terms"]] == [
            source
        ]


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "code"),
    [
        ("POST", "/terms", {"glossary": "g", **PAIR, "target": "vanne"}, 400, "bad_term"),
        (
            "POST",
            "/terms",
            {"glossary": " g", **PAIR, "source": "a", "target": "b"},
            400,
            "bad_glossary_name",
        ),
        ("PUT", "/terms/2", {"source": "nut", "target": "écrou"}, 409, "conflict"),
        ("DELETE", "/terms/99", None, 404, "unknown_term"),
        ("POST", "/terms/find", {"source": "a", "glossaries": ["g"], **PAIR}, 404, "unknown_glossary"),
        ("POST", "/suggest", {"source": "a", "glossaries": ["g"], **PAIR}, 404, "unknown_glossary"),
    ],
)
def test_refusals(api, method, path, body, status, code):
    add(api, "nut", "écrou")
    add(api, "bolt", "boulon")
    answer = api.send(method, path, body)
    assert (answer.status_code, answer.json["error"]["code"]) == (status, code)
    assert [glossary["terms"] for glossary in api("GET", "/glossaries")["glossaries"]] == [2]


def test_a_file_is_imported_and_exported(api):
    table = "en,fr\nnut,écrou\nbolt,\n".encode()
    report = api("POST", "/glossaries/import", data=table, filename="t.csv", glossary="a/b")
    assert (report["added"], report["pairs"], report["remarks"][0]["file"]) == (1, [PAIR], "t.csv")
    answer = api.send("GET", "/glossaries/export", glossary="a/b")
    assert "a_b.tbx" in answer.headers["Content-Disposition"]
    again = api("POST", "/glossaries/import", data=answer.data, filename="t.tbx", glossary="a/b")
    assert (again["added"], again["duplicates"]) == (0, 1)


def test_an_undo_removes_what_only_that_import_holds(api):
    def load(rows):
        return api("POST", "/glossaries/import", data=rows.encode(), filename="t.csv", glossary="a/b")["id"]

    def left():
        return [term["source"] for term in api("GET", "/terms", glossary="a/b")["terms"]]

    add(api, "own", "x")
    first, second, german = load("own,x\nedited,x\nshared,x\nalone,x"), load("shared,x"), load("en,de\na,b")
    api("PUT", "/terms/2", {"source": "edited", "target": "y"})
    api("DELETE", f"/glossaries/imports/{german}")
    assert api("DELETE", f"/glossaries/imports/{first}")["message"].startswith("Removed 1 term from")
    assert left() == ["own", "edited", "shared"]
    assert api.send("DELETE", f"/glossaries/imports/{first}").status_code == 409
    listed = api("GET", "/glossaries/imports", glossary="a/b")["imports"]
    assert [(one["added"], bool(one["undone"])) for one in listed] == [(1, True), (0, False), (3, True)]
    api("DELETE", f"/glossaries/imports/{second}")
    assert (left(), api("GET", "/glossaries")["glossaries"][0]["pairs"]) == (["own", "edited"], [PAIR])


def test_a_key_reaches_only_its_own_glossaries(api):
    term = add(api, "nut", "écrou")
    mine = api("POST", "/terms", {"glossary": "mine", **PAIR, "source": "a", "target": "b"})
    secret = Keys(api.store.database).create("reader", {("glossary", "mine"): "read"})
    send = partial(api.send, headers={"Authorization": f"Bearer {secret}"})
    assert [glossary["name"] for glossary in send("GET", "/glossaries").json["glossaries"]] == ["mine"]
    assert send("DELETE", f"/terms/{term['id']}").status_code == 404
    refused = [
        send("DELETE", f"/terms/{mine['id']}"),
        send("DELETE", "/glossaries", name="mine"),
        send("POST", "/glossaries/import", data=b"a,b", filename="t.csv", glossary="mine"),
        send("GET", "/terms", glossary="a/b"),
        send("GET", "/glossaries/export", glossary="absent"),
        send("POST", "/terms/find", {"source": "nut", "glossaries": ["a/b"], **PAIR}),
    ]
    assert [answer.status_code for answer in refused] == [403] * 6
