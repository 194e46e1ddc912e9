import random
from dataclasses import replace

import pytest

from tests.tm_store.samples import EN_FR, add_units, bold
from tm_store.memory.editing import delete_unit
from tm_store.search.scoring import agreement
from tm_store.text.languages import Pair
from tm_store.text.segment import Segment
from tm_store.text.unit import Context, Entry

OPEN = Segment.of("Open")


def add(store, memory, *targets, source=OPEN, pair=EN_FR):
    """A target is text, or text and its context."""
    with store.writing(memory) as writer:
        for target in targets:
            text, *contexts = (target,) if isinstance(target, str) else target
            add_units(writer, [Entry(pair, source, Segment.of(text), contexts=tuple(contexts))])


def found(store, memories, source=OPEN, pair=EN_FR, **options):
    return [(m.unit.target.text, m.score) for m in store.lookup(source, memories, pair, **options)]


def test_the_unit_in_context_is_first_among_hundreds_with_its_source(store):
    entries = [Entry(EN_FR, OPEN, Segment.of(f"t{n}"), contexts=(Context(key=f"k{n}"),)) for n in range(300)]
    with store.writing("old") as writer:
        add_units(writer, entries)
    add(store, "main", "Ouvrir")
    asked = {"memories": ["main", "old"], "context": Context(key="k7")}
    assert found(store, **asked) == [("t7", 101), ("Ouvrir", 100), ("t299", 100)]
    assert found(store, **asked, limit=1) == found(store, **asked, min_score=101) == [("t7", 101)]
    (best, *_) = store.lookup(OPEN, pair=EN_FR, **asked)
    assert store.match(OPEN, best.unit.id, pair=EN_FR, **asked) == best


@pytest.mark.parametrize("seed", range(3))
def test_the_unit_in_context_is_first_after_any_confirms_edits_and_deletions(store, seed):
    chance = random.Random(seed)

    def context():
        return Context(
            *(chance.choice([None, *"abcdefgh"]) for _ in "ab"), chance.choice(["", "", *"klmnop"])
        )

    add(store, "m", *((f"t{n}", context()) for n in range(30)))
    for step in range(40):
        unit, action = chance.choice([*store.units("m")]), chance.randrange(3)
        if action == 0:
            store.confirm(
                "m", EN_FR, OPEN, chance.choice([unit.target, Segment.of(f"n{step}")]), None, context()
            )
        elif action == 1:
            delete_unit(store, unit.id)
        else:
            with store.writing("m") as writer:
                source = chance.choice([OPEN, Segment.of("Close")])
                writer.rewrite(unit.id, replace(unit.entry, source=source, contexts=(context(),)))
        asked, same = context(), [unit for unit in store.units("m") if unit.source == OPEN]
        best = max(same, key=lambda unit: (agreement(asked, unit.contexts), unit.revision))
        assert [match.unit for match in store.lookup(OPEN, ["m"], EN_FR, 1, context=asked)] == [best]


def test_a_key_outranks_two_neighbours_which_outrank_one(store):
    contexts = [Context(key="menu"), Context("a", "b"), Context("a"), Context("z", "b")]
    add(store, "m", *zip(("key", "both", "one", "other"), contexts, strict=True))
    ranked = found(store, ["m"], context=Context("a", "b", "menu"), limit=4)
    assert ranked == [("key", 101), ("both", 101), ("one", 101), ("other", 100)]


def test_a_target_repeated_in_several_memories_crowds_out_no_other(store):
    for memory in "abc":
        add(store, memory, "Ouvrir")
    add(store, "d", "Ouvert", "Ouvrir")
    matches = store.lookup(OPEN, ["b", "a", "c", "d"], EN_FR)
    assert [m.unit.memory + m.unit.target.text for m in matches] == ["bOuvrir", "aOuvrir", "dOuvert"]


@pytest.mark.parametrize(("asked", "score"), [("it", 100), ("that", 75)])
def test_a_target_repeated_with_other_markup_crowds_out_no_other(store, asked, score):
    add(store, "m", "Ouvert", source=bold("Open ", "it"))
    for number in range(30):
        add(store, "m", "Ouvrir", source=bold("Open ", "it", native=f"font{number}"))
    assert found(store, ["m"], bold("Open ", asked), limit=2) == [("Ouvrir", score), ("Ouvert", score)]


def test_priority_breaks_ties_and_never_hides_a_better_match(store):
    add(store, "first", "proche", source=Segment.of("Open the door"))
    add(store, "second", "voisin", source=Segment.of("Open the gate"))
    assert found(store, ["first", "second"], Segment.of("Open the lid"), limit=1) == [("proche", 66)]
    assert found(store, ["second", "first"], Segment.of("Open the lid"), limit=1) == [("voisin", 66)]
    assert found(store, ["first", "second"], Segment.of("Open the gate"), limit=1) == [("voisin", 100)]


def test_the_exact_region_comes_first_then_the_language_and_never_another_script(store):
    for tag in ("fr-CA", "fr", "fr-FR", "fr-BE", "zh-CN", "zh-TW", "iw-IL"):
        add(store, "m", tag, pair=Pair("en", tag))

    def order(tag):
        return [target for target, _ in found(store, ["m"], pair=Pair("en-GB", tag), limit=9)]

    assert order("fr-CA") == ["fr-CA", "fr", "fr-FR", "fr-BE"]
    assert order("fr") == ["fr", "fr-FR", "fr-BE", "fr-CA"]
    assert (order("zh-Hans"), order("zh-Hant"), order("he")) == (["zh-CN"], ["zh-TW"], ["iw-IL"])
