"""Beam search over a Hugging Face model, in CTranslate2 or in transformers."""

import re
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch

from backend.errors import UserError
from backend.evaluation.shift.pretrained import Pretrained, Translate
from backend.models.loading import configured_device
from tm_store.errors import BadLanguageError
from tm_store.text.languages import Pair, base_language

#: From rows of source ids, and the longest output allowed, to rows of target ids.
_Search = Callable[[list[list[int]], int], list[list[int]]]

_LANGUAGE_TOKEN = re.compile(r"[a-z]{2,3}_[A-Z][A-Za-z]{1,3}")  # mBART's `de_DE`, NLLB's `deu_Latn`


def load_translator(
    model: Pretrained, converted: Path | None, pair: Pair, prefix: str, beam: int, end_token: bool
) -> Translate:
    """Loads the model, in CTranslate2 if it has been `converted`."""
    with model.loading():
        from transformers import AutoTokenizer

        tokenizer: Any = AutoTokenizer.from_pretrained(model.name, revision=model.revision)
        first = _set_languages(model, tokenizer, pair)
        if not prefix and (targets := getattr(tokenizer, "supported_language_codes", None)):
            prefix = f"{_code(model, targets, pair.target)} "  # Marian's `>>deu<<`
        if converted:
            search = _ctranslate2(converted, tokenizer, first, beam)
        else:
            search = _transformers(model, tokenizer, first, beam)
    limit = model.config.get("max_position_embeddings") or 1024

    def translate(sources: Sequence[str]) -> list[str]:
        texts = [prefix + source for source in sources]
        rows = tokenizer(texts, truncation=True, max_length=limit)["input_ids"]
        for source, row in zip(sources, rows, strict=True):
            if len(row) == limit:
                print(f"retouche: Only {limit} tokens of {source[:40]!r}... are translated.", file=sys.stderr)
        if not end_token:
            rows = [row[:-1] if row[-1] == tokenizer.eos_token_id else row for row in rows]
        found = search(rows, min(limit - 1, 2 * max(map(len, rows)) + 30))
        targets = tokenizer.batch_decode(
            [[token for token in row if token != first] for row in found], skip_special_tokens=True
        )
        return [" ".join(target.split()) for target in targets]

    return translate


def _set_languages(model: Pretrained, tokenizer: Any, pair: Pair) -> int | None:
    """Tells a multilingual tokenizer the source language, and returns the token that starts the target."""
    if not hasattr(tokenizer, "set_src_lang_special_tokens"):
        return None
    ids = getattr(tokenizer, "lang_code_to_id", None) or {
        token: at for token, at in tokenizer.get_added_vocab().items() if _LANGUAGE_TOKEN.fullmatch(token)
    }
    tokenizer.src_lang = _code(model, ids, pair.source)
    return int(ids[_code(model, ids, pair.target)])


def _code(model: Pretrained, codes: Iterable[str], language: str) -> str:
    for code in codes:
        with suppress(BadLanguageError):
            if base_language(code.strip("<>")) == base_language(language):
                return code
    raise UserError("bad_system", f"{model.name} does not know the language {language}.")


def _ctranslate2(folder: Path, tokenizer: Any, first: int | None, beam: int) -> _Search:
    import ctranslate2

    device = configured_device()
    translator = ctranslate2.Translator(
        str(folder),
        device="cuda" if device.type == "cuda" else "cpu",
        device_index=device.index or 0,
        intra_threads=torch.get_num_threads(),
    )

    def search(rows: list[list[int]], longest: int) -> list[list[int]]:
        results = translator.translate_batch(
            [tokenizer.convert_ids_to_tokens(row) for row in rows],
            target_prefix=None if first is None else [tokenizer.convert_ids_to_tokens([first])] * len(rows),
            beam_size=beam,
            max_decoding_length=longest,
        )
        return [tokenizer.convert_tokens_to_ids(result.hypotheses[0]) for result in results]

    return search


def _transformers(model: Pretrained, tokenizer: Any, first: int | None, beam: int) -> _Search:
    from transformers import AutoModelForSeq2SeqLM

    device = configured_device()
    network = AutoModelForSeq2SeqLM.from_pretrained(model.name, revision=model.revision).to(device)
    # The first mBART starts its decoder with the language; later models write it as their first token.
    starts = first in (None, network.generation_config.decoder_start_token_id)
    forced = {} if starts else {"forced_bos_token_id": first}

    def search(rows: list[list[int]], longest: int) -> list[list[int]]:
        batch = tokenizer.pad({"input_ids": rows}, return_tensors="pt").to(device)
        found = network.generate(**batch, num_beams=beam, do_sample=False, max_new_tokens=longest, **forced)
        return list(found.tolist())

    return search
