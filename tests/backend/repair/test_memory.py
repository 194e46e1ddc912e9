"""Repairs from rules and the memory's own fragments, in a pair with no model."""

import pytest

from backend.cli.main import main
from backend.repair.memory.proposals import Proposal
from backend.repair.memory.recall import Recall
from backend.repair.memory.revision import Neighbour, Revision
from backend.repair.memory.wishes import Wishes
from backend.schemas import Pin
from tests import leases
from tests.cases.commands import reported
from tests.leases import EN_ES, sentence
from tm_store.alignment.lexicon import Lexicon
from tm_store.alignment.words import words_of
from tm_store.text.languages import Pair
from tm_store.text.segment import Segment
from tm_store.text.term_matching import Term

RENT = sentence("The tenant", "shall pay", "the monthly rent", "at any time.")


@pytest.fixture(scope="module")
def repair(suggest, tmp_path_factory):
    """Repairs the unit `RENT`, with all the leases to draw on."""
    leases.import_into(suggest.store, tmp_path_factory.mktemp("leases"))
    unit = suggest.store.confirm("leases", EN_ES, *map(Segment.of, RENT))
    return lambda source, **more: suggest(
        source, **{"pair": EN_ES, "memories": ("leases",), "match": unit.id} | more
    )


def test_new_sentences_are_made_of_known_phrases(repair):
    targets = [repair(source, match=None)["target"] for source, _ in leases.HELD_OUT]
    assert targets == [target for _, target in leases.HELD_OUT]


def test_each_edit_names_its_change_and_its_units(repair, suggest):
    source, target = sentence("The landlord", "shall pay", "the water bill", "at any time.")
    done = repair(source)
    assert (done["target"], done["kind"], done["warnings"]) == (target, "repaired", [])
    assert (suggest.events[0]["model"], suggest.events[0]["decoder"]) == (None, "memory")
    assert [event["type"] for event in suggest.events] == ["start", "delete", "open", "fill", "done"]
    assert [(change["added"], change["status"]) for change in done["changes"]] == [
        ("landlord", "answered"),
        ("water bill", "answered"),
    ]
    assert [(edit["origin"], edit["changes"]) for edit in done["edits"]] == [("memory", [0]), ("memory", [1])]
    for edit in done["edits"]:
        assert edit["units"]
        assert all(edit["inserted"] in suggest.store.unit(id).target.text for id in edit["units"])


def test_a_word_that_nothing_translates_is_marked_stale(repair):
    done = repair(RENT[0].replace("tenant", "mortgagee"))
    assert done["cautions"] == ["unanswered"]
    assert [span["text"].strip() for span in done["spans"] if span["stale"]] == ["arrendatario"]
    assert done["confidence"] <= 0.4


def test_a_rejected_edit_stays_rejected_and_typing_is_followed(repair):
    source, target = sentence("The landlord", "shall pay", "the water bill", "at any time.")
    first, _ = repair(source)["edits"]
    pin = Pin(start=first["start"], end=first["end"], rejected=first["inserted"])
    assert repair(source, pinned=(pin,))["target"] == target.replace("arrendador", "arrendatario")
    assert repair(source, prefix="El dueño pag")["target"] == target.replace("arrendador", "dueño")


def test_a_glossary_term_wins_over_the_memorys_wording(repair):
    done = repair(RENT[0].replace("tenant", "landlord"), terms=(Term("propietario", source="landlord"),))
    assert done["target"] == RENT[1].replace("arrendatario", "propietario")


def test_no_edit_parts_a_word_in_katakana():
    inside, whole = Proposal(1, 2, ()), Proposal(1, 3, ())
    assert Wishes(Pair("en", "ja")).steer([*"のペンを"], [inside, whole], [1, 1], [1, 1]) == [0, 1]


def test_the_memory_can_be_chosen_where_there_is_a_model(suggest):
    match = "Take 2.5 mg daily.", "Prenez 2,5 mg par jour."
    done = suggest("Take 1.25 mg at night.", match, decoder="memory")
    assert (done["target"], suggest.events[0]["model"]) == ("Prenez 1,25 mg par jour.", None)
    assert done["cautions"] == ["unanswered"]


@pytest.mark.parametrize(
    ("language", "target"), [("fi", "Sulje tiedosto."), ("ja", "ファイルを閉じてください。")]
)
def test_a_memory_of_one_unit_leaves_the_match_alone_and_says_so(suggest, language, target):
    done = suggest("Open the valve.", ("Close the file.", target), pair=Pair("en", language))
    assert (done["target"], done["kind"], done["cautions"]) == (target, "copied", ["unanswered"])
    assert suggest("Hello", pair=Pair("en", language))["cautions"] == ["no_model"]


def test_an_evaluation_never_shows_the_lexicon_a_tested_unit(tmp_path, capsys):
    # Each has a word of its own, which only its own unit could give away.
    words = ["".join(chr(97 + int(digit)) for digit in f"{number:03}") for number in range(40)]
    units = [
        (f"The tenant pays the en{word} today.", f"El inquilino paga hoy el xy{word}o.") for word in words
    ]
    assert main(["import", str(leases.write(tmp_path / "own.tsv", units)), "--memory", "own"]) == 0
    assert main(["import", str(leases.write(tmp_path / "m.tsv")), "--memory", "leases"]) == 0
    own, known = (
        {score["system"]: score["bleu"] for score in report if score["slice"] == "all"}
        for report in (reported(capsys, "evaluate", "--memory", memory) for memory in ("own", "leases"))
    )
    assert own["memory"] < 80
    assert known["memory"] > 95 > known["copy"]


def test_every_value_and_name_of_the_revisions_is_right_or_flagged(shared, suggest):
    rows = [
        line.split("\t") for line in (shared / "cases" / "revisions.tsv").read_text("utf-8").splitlines()[1:]
    ]
    for pair, old, target, source, reference, _ in rows:
        done = suggest(source, (old, target), pair=Pair(*pair.split("-")), decoder="memory")
        assert (
            done["target"].replace("’", "'").split() == reference.replace("’", "'").split()
            or done["warnings"]
        )


def test_another_match_offers_its_word_where_the_model_has_chosen_one():
    old, target, new, written, other = (
        words_of(Segment.of(text))
        for text in (
            "The request is granted.",
            "La demande est accueillie.",
            "The appeal is granted.",
            "La requête est accueillie.",
            "La plainte est rejetée.",
        )
    )
    revision = Revision(old, target, new, Lexicon(), [Neighbour(other, 0.5)])
    offered = {
        "".join(proposal.words) for proposal in Recall(revision, Wishes(EN_ES)).corrections(written).all
    }
    assert " plainte" in offered
    assert " rejetée" not in offered
