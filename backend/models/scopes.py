"""The memories that a model learnt from, which decide whose requests it may serve."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, TypeAdapter, ValidationError

from nat_core.errors import ModelError
from nat_core.model.config import SCORES, SHIPPED
from tm_store.db.sections import all_sections
from tm_store.files import write_whole
from tm_store.memory.store import Store

SCOPE = "scope.json"
RUN = "run.json"  # the settings of a training run, in its folder
SOURCES = "sources.safetensors"  # a hash of each source that a model learnt


class MemoryId(NamedTuple):
    name: str
    uid: str | None = None  # tells it from an earlier memory of its name; the oldest memories have none


#: The memories that exist, by name.
Existing = Mapping[str, MemoryId]


@dataclass(frozen=True)
class Scope:
    memories: frozenset[MemoryId] = frozenset()
    whole_pair: bool = False  # an administrator has let it serve requests that do not name them

    @property
    def names(self) -> list[str]:
        return sorted({memory.name for memory in self.memories})

    def missing(self, existing: Existing) -> list[str]:
        """Those of its memories that are gone, even if another has taken the name."""
        return sorted({memory.name for memory in self.memories if existing.get(memory.name) != memory})


class _Report(BaseModel):
    memories: dict[str, object] | list[str] = []
    back_translated: list[str] = []


_SCOPE = TypeAdapter(Scope)


def existing_memories(store: Store) -> Existing:
    with store.database.reading() as connection:
        return {one.memory: MemoryId(one.memory, one.uid) for one in all_sections(connection)}


def identify(names: Iterable[str], existing: Existing) -> frozenset[MemoryId]:
    return frozenset(existing.get(name, MemoryId(name)) for name in names)


def read_scope(folder: Path, existing: Existing | None = None) -> Scope:
    """The scope of a model's folder, or of a training run's.

    An earlier release noted only names. They mean the memories of its time, or else those of `existing`.
    """
    if folder.resolve().is_relative_to(SHIPPED.resolve()):
        return Scope()  # Its memories are public corpora.
    for path in (folder / SCOPE, folder / SCORES, folder / RUN):
        try:
            if path.name == SCOPE:
                return _SCOPE.validate_json(path.read_bytes())
            report = _Report.model_validate_json(path.read_bytes())
            return Scope(identify([*report.memories, *report.back_translated], existing or {}))
        except (FileNotFoundError, NotADirectoryError):
            continue
        except (OSError, ValidationError) as error:
            cause = error.strerror if isinstance(error, OSError) else "it is damaged"
            raise ModelError(
                "bad_model", f"Cannot tell from {path} which memories the model learnt from: {cause}."
            ) from error
    return Scope()


def write_scope(folder: Path, scope: Scope) -> None:
    write_whole(folder / SCOPE, _SCOPE.dump_json(scope))
