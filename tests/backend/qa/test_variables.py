"""The checks of named variables, shortcodes and ICU messages."""

import pytest

from backend.qa.checks import content_faults
from backend.qa.markup import Marked
from tm_store.text.languages import Pair
from tm_store.text.segment import Code, Segment

FILES = "{n, plural, one {# file} other {# files}}"
WHO = "{g, select, male {He} female {She} other {They}} left"
NESTED = "{g, select, male {{n, plural, one {his #} other {his # in {dir}}}} other {{n, plural, other {#}}}}"
X = Code("INTERPOLATION", "standalone", "<x/>")


def faults(to, source, target):
    sides = (Marked.of(Segment((side,) if isinstance(side, str) else side)) for side in (source, target))
    return " ".join(message for _, message in content_faults(*sides, Pair("en", to)))


@pytest.mark.parametrize(
    ("to", "source", "target"),
    [
        ("fr", "Sent to %email% by %sender%.", "%sender% a écrit à %email%."),
        ("fr", "Delete %title from %site?", "Sur %site, supprimer %title ?"),
        ("fr", "Hello { $name }.", "Bonjour {$name}."),
        ("fr", "Note: the file costs $5.", "Remarque :le fichier coûte 5 $US."),
        ("de", "Dear customers", "Liebe Kund:innen"),
        ("de", "Tried %d times", "%dmal versucht"),
        ("de", "A 5% solution", "Eine 5 %ige Lösung"),
        ("de", "The $type file", "Die $type-Datei"),
        ("ja", "At least :min characters in :attribute", ":attributeは:min文字以上"),
        ("ar", "For :name", "لـ:name"),
        ("fr", "[url=%s]Help[/url] [sic]", "[url=%s]Aide[/url] [tel quel]"),
        ("fr", FILES, "{n,plural,one{# fichier}many{# de fichiers}other{# fichiers}}"),
        ("fr", FILES, "{n, plural, =0 {aucun} one {un fichier} other {{n, number} fichiers}}"),
        ("fr", "{n, plural, one {file} other {files}}", "{n, plural, one {fichier} other {fichiers}}"),
        ("fr", WHO, "{g, select, female {Elle est partie} male {Il est parti} other {On est parti}}"),
        ("pl", FILES, "{n, plural, one {# plik} few {# pliki} many {# plików} other {# pliku}}"),
        ("pl", "{n} files", "{n, plural, one {# plik} few {# pliki} other {# plików}}"),
        ("ja", FILES, "{n, plural, other {#個}}"),
        ("ja", FILES, "{n}個"),
        ("de", "{n, plural, =1 {1 file} other {# files}}", "{n, plural, one {# Datei} other {# Dateien}}"),
        (
            "fr",
            "{n, selectordinal, one {#st} two {#nd} other {#th}}",
            "{n, selectordinal, one {#er} other {#e}}",
        ),
        ("fr", "{who} has " + FILES, "{n, plural, one {# pour {who}} other {# pour l''{who} d’{who}}}"),
        ("fr", "{g, select, m {he} f {she}}", "{g, select, m {il} f {elle}}"),
        (
            "fr",
            "{n, plural, other {{{n}} in 2019}}",
            "{n, plural, one {{{n}} en 2019} other {{{n}} en 2019}}",
        ),
        ("pl", "{n, plural, other {<b>#</b> days}}", "{n, plural, few {<b>#</b> dni} other {<b>#</b> dnia}}"),
        ("pl", ("{n, plural, other {", X, "}}"), ("{n, plural, few {", X, "} other {", X, "}}")),
        ("fr", "{n, plural, offset:0 other {'{'#'}'}}", "{n, plural, other {'{'#'}'}}"),
        ("fr", NESTED, NESTED.replace("his", "son")),
    ],
)
def test_right_targets_pass(to, source, target):
    assert faults(to, source, target) == ""


@pytest.mark.parametrize(
    ("source", "target", "said"),
    [
        ("Hello %name, welcome back.", "Bonjour %nom, bon retour.", "lacks %name and adds %nom"),
        ("Open %site", "Ouvrir %sitio", "lacks %site"),
        ("@count items left", "Articles restants", "lacks @count"),
        ("The :attribute field", "Le champ :attribut", "lacks :attribute and adds :attribut"),
        ("The :attribute field", "Le champ : attribute", "lacks :attribute"),
        ("Order %number% was sent.", "La commande %numéro% est partie.", "adds %numéro%"),
        ("Hello $name.", "Bonjour $nom.", "lacks $name"),
        ("Hello $name.", "Bonjour $names.", "lacks $name"),
        ("Hello.", "Bonjour $name.", "adds $name"),
        ("Hello { $name }.", "Bonjour { $nom }.", "lacks { $name }"),
        ("%#@files@ were moved", "%#@fichiers@ ont été déplacés", "lacks %#@files@"),
        ('Use [button id="a"]this[/button].', 'Utilisez [bouton id="a"]ceci[/bouton].', "lacks [button"),
        ("[b]Stop[/b]", "[/b]Stop[b]", "do not nest"),
        ("[url=%s]Help[/url]", "[url=x]Aide[/url]", "lacks %s"),
        (FILES, "{n, pluriel, un {# boîte} autre {# boîtes}}", "lacks “{n, plural”"),
        (FILES, "{nombre, plural, one {# tasse} other {# tasses}}", "lacks “{n, plural”"),
        (FILES, "{n, plural, one {# clé} other {# clés}", "lacks a closing brace"),
        (FILES, "{n, plural, one {# clé} other {# clés}}}", "not a valid ICU message from “}”"),
        (FILES, "{n, plural, one {# carte} other {cartes}}", "branch “other” lacks #"),
        (FILES, "{n, plural, one {# stylo}}", "lacks the branch “other”"),
        (FILES, "{n, plural, other {# stylos}}", "lacks the branch “one”"),
        (FILES, "{n, plural, un {# stylo} other {# stylos}}", "has a branch “un”"),
        (FILES, "{n, plural, one {#} one {#} other {#}}", "“one” twice"),
        (FILES, "{n, select, one {{n}} other {{n}}}", "has “{n, select” for"),
        (FILES, "{n, plural, offset:1 one {#} other {#}}", "offset:1"),
        (FILES, "{n, plural, one {# {nom}} other {#}}", "adds {nom}"),
        (FILES, "{n} fichiers", "lacks “{n, plural”"),
        (FILES, "{n, plural, one {#} other {plus d'# fichiers}}", "Write ’ or ''"),
        (FILES + " of {who}", "{n, plural, one {#} other {#}} d'{who}", "lacks {who}. An apostrophe"),
        ("{n, plural, =0 {none} other {#}}", "{n, plural, other {#}}", "lacks the branch “=0”"),
        (WHO, "{g, select, homme {Il} female {Elle} other {On}} part", "has a branch “homme”"),
        (WHO, "{g, select, male {Il} other {On}} part", "lacks the branch “female”"),
        (NESTED, NESTED.replace("{dir}", "là"), "branch “other” lacks {dir}"),
        ("Some files", "{n, plural, other {# fichiers}}", "adds “{n, plural”"),
    ],
)
def test_wrong_targets_are_named(source, target, said):
    assert said in faults("fr", source, target)


def test_a_branch_for_many_numbers_must_show_the_number():
    assert "“one” lacks #" in faults("ru", FILES, "{n, plural, one {один файл} other {# файла}}")
