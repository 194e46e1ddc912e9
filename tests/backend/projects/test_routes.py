from collections import Counter

import pytest

from backend.models.loading import Models
from backend.repair.service import Suggester
from backend.settings import Settings
from tests.backend.projects.samples import PAIR, UNITS, XLIFF, fill_memory
from tm_store.db.keys import Keys
from tm_store.documents.editing import Save
from tm_store.documents.store import Documents
from tm_store.glossary.store import Glossaries
from tm_store.text.bands import band_of
from tm_store.text.segment import Segment
from tm_store.text.term import TermEntry


@pytest.fixture
def job(api):
    fill_memory(api.store)
    Glossaries(api.store).add("terms", PAIR, TermEntry("valve", "robinet", forbidden=True))
    query = {"filename": "job.xlf", "memory": ["mine", "tm"], "glossary": "terms"}
    return f"/documents/{api('POST', '/documents', data=XLIFF, **query)['id']}"


def wire(before, inside, after, code="1"):
    return [before, {"code": code, "kind": "open"}, inside, {"code": code, "kind": "close"}, after]


def test_a_job_from_upload_to_export(api, job):
    analysis = api("POST", f"{job}/analysis", {})
    assert api("POST", f"{job}/pretranslate", {"decoder": "copy"})["copied"] == 2
    read = api("GET", f"{job}/rows")
    rows = read["rows"]
    bands = Counter(band_of(row["score"]) for row in rows if row["score"])
    assert bands == {"101": 1, "100": 3, "85-94": 2}
    assert [band["segments"] for band in analysis["bands"]] == [1, 4, 1, 0, 1, 0, 0, 1]

    target = wire("Ouvrez lentement le robinet ", "rouge", ".")
    assert api("POST", f"{job}/rows/2/check", {"target": target})["findings"][0]["code"] == "terms"
    offer = {"repair": target, "match": rows[2]["target"], "score": rows[2]["score"]}
    save = {"target": target, "version": rows[2]["version"], "author": "Ana", "confirm": True, "offer": offer}
    saved = api("PUT", f"{job}/rows/2", save)
    assert [(row["position"], row["state"]) for row in saved["rows"]] == [(2, "confirmed"), (3, "draft")]
    assert [finding["code"] for finding in saved["findings"]] == ["terms"]
    assert api("GET", f"{job}/rows", since=read["revision"])["rows"] == saved["rows"]
    assert {memory.name: memory.units for memory in api.store.memories()} == {"mine": 1, "tm": 6}

    late = api.send("PUT", f"{job}/rows/2", save | {"target": "Autre.", "author": "Ben"})
    assert (late.status_code, late.json["error"]["code"]) == (409, "conflict")
    drafts = [{"position": 6, "version": 0, "target": "Éloignez  les enfants"}]
    assert api("PUT", f"{job}/rows", {"rows": drafts})["progress"]["empty"]["segments"] == 0
    found = {(finding["position"], finding["code"]) for finding in api("POST", f"{job}/check")["findings"]}
    assert {(5, "numbers"), (6, "spacing")} <= found

    savings = api("GET", "/savings")
    assert (savings["accepted"], savings["repair_distance"], savings["verdict"]) == (1, 0, "too_few")
    assert savings["bands"][0]["match_distance"] == savings["days"][0]["match_distance"] > 0
    exported = api.send("GET", f"{job}/export")
    assert 'le robinet <g id="2">rouge</g>.' in exported.text
    assert all(unit in exported.text for unit in UNITS[7:])
    assert "job.xlf" in exported.headers["Content-Disposition"]
    assert ",40," in api.send("POST", f"{job}/analysis/csv", {"weights": {"100": 40}}).text


def test_whatever_a_model_writes_is_a_draft_and_its_repair_counts_in_the_savings(api, job):
    from tests import tiny  # Only here: it imports torch.

    Models(Settings.from_environment()).catalogue.install(PAIR, tiny.erratic_model(safeguards=False))
    summary = api("POST", f"{job}/pretranslate", {"decoder": "parallel", "machine": True})
    assert (summary["repaired"] + summary["copied"], summary["machine"]) == (2, 1)
    assert 'retouche_batch_requests_sum{priority="batch"} 2.0' in api.client.get("/metrics").text
    _, _, repair, repetition, _, _, machine, *_ = api("GET", f"{job}/rows")["rows"]
    assert {row["state"] for row in (repair, repetition, machine)} == {"draft"}
    assert (machine["origin"], machine["score"]) == ("machine", None)
    assert [*api.store.units("mine")] == []
    for row in (repair, machine):
        save = {"target": row["target"], "version": row["version"], "confirm": True}
        api("PUT", f"{job}/rows/{row['position']}", save)
    savings = api("GET", "/savings", document=job.split("/")[-1])
    assert (savings["segments"], savings["accepted"], savings["bands"][0]["band"]) == (1, 1, "85-94")


def test_a_row_that_is_typed_during_a_pretranslation_stays(api, job, monkeypatch):
    prepare = Suggester.prepare

    def typing_meanwhile(suggester, request):
        Documents(api.store).save(int(job.split("/")[-1]), [Save(2, 0, Segment.of("Tapé."))])
        return prepare(suggester, request)

    monkeypatch.setattr(Suggester, "prepare", typing_meanwhile)
    summary = api("POST", f"{job}/pretranslate", {"decoder": "copy"})
    assert (summary["copied"], summary["kept"]) == (1, 2)
    assert api("GET", f"{job}/rows")["rows"][2]["target"] == "Tapé."


def test_a_confirm_outlives_the_documents_glossary(api, job):
    Glossaries(api.store).delete("terms")
    assert api("PUT", f"{job}/rows/0", {"target": "Ouvrir", "version": 0, "confirm": True})["findings"] == []
    assert [unit.target.text for unit in api.store.units("mine")] == ["Ouvrir"]


def test_a_key_needs_every_memory_and_glossary_to_see_a_document_and_the_first_to_change_it(api, job):
    offer = {"repair": "Ouvrir", "match": "Fermer", "score": 80}
    api("PUT", f"{job}/rows/0", {"target": "Ouvrir", "version": 0, "confirm": True, "offer": offer})
    needed = dict.fromkeys([("memory", "mine"), ("memory", "tm"), ("glossary", "terms")], "read")

    def key(name, grants):
        return {"Authorization": f"Bearer {Keys(api.store.database).create(name, grants)}"}

    reads = [("GET", "", None), ("GET", "/rows", None), ("GET", "/export", None), ("POST", "/check", None)]
    reads += [
        ("POST", "/analysis", {}),
        ("POST", "/analysis/csv", {}),
        ("POST", "/rows/0/check", {"target": "a"}),
    ]
    writes = [("PUT", "/rows/6", {"target": "a", "version": 0}), ("PUT", "/rows", {"rows": []})]
    writes += [
        ("POST", "/pretranslate", {"decoder": "copy"}),
        ("PATCH", "", {"name": "a"}),
        ("DELETE", "", None),
    ]

    def statuses(calls, headers):
        return {api.send(verb, job + path, body, headers=headers).status_code for verb, path, body in calls}

    for lacking in needed:
        stranger = key(lacking[1], {held: "write" for held in needed if held != lacking})
        assert statuses(reads + writes, stranger) == {404}
        assert api("GET", "/documents", headers=stranger)["documents"] == []
        assert api("GET", "/savings", headers=stranger)["segments"] == (lacking[1] != "mine")
    hidden = api.send("GET", job, headers=stranger).json
    reader, writer = key("reader", needed), key("writer", needed | {("memory", "mine"): "write"})
    assert (statuses(reads, reader), statuses(writes, reader)) == ({200}, {403})
    assert api.send("PATCH", job, {"memories": ["mine", "secret"]}, headers=writer).status_code == 403
    assert (
        api.send("POST", "/documents", data=XLIFF, filename="a.xlf", memory="tm", headers=writer).status_code
        == 403
    )
    assert statuses(writes, writer) == {200}
    assert api.send("GET", job, headers=stranger).json == hidden


def test_pasted_lines_and_old_drafts_become_a_document_and_the_demo_is_stored_once(api):
    rows = [{"source": "One.", "target": "Un.", "confirmed": True}, {"source": "Two.", "target": "Deux."}]
    asked = {
        "name": "a/b",
        "from": "en",
        "to": "fr",
        "memories": ["tm"],
        "rows": rows,
        "text": "\r\nThree.\n",
    }
    job = f"/documents/{api('POST', '/documents/pasted', asked)['id']}"
    assert [row["state"] for row in api("GET", f"{job}/rows")["rows"]] == ["confirmed", "draft", "empty"]
    assert api.send("GET", f"{job}/export").text == "Un.\nDeux.\nThree.\n"
    assert api.send("POST", "/documents/pasted", asked | {"rows": [], "text": " "}).status_code == 400
    assert api("POST", "/demo")["document"] == api("POST", "/demo")["document"]
