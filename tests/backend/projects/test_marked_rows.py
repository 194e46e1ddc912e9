"""What a pre-translated row carries with it: where its target came from, and its warnings."""

from pathlib import Path

import pytest
from lxml import etree

from backend.cli.main import main
from backend.repair.service import Suggester
from backend.schemas import Suggestion
from tests.backend.projects.samples import fill_memory
from tests.tm_store.formats.xliff.samples import MEMOQ, mark, unit, version_1
from tm_store.formats.registry import open_file

FUZZY = "Open the red door."
SOURCES = ["Open", "Press Start now.", "Close the red door.", FUZZY, "Wait 15 minutes.", "Bananas fly", FUZZY]
FILES = {
    "job.sdlxliff": version_1(
        "".join(
            unit(
                source,
                f'<seg-source>{mark(n, source)}</seg-source><sdl:seg-defs><sdl:seg id="{n}"/></sdl:seg-defs>',
            )
            for n, source in enumerate(SOURCES)
        )
    ),
    "job.mqxliff": version_1(
        "".join(unit(s, "<target/>", ' mq:status="NotStarted"') for s in SOURCES), MEMOQ
    ),
}
#: Of the rows in context, exact, fuzzy, exact with a fault, and unmatched.
MARKS = {
    "job.sdlxliff": [
        "Translated tm 100 SourceAndTarget",
        "Translated tm 100",
        "Draft tm 80",
        "Draft tm 100",
        "Draft mt",
    ],
    "job.mqxliff": [
        "ManuallyConfirmed 101",
        "ManuallyConfirmed 100",
        "PreTranslated 80",
        "PreTranslated 100",
        "MachineTranslated",
    ],
}


def marks(written):
    tree = etree.fromstring(written)
    names = "conf", "origin", "percent", "text-match", "{MQXliff}status", "{MQXliff}percent"
    holders = tree.findall(".//{*}seg") or tree.findall(".//{*}trans-unit")
    return [" ".join(filter(None, map(holder.get, names))) for holder in holders]


@pytest.fixture
def api(api, tmp_path, monkeypatch):
    """With a memory, and with a stand-in for the model's translation of what has no match."""
    suggestion = Suggester.suggestion
    fresh = Suggestion(target="Les bananes volent", kind="scratch", stop="done", spans=[])
    monkeypatch.setattr(
        Suggester, "suggestion", lambda s, repair: suggestion(s, repair) if repair.matches else fresh
    )
    monkeypatch.chdir(tmp_path)
    fill_memory(api.store)
    return api


def pretranslated(api, name):
    job = f"/documents/{api('POST', '/documents', data=FILES[name], filename=name, memory='tm')['id']}"
    api("POST", f"{job}/pretranslate", {"decoder": "copy", "machine": True})
    return job


@pytest.mark.parametrize("name", FILES)
def test_the_command_and_an_export_mark_each_row_for_its_tool(api, name, capsys):
    Path(name).write_text(FILES[name])
    for _ in range(2):
        assert main(f"pretranslate {name} --memory tm --decoder copy --machine -o {name}".split()) == 0
    assert "Drafts with warnings, which are notes in the file: 3." in capsys.readouterr().err
    exported = api.send("GET", f"{pretranslated(api, name)}/export").data
    for written in (Path(name).read_bytes(), exported):
        assert [marks(written)[at] for at in (0, 2, 3, 4, 5)] == MARKS[name]
        Path(name).write_bytes(written)
        codes = [[warning.code for warning in row.warnings] for row in open_file(Path(name)).rows]
        assert codes[2:] == [[], ["unanswered"], ["numbers"], [], ["unanswered"]]
        assert written.count(b"Retouche warning") == sum(map(len, codes))


def test_a_warning_stays_until_its_text_is_changed_or_confirmed(api):
    job = pretranslated(api, "job.sdlxliff")

    def save(at, **fields):
        row = api("GET", f"{job}/rows")["rows"][at]
        rows = api("PUT", f"{job}/rows/{at}", {"target": row["target"], "version": row["version"]} | fields)[
            "rows"
        ]
        return {row["position"]: [warning["code"] for warning in row["warnings"]] for row in rows}

    assert save(4) == {4: ["numbers"]}
    assert save(4, target="Attendez 15 minutes.") == {4: []}
    assert save(5, target="Bananes", warnings=[{"code": "short", "message": "Short."}]) == {5: ["short"]}
    assert save(3, confirm=True) == {3: [], 6: []}
    exported = api.send("GET", f"{job}/export").data
    assert exported.count(b"Retouche warning") == 1
    assert marks(exported)[3:] == [
        "Translated tm 80",
        *["Draft interactive"] * 2,
        "Draft auto-propagated 100",
    ]


def test_warnings_are_listed_for_a_format_that_has_no_notes(api, capsys):
    Path("a.txt").write_text(f"Close the red door.\n\n{FUZZY}\n")
    assert (
        main(
            [
                "pretranslate",
                "a.txt",
                "--from",
                "en",
                "--to",
                "fr",
                "--memory",
                "tm",
                "--decoder",
                "copy",
                "-o",
                "b.txt",
            ]
        )
        == 0
    )
    assert f"retouche: segment 2 “{FUZZY}”: " in capsys.readouterr().err
