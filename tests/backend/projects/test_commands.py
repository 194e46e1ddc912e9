import csv
import json
import subprocess
import sys
from pathlib import Path

import pytest

from backend.cli.main import main
from backend.repair.service import Suggester
from tests.backend.projects.samples import PAIR, UNITS, XLIFF, fill_memory
from tests.processes import open_store
from tm_store.formats.registry import open_file
from tm_store.glossary.store import Glossaries
from tm_store.text.languages import Pair
from tm_store.text.segment import Segment
from tm_store.text.term import TermEntry

PRETRANSLATE = "pretranslate job.xlf --memory tm --decoder copy -o out.xlf"


@pytest.fixture
def store(home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("job.xlf").write_text(XLIFF)
    with open_store(home) as opened:
        fill_memory(opened)
        yield opened


@pytest.fixture
def run(store, capsys):
    def command(line, status=0):
        assert main(line.split()) == status
        return capsys.readouterr()

    return command


def test_pretranslation_fills_what_it_may_and_marks_what_needs_a_reader(run, store, monkeypatch):
    prepared, prepare = [], Suggester.prepare
    monkeypatch.setattr(Suggester, "prepare", lambda *both: prepared.append(both) or prepare(*both))
    memories = store.memories()
    summary = json.loads(run(f"{PRETRANSLATE} --json").out)
    counts = {"exact": 2, "exact_to_review": 2, "copied": 2, "unmatched": 1, "kept": 1, "locked": 1}
    assert {name: count for name, count in summary.items() if count} == {"segments": 9, **counts}
    assert [(row.target.text, row.state) for row in open_file(Path("out.xlf")).rows[:7]] == [
        ("Ouvrir", "confirmed"),
        ("Appuyez sur Marche\u00a0!", "confirmed"),
        *[("Fermez lentement la vanne rouge.", "draft")] * 2,
        ("Ouvert", "draft"),
        ("Attendez 50 minutes.", "draft"),
        ("", "empty"),
    ]
    written = Path("out.xlf").read_text("utf-8")
    assert all(tag in written for tag in ('"7">Marche</g>', '"1">rouge</g>', '"2">rouge</g>', *UNITS[6:]))
    assert (store.memories(), len(prepared)) == (memories, 1)
    assert "3 without a match" in run(f"{PRETRANSLATE} --min 95").err


def test_a_pair_with_no_model_gets_raw_matches_and_no_plural_form_is_guessed(run, store):
    for source, target in [("%d files", "%d pliki"), ("Close the red valve.", "Zamknij czerwony zawór.")]:
        store.confirm("pl", Pair("en", "pl"), Segment.of(source), Segment.of(target))
    Path("a.pot").write_text(
        'msgid "%d file"\nmsgid_plural "%d files"\nmsgstr[0] ""\nmsgstr[1] ""\n\n'
        f'msgid "Open the red valve."\nmsgstr ""\n\nmsgid "{"long " * 3000}"\nmsgstr ""\n'
    )
    summary = json.loads(run("pretranslate a.pot --to pl --memory pl --machine -o a.po --json").out)
    assert (summary["exact_to_review"], summary["copied"], summary["unmatched"]) == (2, 1, 2)
    assert "en-pl" in summary["notes"][0]
    assert '#, fuzzy\nmsgid "Open the red valve."\nmsgstr "Zamknij' in Path("a.po").read_text("utf-8")
    assert json.loads(run("analyze a.pot --to pl --memory pl --json").out)["segments"] == 5


def test_the_analysis_sums_to_its_total_and_exports_its_weights(run):
    analysis = json.loads(run("analyze job.xlf --memory tm --json --weight 100=25 --csv out.csv").out)
    filled = {band["band"]: (band["segments"], band["words"]) for band in analysis["bands"] if band["words"]}
    assert filled == {"101": (1, 1), "100": (4, 11), "repetitions": (1, 5), "85-94": (1, 5), "new": (1, 5)}
    assert (analysis["segments"], analysis["words"], analysis["weighted_words"]) == (8, 27, 12.35)
    assert analysis["locked"] == {"segments": 1, "words": 3}
    table = [*csv.reader(Path("out.csv").read_text().splitlines())]
    assert (table[2], table[9]) == (["100", "4", "11", "25", "2.75"], ["total", "8", "27", "", "12.35"])
    assert run("analyze job.xlf --memory tm --min 90").out.splitlines()[8].split() == [
        "new",
        "2",
        "10",
        "100",
        "10",
    ]


def test_analysis_and_checks_import_no_torch(store):
    script = (
        "import sys; from backend.cli.main import main;"
        "print(main('analyze job.xlf --memory tm'.split()), main(['check', 'job.xlf']),"
        "'torch' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, encoding="utf-8", check=True)
    assert done.stdout.splitlines()[-1] == "0 1 False"


def test_check_names_each_segment_and_its_status_tells_whether_there_were_findings(run, store):
    Glossaries(store).add("terms", PAIR, TermEntry("door", "portail", forbidden=True))
    run(PRETRANSLATE)
    findings = json.loads(run("check out.xlf --glossary terms --json", status=1).out)["findings"]
    found = {(finding["segment"], finding["code"]) for finding in findings}
    drafts = {(segment, "unchanged") for segment in (3, 4, 5, 6)}
    assert found == {*drafts, (5, "inconsistent"), (6, "numbers"), (7, "empty"), (9, "terms")}
    assert "segment 6 “Wait 15 minutes.”: numbers: The source has 15" in run("check out.xlf", status=1).out
    Path("clean.po").write_text('msgid "Load: 2.5%"\nmsgstr "Charge\u00a0: 2,5\u202f%"\n', "utf-8")
    assert run("check clean.po").out == ""


def test_bad_input_is_one_message_and_leaves_the_output_as_it_was(run):
    Path("out.xlf").write_text("the last delivery")
    Path("cut.xlf").write_text(XLIFF[:400])
    for line, words in [
        (PRETRANSLATE.replace("job", "cut"), "cut.xlf"),
        (PRETRANSLATE.replace("job", "gone"), "gone.xlf cannot be read"),
        (f"{PRETRANSLATE} --memory other", "no memory named 'other'"),
        (f"{PRETRANSLATE} --glossary other", "no glossary named 'other'"),
        (f"{PRETRANSLATE} --to de", "is fr, not de"),
        (f"{PRETRANSLATE} -o no/out.xlf", "folder is missing"),
        (f"{PRETRANSLATE} -o out.docx", "stays XLIFF"),
        ("analyze job.xlf --memory tm --csv job.xlf", "the document itself"),
        ("check gone", "cannot be read"),
        ("documents export 7 -o out.xlf", "no document 7"),
    ]:
        printed = run(line, status=2)
        assert words in printed.err
        assert (printed.out, printed.err.count("\n")) == ("", 1)
    assert Path("out.xlf").read_text() == "the last delivery"
    assert sorted(path.name for path in Path().iterdir()) == ["cut.xlf", "job.xlf", "out.xlf"]


def test_a_stored_document_is_added_listed_written_back_and_removed(run):
    number = run("documents add job.xlf --memory new --memory tm").out.strip()
    assert run("documents list").out == f"{number}\tjob.xlf\ten-fr\tnew, tm\t2 of 9 segments done\n"
    run(f"documents export {number} -o out.xlf")
    assert Path("out.xlf").read_bytes() == Path("job.xlf").read_bytes()
    run(f"documents remove {number}")
    assert json.loads(run("documents list --json").out) == []
