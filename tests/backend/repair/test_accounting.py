"""Each change in the source is answered, or the translator is told."""

import pytest

from backend.repair.accounting import Account
from backend.repair.rework import Knowledge, Rework
from tests.backend.repair.conftest import EN_FR
from tm_store.alignment.lexicon import Lexicon
from tm_store.alignment.words import words_of
from tm_store.text.languages import Pair
from tm_store.text.segment import Segment


@pytest.mark.parametrize(
    ("source", "target", "flagged"),
    [
        ("Do not close the file.", "Fermer le fichier.", True),
        ("Do not close the file.", "Veuillez fermer le fichier.", True),
        ("Do not close the file.", "Ne pas fermer le fichier.", False),
        ("Close the file slowly.", "Fermer le fichier.", True),
        ("Open the file slowly.", "Ouvrir le fichier.", True),
        ("Open the file slowly.", "Ouvrir lentement le fichier.", False),
        ("Close a file", "Fermer le fichier.", False),
    ],
)
def test_a_change_that_the_target_ignores_is_unanswered(source, target, flagged):
    match = Segment.of("Close the file."), Segment.of("Fermer le fichier."), 0.7
    rework = Rework(Segment.of(source), [match], Knowledge(EN_FR, Lexicon()))
    account = Account(rework, words_of(Segment.of(target)))
    assert any(change.status == "unanswered" for change in account.changes) == flagged


@pytest.mark.parametrize(
    ("language", "old", "target", "source", "wanted"),
    [
        (
            "fr",
            "The Buyer shall notify the Seller of any defect.",
            "L’Acheteur informe le Vendeur de tout défaut.",
            "The Seller shall notify the Buyer of any defect.",
            "Vendeur informe l",
        ),
        (
            "de",
            "The consent is revocable.",
            "Die Einwilligung ist widerruflich.",
            "The consent is irrevocable.",
            "unwid",
        ),
        ("de", "The patient may drive.", "Der Patient darf fahren.", "The patient may not drive.", "nicht"),
    ],
)
def test_a_change_of_meaning_is_followed_or_has_a_warning_and_a_low_confidence(
    suggest, language, old, target, source, wanted
):
    done = suggest(source, (old, target), pair=Pair("en", language))
    assert wanted in done["target"] or (done["warnings"] and done["confidence"] <= 0.4)


@pytest.mark.parametrize(
    "match",
    [
        None,
        (
            "DO NOT OPEN THE COVER WHILE THE MOTOR IS RUNNING",
            "NE PAS OUVRIR LE CAPOT PENDANT QUE LE MOTEUR TOURNE",
        ),
    ],
)
def test_text_in_capitals_is_translated_like_any_other(suggest, match):
    target = suggest("DO NOT REMOVE THE FILTER WHILE THE MOTOR IS RUNNING", match)["target"]
    assert target.isupper()
    assert {"PAS", "FILTRE", "MOTEUR"} <= {*target.split()}


def test_words_that_a_model_makes_up_are_flagged(erratic):
    done = erratic("Open the red valve now.")
    assert "coined" in done["cautions"]
    assert done["confidence"] <= 0.4


@pytest.mark.parametrize(
    ("source", "old", "target"),
    [
        ("Check the water level.", "Check the oil level.", "Vérifiez le niveau d’huile."),
        ("The red light is on.", "The green light is on.", "Le voyant vert est allumé."),
    ],
)
def test_a_small_memory_calls_no_noun_stale_for_standing_where_its_adjective_did(
    suggest, source, old, target
):
    done = suggest(source, (old, target))
    assert (done["kind"], [span["text"] for span in done["spans"] if span["stale"]]) == ("repaired", [])


def test_half_a_negation_answers_nothing(suggest):
    done = suggest(
        "Do not clean it with cold water.", ("Clean it with cold water.", "Nettoyez à l’eau froide.")
    )
    assert " pas " in done["target"] or "unanswered" in done["cautions"]


@pytest.mark.parametrize(("guessed", "status"), [((), "answered"), ((2,), "unsure")])
def test_a_model_vouches_only_for_a_word_that_it_is_sure_of(guessed, status):
    match = Segment.of("Close the file."), Segment.of("Fermer le fichier."), 0.7
    rework = Rework(Segment.of("Close the sluice."), [match], Knowledge(EN_FR, Lexicon()))
    account = Account(rework, words_of(Segment.of("Fermer le sas.")))
    assert account.wants_model
    account.weigh([0, 0, -1, 0, 0], [0, 0, -9, 0, 0], guessed)
    assert [change.status for change in account.changes] == [status]


def test_a_guess_at_a_word_that_nobody_knows_draws_a_warning(suggest):
    source = "In the event of a sudden decrease or loss of {}, contact your doctor immediately."
    target = "En cas de diminution ou de perte soudaine de la vision, contactez immédiatement votre médecin."
    done = suggest(source.format("hearing"), (source.format("vision"), target))
    assert "audition" in done["target"] or done["cautions"]
