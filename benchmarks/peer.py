"""The engine that a repair is timed against: CTranslate2 on the bare backbone, in int8, greedy."""

from collections.abc import Sequence
from pathlib import Path

import ctranslate2
from huggingface_hub import hf_hub_download
from sentencepiece import SentencePieceProcessor

from backend.models.catalogue import T5_SMALL, T5_TASKS
from tm_store.text.languages import Pair


class Peer:
    def __init__(self, pair: Pair, folder: Path, device: str, threads: int) -> None:
        self._task, self._threads = T5_TASKS[pair], threads
        self._pieces = SentencePieceProcessor(hf_hub_download(T5_SMALL, "spiece.model"))
        converter = ctranslate2.converters.TransformersConverter(T5_SMALL)
        self._model, self._device = converter.convert(str(folder), quantization="int8"), device
        self._translator = self._load(1)

    def translate(self, sources: Sequence[str], batch: int = 0) -> list[str]:
        tokens = [[*self._pieces.encode(f"{self._task} {text}", out_type=str), "</s>"] for text in sources]
        # A runaway ends where it would in Retouche, and not at the library's 256 tokens.
        longest = min(256, 3 * max(map(len, tokens)))
        results = self._translator.translate_batch(
            tokens, beam_size=1, max_batch_size=batch, max_decoding_length=longest
        )
        return [self._pieces.decode(result.hypotheses[0]) for result in results]

    def share_threads(self, workers: int) -> None:
        """Among batches that run side by side, which may suit a long job better than one at a time."""
        self._translator = self._load(workers)

    def _load(self, workers: int) -> ctranslate2.Translator:
        threads = {"inter_threads": workers, "intra_threads": max(1, self._threads // workers)}
        return ctranslate2.Translator(self._model, self._device, compute_type="int8", **threads)
