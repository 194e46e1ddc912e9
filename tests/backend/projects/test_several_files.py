"""`analyze`, `pretranslate` and `check` on several files, a folder, a zip or a package."""

import json
import random
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from backend.cli.main import main
from backend.repair.service import Suggester
from tests.backend.projects.jobs import SOURCES, memoq, trados, unzipped, xliff, zipped
from tests.backend.projects.samples import PAIR
from tests.processes import open_store
from tm_store.errors import BadFileError
from tm_store.formats import projects
from tm_store.formats.registry import open_file
from tm_store.text.segment import Segment

FILL = "--memory tm --decoder copy"
FUZZY = "Open the red valve slowly."
FILES = {
    "a.xlf": xliff(*SOURCES, FUZZY),
    "sub/b.txt": f"{SOURCES[1]}\n\n{FUZZY}\n\n{SOURCES[0]}\n",
    "brief.pdf": "%PDF",
    "broken.docx": "not a zip",
}


@pytest.fixture
def run(home, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    with open_store(home) as store:
        for pair in [
            (SOURCES[0], "Appuyez sur Marche."),
            ("Close the red valve slowly.", "Fermez la vanne."),
        ]:
            store.confirm("tm", PAIR, *map(Segment.of, pair))
    save({f"job/{name}": content for name, content in FILES.items()} | {"job.zip": zipped(FILES)})

    def command(line, status=0):
        assert main(line.split()) == status
        return capsys.readouterr()

    return command


def save(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)


def tree(folder):
    return sorted(path.relative_to(folder).as_posix() for path in Path(folder).rglob("*") if path.is_file())


@pytest.mark.parametrize("given", ["job", "job.zip", "job/a.xlf job/sub/b.txt job/a.xlf"])
def test_one_quote_has_repetitions_across_files(run, given):
    alone = json.loads(run("analyze job/a.xlf --memory tm --json").out)
    quote = json.loads(run(f"analyze {given} --memory tm --json").out)
    assert quote.keys() - alone.keys() == {"files", "passed_over"}
    counts = {band["band"]: band["segments"] for band in quote["bands"] if band["segments"]}
    assert counts == {"100": 2, "repetitions": 2, "75-84": 1, "new": 1}
    assert quote["files"][0]["bands"] == alone["bands"]
    assert quote["weighted_words"] == pytest.approx(sum(file["weighted_words"] for file in quote["files"]))


@pytest.mark.parametrize("given", ["job", "job.zip"])
def test_translations_go_to_a_folder_and_what_is_left_out_is_named(run, given, monkeypatch):
    prepared, prepare = [], Suggester.prepare
    monkeypatch.setattr(Suggester, "prepare", lambda *both: prepared.append(both) or prepare(*both))
    result = run(f"pretranslate {given} {FILL} -o out/fr --json")
    summary = json.loads(result.out)
    assert (summary["exact"], summary["copied"], summary["unmatched"], len(prepared)) == (2, 2, 2, 1)
    assert [(file["name"], file["unreadable"]) for file in summary["passed_over"]] == [
        ("brief.pdf", False),
        ("broken.docx", True),
    ]
    assert "Passed over broken.docx. It is damaged" in result.err
    assert tree("out/fr") == ["a.xlf", "sub/b.txt"]
    assert (
        Path("out/fr/sub/b.txt").read_text() == f"{SOURCES[1]}\n\nFermez la vanne.\n\nAppuyez sur Marche.\n"
    )
    run(f"pretranslate {given} {FILL} -o fr.zip")
    assert unzipped(Path("fr.zip").read_bytes())["a.xlf"] == Path("out/fr/a.xlf").read_bytes()


def test_no_source_is_overwritten_and_no_output_is_taken_for_one(run):
    assert "b.txt is a source file" in run(f"pretranslate job {FILL} -o job", 2).err
    assert "job.zip is a source file" in run(f"pretranslate job.zip {FILL} -o job.zip", 2).err
    assert "name a folder" in run(f"pretranslate job {FILL} -o out.xlf", 2).err
    for _ in range(2):
        run(f"pretranslate job {FILL} -o job/fr")
    assert tree("job/fr") == ["a.xlf", "sub/b.txt"]
    save({"other/a.xlf": xliff("Stop.")})
    run(f"pretranslate job/a.xlf other/a.xlf {FILL} -o both")
    assert tree("both") == ["job/a.xlf", "other/a.xlf"]


def test_a_file_that_is_named_must_open(run):
    assert "job/broken.docx is damaged" in run("analyze job/a.xlf job/broken.docx --memory tm", 2).err
    assert "gone.xlf cannot be read" in run("analyze job/a.xlf gone.xlf --memory tm", 2).err
    save({"pictures.zip": zipped({"a.png": "x"})})
    assert "no document to translate. a.png" in run("analyze pictures.zip --memory tm", 2).err


def test_a_check_finds_what_differs_between_files_and_fails_on_an_unreadable_one(run):
    usual = ("Stop the pump.", "Arrêtez la pompe.")
    save({"done/a.xlf": xliff(usual, usual), "done/b.xlf": xliff(("Stop the pump.", "Coupez la pompe."))})
    (finding,) = json.loads(run("check done --json", 1).out)["findings"]
    assert (finding["file"], finding["segment"], finding["code"]) == ("b.xlf", 1, "inconsistent")
    assert finding["message"].startswith("Segment 1 of a.xlf has the same source")
    save({"done/b.xlf": xliff(usual)})
    run("check done")
    save({"done/c.xlf": "<xliff"})
    assert "Passed over c.xlf" in run("check done", 1).err


def test_one_language_is_chosen_of_several(run):
    save({f"all/{to}.xlf": xliff("Stop.", to=to) for to in ("fr-CA", "fr-FR", "pl")})
    assert "languages: fr-CA, fr-FR, pl. Choose one" in run("analyze all --memory tm", 2).err
    assert "languages: fr-CA, fr-FR. Choose one" in run("analyze all --memory tm --to fr", 2).err
    quote = json.loads(run("analyze all --memory tm --to fr-ca --json").out)
    assert [file["name"] for file in quote["files"] + quote["passed_over"]] == [
        "fr-CA.xlf",
        "fr-FR.xlf",
        "pl.xlf",
    ]
    save({"plain/a.txt": "Stop."})
    assert "Choose them (--from and --to)" in run("analyze plain --memory tm", 2).err


def test_a_trados_package_goes_back_with_just_its_language(run):
    save({"job.sdlppx": (sent := trados("fr-CA", "pl-PL"))})
    assert "languages: fr-CA, pl-PL" in run(f"pretranslate job.sdlppx {FILL} -o job.sdlrpx", 2).err
    assert "no file for de" in run(f"pretranslate job.sdlppx --to de {FILL} -o job.sdlrpx", 2).err
    assert "must end in .sdlrpx" in run(f"pretranslate job.sdlppx --to fr {FILL} -o back.sdlppx", 2).err
    said = run(f"pretranslate job.sdlppx --to fr {FILL} -o job.sdlrpx").err
    assert all(name in said for name in ("client.sdltm", "fr-CA/old.sdlxliff", "pl-PL"))
    before, after = unzipped(sent), unzipped(Path("job.sdlrpx").read_bytes())
    assert [*after] == [name for name in before if name.startswith(("Job", "en-US", "fr-CA"))]
    project, translated = (after.pop(name) for name in ("Job.sdlproj", "fr-CA\\sub\\a.docx.sdlxliff"))
    assert b"Appuyez sur Marche." in translated
    assert after.items() <= before.items()
    assert ElementTree.fromstring(project).get("PackageType") == "ReturnPackage"
    assert f'Size="{len(translated)}"'.encode() in project
    assert not re.search(b"pl-PL|AutomaticTask", project)
    assert "findings: 1." in run("check job.sdlrpx", 1).err


def test_a_real_trados_package_differs_only_in_its_translation(run, shared, home):
    sent = shared / "formats/jobs/okapi__ts2017-test01.sdlppx"
    with projects.open_project([sent], target="fr-CA") as opened:
        ((_, file),) = opened.files
    with open_store(home) as store:
        store.confirm("tm", PAIR, file.rows[0].source, Segment.of("Première phrase."))
    run(f"pretranslate {sent} --to fr-CA {FILL} --min 100 -o back.sdlrpx")
    before, after = unzipped(sent.read_bytes()), unzipped(Path("back.sdlrpx").read_bytes())
    manifest, source, target = after
    assert (after[source], target) == (before[source], "fr-CA/Test.docx.sdlxliff")
    save({"back.sdlxliff": after[target]})
    assert open_file(Path("back.sdlxliff")).rows[0].target.text == "Première phrase."
    project = ElementTree.fromstring(after[manifest])
    named = [version.get("PhysicalPath").replace("\\", "/") for version in project.iter("FileVersion")]
    assert named == [source, target]
    assert {task.get("LanguageFileGuid") for task in project.iter("TaskFile")} < {
        each.get("Guid") for each in project.iter("LanguageFile")
    }


def test_memoq_packages_go_back_whole_alone_or_in_a_zip(run):
    save({"a.mqxlz": memoq(), "two.zip": zipped({"a.mqxlz": memoq(), "b/b.mqxlz": memoq()})})
    run(f"pretranslate a.mqxlz {FILL} -o back.mqxlz")
    back = unzipped(Path("back.mqxlz").read_bytes())
    assert (b"Appuyez" in back["document.mqxliff"], back["skeleton.xml"]) == (True, b"<skeleton/>")
    summary = json.loads(run(f"pretranslate two.zip {FILL} -o out --json").out)
    assert [file["name"] for file in summary["files"]] == ["a.mqxliff", "b/b.mqxliff"]
    assert unzipped(Path("out/b/b.mqxlz").read_bytes()) == back


def test_no_name_in_an_archive_leads_out_of_the_folder_or_onto_another_file(run, tmp_path):
    parts = ["..", ".", "", "a", "A", "a.txt", "C:", "con", "x.zip", " ", "é" * 150, "a:b", "\x1b[2J"]
    chosen = random.Random(19)
    names = {
        chosen.choice("/\\").join(
            [*chosen.choices(parts, k=chosen.randrange(5)), chosen.choice(["a.txt", "A.TXT"])]
        )
        for _ in range(60)
    }
    save({"odd.zip": zipped({name: f"Text {at}." for at, name in enumerate(names)})})
    before = set(tree(tmp_path))
    run(f"pretranslate odd.zip --from en --to fr {FILL} -o deep/out")
    written = set(tree(tmp_path)) - before
    assert all(re.fullmatch(r"deep/out(/(?!con/|\.)[^/\\:\x1b]+)+", name) for name in written)
    assert len({name.casefold() for name in written}) == len(written)
    assert {Path(name).read_text() for name in written} == {f"Text {at}." for at in range(len(names))}


def test_a_name_that_a_mac_packed_keeps_its_letters(run):
    save({"mac.zip": zipped({"e__t.txt": "Stop."}).replace(b"e__t", "e\u0301t".encode())})
    run(f"pretranslate mac.zip --from en --to fr {FILL} -o out")
    assert tree("out") == ["\xe9t.txt"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("bomb.zip", lambda: zipped({"a.txt": b"a" * 25_000_000}), "200 times its size"),
        ("bomb.mqxlz", lambda: zipped({"document.mqxliff": b"a" * 25_000_000}), "200 times its size"),
        ("many.zip", lambda: zipped({f"{at}.txt": "a" for at in range(1001)}), "at most 1,000 documents"),
        ("many.mqxlz", lambda: zipped({f"{at}.xlf": "a" for at in range(1001)}), "at most 1,000 documents"),
        ("cut.sdlppx", lambda: trados("fr")[:-40], "cut.sdlppx is damaged"),
        ("bare.sdlppx", memoq, "not a Trados package"),
        ("bare.mqxlz", lambda: zipped({"skeleton.xml": "<a/>"}), "holds no XLIFF file"),
    ],
)
def test_an_archive_past_a_limit_is_refused_before_any_document_is_read(
    run, monkeypatch, name, content, message
):
    monkeypatch.delattr(projects, "open_file")
    save({name: content()})
    assert message in run(f"analyze {name} --memory tm", 2).err


@pytest.mark.parametrize(("limit", "message"), [("MAX_ROWS", "5 segments"), ("MAX_PROJECT_BYTES", "5 bytes")])
def test_the_limits_are_on_the_whole_job(run, monkeypatch, limit, message):
    monkeypatch.setattr(projects, limit, 5)
    with pytest.raises(BadFileError, match=message), projects.open_project([Path("job")]):
        pass
