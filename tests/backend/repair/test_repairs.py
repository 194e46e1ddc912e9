"""The translator's cases, with the shipped models."""

import pytest

from backend.errors import UserError
from backend.repair.memory.proposals import Proposal
from backend.repair.memory.recall import Choice, Made, Recall
from backend.schemas import Pin
from tm_store.text.languages import Pair
from tm_store.text.segment import Code, Segment
from tm_store.text.term_matching import Term

DECODERS = pytest.mark.parametrize("decoder", ["sequential", "parallel"])
VALVE = ("Close the valve.", "Fermez la vanne.")
ERROR = ('could not open file "%s": %m', "impossible d’ouvrir le fichier «\u00a0%s\u00a0»\u202f: %m")


def bold(code_id, text):
    return Code(code_id, "open", "<b>"), text, Code(code_id, "close", "</b>")


@pytest.mark.parametrize(
    ("decoder", "verb", "new"),
    # For "Open", `parallel` writes the infinitive.
    [("sequential", "Open", "Ouvrez"), ("parallel", "Use", "Utilisez")],
)
def test_one_word_changes_and_nothing_else_moves(suggest, decoder, verb, new):
    done = suggest(f"{verb} the valve.", VALVE, decoder=decoder)
    assert (done["target"], done["kind"], done["cautions"]) == (f"{new} la vanne.", "repaired", [])
    assert [(span["text"], span["origin"]) for span in done["spans"]] == [
        (new, "inserted"),
        (" la vanne.", "kept"),
    ]
    assert [(edit["deleted"], edit["inserted"]) for edit in done["edits"]] == [("Fermez", new)]
    assert 0.5 < done["edits"][0]["confidence"] < 1
    assert 0.2 < done["confidence"] < 1
    assert suggest.events[1]["type"] == "delete"


@DECODERS
def test_untouched_text_keeps_its_spaces_and_apostrophes(suggest, decoder):
    done = suggest('could not open directory "%s": %m', ERROR, decoder=decoder)
    before, after = ERROR[1].split("fichier")
    assert done["target"].startswith(before)
    assert done["target"].endswith(after)
    assert "fichier" not in done["target"]


def test_the_frame_of_a_plural_and_rare_characters_survive(suggest):
    english = "{count, plural, one {# node} other {# nodes}} ^ "
    french = "{count, plural, one {# nœud} other {# nœuds}} ^ "
    target = suggest(english + "deleted", (english + "saved", french + "enregistrés"))["target"]
    assert target.startswith(french + "supprim")


def test_a_pin_cannot_empty_a_translation_from_scratch(suggest):
    assert suggest("Hello", pinned=(Pin(start=0, end=0),))["target"]


def test_line_breaks_and_accelerators_survive(suggest):
    match = ("_Close the file\nand quit.\n", "_Fermer le fichier\net quitter.\n")
    assert suggest("_Close the window\nand quit.\n", match)["target"] == "_Fermer la fenêtre\net quitter.\n"


@DECODERS
@pytest.mark.parametrize(
    ("source", "match", "expected"),
    [
        ("Tighten to 15.5 Nm", ("Tighten to 12.5 Nm", "Serrez à 12,5\u00a0Nm"), "Serrez à 15,5\u00a0Nm"),
        ("Move from 20 to 10.", ("Move from 10 to 20.", "Passez de 10 à 20."), "Passez de 20 à 10."),
    ],
)
def test_changed_numbers_carry_over(suggest, decoder, source, match, expected):
    assert suggest(source, match, decoder=decoder)["target"] == expected


@DECODERS
@pytest.mark.parametrize(
    ("source", "match", "expected"),
    [
        ("Wrap the text now", ("_Wrap the text now", "_Renvoi à la ligne"), "Renvoi à la ligne"),
        ("Show the &hidden files", ("Show the hidden files", "Voir les cachés"), "&Voir les cachés"),
        ("Check Now for _Updates", ("Check now for updates", "Être à jour"), "Ê_tre à jour"),
        ("Go to the ~page %d", ("Go to the page %d", "Voir la page\u00a0%d"), "Voir la ~page\u00a0%d"),
        ("Open in a _new tab", ("Open in a new tab", "Un nouvel onglet"), "Un _nouvel onglet"),
        ("Fit &height to text", ("Fit h_eight to text", "Adapter la _hauteur"), "Adapter la &hauteur"),
        ("Fit _height to text", ("Fit h_eight to text", "Adapter la hauteur"), "Adapter la hauteur"),
        ("Close the file now", ("_Close the file now", "Fermer le fichier (_C)"), "Fermer le fichier"),
        ("Set the user_id now", ("Set the userid now", "Réglez userid"), "Réglez user_id"),
    ],
)
def test_a_changed_access_key_leaves_the_words_alone(suggest, decoder, source, match, expected):
    done = suggest(source, match, decoder=decoder)
    assert (done["target"], done["stop"], done["warnings"]) == (expected, "access_key", [])


@pytest.mark.parametrize(
    ("source", "match"),
    [
        ("_Close the window", ("Close the file", "Fermer le fichier")),
        ("_Show the user_id now", ("Show the user_id now", "Afficher user_id")),
        ("Wait for ~5 minutes", ("Wait for 5 minutes", "Attendez 5 minutes")),
    ],
)
def test_more_than_an_access_key_goes_to_the_model(suggest, source, match):
    assert suggest(source, match)["stop"] in ("done", "low_confidence")


@pytest.mark.parametrize(("thing", "required"), [("car", True), ("cars", True), ("card", False)])
def test_a_term_is_not_required_for_a_word_that_only_begins_like_its_source(suggest, thing, required):
    done = suggest(f"Close the {thing}.", VALVE, terms=(Term("automobile", source="car"),))
    assert ("automobile" in done["target"]) == required
    assert "term" not in [warning["code"] for warning in done["warnings"]]


def test_an_exact_match_takes_this_segments_tags_and_needs_no_model(suggest, monkeypatch):
    monkeypatch.setattr(suggest.models, "get", None)
    match = (Segment(("Press ", *bold("1", "Stop"))), Segment((*bold("1", "Arrêt"), " : appuyez  ")))
    done = suggest(Segment(("Press ", *bold("9", "Stop"))), match)
    assert (done["kind"], len(suggest.events)) == ("exact", 2)
    assert Segment.from_wire(done["target"]) == Segment((*bold("9", "Arrêt"), " : appuyez  "))


def test_outer_tags_stay_outside(suggest):
    done = suggest(Segment(bold("4", "Open the valve.")), VALVE)
    assert Segment.from_wire(done["target"]) == Segment(bold("4", "Ouvrez la vanne."))


def test_with_no_match_it_translates_from_scratch_line_by_line(suggest):
    done = suggest("The file is empty.\nSee https://example.org/a_b for 阀门.")
    first, second = done["target"].split("\n")
    assert (done["kind"], first) == ("scratch", "Le fichier est vide.")
    assert "https://example.org/a_b" in second
    assert "阀门" in second


def paragraph(template, numbers):
    return " ".join(template.format(number) for number in numbers)


def test_a_long_paragraph_is_repaired_sentence_by_sentence(suggest):
    english, french = "Drain the oil from tank {} of the unit.", "Vidangez l’huile de la cuve\u00a0{}."
    match = (f"{paragraph(english, range(30))} {VALVE[0]}", f"{paragraph(french, range(30))} {VALVE[1]}")
    kept = [*range(3), *range(4, 30)]
    done = suggest(f"{paragraph(english, kept)} Open the valve.", match)
    assert done["target"] == f"{paragraph(french, kept)} Ouvrez la vanne."
    assert len(done["edits"]) == 2


def test_a_long_paragraph_whose_match_cannot_be_aligned_falls_back_with_a_warning(suggest):
    source = paragraph("Drain the oil from tank {} of the unit.", range(30))
    done = suggest(f"{source} Then stop.", (source, "Vidangez toutes les cuves."))
    assert (done["target"], done["kind"], done["stop"]) == (
        "Vidangez toutes les cuves.",
        "copied",
        "too_long",
    )
    assert done["cautions"][:2] == ["too_long", "unanswered"]


def test_an_added_negation_is_translated_or_flagged(suggest):
    done = suggest("Do not close the valve.", VALVE)
    assert " pas " in done["target"] or "unanswered" in done["cautions"]


@pytest.mark.parametrize("typed", ["Veuillez", "Veuillez ", "Veuillez ouv"])
def test_the_suggestion_continues_from_what_was_typed(suggest, typed):
    assert suggest("Open the valve.", VALVE, prefix=typed)["target"] == "Veuillez ouvrir la vanne."


def test_a_typed_space_may_be_followed_by_a_code(suggest):
    source, match = "cannot read %s: %m", ("cannot open %s: %m", "impossible d’ouvrir %s\u00a0: %m")
    target = suggest(source, match, prefix="impossible de lire ")["target"]
    assert target == "impossible de lire %s\u00a0: %m"


def test_typing_may_stop_inside_a_placeholder(suggest):
    done = suggest('could not read file "%s": %m', ERROR, prefix="lecture impossible de « %")
    assert done["target"].startswith("lecture impossible de « %s")
    assert (done["target"].count("%"), "codes" in done["cautions"]) == (2, False)


def test_rejecting_one_edit_keeps_the_other(suggest):
    match = ("Close the valve and delete the image.", "Fermez la vanne et supprimez l'image.")
    source = "Open the valve and save the image."
    first, second = suggest(source, match)["edits"]
    done = suggest(
        source, match, pinned=(Pin(start=first["start"], end=first["end"], rejected=first["inserted"]),)
    )
    assert done["target"] == f"Fermez la vanne et {second['inserted']} l'image."


def test_a_term_is_used_and_the_sentence_agrees_with_it(suggest):
    terms = (Term("robinet", source="valve"), Term("pompe", source="pump"))
    assert suggest("Open the valve.", VALVE, terms=terms)["target"] == "Ouvrez le robinet."


def test_another_word_is_found_for_a_forbidden_term(suggest):
    words = suggest("Open the valve.", VALVE, terms=(Term("vanne", forbidden=True),))["target"].split()
    assert len(words) >= 2
    assert "vanne." not in words


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"pinned": (Pin(start=2, end=400),)}, "bad_pin"),
        ({"pinned": (Pin(start=3, end=1),)}, "bad_pin"),
        ({"terms": (Term(" "),)}, "bad_term"),
        ({"terms": (Term("%s"),)}, "bad_term"),
        ({"terms": (Term("fiche"), Term("Fiche", forbidden=True))}, "bad_term"),
        ({"decoder": "beam"}, "bad_request"),
    ],
)
def test_impossible_wishes_are_refused(suggest, options, code):
    with pytest.raises(UserError) as refusal:
        suggest("Open the valve.", VALVE, **options)
    assert refusal.value.code == code


@pytest.mark.parametrize(
    ("language", "method", "match", "kept"),
    [
        ("de-AT", "+adapter", "Die Tabelle »%s« ist schreibgeschützt", "Die Tabelle »%s« ist "),
        ("ro", "+gate", "Tabelul „%s” este protejat", "Tabelul „%s” este "),
    ],
)
def test_german_has_an_adapter_and_romanian_the_gate(suggest, language, method, match, kept):
    done = suggest(
        'The table "%s" is empty', ('The table "%s" is protected', match), pair=Pair("en", language)
    )
    assert suggest.events[0]["model"].endswith(method)
    assert done["kind"] == "repaired"
    assert done["target"].startswith(kept)
    assert done["target"] != match


def test_a_word_of_the_match_is_not_written_twice(suggest):
    source = "Lie on your {} side for five minutes after using the medicine.".format
    target = "Allongez-vous sur le côté {} pendant cinq minutes après avoir utilisé le médicament.".format
    assert suggest(source("right"), (source("left"), target("gauche")))["target"] == target("droit")


def test_corrections_that_would_leave_no_word_are_not_made(suggest, monkeypatch):
    def delete_all(_recall, words, *_):
        return Choice([], [Made(Proposal(0, len(words), ()), 1.0, 0.9)])

    monkeypatch.setattr(Recall, "correct", delete_all)
    assert suggest("Open the valve.", VALVE)["target"] == "Ouvrez la vanne."
