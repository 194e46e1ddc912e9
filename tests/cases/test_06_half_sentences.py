"""Ordinals and abbreviations end no sentence, be they the language's or the user's own."""

import json

import pytest

from backend.cli.main import main
from tests.backend.api import open_api
from tests.tm_store.formats.translating import into
from tm_store.formats.text import TEXT

GERMAN = [
    "Sie wohnt im 2. Stock.",
    "Im 19. Jahrhundert wuchs die Stadt.",
    "Die 3. Auflage erscheint bald.",
    "Das gilt gem. Art. 5 DSGVO.",
    "Preis inkl. Versand.",
    "Max. Druck ist 5 bar.",
    "3. Oktober ist ein Feiertag.",
]


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Runs a command beside a memory `m` from German to English. Gives what it printed."""

    def run(*command, status=0):
        assert main(command) == status
        printed = capsys.readouterr()
        return printed.err if status else json.loads(printed.out) if "--json" in command else printed.out

    monkeypatch.chdir(tmp_path)
    units = "".join(f"{source},Sentence {'abcdefg'[at]}.\n" for at, source in enumerate(GERMAN))
    (tmp_path / "mem.csv").write_text(f"de,en\n{units}", "utf-8")
    run("import", "mem.csv", "--memory", "m")
    return run


def test_whole_sentences_find_their_exact_matches(run, tmp_path):
    (tmp_path / "de.txt").write_text("\n\n".join(GERMAN), "utf-8")
    analysis = run("analyze", "de.txt", "--from", "de", "--to", "en", "--memory", "m", "--json")
    assert analysis["segments"] == sum(band["segments"] for band in analysis["bands"][:2]) == len(GERMAN)


@pytest.mark.parametrize(
    ("language", "lines"),
    [
        ("da", ["Hun bor på 2. Sal."]),
        ("fr", ["Né en 50 av. J.-C. à Rome.", "Voir J.-P. Martin demain."]),
        ("pl", ["Mieszka przy ul. Długiej, m.in. Anna."]),
        ("ru", ["Смотрите рис. 3 ниже.", "Смотрите табл. 2 и стр. 5."]),
    ],
)
def test_so_it_is_in_other_languages(tmp_path, language, lines):
    (path := tmp_path / "a.txt").write_text("\n\n".join(lines), "utf-8")
    assert [row.source.text for row in TEXT.read_document(path, into("en", language)).rows] == lines


def test_the_users_abbreviation_joins_new_documents_and_leaves_stored_ones_as_they_are(run, tmp_path):
    (tmp_path / "a.txt").write_text("Der hydr. Druck steigt.", "utf-8")

    def add(memory):
        return run("documents", "add", "a.txt", "--from", "de-CH", "--to", "en", "--memory", memory, "--json")

    assert add("m")["segments"] == 2
    run("abbreviations", "add", "hydr", "hydr.", "op.  cit.", "--memory", "m")
    assert run("abbreviations", "list", "--memory", "m") == "de\thydr.\nde\top. cit.\n"
    assert (add("m")["segments"], add("other")["segments"]) == (1, 2)
    assert run("analyze", "a.txt", "--from", "de", "--to", "en", "--memory", "m", "--json")["segments"] == 1
    run("abbreviations", "remove", "hydr.", "--memory", "m", "--from", "de-AT")
    assert [
        each["segments"] for each in sorted(run("documents", "list", "--json"), key=lambda d: d["id"])
    ] == [2, 1, 2]
    assert add("m")["segments"] == 2


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        (["add", "ok.", "12.", "--memory", "m"], "'12.' is not one abbreviation"),
        (["add", "ok.", "a., b.", "--memory", "m"], "is not one abbreviation"),
        (["add", "ok.", "x" * 50, "--memory", "m"], "is too long"),
        (["add", "ok.", "--memory", "m", "--from", "fr"], "m has no text in fr, only in de, en."),
        (["add", "ok.", "--memory", "n"], "There is no memory named 'n'."),
        (["remove", "ok.", "--memory", "m"], "m has no abbreviation “ok.” in de."),
    ],
)
def test_a_bad_abbreviation_is_refused_with_those_beside_it(run, command, reason):
    assert reason in run("abbreviations", *command, status=2)
    assert run("abbreviations", "list", "--memory", "m", "--json") == {"abbreviations": []}


def test_abbreviations_go_with_their_memory(run):
    run("abbreviations", "add", "hydr.", "--memory", "m")
    run("delete-memory", "--memory", "m", "--yes")
    run("import", "mem.csv", "--memory", "m")
    assert run("abbreviations", "list", "--memory", "m") == ""


def test_an_upload_is_cut_with_the_abbreviations_of_any_of_its_memories(run):
    with open_api() as api:
        added = api("POST", "/abbreviations", {"memory": "m", "texts": ["hydr"]})
        assert added == {"abbreviations": [{"language": "de", "text": "hydr."}]}
        file = {"data": b"Der hydr. Druck steigt.", "filename": "a.txt", "from_": "de", "to": "en"}
        assert api("POST", "/documents", memory=["new", "m"], **file)["progress"]["total"]["segments"] == 1
