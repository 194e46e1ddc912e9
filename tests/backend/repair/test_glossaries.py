from itertools import count

import pytest

from backend.qa.terms import glossary_faults
from backend.repair.request import Request
from backend.repair.terms import glossary_terms
from backend.schemas import Pin
from tests.backend.repair.conftest import EN_FR
from tm_store.glossary.store import Glossaries
from tm_store.memory.store import Store
from tm_store.text.languages import Pair
from tm_store.text.segment import Segment
from tm_store.text.term import TermEntry
from tm_store.text.term_matching import Term

VALVE = ("Close the valve.", "Fermez la vanne.")
names = count()


@pytest.fixture(scope="module")
def store():
    with Store("sqlite://") as opened:
        yield opened


def glossary(store, terms, pair=EN_FR):
    """`terms` reads "valve=vanne, valve!soupape", where ! forbids."""
    name = f"g{next(names)}"
    with Glossaries(store).writing(name) as writer:
        written = terms.split(", ")
        writer.add(pair, [TermEntry(*term.replace("!", "=").split("="), "!" in term) for term in written])
    return (name,)


@pytest.mark.parametrize(
    ("source", "terms", "target"),
    [
        ("Open the valve.", "valve=robinet, valve=vanne", "Ouvrez la vanne."),
        ("Open the valve.", "Valve=Robinet, valve!vanne", "Ouvrez le robinet."),
        ("Open the valve.", "open=déverrouiller", "Déverrouillez la vanne."),
        (
            "Close the safety valves.",
            "valve=robinet, safety valve=clapet de sûreté",
            "Fermez les clapets de sûreté.",
        ),
    ],
)
def test_the_shipped_model_follows_a_glossary(suggest, source, terms, target):
    done = suggest(source, VALVE, glossaries=glossary(suggest.store, terms))
    assert (done["target"], done["kind"]) == (target, "repaired")
    assert "term" not in done["cautions"]


def test_an_exact_match_that_breaks_a_term_is_flagged_and_not_edited(suggest):
    done = suggest(VALVE[0], VALVE, glossaries=glossary(suggest.store, "valve=robinet, !vanne"))
    assert (done["target"], done["kind"], done["cautions"]) == (VALVE[1], "exact", ["term", "term"])


def test_no_glossary_makes_a_request_fail(suggest):
    terms = "valve=vanne, valve!vanne, !vanne, valve %s=vanne %s, !%s, !., open=<b>, the=le \\1 (, !le"
    done = suggest("Open the valve %s.", VALVE, glossaries=glossary(suggest.store, terms))
    assert done["target"].count("%s") == 1


@pytest.mark.parametrize(
    ("source", "terms", "steering", "expected"),
    [
        ("Carry it.", "car=auto", {}, []),
        ("A car. Carry it.", "car=auto", {}, ["auto"]),
        ("Use ISO 9001.", "ISO 9001=norme ISO 9001", {}, []),
        ("It was opened.", "open=ouvrir", {}, []),
        ("A valve", "valve=clapet de fond, !clapet", {}, ["clapet de fond", "!clapets"]),
        ("A valve", "valve=vanne, valve=clapet", {"terms": (Term("vanne", True),)}, ["clapet"]),
        ("A valve", "valve=vanne", {"terms": (Term("clapet", source="Valve"),)}, []),
        ("A valve", "valve=vanne", {"pinned": (Pin(start=0, end=1, rejected="la vanne"),)}, []),
        ("A valve", "valve=vanne", {"prefix": Segment.of("Un clapet")}, []),
    ],
)
def test_only_safe_terms_reach_the_decoder(store, source, terms, steering, expected):
    request = Request(Segment.of(source), EN_FR, glossaries=glossary(store, terms), **steering)
    found = glossary_terms(Glossaries(store).consult(request.glossaries, request.pair), request, None)
    assert ["!" * term.forbidden + term.target for term in found] == expected


@pytest.mark.parametrize(
    ("language", "old_target", "target", "expected"),
    [
        ("fr", "La vanne ouverte", "robinet", "robinet"),
        ("fr", "Vanne ouverte", "robinet", "Robinet"),
        ("es", "El grifo abierto", "válvula", "válvula"),
        ("cs", "Les je otevřen", "ventil", "Ventil"),  # "Les" is a forest here.
    ],
)
def test_an_opening_term_has_a_capital_unless_an_article_opens(store, language, old_target, target, expected):
    pair, source = Pair("en", language), Segment.of("Valve open")
    memory = f"m{next(names)}"
    store.confirm(memory, pair, source, Segment.of(old_target))
    request = Request(source, pair, glossaries=glossary(store, f"valve={target}", pair))
    (term,) = glossary_terms(
        Glossaries(store).consult(request.glossaries, pair), request, store.lookup(source, [memory], pair)[0]
    )
    assert term.target == expected


def test_hundreds_of_terms_are_all_checked_but_few_are_placed(store):
    words = [f"{a}{b}o" for a in "bcdfghjklm" for b in "nprstvwxyz"]
    source, names = Segment.of(" ".join(words)), glossary(store, ", ".join(f"{w}={w}que" for w in words))
    assert (
        len(
            glossary_terms(
                Glossaries(store).consult(names, EN_FR), Request(source, EN_FR, glossaries=names), None
            )
        )
        == 3
    )
    assert len([*glossary_faults(Glossaries(store).consult(names, EN_FR), source, Segment.of("rien"))]) == 100


@pytest.mark.parametrize(
    ("source", "target", "language", "terms", "faults"),
    [
        ("Valves", "Les Robinets", "fr", "valve=vanne, valve=robinet", []),
        ("Valves", "Les clapets", "fr", "valve=vanne, valve=robinet", ["“vanne” or “robinet” for “valve”"]),
        ("Close it", "Fermez-la", "fr", "close=fermer", []),
        ("A valve", "Des soupapes", "fr", "valve!soupape", ["forbidden term “soupape”"]),
        ("A poppet", "Une soupape", "fr", "valve!soupape", []),
        ("A valve, a poppet", "Une vanne, une soupape", "fr", "valve!soupape, poppet=soupape", []),
        ("Anything", "Le Digital", "fr", "!digital, !git", ["forbidden term “digital”"]),
        ("A valve", "Ein Sicherheitsventil", "de", "valve=Ventil", []),
        (
            "A valve",
            "关闭活门",
            "zh",
            "valve=阀门, !活门",
            ["lacks the term “阀门”", "forbidden term “活门”"],
        ),
    ],
)
def test_a_target_is_checked_against_its_glossary(store, source, target, language, terms, faults):
    pair = Pair("en", language)
    names = glossary(store, terms, pair)
    found = [*glossary_faults(Glossaries(store).consult(names, pair), Segment.of(source), Segment.of(target))]
    assert len(found) == len(faults)
    assert all(words in fault.message for words, fault in zip(faults, found, strict=True))


def test_a_term_takes_the_place_of_the_old_word(suggest):
    match = "Press the button to start the machine.", "Appuyez sur le bouton pour démarrer la machine."
    done = suggest("Press the key to start the machine.", match, terms=(Term("clé", source="key"),))
    assert done["target"].split()[3:] == ["clé", "pour", "démarrer", "la", "machine."]
