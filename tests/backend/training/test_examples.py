from backend.evaluation.split import split_memory
from backend.training.examples import build_examples
from nat_core.model.example import spell
from tests import tiny
from tests.processes import open_store
from tests.tm_store.samples import add_units
from tm_store.text.languages import Pair
from tm_store.text.segment import Segment
from tm_store.text.unit import Entry

EN_FR = Pair("en", "fr")


def add(store, units):
    with store.writing("manual") as writer:
        add_units(writer, [Entry(EN_FR, Segment.of(source), Segment.of(target)) for source, target in units])
    return split_memory(store, "manual", EN_FR)


def test_matches_are_fuzzy_and_never_held_out_or_the_unit_itself(home):
    with open_store(home) as store:
        split = add(
            store, [*tiny.UNITS, (tiny.UNITS[0][0].upper(), "CAPITALES"), ("Lost %s here", "Perdu ici")]
        )
        examples = [*build_examples(store, split, split.training + split.held_out, lambda character: True)]
    held_out = {unit.source.text for unit in split.held_out}
    assert 20 < len(held_out) < 60
    assert len(examples) == len(tiny.UNITS) + 1  # The unit that lost its placeholder is left out.
    for example in examples:
        assert len(example.matches) == 3
        for match in example.matches:
            assert 0.4 <= match.similarity < 1
            assert spell(match.source) not in held_out
            assert spell(match.source).casefold() != spell(example.source).casefold()


def test_a_unit_that_was_trained_on_is_not_held_out_when_the_memory_grows(home):
    with open_store(home) as store:
        trained = {unit.id for unit in add(store, tiny.UNITS).training}
        grown = add(store, [(f"Part {number}", f"Pièce {number}") for number in range(4000)])
    assert len(grown.held_out) == 300
    assert trained.isdisjoint(grown.excluded)
