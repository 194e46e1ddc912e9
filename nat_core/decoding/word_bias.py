"""Takes out of the softmax whatever one example could never rightly use."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from nat_core.example import Text
from nat_core.model import CHARACTER_LOGIT
from nat_core.vocabulary import Vocabulary

NEVER = -1e4
# With these the model could spell out a placeholder that the source does not have.
_CODE_SIGNS = "%{}<"


class WordBias:
    def __init__(self, vocabulary: Vocabulary, device: torch.device, untrained: bool) -> None:
        self._vocabulary, self._device, self._untrained = vocabulary, device, untrained
        self._base = np.full(len(vocabulary), NEVER, np.float32)
        self._base[[*vocabulary.pieces, vocabulary.end]] = 0.0
        self._with_sign = {
            sign: [i for i, piece in vocabulary.pieces.items() if sign in piece] for sign in _CODE_SIGNS
        }

    def __call__(self, source: Text, *targets: Text) -> Tensor:
        return self.rows([(source, *targets)])[0]

    def rows(self, examples: Sequence[Sequence[Text]]) -> Tensor:
        """Each example is its source, then the targets of its matches. [examples, vocabulary]"""
        return torch.from_numpy(np.stack([self._row(*texts) for texts in examples])).to(self._device)

    def _row(self, source: Text, *targets: Text) -> NDArray[np.float32]:
        vocabulary, bias = self._vocabulary, self._base.copy()
        tokens = vocabulary.sentence(source, "source")
        copied = {token.id for token in tokens if token.id >= vocabulary.first_character}
        tokens += [token for target in targets for token in vocabulary.sentence(target)]
        plain = "".join(token.text for token in tokens if not token.symbol)
        for sign in _CODE_SIGNS:
            if sign not in plain:
                bias[self._with_sign[sign]] = NEVER
        symbols = {i for token in tokens if token.symbol for i in vocabulary.symbol_ids(token.symbol)}
        bias[[*symbols]] = 0.0
        if self._untrained:
            # Only training teaches an added character its place; without, it is as likely as its stand-in.
            bias[[*copied]] = -CHARACTER_LOGIT + 1.0
        # A symbol's stand-in would split the vote with it.
        rivals = {vocabulary.stand_in(i) for i in symbols} - {
            vocabulary.space,
            *(token.id for token in tokens),
        }
        bias[[*rivals]] = NEVER
        return bias
