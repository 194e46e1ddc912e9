"""What Retouche's own recipe adds to the paper's: folded updates, early gaps, terms and twins."""

import re
from random import Random

import pytest
import torch

from nat_core.loading import load_model
from nat_core.model.config import read_config
from nat_core.model.encoding import Formatter
from nat_core.model.example import Example, Match, spell
from nat_core.training.augmentation import Lexicon
from nat_core.training.losses import Lesson, Objective
from nat_core.training.recipe import Recipe
from nat_core.training.sampler import lesson
from tests import tiny
from tests.nat_core.training.test_trainer import CPU, EXAMPLES, trainer


def gradients(model, dtype=None):
    lessons = [lesson(example, Formatter(model.vocabulary, "")) for example in EXAMPLES[::50]]

    def loss():
        # The final deletion reads the model's own guesses, which rounding may change.
        recipe = Recipe(final_deletion_share=0)
        return sum(Objective(model, recipe, lessons, None, Random(0)).losses(False).values())

    model.zero_grad()
    if dtype:
        with model.folded(dtype):
            total = loss()
    else:
        total = loss()
    total.backward()
    return {name: parameter.grad.clone() for name, parameter in model.named_parameters()}


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.int8])
@pytest.mark.parametrize("backbone", [tiny.t5, tiny.marian])
def test_folding_changes_no_gradient_and_fewer_bits_change_them_little(backbone, dtype):
    model, _ = trainer(backbone(), Recipe())
    with torch.no_grad():
        for parameter in model.parameters():
            parameter += 0.05 * torch.randn_like(parameter)  # At zero, `up` would hide `down`'s gradient.
    plain = gradients(model)
    assert all(gradient.any() for name, gradient in plain.items() if name.endswith((".up", ".down")))
    torch.testing.assert_close(gradients(model, torch.float32), plain, atol=1e-4, rtol=1e-3)
    exact, rounded = (
        torch.cat([gradient.flatten() for gradient in named.values()])
        for named in (plain, gradients(model, dtype))
    )
    assert torch.cosine_similarity(exact, rounded, dim=0) > 0.98
    assert not torch.equal(exact, rounded)
    torch.testing.assert_close(gradients(model), plain)  # Nothing stays folded.


def test_early_gaps_are_taught_before_the_tokens_that_stay(monkeypatch):
    model = load_model(read_config(tiny.erratic_model()), tiny.erratic_model(), CPU)
    taught = []
    monkeypatch.setattr(Objective, "_gap_loss", lambda self, states, sizes: taught.append(sizes) or 0.0)
    encoding = Formatter(model.vocabulary, "").encoding(("Open",), None)
    lessons = [Lesson(encoding, [10, 99, 13], [10, 11, 12, 13, 14])]
    Objective(model, Recipe(finished_share=0), lessons, None, Random(0)).losses(False)
    # The start token, then 10, the 99 that goes, 13 and the end; and then the same without the 99.
    assert taught == [[-1, 0, -1, 2, 1], [-1, 0, 2, 1]]


@pytest.fixture(scope="module")
def lexicon():
    return Lexicon(EXAMPLES)


def test_the_lexicon_pairs_words_with_their_translations(lexicon):
    expected = {"valve": "vanne", "open": "ouvrez", "red": "rouge", "often": "souvent"}
    assert expected.items() <= lexicon.translations.items()


def test_a_term_is_a_word_of_the_reference_that_the_match_lacks(lexicon):
    match = Match(("Open the red pump now.",), ("Ouvrez la pompe rouge maintenant.",), 0.8)
    example = Example(("Open the red valve now.",), (match,), ("Ouvrez la vanne rouge maintenant.",))
    assert lexicon.with_term(example, Random(0)) == Example(
        ("Open the red vanne now.",), (match,), example.reference
    )
    settled = Example(match.source, (match,), match.target)
    assert lexicon.with_term(settled, Random(0)) == settled


def test_a_twin_differs_in_one_word_and_its_translation(lexicon):
    example, changed = EXAMPLES[0], 0
    words = re.compile(r"\w+").findall
    for seed in range(20):
        twinned = lexicon.with_twin(example, Random(seed))
        assert (twinned.source, twinned.reference) == (example.source, example.reference)
        (twin,) = twinned.matches
        source, target = (
            {*words(spell(new).lower())} - {*words(spell(old).lower())}
            for new, old in ((twin.source, example.source), (twin.target, example.reference))
        )
        assert len(source) <= 1
        if source == {"today"} or not source:
            continue  # Its translation reads as two words.
        assert {lexicon.translations[word] for word in source} == target
        changed += len(source)
    assert changed >= 10
