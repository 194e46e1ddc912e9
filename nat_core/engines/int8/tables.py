"""What the graphs take ready-made: embeddings, and the position bias for each distance."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray

from nat_core.backbone.positions import bucket, sinusoids
from nat_core.model import TmLevT

Floats = NDArray[np.float32]
Places = NDArray[np.int64]
_EMBEDDINGS, _TABLES = "embeddings.npy", "tables.npz"


@dataclass(frozen=True)
class Tables:
    embeddings: NDArray[np.float16]  # mapped from its file, so pieces that are never used take no memory
    embedding_scale: Floats
    input_marks: Floats
    output_marks: Floats
    looks_ahead: Floats
    has_sinusoids: NDArray[np.bool_]
    # [heads, 2 * reach + 1], by how far the key is ahead of the query. Beyond the reach nothing changes.
    encoder_bias: Floats
    survey_bias: Floats
    causal_bias: Floats

    @classmethod
    def of(cls, model: TmLevT) -> Self:
        embeddings, encoder, architecture = model.embeddings, model.encoder, model.encoder.architecture
        reach, half = architecture.max_distance, architecture.buckets // 2
        ahead = torch.arange(-reach, reach + 1)
        encoder_bias = torch.zeros(architecture.heads, len(ahead))
        if encoder.distances is not None:
            encoder_bias = encoder.distances[bucket(ahead.abs(), half, reach) + half * (ahead > 0)].T
        tensors = {
            "embeddings": torch.cat([embeddings.table.half(), embeddings.added().half()]),
            "embedding_scale": torch.tensor(architecture.embedding_scale),
            "input_marks": embeddings.spread * model.input_marks,
            "output_marks": model._output_spread * model.output_marks,
            "looks_ahead": embeddings.spread * model.looks_ahead,
            "has_sinusoids": torch.tensor(encoder.distances is None),
            "encoder_bias": encoder_bias,
            "survey_bias": model.decoder._position_bias(ahead[None, None], causal=False)[0, :, 0],
            "causal_bias": model.decoder._position_bias(ahead[None, None], causal=True)[0, :, 0],
        }
        return cls(**{name: tensor.detach().contiguous().numpy() for name, tensor in tensors.items()})

    @classmethod
    def read(cls, folder: Path) -> Self:
        with np.load(folder / _TABLES) as tables:
            return cls(np.asarray(np.load(folder / _EMBEDDINGS, mmap_mode="r")), **tables)

    def write(self, folder: Path) -> None:
        tables = asdict(self)
        np.save(folder / _EMBEDDINGS, tables.pop("embeddings"))
        np.savez(folder / _TABLES, **tables)

    def embed(self, ids: list[int], shift: Floats | float, positions: Places) -> Floats:
        embedded: Floats = (self.embeddings[ids].astype(np.float32) + shift) * self.embedding_scale
        if self.has_sinusoids:
            embedded += sinusoids(torch.from_numpy(positions), embedded.shape[1]).numpy()
        return embedded


def position_bias(table: Floats, offset: int, queries: int, keys: int) -> Floats:
    """For queries that begin at `offset`. A view of one line of the table: [heads, queries, keys]"""
    reach = table.shape[1] // 2
    line = table.take(np.arange(reach - offset - queries + 1, reach - offset + keys), axis=1, mode="clip")
    heads, step = line.strides
    start = line[:, queries - 1 :]
    return np.lib.stride_tricks.as_strided(start, (len(line), queries, keys), (heads, -step, step))
