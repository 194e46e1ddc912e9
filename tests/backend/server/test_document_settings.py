"""What follows from renaming a document, or from changing its memories and glossaries."""

import pytest

from backend.cli.main import main
from tests.backend.projects.samples import PAIR, XLIFF, fill_memory
from tm_store.db.keys import Keys
from tm_store.documents.document import Translation
from tm_store.documents.store import Documents
from tm_store.glossary.store import Glossaries
from tm_store.text.segment import Segment
from tm_store.text.term import TermEntry


def upload(api, filename="job.xlf", **query):
    return f"/documents/{api('POST', '/documents', data=XLIFF, filename=filename, **query)['id']}"


def headers(api, name, grants):
    return {"Authorization": f"Bearer {Keys(api.store.database).create(name, grants)}"}


@pytest.mark.parametrize("detached", [{"memories": ["mine"]}, {"glossaries": []}])
def test_detaching_opens_a_document_only_if_nothing_was_translated_with_it(api, detached):
    fill_memory(api.store)
    Glossaries(api.store).add("terms", PAIR, TermEntry("valve", "vanne"))
    worked, untouched = (upload(api, memory=["mine", "tm"], glossary="terms") for _ in range(2))
    api("POST", f"{worked}/pretranslate", {"decoder": "copy"})
    for job in (worked, untouched):
        api("PATCH", job, detached)
    every = {("memory", "mine"): "write", ("memory", "tm"): "read", ("glossary", "terms"): "read"}
    lacking = ("memory", "tm") if "memories" in detached else ("glossary", "terms")
    outsider = headers(api, "outsider", {held: right for held, right in every.items() if held != lacking})
    assert [found["id"] for found in api("GET", "/documents", headers=outsider)["documents"]] == [2]
    for part in ("", "/rows", "/export"):
        assert api.send("GET", worked + part, headers=outsider).status_code == 404
    assert api("GET", f"{worked}/rows", headers=headers(api, "insider", every))["rows"]


def test_a_memory_detached_during_a_pretranslation_still_counts(api):
    fill_memory(api.store)
    upload(api, memory=["mine", "tm"])
    documents = Documents(api.store)
    began, stored = documents.get(1), documents.row(1, 2)
    documents.change(1, memories=["mine"])
    documents.fill(1, [(stored, Translation(Segment.of("Secret"), "draft", "copied"))], began)
    outsider = headers(api, "outsider", {("memory", "mine"): "write"})
    assert api.send("GET", "/documents/1/rows", headers=outsider).status_code == 404


@pytest.mark.parametrize(
    ("original", "name", "exported"),
    [
        ("job.sdlxliff", "Manual_v1.2", "Manual_v1.2.sdlxliff"),
        ("job.xlf", "a.XLIFF", "a.XLIFF"),
        ("job.xlf", "a.docx", "a.docx.xlf"),
        ("job.xlf", "EN/FR", "EN_FR.xlf"),
        ("job.xlf", "..", "document.xlf"),
        ("job.own", "job.own", "job.own"),
    ],
)
def test_a_renamed_document_exports_with_its_extension(api, tmp_path, monkeypatch, original, name, exported):
    job = upload(api, original, memory="tm")
    api("PATCH", job, {"name": name})
    download = api.send("GET", f"{job}/export")
    assert download.headers["Content-Disposition"].endswith(f"filename={exported}")
    monkeypatch.chdir(tmp_path)
    assert main(["documents", "export", "1"]) == 0
    assert (tmp_path / exported).read_bytes() == download.data
    assert main(["documents", "export", "1"]) == 2  # It overwrites nothing that was not named.


def test_pasted_lines_add_their_pair_to_the_first_memory_but_a_file_does_not(api):
    api("POST", "/memories", {"name": "tm", "from": "en", "to": "de"})
    refused = api.send("POST", "/documents", data=XLIFF, filename="job.xlf", memory="tm")
    assert refused.json["error"]["code"] == "unknown_pair"
    api(
        "POST",
        "/documents/pasted",
        {"name": "a", "from": "en", "to": "fr", "memories": ["tm"], "text": "Open"},
    )
    assert PAIR in api.store.pairs("tm")
