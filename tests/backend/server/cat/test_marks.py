"""Each client's own placeholders and tags come back intact."""

import re
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from backend.server.cat.marks import Fit, Text
from tests.backend.server.cat.tools import BOLD, UNBOLD
from tm_store.text.segment import Segment


@pytest.mark.parametrize(
    ("sent", "target"),
    [
        ("Could not open [X15X].", "No se pudo abrir [X15X]."),
        ("Could not open %s.", "No se pudo abrir %s."),
        ("Copy [X5X] to [X13X] now", "En [X13X], copie [X5X]"),
        ("Read [X5X] bytes from [X19X] and [X26X]", "Leídos [X5X] bytes de [X19X] y [X26X]"),
        ("Read [X5X] bytes from %s and [X26X]", "Leídos [X5X] bytes de %s y [X26X]"),
        ("Hello [X6X], see [X19X]this[X28X]", "Vea [X19X]esto[X28X], [X6X]"),
        ("Press [X6X]Start[X14X] to begin.", "Pulse [X6X]Inicio[X14X]."),
        ("Press <g0>Start</g0> to begin.", "Pulse <g0>Inicio</g0>."),
        ("Press <b>Start</b> to begin.", "Pulse <b>Inicio</b>."),
        ("Could not open <x1/>.", "No se pudo abrir <x1/>."),
        ("Turn <f1>the key</f1> to <f2>the left</f2>.", "A <f2>la izquierda</f2>, gire <f1>la llave</f1>."),
        ("Usage: cat <file>", "Uso: cat <archivo>"),
        ("<g0>Danger</g0> of fire", "Peligro de incendio"),
    ],
)
def test_marks_stand_for_the_memorys_own_codes(served, sent, target):
    best = served.matches(sent)[0]
    assert (best["source"], best["target"], best["quality"]) == (sent, target, 100)
    assert served.apertium(sent) == served.opus(sent) == served.libre(sent).json["translatedText"] == target


def test_a_wildcard_stands_for_no_word_and_a_shown_placeholder_for_no_other(served):
    assert served.matches("Close the [X10X].")[0]["quality"] < 100
    assert served.matches("Could not open %d.")[0]["quality"] == 99


def test_wildcards_find_their_places_among_more_placeholders(served):
    best = served.matches("Read bytes from [X16X] and [X23X]")[0]
    assert best["target"] == "Leídos bytes de [X16X] y [X23X]"


@pytest.mark.parametrize(
    ("sent", "target"),
    [
        ("Could not open {path}.", "No se pudo abrir {path}."),
        ("<f0>Close the valve.</f0>", "<f0>Cierre la válvula.</f0>"),
        ("Close the valve.<x1/>", "Cierre la válvula.<x1/>"),
        ("Press Start to begin.", "Pulse Inicio."),
        ("Could not open.", "No se pudo abrir."),
    ],
)
def test_a_single_string_has_all_of_the_texts_marks_and_no_others(served, sent, target):
    assert served.apertium(sent) == target


def as_trados_restores(reply):
    tags = {"PLACEHOLDER": "<ph/>", "TAGPAIRSTART": "<b>", "TAGPAIREND": "</b>"}
    return re.sub(
        r"\b(PLACEHOLDER|TAGPAIRSTART ?| ?TAGPAIREND)\b", lambda found: tags[found[0].strip()], reply
    )


@pytest.mark.parametrize(
    ("sent", "restored"),
    [
        ("Press  TAGPAIRSTART Start TAGPAIREND  to begin.", "Pulse <b>Inicio</b>."),
        ("Press TAGPAIRSTART Start TAGPAIREND to begin.", "Pulse <b>Inicio</b>."),
        ("Could not open  PLACEHOLDER .", "No se pudo abrir <ph/>."),
        (" TAGPAIRSTART Close the valve. TAGPAIREND ", "<b>Cierre la válvula.</b>"),
        (" TAGPAIRSTART Danger TAGPAIREND  of fire", "<b>Peligro de incendio</b>"),
    ],
)
def test_trados_gets_its_markers_back_and_no_stray_space(served, sent, restored):
    assert as_trados_restores(served.opus(sent)) == restored


@pytest.mark.parametrize(
    ("sent", "target"),
    [
        ('Press <a href="/?a=1&amp;b=>">Start</a> to begin.', 'Pulse <a href="/?a=1&amp;b=>">Inicio</a>.'),
        ("Oil &amp; water do not mix", "Aceite &amp; agua no se mezclan"),
        ("Usage: cat &lt;file&gt;", "Uso: cat &lt;archivo&gt;"),
        (
            "<p>Close the valve.</p>\n<ul><li>Press <em>Start</em> to begin.</li></ul>",
            "<p>Cierre la válvula.</p>\n<ul><li>Pulse <em>Inicio</em>.</li></ul>",
        ),
    ],
)
def test_html_keeps_its_tags_and_its_escapes(served, sent, target):
    assert served.libre(sent, format="html").json == {"translatedText": target}


MARKS = ["[X1X]", "[X20X]", "<g0>", "</g0>", "<x1/>", "%s", "{name}", " PLACEHOLDER ", " TAGPAIRSTART "]
UNIT = st.lists(
    st.sampled_from(["open ", "it ", "%s ", "%d ", "<f0>", "</f0>", "<br>", BOLD, UNBOLD]), max_size=7
)


@given(st.lists(st.sampled_from(["open ", "it ", "\n", *MARKS]), max_size=8), UNIT, UNIT)
@settings(derandomize=True, database=None, deadline=None, max_examples=80)
def test_no_mark_is_lost_whatever_the_unit_holds(sent, source, target):
    text = Text("".join(sent), "trados")
    written = Fit(text, Segment(tuple(source))).completed(Segment(tuple(target)))
    wanted, found = (Counter(mark.text for mark in side.marks) for side in (text, Text(written, "trados")))
    assert not wanted - found
    assert set(found) == set(wanted)
