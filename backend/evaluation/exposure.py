"""Whether a model was trained on the segments that it is about to be tested on."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from backend.evaluation.repairers import Repairer
from backend.evaluation.split import Split, fingerprint
from backend.models.scopes import SOURCES
from nat_core.model.config import SCORES
from tm_store.files import write_whole


def record_sources(folder: Path, sources: Iterable[str], *origins: Path | None) -> None:
    """Notes in a model's folder what it was trained on, with the records of the folders that it came from."""
    prints = {*map(fingerprint, sources)}.union(*(_recorded(origin) or () for origin in origins if origin))
    write_whole(folder / SOURCES, save({"sources": np.array(sorted(prints), dtype=np.uint32)}))


def trained_on(repairer: Repairer, sources: Sequence[str]) -> int | None:
    """How many of the sources the model learnt from; None if its folder does not say."""
    known = _learnt(repairer)
    return None if known is None else sum(fingerprint(source) in known for source in sources)


def learnt_from(repairer: Repairer, split: Split) -> set[int]:
    """The fingerprints of what the model was trained on, or with no record, of what it may have been."""
    if (known := _learnt(repairer)) is not None:
        return known
    trained = split.memory in trained_memories(repairer)
    return {fingerprint(unit.source.text) for unit in split.training} if trained else set()


def trained_memories(repairer: Repairer) -> dict[str, int]:
    """By name, how many units each memory gave to the model's last training."""
    if repairer.info:
        with suppress(OSError, ValueError, KeyError, TypeError):
            scores = json.loads((repairer.info.folder / SCORES).read_bytes())
            return {name: int(units) for name, units in dict(scores["memories"]).items()}
    return {}


def leak_warning(repairer: Repairer, seen: int, tested: int) -> str:
    return (
        f"{repairer.model_title} was trained on {seen:,} of the {tested:,} test segments. "
        "Its scores are higher than they would be on new text."
    )


def _learnt(repairer: Repairer) -> set[int] | None:
    return _recorded(repairer.info.folder) if repairer.info else set()


def _recorded(folder: Path) -> set[int] | None:
    with suppress(OSError, KeyError, SafetensorError):
        return set(load_file(folder / SOURCES)["sources"].tolist())
    return None
