import shutil

import numpy as np
import pytest

from nat_core.decoding.job import Job
from nat_core.decoding.loop import decode
from nat_core.errors import ModelError
from nat_core.loading import load_runtime
from nat_core.model.config import SHIPPED, read_config
from nat_core.model.example import Example, Match
from nat_core.model.shortlist import SHORTLIST, read_shortlist, write_shortlist
from tests import tiny


def test_the_shipped_list_has_french_and_leaves_out_german_and_romanian(vocabulary):
    listed = read_shortlist(SHIPPED / "en-fr", vocabulary)

    def is_listed(text):
        return all(listed[token.id] for token in vocabulary.sentence((text,)))

    assert is_listed("Pourtant, la victoire des villages tient à leur bail.")
    assert not any(map(is_listed, ("Gesellschaft", "trebuie")))
    assert listed.mean() < 0.5


def test_a_word_of_the_source_or_of_the_match_is_written_though_it_is_not_listed(shipped):
    match = Match(("Close the Gesellschaft file",), ("Fermer le fichier Gesellschaft",), 0.7)
    job = Job(Example(("Close the Gesellschaft Wirtschaft file",), (match,)), shipped.vocabulary)
    list(decode(shipped, [job], "sequential"))
    assert {"Gesellschaft", "Wirtschaft"} <= {*job.text.split()}


def test_int8_scores_the_same_pieces_as_torch_whatever_the_batch(tmp_path):
    shutil.copytree(tiny.erratic_model(), folder := tmp_path / "model")
    config, examples = read_config(folder), [Example((source,)) for source, _ in tiny.UNITS[::150]]

    def scores(batch, tuned=True):
        return np.asarray(
            load_runtime(config, folder, "cpu", tuned).encode(batch).force_decode(0, [[5, 6]])[0]
        )

    without_list = scores(examples[:1]) > -100
    write_shortlist(folder, range(0, load_runtime(config, folder, "cpu").vocabulary.pretrained, 3))
    alone, plain = scores(examples[:1]), scores(examples[:1], tuned=False)
    possible = plain > -100
    assert possible.sum() < without_list.sum()
    assert ((alone > -100) == possible).all()
    assert alone[possible] == pytest.approx(plain[possible], abs=0.25)
    assert scores(examples)[possible] == pytest.approx(alone[possible], abs=0.1)


def test_a_damaged_list_is_named(tmp_path, vocabulary):
    write_shortlist(tmp_path, [len(vocabulary)])
    with pytest.raises(ModelError, match=SHORTLIST):
        read_shortlist(tmp_path, vocabulary)
    (tmp_path / SHORTLIST).write_bytes(b"cut")
    with pytest.raises(ModelError, match=SHORTLIST):
        read_shortlist(tmp_path, vocabulary)
