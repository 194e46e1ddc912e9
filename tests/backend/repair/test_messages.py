"""Named variables and the frames of ICU messages survive a repair."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from backend.schemas import Pin
from tm_store.text.icu import parse_message
from tm_store.text.placeholders import find_placeholders
from tm_store.text.segment import Code, Segment

DECODERS = pytest.mark.parametrize("decoder", ["sequential", "parallel", "memory"])
SENT = "{VAR_SELECT, select, %s {He sent a file} %s {She sent a file} other {They sent a file}}"
ENVOYE = (
    "{VAR_SELECT, select, %s {Il a envoyé un fichier} %s {Elle a envoyé un fichier} "
    "other {On a envoyé un fichier}}"
)
FILES = (
    "{n, plural, one {# file was saved} other {# files were saved}}",
    "{n, plural, one {# fichier a été enregistré} many {# de fichiers ont été enregistrés} "
    "other {# fichiers ont été enregistrés}}",
)
FOLDERS = FILES[0].replace("file", "folder")


def placeholders(text):
    return [placeholder.text for placeholder in find_placeholders(text)]


@DECODERS
@pytest.mark.parametrize("form", ["$X", "@X", ":X", "%X", "%X%", "{ $X }", "%#@X@", '[X id="a"]'])
def test_a_renamed_variable_is_not_translated(suggest, decoder, form):
    old, new = form.replace("X", "name"), form.replace("X", "customer")
    english, french = "Hello {}, your account is ready.", "Bonjour {}, votre compte est prêt."
    done = suggest(english.format(new), (english.format(old), french.format(old)), decoder=decoder)
    assert done["target"] == french.format(new)


@DECODERS
def test_renamed_selectors_keep_their_branches(suggest, decoder):
    old, new = ("male", "female"), ("man", "woman")
    done = suggest(SENT % new, (SENT % old, ENVOYE % old), decoder=decoder)
    assert (done["target"], done["cautions"]) == (ENVOYE % new, [])


def test_each_branch_is_repaired_and_the_languages_own_categories_stay(suggest):
    target = suggest(FOLDERS, FILES)["target"]
    assert placeholders(target) == placeholders(FILES[1])
    assert target.count("dossier") == target.count("enregistré") == 3


def test_a_category_that_the_translator_left_out_stays_out_and_a_new_branch_comes_in(erratic):
    source = FILES[0].replace("one", "=0 {Nothing was saved} one")
    target = erratic(source, (FILES[0], "{n, plural, other {# fichiers}}"))["target"]
    assert placeholders(target) == ["{n, plural,", "=0 {", "}", "other {", "#", "}", "}"]


def test_words_that_the_translator_moved_around_a_choice_stay_there(erratic):
    english, french = "{n, plural, other {# %s}} left", "Il reste {n, plural, other {# jours}}"
    target = erratic(english % "long days", (english % "days", french))["target"]
    assert target.startswith("Il reste {n, plural, other {") and target.endswith("}}")


def test_an_apostrophe_never_quotes_an_argument(suggest):
    english = "{n, plural, other {Open the %s of the {item}}}"
    match = english % "file", "{n, plural, other {Ouvrir le fichier de l’{item}}}"
    for done in (suggest(english % "folder", match), suggest("{n, plural, other {Delete ''{item}''}}")):
        assert not parse_message(done["target"]).quoted
        assert "codes" not in done["cautions"]


@DECODERS
@pytest.mark.parametrize(
    "source",
    [
        "{who} has {n, plural, offset:1 =0 {no one} one {(#) friend} other {<b># friends</b>}} today.",
        "{g, select,\n  male {{n, plural, one {his car} other {his # cars}}}\n  other {{n} '{'cars'}'}\n}",
        ("{VAR_PLURAL, plural, =1 {a day} other {", Code("1", "standalone", "<x/>"), " days ago}}"),
        "{n, plural, other {{{n}} minutes of l''{{who}}}}",
    ],
)
@pytest.mark.parametrize(
    "match", [None, FILES, ("Save the file", "Enregistrer"), (FILES[0], "{n, plural, one")]
)
def test_whatever_the_model_writes_the_frame_is_sound(erratic, decoder, source, match):
    source = Segment((source,) if isinstance(source, str) else source)
    assert "codes" not in erratic(source, match, decoder=decoder)["cautions"]


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.integers(1, 85), st.sampled_from([None, FILES]))
def test_a_typed_opening_is_kept_and_the_frame_completed(erratic, length, match):
    prefix = "{n,plural, one {# dossier sauvé} many {# de dossiers sauvés} other {# dossiers sauvés}}"
    if not match:
        prefix = prefix.replace("many {# de dossiers sauvés} ", "")
    done = erratic(FOLDERS, match, prefix=prefix[:length])
    assert done["target"].startswith(prefix[:length])
    assert "codes" not in done["cautions"]


def test_nothing_is_suggested_after_a_frame_of_the_translators_own(erratic):
    prefix = "{n, plural, one {# plik} few {# pli"
    assert erratic(FOLDERS, prefix=prefix)["target"] == prefix


def test_a_pin_cannot_bring_an_old_selector_back(erratic):
    old, new = ("male", "female"), ("man", "woman")
    done = erratic(SENT % new, (SENT % old, ENVOYE % old), pinned=(Pin(start=1, end=2),))
    assert done["target"] == ENVOYE % new
