"""TM-LevT: one decoder with a delete head, a placeholder head and the backbone's own word head."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext

import torch
from torch import Tensor, nn
from torch.nn import functional

from nat_core.model.backbone.architecture import Checkpoint
from nat_core.model.backbone.layers import Block, Norm, Past, Projection, Rows, pack_ids
from nat_core.model.backbone.transformer import Decoder, Encoded, Encoder, Stack
from nat_core.model.config import FULL_RANK
from nat_core.model.encoding import Encoding, Mark
from nat_core.model.example import SLOTS
from nat_core.model.vocabulary import CHARACTER_LOGIT, Vocabulary

GAP_CLASSES = 48  # a pass opens 0 to 47 slots in one gap
_BIAS_RATE = 10.0


class Head(nn.Module):
    """Reads each pair of neighbouring states. [tokens, width] -> [tokens, classes]; row t sees t-1 and t."""

    def __init__(self, width: int, classes: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(2 * width)
        self.hidden = nn.Linear(2 * width, 256)
        self.output = nn.Linear(256, classes)

    def forward(self, states: Tensor) -> Tensor:
        pairs = torch.cat([states.roll(1, dims=0), states], dim=1)
        logits: Tensor = self.output(functional.gelu(self.hidden(self.norm(pairs))))
        return logits.float()


class Embeddings(nn.Module):
    """The frozen table and the added rows, tied to the output. Updates are in units of the table's spread."""

    table: Tensor
    table_bias: Tensor
    origins: Tensor
    origin_bias: Tensor
    families: Tensor

    def __init__(self, checkpoint: Checkpoint, vocabulary: Vocabulary) -> None:
        super().__init__()
        table = checkpoint.weights["embedding"]
        bias = checkpoint.weights.get("logit_bias", torch.zeros(len(table)))
        added = range(vocabulary.pretrained, len(vocabulary))
        origins = [torch.tensor([*blend.values()]) @ table[[*blend]] for blend in vocabulary.blends]
        origin_bias = bias[[vocabulary.stand_in(token_id) for token_id in added]]
        origin_bias[vocabulary.first_character - vocabulary.pretrained :] += CHARACTER_LOGIT
        # Slots of one kind share an update, so the rarely used ones learn from the common ones.
        kinds = [vocabulary.symbol_keys.get(token_id, (None,))[0] for token_id in added]
        families = torch.tensor([[float(kind == family) for family in SLOTS] for kind in kinds])
        buffers = {"table": table, "table_bias": bias, "origins": torch.stack(origins)}
        for name, value in (buffers | {"origin_bias": origin_bias, "families": families}).items():
            self.register_buffer(name, value, persistent=False)
        self.spread = float(table.std())
        self.logit_scale = checkpoint.architecture.logit_scale
        self.shift = nn.Parameter(torch.zeros(len(added), table.shape[1]))
        self.family_shift = nn.Parameter(torch.zeros(len(SLOTS), table.shape[1]))
        self.bias = nn.Parameter(torch.zeros(len(added)))

    def added(self) -> Tensor:
        return self.origins + self.spread * (self.shift + self.families @ self.family_shift)

    def forward(self, ids: Tensor) -> Tensor:
        beyond = ids - len(self.table)
        pretrained = functional.embedding(ids.clamp(max=len(self.table) - 1), self.table)
        return torch.where(
            beyond[:, None] < 0, pretrained, functional.embedding(beyond.clamp(min=0), self.added())
        )

    def logits(self, states: Tensor, shortlist: Tensor | None = None) -> Tensor:
        """Over the pretrained pieces, or those in `shortlist`, and then over all the added tokens."""
        table, bias = self.table, self.table_bias
        if shortlist is not None:
            table, bias = table[shortlist], bias[shortlist]
        states = states * self.logit_scale
        added = functional.linear(states, self.added(), self.origin_bias + _BIAS_RATE * self.bias)
        return torch.cat([functional.linear(states, table, bias), added], dim=1).float()


# A norm's weight is not here, as its gain is trained in any case.
_BACKBONE: dict[type[nn.Module], tuple[str, ...]] = {
    Projection: ("weight", "bias"),
    Norm: ("bias",),
    Stack: ("distances",),
    Embeddings: ("table", "origins"),
}


class TmLevT(nn.Module):
    """Its parameters are the adapter, and its buffers the backbone. Untrained, it is the backbone.

    At `FULL_RANK` there is no LoRA, and the backbone's weights are parameters too.
    """

    def __init__(self, checkpoint: Checkpoint, rank: int) -> None:
        super().__init__()
        width = checkpoint.architecture.width
        self.vocabulary = Vocabulary(checkpoint.subwords)
        self.embeddings = Embeddings(checkpoint, self.vocabulary)
        self.encoder = Encoder(checkpoint, rank)
        self.decoder = Decoder(checkpoint, rank)
        self.input_marks = nn.Parameter(torch.zeros(len(Mark), width))
        self.output_marks = nn.Parameter(torch.zeros(len(Mark), width))
        self.looks_ahead = nn.Parameter(torch.zeros(width))  # tells the decoder which mask it is under
        self.delete_head = Head(width, 1)
        self.gap_head = Head(width, GAP_CLASSES)
        self._output_spread = float(checkpoint.weights.get("encoder.norm.weight", torch.ones(1)).abs().mean())
        self.thawed = [*self._thaw()] if rank == FULL_RANK else []

    def _thaw(self) -> Iterator[nn.Parameter]:
        for kind, names in _BACKBONE.items():
            for module in [module for module in self.modules() if isinstance(module, kind)]:
                for name in names:
                    if (weight := getattr(module, name)) is not None:
                        setattr(module, name, parameter := nn.Parameter(weight))
                        yield parameter

    @property
    def device(self) -> torch.device:
        return self.looks_ahead.device

    def encode(self, encodings: Sequence[Encoding]) -> Encoded:
        ids, rows = pack_ids([encoding.ids for encoding in encodings], self.device)
        marks = torch.tensor([mark for encoding in encodings for mark in encoding.marks], device=self.device)
        embedded = self.embeddings(ids) + self.embeddings.spread * self.input_marks[marks]
        states = self.encoder(embedded, rows) + self._output_spread * self.output_marks[marks]
        return self.decoder.read(states, rows)

    def decode_bidirectional(self, drafts: Sequence[Sequence[int]], encoded: Encoded) -> tuple[Tensor, Rows]:
        """Non-causal states of each draft between a start and an end token, so token t is at t + 1."""
        start, end = self.vocabulary.start, self.vocabulary.end
        ids, rows = pack_ids([[start, *draft, end] for draft in drafts], self.device)
        embedded = self.embeddings(ids) + self.embeddings.spread * self.looks_ahead
        return self.decoder(embedded, rows, encoded, causal=False), rows

    def decode_causal(
        self,
        runs: Sequence[Sequence[int]],
        encoded: Encoded,
        pasts: Sequence[Past] = (),
        offsets: Sequence[int] = (0,),
    ) -> tuple[Tensor, Rows]:
        """Causal states, each of which predicts the next token. A row begins with the start token."""
        ids, rows = pack_ids(runs, self.device)
        return self.decoder(self.embeddings(ids), rows, encoded, True, pasts, offsets), rows

    @contextmanager
    def folded(self, dtype: torch.dtype, dropout: float = 0.0) -> Iterator[None]:
        """Folds the adapter in for the passes of one training step, with the matrix products in `dtype`."""
        projections = [module for module in self.modules() if isinstance(module, Projection)]
        for projection in projections:
            projection.fold(dtype)
        blocks = [module for module in self.modules() if isinstance(module, Block)]
        for block in blocks:
            block.dropout = dropout
        try:
            with torch.autocast(self.device.type, dtype) if dtype == torch.bfloat16 else nullcontext():
                yield
        finally:
            for projection in projections:
                projection.unfold()
            for block in blocks:
                block.dropout = 0.0

    def merge(self) -> None:
        """Folds the adapter into the weights. After this the model can only decode."""
        for parameter in self.thawed:
            parameter.requires_grad_(False)
        for module in self.modules():
            if isinstance(module, Projection):
                module.merge()
