"""Splitting, joining and updating a document, by command and through the API."""

import json

import pytest

from backend.cli.main import main

PAIR = {"from_": "en", "to": "es"}  # It has no model.


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    def run(*command, status=0):
        assert main(["documents", *command]) == status
        printed = capsys.readouterr()
        return printed.err if status else json.loads(printed.out) if "--json" in command else printed.out

    monkeypatch.chdir(tmp_path)
    return run


def test_the_commands_cut_and_update(run, tmp_path):
    (file := tmp_path / "a.txt").write_text("Open it; lift it. Wait.")
    run("add", "a.txt", "--from", "en", "--to", "es", "--memory", "m")
    assert "holds “it” 2 times" in run("split", "1", "1", "--before", "it", status=2)
    assert "no segment 9" in run("join", "1", "9", status=2)
    assert run("split", "1", "1", "--before", "lift") == "1\tempty\tOpen it;\t-\n2\tempty\tlift it.\t-\n"
    assert [row["source"] for row in run("join", "1", "2", "--json")["rows"]] == ["lift it. Wait."]
    run("undo", "1", "2")
    file.write_text("Go on. Open it; lift it.")
    assert run("update", "1", "a.txt", "--dry-run") == "1\tnew\tGo on.\t-\t-\n-\tremoved\t-\tWait.\t-\n"
    assert run("update", "1", "a.txt", "--json")["unchanged"] == {"segments": 2, "words": 4}
    assert [row["source"] for row in run("segments", "1", "--json")["rows"]] == [
        "Go on.",
        "Open it;",
        "lift it.",
    ]


def test_a_changed_row_is_offered_its_draft_unless_the_memory_knows_better(api):
    first = b"Tighten the bolt to 12 Nm.\n\nDrain the big tank."
    api("POST", "/documents", data=first, filename="a.txt", memory="m", **PAIR)
    drafts = ["Apriete el perno a 12 Nm.", "Vacíe el tanque grande."]
    api(
        "PUT",
        "/documents/1/rows",
        {"rows": [{"position": at, "version": 0, "target": drafts[at]} for at in (0, 1)]},
    )
    unit = {"source": "Drain the small tank.", "target": "Vacíe el tanque pequeño."}
    api("POST", "/units", {"memory": "m", "from": "en", "to": "es", **unit})
    update = api(
        "PUT",
        "/documents/1/source",
        data=first.replace(b"12", b"15").replace(b"big", b"small"),
        filename="b.txt",
    )
    assert [each["former_target"] for each in update["differences"]] == drafts
    answer = api("GET", "/documents/1/rows")
    assert [(row["target"], row["state"]) for row in answer["rows"]] == [
        ("Apriete el perno a 15 Nm.", "draft"),
        (unit["target"], "draft"),
    ]
    assert all(
        draft in row["warnings"][0]["message"] for draft, row in zip(drafts, answer["rows"], strict=True)
    )
    assert (update["repaired"], answer["layout"]) == (2, 2)


def test_a_pasted_line_is_split_and_exported_as_one_line(api):
    api(
        "POST",
        "/documents/pasted",
        {"name": "a", "from": "en", "to": "es", "memories": ["m"], "text": "Go. Stop.\nEnd."},
    )
    halves = api("POST", "/documents/1/rows/0/split", {"version": 0, "at": 4})["rows"]
    api("PUT", "/documents/1/rows/1", {"version": halves[1]["version"], "target": "Pare."})
    assert api.send("GET", "/documents/1/export").text == "Go. Pare.\nEnd.\n"
    for asked in ({"version": 0}, {"version": halves[0]["version"], "restored": "other"}):
        assert api.send("POST", "/documents/1/rows/0/join", asked).status_code == 409
    assert "was pasted" in api.send("PUT", "/documents/1/source", data=b"Go.", filename="a.txt").text
