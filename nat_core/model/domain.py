"""Whether a source is like the text that an adapter was trained on.

An adapter translates such text far better than its backbone, and other text worse: it has forgotten some.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from nat_core.errors import ModelError
from nat_core.files import write_whole
from nat_core.model.vocabulary import Vocabulary

DOMAIN = "domain.safetensors"
_GENERAL_SHARE = 0.1  # of the domain's text, taken to be general, so that one unseen word settles nothing


class Domain:
    """`odds` has, for each pretrained piece, the log of how much likelier it is here than in general text."""

    def __init__(self, odds: NDArray[np.float16], vocabulary: Vocabulary) -> None:
        self._odds, self._vocabulary = odds, vocabulary

    @classmethod
    def of(cls, sources: Iterable[str], general: Sequence[float], vocabulary: Vocabulary) -> "Domain":
        """`general` has each piece's log-probability in the backbone's own SentencePiece model."""
        counts = np.bincount([i for text in sources for i in _pieces(text, vocabulary)], None, len(general))
        usual = np.exp(general)
        usual /= usual[[i for i in range(len(usual)) if _is_lettered(i, vocabulary)]].sum()
        ratios = _GENERAL_SHARE + (1 - _GENERAL_SHARE) * counts / counts.sum() / usual
        return cls(np.log(ratios).astype(np.float16), vocabulary)

    @classmethod
    def read(cls, folder: Path, vocabulary: Vocabulary) -> "Domain | None":
        if not (path := folder / DOMAIN).is_file():
            return None
        try:
            return cls(load_file(path)["odds"], vocabulary)
        except (OSError, KeyError, SafetensorError) as error:
            raise ModelError("bad_model", f"Cannot read {path}: {error}.") from error

    def write(self, folder: Path) -> None:
        write_whole(folder / DOMAIN, save({"odds": self._odds}))

    def holds(self, source: str) -> bool:
        pieces = [i for i in _pieces(source, self._vocabulary) if i < len(self._odds)]
        return bool(self._odds[pieces].sum(dtype=np.float32) >= 0)


def _pieces(text: str, vocabulary: Vocabulary) -> list[int]:
    return [
        token.id for token in vocabulary.sentence((text,), "source") if _is_lettered(token.id, vocabulary)
    ]


def _is_lettered(token_id: int, vocabulary: Vocabulary) -> bool:
    return token_id < vocabulary.pretrained and vocabulary.pieces.get(token_id, "").strip().isalpha()
