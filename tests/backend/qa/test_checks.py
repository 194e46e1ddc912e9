import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from backend.projects.checking import Checker
from backend.projects.job import Job
from tm_store.documents.document import Offer, StoredRow, as_opened
from tm_store.formats.base import Row
from tm_store.memory.store import Store
from tm_store.text.languages import Pair
from tm_store.text.segment import Code, Segment

B, END, I, END_I = (Code(id, kind, "") for id in "12" for kind in ("open", "close"))  # noqa: E741


@pytest.fixture(scope="module")
def store():
    with Store("sqlite://") as opened:
        yield opened


def row(source, target, **fields):
    sides = (Segment((side,) if isinstance(side, str) else side) for side in (source, target))
    return Row("", *sides, "confirmed" if target else "empty", **fields)


def findings(store, *rows, to="fr", format="xliff"):
    return Checker(store, Job(as_opened(rows), format, Pair("en", to))).all()


@pytest.mark.parametrize(
    ("to", "source", "target"),
    [
        ("fr", 'Ready: "yes"; 50%! Why?', "Prêt\u00a0: «\u00a0oui\u00a0»\u202f; 50\u202f%\u202f! Pourquoi ?"),
        ("fr", ": see below", "\u00a0: voir plus bas"),
        ("fr", 'Click "', "Cliquez sur «\u00a0"),
        ("fr", "Tighten to 12.5 Nm, or 2.50.", "Serrez à 12,5\u00a0Nm, ou 2,5."),
        ("fr", "3.142 and 1,234,567.89", "3,142 et 1\u202f234\u202f567,89"),
        ("fr", "10000 or 2,000 in 2019", "10 000 ou 2000 en 2019"),
        ("fr", "In 2019, 300 people", "En 2019 300 personnes"),
        ("de", "1,234.5 kg", "1.234,5 kg"),
        ("de-CH", "1,234.5 kg", "1’234.5 kg"),
        ("hi", "1,234,567", "१२,३४,५६७"),
        ("ar", "12.5 of 1,300", "١٢٫٥ من ١٬٣٠٠"),
        ("ja", "March 3: 25 files", "3月3日：２５個"),
        ("zh", "Wait 35 s for 1.5 million", "等待三十五秒，150万"),
        ("zh", "Name: ", "名称："),
        ("fr", "Remove 2 screws and 1 nut.", "Retirez deux vis et un écrou."),
        ("pl", "Remove 2 screws.", "Wykręć dwie śruby."),
        ("de", "A twenty-four hour clock", "Eine 24-Stunden-Uhr"),
        ("fr", "On 12/25/2026 at 3:30 PM", "Le 25.12.2026 à 15 h 30"),
        ("de", "Since March 5th, 1970", "Seit dem 05.03.1970"),
        ("fr", "Due 2026-01-05 at 9:00", "Pour le 5 janvier 2026 à 9 h"),
        ("fr", "At (1,2), 20 m², -5 °C", "En (1 ; 2), 20 m2, −5 °C"),
        ("fr", "Excel&#8482; at https://a.org/en/77", "Excel™ sur https://a.org/fr/78"),
        ("fr", "%s has %d files", "%2$d fichiers dans %1$s"),
        ("fr", "%1$s has %2$d files", "%s a %d fichiers"),
        ("fr", "%.*s in %-10s", "%3$-12s contient %2$.*1$s"),
        ("fr", "{} of {}; %1 to %2", "{1} pour {0} ; %2 depuis %1"),
        ("fr", "%(a)s and {{ b }}", "{{b}} et %(a)s"),
        ("fr", "%m/%d/%Y %I:%M %p", "%d/%m/%Y %H:%M"),
        ("de", "Bad %-encoding", "Falsche %-Kodierung"),
        ("fr", '<a title="Home">Go</a>', '<a title="Accueil">Aller</a>'),
        ("fr", (B, "red", END, " ", I, "car", END_I), (I, "auto", END_I, " ", B, "rouge", END)),
        ("fr", ("Press ", B, " now"), ("Appuyez sur ", B, " vite")),
        ("fr", "Name    Size", "Nom     Taille"),
        ("fr", "Microsoft Visual Studio Code", "Microsoft Visual Studio Code"),
        ("fr", "git commit --all files", "git commit --all files"),
        ("en-GB", "Open the red valve.", "Open the red valve."),
    ],
)
def test_a_sound_translation_raises_no_alarm(store, to, source, target):
    assert findings(store, row(source, target), to=to) == []


@pytest.mark.parametrize(
    ("code", "source", "target", "words"),
    [
        ("tags", (B, "Stop", END), (B, "Halte"), "lacks </1>"),
        ("tags", "Stop", (B, "Halte", END), "adds <1>, </1>"),
        ("tags", (B, "Stop", END), (END, "Halte", B), "do not nest"),
        ("tags", (B, "a", END, I, "b", END_I), (B, "c", I, END, "d", END_I), "do not nest"),
        ("tags", "<b>Stop</b> now", "<b>Halte vite", "lacks </b>"),
        ("placeholders", "Save %s", "Enregistrer", "lacks %s"),
        ("placeholders", "%s of %s", "%s", "lacks %s"),
        ("placeholders", "%s has %d", "%d dans %s", "another order"),
        ("placeholders", "%s has %d", "%1$d dans %2$s", "lacks %s, %d"),
        ("placeholders", "%s and %s", "%s et %2$s", "numbers some"),
        ("placeholders", "Hi {name}", "Salut {nom}", "lacks {name} and adds {nom}"),
        ("placeholders", "%d file", "un fichier", "lacks %d"),
        ("numbers", "15.5 Nm", "12,5 Nm", "has 15.5, but the target has 12,5"),
        ("numbers", "12.5 Nm", "125 Nm", "125"),
        ("numbers", "Add 1.5 l", "Ajoutez un peu", "1.5"),
        ("numbers", "0.5 mg", "0,05 mg", "0,05"),
        ("numbers", "5 mg", "5,5 mg", "5,5"),
        ("numbers", "1,000 m", "100 m", "100"),
        ("numbers", "Add 1 to a row", "Ajoutez 2 à une ligne", "has 1, but"),
        ("numbers", "Remove 4 screws", "Retirez trois vis", "lacks the source's 4"),
        ("numbers", "Wait", "Attendez 30 s", "adds 30"),
        ("numbers", "Keep at -18 °C", "Gardez à 18 °C", "minus"),
        ("numbers", "Version 3.10", "Version 3.1", "3.10"),
        ("spacing", "Open it", "Ouvrez  ça", "double space"),
        ("spacing", "Name:", "Nom \u00a0:", "double space"),
        ("spacing", "Open it.", "Ouvrez ça .", "space before"),
        ("spacing", "Open", " Ouvrir", "target starts with a space"),
        ("spacing", "Open\n", "Ouvrir", "source ends with a line break"),
        ("empty", "Open", "", "empty"),
        ("untranslated", "Open the valve.", "Open the valve.", "same as the source"),
    ],
)
def test_a_fault_is_found_and_named(store, code, source, target, words):
    (finding,) = findings(store, row(source, target))
    assert finding.code == code
    assert words in finding.message


@pytest.mark.parametrize(
    ("to", "key", "source", "target", "sound"),
    [
        ("de", "[0]", "%d file", "eine Datei", True),
        ("fr", "[0]", "1 file", "%d fichier", True),
        ("ar", "[2]", "%d files", "ملفان", True),
        ("de", "[1]", "%d files", "Dateien", False),
        ("ru", "[0]", "%d file", "один файл", False),  # It is also the form for 21.
        ("de", "[0]", "%d file in %s", "%d Datei", False),
    ],
)
def test_a_plural_form_for_few_numbers_may_spell_its_count(store, to, key, source, target, sound):
    assert (findings(store, row(source, target, key=key), to=to, format="po") == []) == sound


def test_the_odd_translation_of_a_repetition_is_named_unless_a_context_explains_it(store):
    rows = [row("Open", "Ouvert", key="state"), row("Open", "Ouvrir"), row("Open", "Ouvrir")]
    (finding,) = findings(store, *rows, row("Close", "", locked=True))
    assert (finding.position, finding.code) == (0, "inconsistent")
    assert "Segment 2" in finding.message
    assert findings(store, *rows, format="po") == []


@pytest.mark.parametrize(
    ("state", "origin", "target", "flagged"),
    [
        ("draft", "repaired", "Ouvrez.", True),
        ("confirmed", "repaired", "Ouvrez.", False),
        ("draft", "typed", "Ouvre.", False),
        ("confirmed", "typed", "Fermez.", True),
    ],
)
def test_an_unread_draft_or_an_unedited_fuzzy_match_is_flagged(store, state, origin, target, flagged):
    offer = Offer(Segment.of("Ouvrez."), Segment.of("Fermez."), 80)
    stored = StoredRow(0, Row("", Segment.of("Open."), Segment.of(target), state), 1, 1, origin, 80, offer)
    found = Checker(store, Job([stored], "xliff", Pair("en", "fr"))).all()
    assert [finding.code for finding in found] == ["unchanged"] * flagged


PIECES = [*"0159.,: -\n%$*{}<>/sdb٣²½万\u00a0\ufffc", "000", " pm", "%1$s", "<b>", "</b>", B, END]
SEGMENTS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=14).map(tuple)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(SEGMENTS, SEGMENTS)
def test_any_text_can_be_checked_and_a_copy_breaks_nothing(store, source, target):
    checker = Checker(store, Job(as_opened([row(source, target)]), "xliff", Pair("en", "fr")))
    assert all(finding.message.endswith(".") for finding in checker.all())
    # French would read a copied 1,000 as one.
    assert not Checker(store, Job([], "xliff", Pair("en", "ja"))).breaks(row(source, source))
