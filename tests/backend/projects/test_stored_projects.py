"""Projects in the database: shared resources, one quote, propagation, checks and one export."""

import json

import pytest

from backend.cli.main import main
from tests.backend.projects.jobs import SOURCES, trados, unzipped, xliff, zipped

FILES = {"a.xlf": xliff(*SOURCES), "sub/b.txt": f"{SOURCES[0]}\n\nWait.", "brief.pdf": "%PDF"}


@pytest.fixture
def project(api):
    return api("POST", "/projects", data=zipped(FILES), filename="job.zip", memory="m", from_="en", to="fr")


def rows(api, document):
    return api("GET", f"/documents/{document['id']}/rows")["rows"]


def confirm(api, document, target):
    save = {"version": rows(api, document)[0]["version"], "target": target, "confirm": True}
    api("PUT", f"/documents/{document['id']}/rows/0", save)


def test_one_quote_counts_repetitions_across_files(api, project):
    assert [file["name"] for file in project["passed_over"]] == ["brief.pdf"]
    quote = api("POST", f"/projects/{project['id']}/analysis", {})
    bands = {band["band"]: band["segments"] for band in quote["bands"] if band["segments"]}
    assert bands == {"new": 3, "repetitions": 1}


def test_a_confirm_reaches_the_other_files_and_a_difference_is_found(api, project):
    path, (first, second) = f"/projects/{project['id']}", project["documents"]
    confirm(api, first, "Appuyez sur Marche.")
    assert (rows(api, second)[0]["target"], rows(api, second)[0]["state"]) == ("Appuyez sur Marche.", "draft")
    confirm(api, second, "Pressez Marche.")
    assert rows(api, first)[0]["target"] == "Appuyez sur Marche."
    assert "inconsistent" in api.send("POST", f"{path}/check").text
    assert api("GET", path)["progress"]["confirmed"]["segments"] == 2
    files = unzipped(api.send("GET", f"{path}/export").data)
    assert files["sub/b.txt"] == b"Pressez Marche.\n\nWait."
    assert b"Appuyez sur Marche." in files["a.xlf"]


def test_its_documents_share_their_memories_and_go_with_it(api, project):
    api("POST", "/memories", {"name": "old", "from": "en", "to": "fr"})
    api("PATCH", f"/documents/{project['documents'][0]['id']}", {"memories": ["m", "old"]})
    assert [one["memories"] for one in api("GET", "/documents")["documents"]] == [["m", "old"]] * 2
    api("DELETE", f"/projects/{project['id']}")
    assert (api("GET", "/documents")["documents"], api("GET", "/projects")["projects"]) == ([], [])


def test_a_package_asks_for_its_language_and_goes_back_as_a_return_package(api):
    sent = {"data": trados("fr-FR", "de-DE"), "filename": "job.sdlppx"}
    assert sorted(api("POST", "/projects/languages", **sent)["targets"]) == ["de-DE", "fr-FR"]
    assert "de-DE" in api.send("POST", "/projects", memory="m", **sent).json["error"]["message"]
    project = api("POST", "/projects", memory="m", to="de-DE", **sent)
    confirm(api, project["documents"][0], "Start drücken.")
    back = api.send("GET", f"/projects/{project['id']}/export")
    assert "job.sdlrpx" in back.headers["Content-Disposition"]
    assert [name for name, content in unzipped(back.data).items() if "drücken".encode() in content] == [
        "de-DE\\sub\\a.docx.sdlxliff"
    ]


def test_the_commands_add_list_export_and_remove_one(tmp_path, capsys):
    def run(*words):
        assert main(["projects", *map(str, words)]) == 0
        return capsys.readouterr().out

    (tmp_path / "job.zip").write_bytes(zipped(FILES))
    number = run("add", tmp_path / "job.zip", "--memory", "m", "--from", "en", "--to", "fr").strip()
    assert "0 of 4 segments done" in run("list")
    run("export", number, "-o", tmp_path / "out")
    assert (tmp_path / "out/sub/b.txt").read_text() == FILES["sub/b.txt"]
    run("remove", number)
    assert json.loads(run("list", "--json")) == []
