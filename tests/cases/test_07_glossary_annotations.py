"""What glossaries write around a term is no part of it."""

import csv

import pytest

from tm_store.formats.base import ImportIssue, ReadOptions
from tm_store.formats.tables.terms import read_tsv_terms, write_tsv_terms
from tm_store.formats.tbx import read_tbx, write_tbx
from tm_store.text.languages import Pair
from tm_store.text.term import GlossaryTerm


@pytest.fixture
def read(tmp_path):
    def read(source, target, language="fr"):
        with (path := tmp_path / "a.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("en", language), (source, target)])
        items = [*read_tsv_terms(path, ReadOptions())]
        notes = [item.reason for item in items if isinstance(item, ImportIssue)]
        return [item.entry for item in items if not isinstance(item, ImportIssue)], notes

    return read


@pytest.mark.parametrize(
    ("language", "source", "cell", "term", "note"),
    [
        ("fr", "folder", "dossier (m.)", "dossier", "m."),
        ("fr", "data", "données [f. pl.]", "données", "f. pl."),
        ("fr", "folder", "dossier n.m.", "dossier", "n.m."),
        ("fr", "folder", "dossier (nm)", "dossier", "nm"),
        ("fr", "folder", "dossier, m", "dossier", "m"),
        ("fr", "safety valve", "soupape (f.) de sécurité", "soupape de sécurité", "f."),
        ("fr", "key", "touche (clavier, piano)", "touche", "clavier, piano"),
        ("fr", "file", "fichier(s)", "fichier", "(s)"),
        ("de", "data", "Daten [pl]", "Daten", "pl"),
        ("de", "pump", "Pumpe {f}", "Pumpe", "f"),
        ("de", "pump", "Pumpe f", "Pumpe", "f"),
        ("de", "lid", "Deckel, der", "Deckel", "der"),
        ("de", "lid", "Deckel, der ~", "Deckel", "der ~"),
        ("de", "lid", "Deckel (der ~)", "Deckel", "der ~"),
        ("de", "lid", "der Deckel", "Deckel", "der"),
        ("de", "valve", "Ventil, das, -e", "Ventil", "das, -e"),
        ("de", "valve", "Ventil (n; -e)", "Ventil", "n; -e"),
        ("ru", "valve", "клапан (м.)", "клапан", "м."),
        ("ja", "valve", "バルブ（名詞）", "バルブ", "名詞"),
    ],
)
def test_a_remark_goes_into_the_note_and_the_report_says_so(read, language, source, cell, term, note):
    (entry,), notes = read(source, cell, language)
    assert (entry.source, entry.target, entry.note, len(notes)) == (source, term, note, 1)


@pytest.mark.parametrize("source", ["file (v.)", "(to) file", "file (in a cabinet)"])
def test_so_does_a_sources(read, source):
    assert [(entry.source, entry.target) for entry in read(source, "classer (v.)")[0]] == [
        ("file", "classer")
    ]


@pytest.mark.parametrize(
    ("source", "cell", "targets"),
    [
        ("key", "clé / touche", ["clé", "touche"]),
        ("key", "clé/touche", ["clé", "touche"]),
        ("mouse", "souris, mulot", ["souris", "mulot"]),
        ("key", "clé (f.), touche (f., sg.)", ["clé", "touche"]),
        ("key", "clé, f.; touche, f.", ["clé", "touche"]),
        ("hard disk", "disque dur, disque rigide", ["disque dur", "disque rigide"]),
        ("valve", "阀门、阀", ["阀门", "阀"]),
    ],
)
def test_synonyms_in_a_cell_are_terms_of_their_own(read, source, cell, targets):
    entries, notes = read(source, cell)
    assert [entry.target for entry in entries] == targets
    assert any("synonyms" in note for note in notes) == (";" not in cell)


def test_a_source_may_have_synonyms_and_a_remark_may_forbid(read):
    entries, _ = read("car / automobile", "voiture")
    assert [entry.source for entry in entries] == ["car", "automobile"]
    entries, _ = read("mouse", "souris; mulot (do not use)")
    assert [(entry.target, entry.forbidden) for entry in entries] == [("souris", False), ("mulot", True)]


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("World Health Organization (WHO)", "Organisation mondiale de la santé (OMS)"),
        ("length (m)", "longueur (m)"),
        ("{n} files", "{n} fichiers"),
        ("file(s)", "fichier(s)"),
        ("ferric oxide", "oxyde de fer (III)"),
        ("401(k) plan", "régime 401(k)"),
        ("&File", "ファイル(&F)"),
        ("Start / Stop", "Marche / Arrêt"),
        ("I/O", "entrée/sortie"),
        ("kph", "km/h"),
        ("power switch", "marche/arrêt"),
        ("No thanks", "Non, merci"),
        ("health, safety and environment", "santé, sécurité et environnement"),
        ("dichloroethane", "1,2-dichloroéthane"),
        ("10 metres", "10 m"),
        ("vitamin F", "vitamine F"),
        ("instead of", "au lieu de"),
    ],
)
def test_what_belongs_to_the_term_stays(read, source, target):
    assert [(entry.source, entry.target) for entry in read(source, target)[0]] == [(source, target)]


def test_a_doubtful_separator_that_stays_is_reported(read):
    assert "one term" in read("power switch", "marche/arrêt")[1][0]


@pytest.mark.parametrize(
    ("name", "write", "reader"), [("a.tsv", write_tsv_terms, read_tsv_terms), ("a.tbx", write_tbx, read_tbx)]
)
def test_our_own_export_comes_back_as_it_is(tmp_path, name, write, reader):
    term = GlossaryTerm(1, "g", Pair("en", "fr"), "folder", "dossier (m.), classeur", False, "")
    with (path := tmp_path / name).open("wb") as file:
        write(file, [term], term.pair)
    assert [record.entry for record in reader(path, ReadOptions())] == [term.entry]
    if name == "a.tbx":
        path.write_bytes(path.read_bytes().replace(b"Retouche", b"elsewhere"))
        assert [*reader(path, ReadOptions())][-1].entry.target == "dossier, classeur"
