"""Minimal pairs and capitals, mined from small model-written memories."""

from itertools import islice, product
from random import Random

import pytest

from nat_core.model.encoding import Formatter, Mark
from nat_core.model.example import Example, Match, Symbol, spell
from nat_core.training.augmentation import Lexicon
from nat_core.training.minimal_pairs import MinimalPairs
from nat_core.training.recipe import Recipe
from nat_core.training.sampler import Curriculum
from tests.nat_core.training.test_presets import erratic
from tests.nat_core.training.test_trainer import write_dataset
from tm_store.text.language_records import Language

PARTIES = {"the customer": "le client", "the supplier": "le fournisseur", "the bank": "la banque"}
THINGS = {"the valve": "la vanne", "the valves": "les vannes", "the filter": "le filtre"}
QUALITIES = {
    "revocable": "révocable",
    "irrevocable": "irrévocable",
    "maximum": "maximal",
    "minimum": "minimal",
}
FRENCH = {
    **{
        f"Then {a} {verb} {b}.": f"Puis {PARTIES[a]} {verbe} {(PARTIES | THINGS)[b]}."
        for a, b in product(PARTIES, PARTIES | THINGS)
        for verb, verbe in (("checks", "vérifie"), ("replaces", "remplace"))
        if a != b
    },
    **{
        f"{a.capitalize()} wants it {b}.": f"{PARTIES[a].capitalize()} exige cela {QUALITIES[b]}."
        for a, b in product(PARTIES, QUALITIES)
    },
}
# With one party in a sentence, another noun takes its place. No unit says these.
SWAPPED = {
    f"Then {a} {verb} {b}.": f"Puis {THINGS[a]} {verbe} {PARTIES[b]}."
    for a, b in product(THINGS, PARTIES)
    for verb, verbe in (("checks", "vérifie"), ("replaces", "remplace"))
}


def mined(units, target):
    examples = [Example((source,), (), (translation,)) for source, translation in units.items()]
    return MinimalPairs(examples, Lexicon(examples), Language.of("en"), Language.of(target))


def drawn(pairs, kind):
    """Each example's new source and reference, and its match's source and target."""
    random = Random(0)
    examples = filter(None, (pairs.of_kind(kind, random) for _ in range(100)))
    return {
        tuple(map(spell, (e.source, e.reference, e.matches[0].source, e.matches[0].target))) for e in examples
    }


@pytest.mark.parametrize(
    ("kind", "source", "old_source"),
    [
        ("opposite", "wants it irrevocable.", "wants it revocable."),
        ("opposite", "wants it minimum.", "wants it maximum."),
        ("opposite", "Then the bank", "Then the customer"),
        ("number", "the valves.", "the valve."),
        ("parties", "customer checks the bank", "bank checks the customer"),
    ],
)
def test_a_made_up_match_is_what_the_translator_would_have_written(kind, source, old_source):
    found = drawn(mined(FRENCH, "fr"), kind)
    assert any(source in new and old_source in old for new, _, old, _ in found)
    for new, reference, old, old_target in found:
        assert new != old
        assert (FRENCH[new], (FRENCH | SWAPPED)[old]) == (reference, old_target)


@pytest.mark.parametrize(
    ("language", "negative", "affirmative"),
    [
        ("fr", ("It is not open.", "Il n’est pas ouvert."), ("It is open.", "Il est ouvert.")),
        ("fr", ("It does not apply.", "Il ne s'applique pas."), ("It applies.", "Il s'applique.")),
        ("fr", ("Do not open it.", "Ne pas ouvrir."), ("Open it.", "Ouvrir.")),
        ("de", ("It is not a fault.", "Es ist kein Fehler."), ("It is a fault.", "Es ist ein Fehler.")),
        ("de", ("He must not sign.", "Er darf nicht zeichnen."), ("He must sign.", "Er muss zeichnen.")),
    ],
)
def test_a_negation_is_both_added_and_taken_out(language, negative, affirmative):
    units = dict([negative, affirmative, ("He may sign.", "Er darf zeichnen.")])
    assert drawn(mined(units, language), "negation") == {(*negative, *affirmative), (*affirmative, *negative)}


@pytest.mark.parametrize(
    ("language", "units"),
    [
        ("fr", {"It is not valid.": "Il est invalide.", "It is valid.": "Il est valide."}),
        ("fr", {"It does not have keys.": "Il n'a pas de clés.", "It has keys.": "Il a de clés."}),
        (
            "de",
            {
                "It is not open or not new.": "Es ist nicht offen oder nicht neu.",
                "It is open.": "Es ist offen.",
            },
        ),
        ("fr", {"It is not open.": "Il n'est pas ouvert."}),  # Nothing shows that "est ouvert" can be said.
        ("fi", {"It is not open.": "Se ei ole auki.", "It is open.": "Se on auki."}),
    ],
)
def test_a_negation_that_cannot_be_taken_out_cleanly_is_left(language, units):
    assert not drawn(mined(units, language), "negation")


def test_a_modal_keeps_its_person_and_number_and_a_negated_one_is_left():
    units = {
        "They may sign.": "Ils peuvent signer.",
        "He may not sign.": "Il ne peut pas signer.",
        "He shall sign.": "Il signe.",
    }
    found = {side for example in drawn(mined(units, "fr"), "modal") for side in (example[:2], example[2:])}
    assert found == {
        ("They may sign.", "Ils peuvent signer."),
        ("They must sign.", "Ils doivent signer."),
        ("They shall sign.", "Ils doivent signer."),
        ("They should sign.", "Ils devraient signer."),
    }


def test_symbols_and_spaces_stay_where_they_are():
    code = Symbol("code", 0, "%s")
    example = Example(
        ("You may open ", code, " now."), (), ("Vous pouvez ouvrir\u00a0", code, " maintenant.")
    )
    pairs = MinimalPairs([example], Lexicon([]), Language.of("en"), Language.of("fr"))
    made = pairs.draw(Random(0))
    for target in (made.reference, made.matches[0].target):
        assert target[0].endswith(" ouvrir\u00a0")
        assert target[1:] == (code, " maintenant.")
    assert made.reference != made.matches[0].target


def test_a_word_and_its_translation_are_capitalised_together():
    lexicon = Lexicon(Example((source,), (), (target,)) for source, target in FRENCH.items())
    match = Match(("A bank.",), ("Une banque.",), 0.5)
    assert lexicon.with_capitals(Example(("One bank.",), (match,), ("Une banque.",)), Random(0)) == Example(
        ("One BANK.",), (Match(("A BANK.",), ("Une BANQUE.",), 0.5),), ("Une BANQUE.",)
    )


@pytest.mark.parametrize("share", [0, 0.4])
def test_the_sampler_draws_its_share_of_minimal_pairs(tmp_path, share):
    vocabulary = erratic().vocabulary
    examples = [
        Example((new,), (Match((new,), (target,), 1.0),), (target,)) for new, target in FRENCH.items()
    ]
    recipe = Recipe(minimal_pair_share=share, scratch_share=0, term_share=0, tagged_share=0)
    facts = Language.of("en"), Language.of("fr")
    sampler = Curriculum(
        write_dataset(tmp_path, examples, vocabulary), Formatter(vocabulary, ""), recipe, "", facts
    )
    lessons = [lesson for (batch,) in islice(sampler.groups(1), 60) for lesson in batch]
    changed = sum(Mark.REMOVED in lesson.encoding.marks for lesson in lessons)
    assert changed / len(lessons) == pytest.approx(share, abs=0.07)
