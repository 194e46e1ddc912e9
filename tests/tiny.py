"""Tiny backbones with seeded random weights, written by transformers in the layout of the hub."""

import io
import json
import tempfile
from dataclasses import replace
from functools import cache
from itertools import product
from pathlib import Path

import sentencepiece
import torch

from nat_core.loading import load_model
from nat_core.model.config import ADAPTER, ModelConfig, Tuning, write_config
from nat_core.model.weights import save_weights

_VERBS = {
    "Open": "Ouvrez",
    "Close": "Fermez",
    "Check": "Vérifiez",
    "Clean": "Nettoyez",
    "Replace": "Remplacez",
}
_NOUNS = {"valve": "vanne", "pump": "pompe", "door": "porte", "cover": "coiffe", "belt": "courroie"}
_KINDS = {"red": "rouge", "blue": "bleue", "main": "principale", "left": "gauche"}
_WHEN = {"now": "maintenant", "often": "souvent", "slowly": "lentement", "today": "aujourd’hui"}
UNITS = [
    (f"{verb} the {kind} {noun} {when}.", f"{_VERBS[verb]} la {_NOUNS[noun]} {_KINDS[kind]} {_WHEN[when]}.")
    for verb, noun, kind, when in product(_VERBS, _NOUNS, _KINDS, _WHEN)
]
_SIGNS = "0123456789 % 1 s d [ ] ( ) * , : ; ! ? « » ' - / > translate English to French:"
_scratch = tempfile.TemporaryDirectory()


def _pieces(lines):
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter([*lines, *[_SIGNS] * 20]),
        model_writer=model,
        vocab_size=140,
        hard_vocab_limit=False,
        character_coverage=1.0,
        pad_id=0,
        eos_id=1,
        unk_id=2,
        bos_id=-1,
        num_threads=1,
        minloglevel=2,
    )
    return model.getvalue()


@cache
def t5():
    from transformers import T5Config, T5ForConditionalGeneration

    folder = Path(_scratch.name) / "t5"
    torch.manual_seed(1)
    config = T5Config(
        vocab_size=150, d_model=32, d_kv=8, d_ff=64, num_layers=2, num_heads=4, decoder_start_token_id=0
    )
    T5ForConditionalGeneration(config).save_pretrained(folder)
    (folder / "spiece.model").write_bytes(_pieces(text for unit in UNITS for text in unit))
    return folder


@cache
def marian():
    from transformers import MarianConfig, MarianMTModel

    folder = Path(_scratch.name) / "marian"
    folder.mkdir()
    pieces = {"</s>": None, "<unk>": None}
    for side, lines in zip(("source", "target"), zip(*UNITS, strict=True), strict=True):
        (folder / f"{side}.spm").write_bytes(model := _pieces(lines))
        processor = sentencepiece.SentencePieceProcessor(model_proto=model)
        pieces |= dict.fromkeys(processor.id_to_piece(i) for i in range(3, len(processor)))
    ids = {piece: i for i, piece in enumerate([*pieces, "<pad>"])}
    (folder / "vocab.json").write_text(json.dumps(ids), encoding="utf-8")
    sizes = {"layers": 2, "attention_heads": 4, "ffn_dim": 64}
    config = MarianConfig(
        vocab_size=len(ids),
        d_model=32,
        **{f"{stack}_{name}": size for stack in ("encoder", "decoder") for name, size in sizes.items()},
        activation_function="swish",
        scale_embedding=True,
        init_std=0.2,
        pad_token_id=ids["<pad>"],
        decoder_start_token_id=ids["<pad>"],
        eos_token_id=0,
        forced_eos_token_id=0,
    )
    torch.manual_seed(2)
    model = MarianMTModel(config)
    with torch.no_grad():
        # Biases start at zero, where a reader that ignored them would pass.
        for name, value in [*model.named_parameters(), ("final_logits_bias", model.final_logits_bias)]:
            if name.endswith("bias"):
                value.normal_(std=0.2)
    model.save_pretrained(folder)
    return folder


@cache
def erratic_model(safeguards=True):
    """A model folder whose heads and words are noise: whatever it gets right holds by construction.

    Without `safeguards`, the rules and the memory leave its noise as it is.
    """
    folder = Path(_scratch.name) / ("erratic" if safeguards else "reckless")
    config = ModelConfig("en", "fr", str(t5()), "", rank=4, tuning=Tuning(fill_passes=2, max_rounds=3))
    config = replace(config, system=replace(config.system, safeguards=safeguards))
    torch.manual_seed(3)
    model = load_model(config, None, torch.device("cpu"))
    with torch.no_grad():
        for parameter in model.parameters():
            parameter += 0.3 * torch.randn_like(parameter)
        model.gap_head.output.weight *= 0.3
        model.gap_head.output.bias.copy_(-2.0 * torch.arange(len(model.gap_head.output.bias)))
        model.embeddings.shift[: model.vocabulary.first_character - model.vocabulary.pretrained] *= 3
    save_weights(model, folder / ADAPTER)
    write_config(folder, config)
    return folder
