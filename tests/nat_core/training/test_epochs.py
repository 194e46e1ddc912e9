"""Examples on disk, the order in which they come round, and the averaging of weights."""

from collections import Counter
from itertools import islice

import numpy
import pytest
import torch

from nat_core.errors import ModelError
from nat_core.model.backbone.loading import outline_backbone
from nat_core.model.encoding import Formatter
from nat_core.model.example import Example, Match, Symbol
from nat_core.model.vocabulary import Vocabulary
from nat_core.training.dataset import ENTRY, Dataset, DatasetWriter, measure
from nat_core.training.processes import Processes
from nat_core.training.recipe import Recipe
from nat_core.training.sampler import WAYS, Epochs, plan
from nat_core.training.trainer import Snapshots
from tests import tiny
from tests.nat_core.training.test_trainer import CPU, EXAMPLES, write_dataset


@pytest.fixture(scope="module")
def pieces():
    return Vocabulary(outline_backbone(str(tiny.t5()))[0])


def test_a_dataset_gives_back_its_examples(tmp_path, pieces):
    code = Symbol("code", 3, "%s", ordered=True)
    odd = Example(("Line\nbreak\u2028 ", code), (Match((code,), ('"é"\xa0', code), 0.5),) * 3, ("日本", code))
    assert [*write_dataset(tmp_path, [odd, *EXAMPLES[:5]], pieces, 2)] == [odd, *EXAMPLES[:5]]
    assert not [*tmp_path.glob("*.chunk")]


def test_preparation_keeps_its_chunks_unless_they_are_of_other_examples(tmp_path, pieces):
    DatasetWriter(tmp_path, {"units": 5}, Processes(CPU)).write(
        0, EXAMPLES[:5], measure(EXAMPLES[:5], pieces)
    )
    resumed = DatasetWriter(tmp_path, {"units": 5}, Processes(CPU))
    assert (resumed.wants(0), resumed.wants(1)) == (False, True)
    assert DatasetWriter(tmp_path, {"units": 6}, Processes(CPU)).wants(0)


@pytest.mark.parametrize("name", ["examples.jsonl", "index.bin", "shelf.json"])
def test_a_dataset_that_was_copied_in_part_is_refused(tmp_path, pieces, name):
    write_dataset(tmp_path, EXAMPLES[:5], pieces)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[: -ENTRY.itemsize])
    with pytest.raises(ModelError, match="Delete it to prepare them again"):
        Dataset(tmp_path)


def test_a_plan_has_exactly_the_examples_asked_for_in_fair_turns_and_even_batches():
    random, index = numpy.random.default_rng(0), numpy.zeros(700, ENTRY)
    index["tokens"] = random.integers(5, 60, 700)
    index["match_tokens"] = 10 * (numpy.arange(3) < random.integers(0, 4, 700)[:, None])
    steps = [*plan(index, Recipe(examples=5001, scratch_share=0.5, batch_tokens=400), 2)]
    times = Counter(divmod(draw, WAYS) for draws in steps for draw in draws.tolist())
    assert times.total() == 5001
    alone = [times[place, 0] for place in range(700)]
    paired = [times[place, way + 1] for place, way in numpy.argwhere(index["match_tokens"]).tolist()]
    assert (sum(alone), sum(paired)) == (2500, 2501)
    assert max(alone) - min(alone) == max(paired) - min(paired) == 1
    costs = [sum(int(index["tokens"][d // WAYS]) + 10 * bool(d % WAYS) for d in draws) for draws in steps]
    assert 700 < min(costs) <= max(costs) < 900


def test_a_process_can_take_up_its_own_batches_at_any_step(tmp_path, pieces):
    sampler = Epochs(write_dataset(tmp_path, EXAMPLES, pieces), Formatter(pieces, ""), Recipe(), "fr")
    *_, whole = islice(sampler.turns(2, range(2), 0), 4)
    assert next(sampler.turns(2, range(1, 2), 3)) == (whole.batches[1:], sum(map(len, whole.batches)))


def test_back_translated_sources_are_tagged(tmp_path, pieces):
    recipe = Recipe(examples=10, scratch_share=1, tagged_share=0)
    sampler = Epochs(write_dataset(tmp_path, EXAMPLES[:10], pieces, 3), Formatter(pieces, ""), recipe, "fr")
    (((batch,), _),) = sampler.turns(1, range(1), 0)
    tagged = [lesson.reference for lesson in batch if lesson.encoding.ids[0] == pieces.placeholder]
    assert sorted(tagged) == sorted([t.id for t in pieces.sentence(e.reference)] for e in EXAMPLES[:3])


def test_the_mean_is_of_the_last_validations_of_this_run(tmp_path):
    model, snapshots = torch.nn.Linear(1, 1), Snapshots(tmp_path, 3)
    for step in (90, 2, 4, 8, 12):  # The first is from a run that was killed.
        torch.nn.init.constant_(model.weight, step)
        snapshots.take(model, step)
    assert snapshots.steps() == [4, 8, 12]
    assert snapshots.mean()["weight"].item() == pytest.approx(8)
