from dataclasses import replace
from random import Random

import pytest
import torch

from nat_core.decoding.job import Job
from nat_core.decoding.runtime import Runtime, Scores
from nat_core.decoding.vote import Vote
from nat_core.evaluation.trials import run_trials
from nat_core.model.example import Example, Match
from nat_core.training.vote import Hesitation, fit_vote, hesitations


def example(source, *matches, reference=""):
    return Example((source,), tuple(Match((old,), (new,), 0.7) for old, new in matches), (reference,))


FIRST = ("Delete the selected file", "Supprimer le fichier sélectionné")


def with_word(word):
    verbs = {"Open": "Ouvrir", "Copy": "Copier", "Rename": "Renommer"}
    others = [(f"{en} the selected directory", f"{fr} le {word} sélectionné") for en, fr in verbs.items()]
    return example(
        "Delete the selected directory", FIRST, *others, reference=f"Supprimer le {word} sélectionné"
    )


def repair(runtime, example):
    return run_trials(runtime, [Job(example, runtime.vocabulary)], "sequential")[0].result.hypothesis


def test_the_other_matches_choose_the_memorys_word(shipped):
    examples = [with_word("dossier"), with_word("répertoire")]
    loud = replace(shipped.config, tuning=replace(shipped.config.tuning, vote={"other_covering_alone": 8.0}))
    assert [repair(Runtime(shipped.engine, loud), one) for one in examples] == [
        one.reference[0] for one in examples
    ]
    config = replace(shipped.config, tuning=replace(shipped.config.tuning, vote={}))
    assert len({repair(Runtime(shipped.engine, config), one) for one in examples}) == 1


def test_a_token_has_a_run_only_where_it_follows_what_was_written(vocabulary):
    vote = Vote(Job(with_word("dossier"), vocabulary))
    *written, wanted = (token.id for token in vocabulary.sentence(("Supprimer le dossier",)))
    features = vote.features([vocabulary.start, *written], wanted, -1.0)
    assert (features["other_run"], features["other_covering_alone"], features["share"]) == (0.25, 1.0, 0.75)
    assert "first" not in features
    assert vote.features([vocabulary.start], wanted, -1.0)["other_run"] == 0


def test_only_tokens_within_reach_are_candidates():
    scores = Scores(torch.tensor([[0.2, 0.7, 0.0001, 0.0999], [0.9999, 0.0001, 0.0, 0.0]]).log())
    assert (scores.near(0, 5.0, 6), scores.near(0, 5.0, 2), scores.near(1, 5.0, 6)) == (
        [1, 0, 3],
        [1, 0],
        [0],
    )


def test_fitting_finds_the_weight_that_made_the_choices():
    random = Random(1)
    seen = []
    for _ in range(3000):
        candidates = [
            {"own": -random.random(), "share": random.random()} for _ in range(random.randint(2, 4))
        ]
        odds = [torch.e ** (features["own"] + 2 * features["share"]) for features in candidates]
        seen.append(Hesitation(candidates, random.choices(range(len(odds)), odds)[0]))
    assert fit_vote(seen) == pytest.approx({"own": 0.0, "share": 2.0}, abs=0.25)


def test_hesitations_follow_the_reference(shipped):
    seen = [*hesitations(shipped, [with_word("répertoire"), example("No match", reference="Rien")])]
    assert any(one.candidates[one.right].get("other_covering_alone") for one in seen)
    assert all(len(one.candidates) > 1 for one in seen)
