"""When the memory's own repair spares the model, or is its draft, in a pair that has one."""

from itertools import product

import pytest

from backend.repair.memory.recall import Recall
from backend.repair.request import Request
from backend.schemas import Pin
from nat_core.engines.int8.engine import Int8Engine
from tests.backend.repair.conftest import EN_FR
from tm_store.memory.editing import delete_unit
from tm_store.memory.importing import import_files
from tm_store.text.segment import Segment
from tm_store.text.term_matching import Term

PARTIES = {"The tenant": "Le locataire", "The landlord": "Le bailleur", "The guarantor": "Le garant"}
DUTIES = {"shall pay": "paie", "shall check": "vérifie", "shall keep": "conserve"}
THINGS = {"the invoice": "la facture", "the deposit": "la caution", "the fee": "la redevance"}
TERMS = {
    ", unless the parties have agreed otherwise in writing before the end of the first month.": (
        ", sauf si les parties en sont convenues autrement par écrit avant la fin du premier mois."
    ),
    " at once.": " immédiatement.",
    " each year.": " chaque année.",
}
UNITS = [
    tuple("{} {} {}{}".format(*side) for side in zip(*parts, strict=True))
    for parts in product(*(words.items() for words in (PARTIES, DUTIES, THINGS, TERMS)))
]
LONG, SHORT = UNITS[:2]


def by_the_landlord(sides):
    return sides[0].replace("tenant", "landlord"), sides[1].replace("locataire", "bailleur")


SOURCE, TARGET = by_the_landlord(LONG)


@pytest.fixture(scope="module")
def ask(suggest, tmp_path_factory):
    """Repairs a unit, and tells whether the model had a part in it."""
    path, wanted = tmp_path_factory.mktemp("clauses") / "clauses.tsv", [*map(by_the_landlord, UNITS[:2])]
    lines = ("\t".join(unit) + "\n" for unit in UNITS if unit not in wanted)
    path.write_text("".join(lines), encoding="utf-8")
    import_files(suggest.store, [path], "clauses", EN_FR)

    def ask(source, match=LONG, prefix=None, **options):
        (found,) = suggest.store.lookup(Segment.of(match[0]), ["clauses"], EN_FR, 1)
        options |= {"memories": ("clauses",), "match": found.unit.id}
        request = Request(Segment.of(source), EN_FR, prefix=prefix and Segment.of(prefix), **options)
        return suggest(source, prefix=prefix, **options), bool(suggest.suggester.prepare(request).jobs)

    return ask


def test_a_long_repair_that_answers_every_change_needs_no_pass_of_the_model(ask):
    done, decoded = ask(SOURCE)
    assert (done["target"], done["kind"], done["warnings"], decoded) == (TARGET, "repaired", [], False)
    (edit,) = done["edits"]
    assert (edit["inserted"], edit["origin"], edit["changes"]) == ("bailleur", "memory", [0])
    assert edit["units"]
    assert 0 < done["confidence"] < 1


@pytest.mark.parametrize(
    "asked",
    [
        {"source": SOURCE.replace("invoice", "electricity")},
        {"source": SOURCE.replace("shall", "shall not")},
        {"source": SOURCE, "terms": (Term("propriétaire", source="landlord"),)},
        {"source": SOURCE, "terms": (Term("bailleur", forbidden=True),)},
        {"source": SOURCE, "prefix": "Le propriétaire "},
        {"source": SOURCE, "model_only": True},
    ],
    ids=["unknown word", "negation", "new term", "forbidden term", "other wording", "model only"],
)
def test_the_model_does_what_the_memory_cannot(ask, asked):
    assert ask(**asked)[1]


def test_a_short_repair_is_checked_by_the_model_without_its_heads(ask, monkeypatch):
    passes, decode = [], Int8Engine._decode
    monkeypatch.setattr(Int8Engine, "_decode", lambda *a, causal: passes.append(causal) or decode(*a, causal))
    source, target = by_the_landlord(SHORT)
    done, decoded = ask(source, SHORT)
    assert (done["target"], done["warnings"], decoded, {*passes}) == (target, [], True, {True})


def test_a_draft_that_the_model_keeps_takes_one_pass_and_names_its_units(ask, suggest, monkeypatch):
    passes, decode = [], Int8Engine._decode
    monkeypatch.setattr(Int8Engine, "_decode", lambda *a, causal: passes.append(causal) or decode(*a, causal))
    done, _ = ask(SHORT[0].replace("pay", "check"), SHORT)
    (edit,) = done["edits"]
    assert (edit["inserted"], edit["origin"], passes) == ("vérifie", "model", [True])
    assert {"vérifie" in suggest.store.unit(unit).target.text for unit in edit["units"]} == {True}


@pytest.mark.parametrize(("decoder", "drafted"), [("sequential", "Le paie"), ("parallel", "Le locataire")])
def test_the_model_finishes_what_the_memory_has_begun(ask, suggest, decoder, drafted):
    source = SOURCE.replace("invoice", "electricity")
    (found,) = suggest.store.lookup(Segment.of(LONG[0]), ["clauses"], EN_FR, 1)
    request = Request(Segment.of(source), EN_FR, ("clauses",), decoder, match=found.unit.id)
    (job,) = suggest.suggester.prepare(request).jobs
    assert job.text.strip().startswith(drafted) and not job.is_drafted
    target = ask(source, decoder=decoder)[0]["target"]
    assert target.startswith("Le bailleur paie") and "électricité" in target and "facture" not in target


@pytest.mark.parametrize("typed", ["Le", "Le ", "Le bail", "Le bailleur paie la "])
def test_typing_what_was_suggested_leaves_the_suggestion(ask, typed):
    done, decoded = ask(SOURCE, prefix=typed)
    assert (done["target"], decoded) == (TARGET, False)
    assert "".join(span["text"] for span in done["spans"] if span["origin"] == "typed") == typed


def test_an_edit_of_the_memorys_is_rejected_by_the_same_pin(ask):
    (edit,) = ask(SOURCE)[0]["edits"]
    pin = Pin(start=edit["start"], end=edit["end"], rejected=edit["inserted"])
    assert ask(SOURCE, pinned=(pin,))[0]["target"].startswith("Le locataire paie")


def test_the_memorys_repair_is_made_once_while_the_translator_types(ask, monkeypatch):
    made, make = [], Recall.__init__
    monkeypatch.setattr(Recall, "__init__", lambda *given: made.append(given) or make(*given))
    source, target = SOURCE.replace("first", "second"), TARGET.replace("premier", "deuxième")
    for typed in (None, "Le ", "Le propriétaire ", target):
        assert ask(source, prefix=typed)[0]["target"].startswith(typed or "Le bailleur")
    assert len(made) == 1


def test_a_repair_that_is_asked_for_again_follows_each_change_to_the_memory(ask, suggest):
    def party():
        return ask(LONG[0].replace("tenant", "lessee"), decoder="memory")[0]["target"].split()[1]

    assert party() != "preneur"
    taught = [
        suggest.store.confirm(
            "clauses", EN_FR, Segment.of(f"The lessee {en}."), Segment.of(f"Le preneur {fr}.")
        )
        for en, fr in DUTIES.items()
    ]
    assert party() == "preneur"
    for unit in taught:
        delete_unit(suggest.store, unit.id)
    assert party() != "preneur"
