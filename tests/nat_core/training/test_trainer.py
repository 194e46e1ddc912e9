import json
from collections import Counter
from itertools import islice
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import pytest
import torch

from nat_core.decoding.confidence import probability
from nat_core.errors import ModelError
from nat_core.evaluation.scores import Result, calibration_error
from nat_core.evaluation.trials import Deletions, Trial
from nat_core.loading import load_model
from nat_core.model.config import ADAPTER, CONFIG, ModelConfig, read_config, write_config
from nat_core.model.encoding import Formatter
from nat_core.model.example import Example, Match, spell, symbols
from nat_core.model.weights import save_weights
from nat_core.training.augmentation import FrenchMood
from nat_core.training.calibration import calibrate
from nat_core.training.dataset import DatasetWriter, measure
from nat_core.training.processes import Processes
from nat_core.training.recipe import Recipe
from nat_core.training.sampler import Curriculum, with_tags
from nat_core.training.trainer import CHECKPOINT, Trainer
from tests import tiny

CPU = torch.device("cpu")
EXAMPLES = [
    Example((source,), (Match(*((text,) for text in tiny.UNITS[at ^ 1]), 0.8),), (target,))
    for at, (source, target) in enumerate(tiny.UNITS)
]


def write_dataset(folder, examples, vocabulary, back_translated=0):
    """Of two memories, of which the first is that many back-translated examples."""
    writer = DatasetWriter(folder, {"memories": ["first", "second"]}, Processes(CPU))
    for chunk, part in enumerate((examples[:back_translated], examples[back_translated:])):
        writer.write(chunk, part, measure(part, vocabulary, back_translated=chunk == 0))
    return writer.finish([1, 2])


def curriculum(vocabulary, recipe):
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        return Curriculum(
            write_dataset(Path(folder), EXAMPLES, vocabulary), Formatter(vocabulary, ""), recipe, "fr"
        )


def trainer(backbone, recipe):
    torch.manual_seed(0)
    model = load_model(ModelConfig("en", "fr", str(backbone), "", rank=4), None, CPU)
    return model, Trainer(model, curriculum(model.vocabulary, recipe), recipe, Processes(CPU))


@pytest.mark.parametrize("backbone", [tiny.t5, tiny.marian])
def test_every_loss_falls(backbone):
    recipe = Recipe(
        steps=60, batch_tokens=400, learning_rate=2e-2, head_learning_rate=5e-3, self_prediction_after=30
    )
    steps = [progress.losses for progress in trainer(backbone(), recipe)[1].steps()]
    assert steps[0].keys() == {"causal", "delete", "gap", "fill", "final_delete"}
    for name in steps[0]:
        early, late = (
            [losses[name] for losses in part if name in losses] for part in (steps[:5], steps[-10:])
        )
        assert sum(late) / len(late) < 0.9 * sum(early) / len(early), name


def test_a_resumed_run_ends_where_an_unbroken_one_does(tmp_path):
    recipe = Recipe(steps=6)
    unbroken, whole = trainer(tiny.t5(), recipe)
    *_, last = whole.steps()
    _, first_half = trainer(tiny.t5(), recipe)
    assert len([*islice(first_half.steps(), 3)]) == 3
    first_half.save(tmp_path)
    resumed, second_half = trainer(tiny.t5(), recipe)
    assert second_half.resume(tmp_path)
    assert [progress.step for progress in second_half.steps()] == [4, 5, 6]
    assert second_half.progress.examples == last.examples
    torch.testing.assert_close(resumed.state_dict(), unbroken.state_dict())


def test_a_damaged_checkpoint_is_named(tmp_path):
    (tmp_path / CHECKPOINT).write_bytes(b"half a file")
    with pytest.raises(ModelError, match="Cannot resume"):
        trainer(tiny.t5(), Recipe())[1].resume(tmp_path)


def test_the_curriculum_mixes_in_examples_with_no_match_and_sees_every_unit():
    model, _ = trainer(tiny.t5(), Recipe())
    recipe = Recipe(scratch_share=0.3, tagged_share=0)
    groups = curriculum(model.vocabulary, recipe).groups(2)
    lessons = [lesson for group in islice(groups, 60) for batch in group for lesson in batch]
    assert sum(lesson.draft is None for lesson in lessons) / len(lessons) == pytest.approx(0.3, abs=0.05)
    times = Counter(tuple(lesson.reference) for lesson in lessons)
    assert len(times) == len(EXAMPLES)
    assert max(times.values()) - min(times.values()) <= 1


@pytest.mark.parametrize(("weights", "share"), [({}, 4 / (4 + 16)), ({"second": 0.25}, 4 / (4 + 4))])
def test_the_curriculum_gives_a_small_memory_more_than_its_share(tmp_path, weights, share):
    vocabulary, recipe = trainer(tiny.t5(), Recipe())[0].vocabulary, Recipe(tagged_share=0, weights=weights)
    dataset = write_dataset(tmp_path, EXAMPLES[:272], vocabulary, 16)
    assert dataset.memories() == [range(16), range(16, 272)]
    groups = Curriculum(dataset, Formatter(vocabulary, ""), recipe, "en").groups(1)
    seen = [lesson.reference for (batch,) in islice(groups, 100) for lesson in batch]
    small = [[token.id for token in vocabulary.sentence(example.reference)] for example in EXAMPLES[:16]]
    assert sum(reference in small for reference in seen) / len(seen) == pytest.approx(share, abs=0.03)


def test_made_up_tags_go_round_cognates_and_change_no_text():
    plain = Example(("Open the document now",), (), ("Ouvrez le document",))
    tagged = with_tags(plain, Random(0))
    assert tagged.reference[2] == tagged.source[2] == "document"
    assert [symbol.kind for symbol in symbols(tagged.reference)] == ["open", "close"]
    assert spell(tagged.source) == spell(plain.source)


def test_a_french_instruction_and_its_match_change_mood_together():
    mood = FrenchMood([("Fermez-la.",)])

    def changed(match, reference):
        example = mood.imperative(Example(("-",), (Match(("-",), (match,), 0.7),), (reference,)))
        return spell(example.matches[0].target), spell(example.reference)

    assert changed("Fermer la vanne", "Ne pas ouvrir la vanne") == (
        "Fermez la vanne",
        "N'ouvrez pas la vanne",
    )
    for reference in ("Fichier de la vanne", "Ouvrir et fermer la vanne"):
        assert changed("Fermer la vanne", reference) == ("Fermer la vanne", reference)


def test_calibration_recovers_the_odds_and_takes_back_only_losing_repairs():
    random, trials = Random(0), []
    good, bad = Result("close", "a b c d", "a b c d", "a b c x"), Result("close", "x y", "a b c d", "a b c x")
    for _ in range(2000):
        features = {"bias": 1.0, "surprise": random.uniform(0, 4)}
        fine = random.random() < probability({"bias": 5.0, "surprise": -2.0}, features)
        trials.append(Trial(good if fine else bad, features, [(features, fine)], True, Deletions(0, 0, 0, 0)))
    fitted = calibrate(trials, None)
    assert fitted.repair == fitted.edit == pytest.approx({"bias": 5.0, "surprise": -2.0}, abs=0.6)
    taken = [t.result.gain for t in trials if probability(fitted.repair, t.features) < fitted.threshold]
    assert taken
    assert sum(taken) <= 0.1 * len(trials)


def test_calibration_error_of_known_predictions():
    assert calibration_error([(0.75, True)] * 3 + [(0.75, False)]) == 0
    assert calibration_error([(0.95, False), (0.15, False)]) == pytest.approx(0.55)


def test_a_model_folder_holds_no_backbone_weights_and_loads_again(tmp_path):
    config = ModelConfig("en", "fr", str(tiny.t5()), "", rank=4)
    model = load_model(config, None, CPU)
    save_weights(model, tmp_path / ADAPTER)
    write_config(tmp_path, config)
    assert read_config(tmp_path) == config
    loaded = load_model(config, tmp_path, CPU).state_dict()
    assert not any(name.endswith(("table", "qkv.weight")) for name in loaded)
    torch.testing.assert_close(loaded, model.state_dict(), atol=1e-3, rtol=1e-3)
    with pytest.raises(ModelError, match="another backbone"):
        load_model(ModelConfig("en", "fr", str(tiny.marian()), "", rank=4), tmp_path, CPU)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"format": 99}, "upgrade Retouche"),
        ({"format": 1}, "source: Field required"),
        (
            {
                "format": 1,
                "source": "en",
                "target": "fr",
                "backbone": "b",
                "task": "",
                "tuning": {"fill_passes": 0},
            },
            "tuning.fill_passes",
        ),
        ([], "not a Retouche model"),
    ],
)
def test_a_config_that_cannot_be_read_says_why(tmp_path, content, message):
    (tmp_path / CONFIG).write_text(json.dumps(content))
    with pytest.raises(ModelError, match=message):
        read_config(tmp_path)
