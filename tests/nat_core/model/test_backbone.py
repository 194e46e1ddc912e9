import json
import shutil

import pytest
import torch
from safetensors.torch import load_file
from transformers import AutoModelForSeq2SeqLM

from backend.models.catalogue import T5_SMALL
from nat_core.devices import choose_device
from nat_core.errors import ModelError
from nat_core.model.backbone.layers import Past
from nat_core.model.backbone.loading import load_backbone
from nat_core.model.encoding import Encoding, Mark
from nat_core.model.levt import TmLevT
from tests import tiny

BACKBONES = {"t5-small": lambda: T5_SMALL, "tiny t5": tiny.t5, "tiny marian": tiny.marian}
# One source is longer than T5's furthest position bucket.
SOURCES = [[5, 9, 14, 21, 1], [7 + i % 50 for i in range(140)] + [1]]
TARGETS = [[11 + i % 40 for i in range(40)], [12, 6]]


def encode(model):
    return model.encode([Encoding(ids, [Mark.NEW] * len(ids)) for ids in SOURCES])


def adapted(folder):
    torch.manual_seed(0)
    model = TmLevT(load_backbone(str(folder)), rank=4)
    with torch.no_grad():
        for parameter in model.parameters():
            parameter += 0.05 * torch.randn_like(parameter)
    return model


@pytest.mark.parametrize("name", BACKBONES)
@torch.no_grad()
def test_an_untrained_model_gives_the_logits_of_transformers(name):
    backbone = str(BACKBONES[name]())
    model, theirs = (
        TmLevT(load_backbone(backbone), rank=4),
        AutoModelForSeq2SeqLM.from_pretrained(backbone).eval(),
    )
    runs = [[model.vocabulary.start, *ids] for ids in TARGETS]
    states, rows = model.decode_causal(runs, encode(model))
    ours = model.embeddings.logits(states)[:, : model.vocabulary.pretrained].split(rows.lengths)
    for source, run, logits in zip(SOURCES, runs, ours, strict=True):
        expected = theirs(input_ids=torch.tensor([source]), decoder_input_ids=torch.tensor([run])).logits[0]
        torch.testing.assert_close(logits, expected, atol=2e-3, rtol=1e-4)


@pytest.mark.parametrize("folder", [tiny.t5, tiny.marian])
@torch.no_grad()
def test_cached_decoding_with_a_rejected_run_equals_one_pass(folder):
    model = adapted(folder())
    encoded, pasts = encode(model), [Past(), Past()]
    whole, _ = model.decode_causal([[0, 5, 6, 7, 8], [0, 9, 10]], encoded)
    model.decode_causal([[0, 5, 6, 44, 45], [0]], encoded, pasts, [0, 0])
    rest, _ = model.decode_causal([[7, 8], [9, 10]], encoded, pasts, [3, 1])
    torch.testing.assert_close(rest, whole[[3, 4, 6, 7]], atol=1e-4, rtol=1e-4)


@torch.no_grad()
def test_a_bidirectional_pass_sees_later_tokens_but_not_other_rows():
    model = adapted(tiny.t5())
    encoded = encode(model)
    alone, _ = model.decode_bidirectional([[5, 6]], encoded.select([0]))
    batched, _ = model.decode_bidirectional([[5, 6], [7, 8, 9, 10, 11]], encoded)
    other_ending, _ = model.decode_bidirectional([[5, 30]], encoded.select([0]))
    torch.testing.assert_close(batched[:4], alone, atol=1e-4, rtol=1e-4)
    assert not torch.allclose(alone[1], other_ending[1], atol=1e-4)


@torch.no_grad()
def test_merging_the_adapter_changes_nothing():
    model = adapted(tiny.marian())
    before, _ = model.decode_bidirectional(TARGETS, encode(model))
    model.merge()
    torch.testing.assert_close(
        model.decode_bidirectional(TARGETS, encode(model))[0], before, atol=1e-4, rtol=1e-4
    )


def test_marian_weights_load_from_the_older_pickle_file(tmp_path):
    folder = shutil.copytree(tiny.marian(), tmp_path / "old")
    torch.save(load_file(tiny.marian() / "model.safetensors"), folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()
    old, new = (load_backbone(str(path)).weights for path in (folder, tiny.marian()))
    assert all(torch.equal(old[name], new[name]) for name in new)


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("model.safetensors", None, "has no model.safetensors or pytorch_model.bin"),
        ("model.safetensors", b"truncated", "cannot be read"),
        ("spiece.model", b"not a model", "cannot be read"),
        ("config.json", b"{", "cannot be read"),
        ("config.json", json.dumps({"model_type": "bert"}).encode(), "is a 'bert' model"),
        ("config.json", json.dumps({"model_type": "t5"}).encode(), "lacks 'd_model'"),
    ],
)
def test_a_damaged_backbone_folder_is_named(tmp_path, file, content, message):
    folder = shutil.copytree(tiny.t5(), tmp_path / "damaged")
    (folder / file).unlink()
    if content:
        (folder / file).write_bytes(content)
    with pytest.raises(ModelError, match=message):
        load_backbone(str(folder))


def test_a_missing_folder_is_not_looked_for_on_the_hub(tmp_path):
    with pytest.raises(ModelError, match="does not exist"):
        load_backbone(str(tmp_path / "absent"))


def test_an_unknown_device_is_refused():
    with pytest.raises(ModelError, match="'abacus' cannot be used"):
        choose_device("abacus")
