"""Negations, addresses, brackets, quotation marks, lines and tabs."""

import pytest

from backend.qa.checks import content_faults, style_faults
from backend.qa.markup import Marked
from tm_store.text.languages import Pair
from tm_store.text.segment import Segment

WRAPPED = "This paragraph is long enough to have been wrapped by\nwhoever wrote it."


def faults(pair, source, target):
    sides, pair = [Marked.of(Segment((side,))) for side in (source, target)], Pair(*pair.split(">"))
    return [*content_faults(*sides, pair), *style_faults(*sides, pair)]


@pytest.mark.parametrize(
    ("pair", "source", "target"),
    [
        ("en>fr", "Do not open the door.", "N’ouvrez pas la porte."),
        ("en>fr", "The file cannot be read.", "Impossible de lire le fichier."),
        ("en>fr", "Only adults may enter.", "L’entrée n’est permise qu’aux adultes."),
        ("en>fr", "The key is invalid.", "La clé n’est pas valable."),
        ("en>fr", "Order No. 5", "Commande n° 5"),
        ("en>de", "See Regulation No 1012/98.", "Siehe Verordnung Nr. 1012/98."),
        ("en>fr", "It is replaced.’;", "Il est remplacé.»;"),
        ("en>de", "Do not smoke.", "Rauchen verboten."),
        ("en>de", "The column is NOT NULL.", "Die Spalte ist NOT NULL."),
        ("en>de", "Do _not ask", "_Nicht fragen"),
        ("en>pl", "Do not open it.", "Nie otwierać."),
        ("en>ja", "Do not open it.", "開けないでください。"),
        ("en>zh", "Do not open it.", "请勿打开。"),
        ("en>xh", "Do not open it.", "Musa ukuyivula."),
        ("en>fr", "Write to Help@Acme.com.", "Écrivez à help@acme.com."),
        ("en>fr", "See www.acme.com/en/help.", "Voir https://www.acme.com/fr/aide."),
        ("en>ja", "Write to help@acme.com today.", "本日help@acme.comまでご連絡ください。"),
        ("en>fr", "See point (a) above.", "Voir le point a) ci-dessus."),
        ("en>fr", "In [0, 1) or more", "Dans [0 ; 1[ ou plus"),
        ("en>zh", "Close it (twice).", "关闭（两次)。"),
        ("en>de", 'Press "Go".', "Drücken Sie „Los“."),
        ("en>fr", "A 5 inch screen", 'Un écran de 5"'),
        ("en>fr", "The user's 'Home' folder", "Le dossier « Accueil » de l'utilisateur"),
        ("en>fr", WRAPPED, "Ce paragraphe est assez long pour que son auteur l’ait coupé."),
        ("en>fr", "Name:\tJo\nAge:\t7", "Nom :\tJo\nÂge :\t7"),
        ("en>ar", "Version 12: ", "\u200fالإصدار 1\u200e2: \u200f"),
    ],
)
def test_a_sound_translation_raises_no_alarm(pair, source, target):
    assert faults(pair, source, target) == []


@pytest.mark.parametrize(
    ("code", "pair", "source", "target", "words"),
    [
        ("negation", "en>fr", "Do not open the door.", "Ouvrez la porte.", "source has “not”"),
        ("negation", "en>fr", "Open the door.", "N’ouvrez pas la porte.", "target has"),
        ("negation", "en>de", "Never mix them.", "Mischen Sie sie.", "“Never”"),
        ("negation", "en>de", "It isn't covered.", "Es ist gedeckt.", "source has"),
        ("negation", "en>de", "Do not use an invalid key.", "Einen ungültigen Schlüssel verwenden.", "“not”"),
        ("negation", "en>de", "Do not eat. Do not drink.", "Nicht essen. Trinken.", "“not”"),
        ("negation", "de>en", "Es besteht kein Anspruch.", "There is a claim.", "“kein”"),
        ("negation", "en>es", "Take it without food.", "Tómelo con comida.", "“without”"),
        ("negation", "en>ru", "Do not open it.", "Откройте его.", "“not”"),
        ("negation", "en>ja", "Do not open it.", "開けてください。", "“not”"),
        ("negation", "en>zh", "Do not open it.", "请打开。", "“not”"),
        ("addresses", "en>fr", "Ask help@acme.com.", "Voir aide@acme.com.", "target has aide@acme.com"),
        ("addresses", "en>fr", "Ask help@acme.com.", "Écrivez-nous.", "lacks the address help@acme.com"),
        ("addresses", "en>fr", "See https://a.org/pay.", "Voir https://a.org/payer.", "a.org/payer"),
        ("addresses", "en>fr", "See www.acme.com.", "Voir www.acne.fr.", "www.acne.fr"),
        ("punctuation", "en>fr", "Close it (slowly).", "Fermez-la (lentement.", "opens a bracket, “(”"),
        ("punctuation", "en>fr", "Close it [slowly].", "Fermez-la lentement].", "closes a bracket, “]”"),
        ("punctuation", "en>ja", "Close it (slowly).", "閉じる（ゆっくり。", "opens a bracket"),
        ("punctuation", "en>fr", 'Press "Go".', "Appuyez sur « Aller.", "quotation mark"),
        ("punctuation", "en>fr", "Press 'Go' now.", "Appuyez sur 'Aller vite.", "quotation mark"),
        ("punctuation", "en>he", "Open it", "\u202bפתח", "change of direction"),
        ("layout", "en>fr", "Saved.\nClose it?", "Enregistré. Fermer ?", "2 lines, but the target has 1"),
        ("layout", "en>fr", "Save it", "Enregistrer\ncela", "1 line, but the target has 2"),
        ("layout", "en>fr", "Open\tCtrl+O", "Ouvrir Ctrl+O", "1 tab, but the target has 0"),
        ("spacing", "en>he", "Name: ", "\u200fשם:\u200f", "source ends with a space"),
    ],
)
def test_a_fault_is_found_and_named(code, pair, source, target, words):
    (fault,) = faults(pair, source, target)
    assert fault.code == code
    assert words in fault.message
