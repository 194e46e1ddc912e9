import re
import urllib.error
import urllib.request

import pytest
from sacrebleu.dataset import DATASETS

from backend.evaluation.shift.editions import find_editions, read_edition
from tests.backend.evaluation.shift.sets import DOCUMENTS, REFERENCES, SOURCES, XML, sgml, write, write_year

PAIR = ("--from", "en", "--to", "de")
SAVED = {
    "clean": lambda text: text.encode(),
    "bom and crlf": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "one line": lambda text: text.replace("\n", "").encode(),
    "wrapped": lambda text: text.replace(" ", "\n  ").encode(),
    "capitals": lambda text: re.sub(r"</?\w+|\w+=", lambda name: name[0].upper(), text).encode(),
    "bare attributes": lambda text: text.replace('"', "").encode(),
    "escaped": lambda text: text.replace("&", "&amp;").encode(),
}


@pytest.mark.parametrize("way", SAVED)
def test_sgml_reads_alike_however_it_was_saved(way, tmp_path):
    files = [tmp_path / "newstest2008-src.en.sgm", tmp_path / "newstest2008-ref.de.sgm"]
    for path, side in zip(files, ("src", "ref"), strict=True):
        path.write_bytes(SAVED[way](sgml(side, origlang=side == "src")))
    found = read_edition(*files, None).test_set
    assert [(case.source, case.reference) for case in found.cases] == [*zip(SOURCES, REFERENCES, strict=True)]
    assert found.values("origlang") == ["en", "en", "de", "cs"]
    assert set(found.values("year")) == {"2008"}
    assert (found.source_language, found.target_language) == ("en", "de")


def test_an_output_in_sgml_may_have_its_documents_in_any_order(evaluate, tmp_path):
    output = write(tmp_path / "mine.out", sgml("ref", dict(reversed(DOCUMENTS.items()))))
    assert (
        evaluate("--test-set", write_year(tmp_path, 2013), "--output", output)["mine.out", "all"]["bleu"]
        == 100
    )


def test_xml_brings_its_reference_and_its_systems(evaluate, tmp_path):
    path = write(tmp_path / "set.xml", XML)
    rows = evaluate("--test-set", path, "--by", "year,domain")
    assert {
        system: row["bleu"] for (system, name), row in rows.items() if name == "all" and system != "pooled"
    } == {
        "exact": 100,
        "silent": 0,
    }
    assert rows["exact", "year=2021,domain=news"]["segments"] == 1
    assert "the scores use A alone" in evaluate.messages and "have no reference" in evaluate.messages
    files = "--source", path, "--reference", path, "--output", path
    assert evaluate(*files, "--by", "year,domain", "--metric", "bleu") == rows


def test_a_folder_gives_the_largest_set_of_each_year(tmp_path):
    for year, documents in ((2013, DOCUMENTS), ("2014full", DOCUMENTS), ("2014cut", {"en": DOCUMENTS["en"]})):
        write_year(tmp_path, year, documents)
    editions = {edition.year: edition for edition in find_editions([str(tmp_path)], None)}
    assert {year: len(edition.test_set.cases) for year, edition in editions.items()} == {2013: 4, 2014: 4}
    assert "2014cut-ende-src.en.sgm is left out" in editions[2014].notes[0]


@pytest.mark.parametrize(
    ("reference", "cause"),
    [
        (sgml("ref", {"en": DOCUMENTS["en"]}), "has 2 segments, but newstest2013-ende-src.en.sgm has 4"),
        (sgml("ref").replace("news.de", "other"), "lacks segment 1 of the document 'news.de'"),
        (sgml("ref").replace("</seg>", "", 1), "line 4: This <seg> is never closed"),
        ("Nur Text.\n", "holds no reference"),
        (XML[:200], "cut short"),
    ],
)
def test_a_reference_that_does_not_fit_is_refused(reference, cause, refusal, tmp_path):
    source = write_year(tmp_path, 2013)
    write(tmp_path / "newstest2013-ende-ref.de.sgm", reference)
    assert cause in refusal("--test-set", source, "--output", write(tmp_path / "mine.txt", REFERENCES))


@pytest.fixture
def sacrebleu_folder(tmp_path, monkeypatch):
    """sacreBLEU's own folder, on a computer with no network."""

    def offline(*_):
        raise urllib.error.URLError("no network")

    folder = tmp_path / "sacrebleu"
    monkeypatch.setattr(urllib.request, "urlopen", offline)
    monkeypatch.setattr("backend.evaluation.shift.editions.SACREBLEU_DIR", str(folder))
    for name, dataset in DATASETS.items():
        monkeypatch.setattr(dataset, "_outdir", str(folder / name))
        monkeypatch.setattr(dataset, "_rawdir", str(folder / name / "raw"))
    return folder


def downloaded(folder, name, *texts):
    dataset, raw = DATASETS[name], folder / name / "raw"
    write(raw / dataset._get_tarball_filename(dataset.data[0]), "unpacked")
    for path, text in zip(dataset.langpairs["en-de"], texts, strict=True):
        write(raw / path, text)


def test_named_sets_come_from_the_folder_of_sacrebleu(sacrebleu_folder, evaluate, tmp_path):
    for name in ("wmt08", "wmt14/full"):
        downloaded(sacrebleu_folder, name, sgml("src"), sgml("ref"))
    outputs = [write(tmp_path / f"newstest{year}.mine.en-de", REFERENCES) for year in (2008, 2014)]
    rows = evaluate("--test-set", "wmt14/full", "wmt08", *PAIR, "--output", *outputs, "--by", "year,origlang")
    assert rows["mine", "all"]["bleu"] == 100
    assert rows["mine", "year=2008,origlang=cs"]["segments"] == 1
    assert rows["mine", "year=2014,origlang=en"]["segments"] == 2


def test_a_named_set_in_xml_has_its_official_reference_and_its_systems(sacrebleu_folder, evaluate):
    downloaded(sacrebleu_folder, "wmt22", XML)
    rows = evaluate("--test-set", "wmt22", *PAIR, "--by", "year,direction")
    assert rows["exact", "year=2022,direction=forward"]["bleu"] == 100
    assert {system for system, _ in rows} == {"exact", "silent", "pooled"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("wmt19", *PAIR), "could not be downloaded (no network)"),
        (("wmt19",), "Give --from and --to"),
        (("wmt19", "--from", "en", "--to", "fr"), "wmt19 has no en-fr"),
        (("wmt2019", *PAIR), "Its nearest are wmt"),
        (("absent-src.en.sgm",), "Cannot read absent-src.en.sgm"),
    ],
)
def test_a_set_that_cannot_be_had_says_why(arguments, cause, sacrebleu_folder, refusal):
    assert cause in refusal("--test-set", *arguments)
