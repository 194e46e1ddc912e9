"""A shortlist: the pieces that a model may write in its target language, besides those of the text in hand.

A backbone for several languages spends much of each pass on scoring the pieces of the others.
"""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from nat_core.errors import ModelError
from nat_core.files import write_whole
from nat_core.model.vocabulary import Vocabulary

SHORTLIST = "shortlist.safetensors"
#: For each id of a vocabulary, whether it is listed. The end and the added tokens always are.
Shortlist = NDArray[np.bool_]


def read_shortlist(folder: Path | None, vocabulary: Vocabulary) -> Shortlist:
    """A model whose folder has none may write any piece."""
    listed = np.ones(len(vocabulary), np.bool_)
    if folder and (path := folder / SHORTLIST).is_file():
        listed[: vocabulary.pretrained] = False
        try:
            listed[[*load_file(path)["pieces"].tolist(), vocabulary.end]] = True
        except (OSError, LookupError, SafetensorError) as error:
            raise ModelError("bad_model", f"Cannot read {path}: {error}.") from error
    return listed


def write_shortlist(folder: Path, pieces: Iterable[int]) -> None:
    write_whole(folder / SHORTLIST, save({"pieces": np.array(sorted(pieces), np.int32)}))
