"""Gives a scope to each model and training run of a release that let a model serve its whole pair."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from backend.models.installed import Installed, model_folders, pair_of
from backend.models.scopes import RUN, SCOPE, SOURCES, Scope, read_scope, write_scope
from nat_core.errors import ModelError
from nat_core.model.config import CONFIG, read_config
from tm_store.errors import BadLanguageError
from tm_store.text.languages import Pair

#: What is damaged is left as it is, and is reported when it is asked for.
_DAMAGE = (ModelError, BadLanguageError, OSError, ValueError, KeyError, TypeError)


@dataclass(frozen=True)
class _Model:
    folder: Path
    pair: Pair
    scope: Scope
    written: int
    sources: frozenset[int]

    def continues(self, other: "_Model") -> bool:
        """Whether it began as `other`. Its scores name only its last memories, but it lists every source."""
        earlier = other.pair == self.pair and other.written < self.written
        return earlier and bool(other.sources) and other.sources <= self.sources


def migrate(home: Path, installed: Installed) -> list[tuple[Pair, Path]]:
    """Writes the missing scopes. Returns the models that stood for their whole pair, in their new folders."""
    unscoped = [folder for folder in model_folders(home) if not (folder / SCOPE).exists()]
    runs = [path.parent for path in home.glob(f"*/*/{RUN}") if not path.with_name(SCOPE).exists()]
    if not (unscoped or runs or any(_misplaced(installed))):
        return []
    with installed.changing():
        models = [*_models(home)] if unscoped else []
        for model in models:
            if not (model.folder / SCOPE).exists():
                inherited = (other.scope.memories for other in models if model.continues(other))
                write_scope(model.folder, Scope(model.scope.memories.union(*inherited)))
        misplaced = [*_misplaced(installed)]
        for run in runs:
            with suppress(*_DAMAGE):
                origin = _origin_pair(run)
                inherited = (scope.memories for pair, _, scope in misplaced if pair == origin)
                write_scope(run, Scope(read_scope(run).memories.union(*inherited)))
        return [(pair, installed.move(pair, folder, scope)) for pair, folder, scope in misplaced]


def _misplaced(installed: Installed) -> Iterator[tuple[Pair, Path, Scope]]:
    for pair in installed.pairs():
        with suppress(*_DAMAGE):
            for folder, scope in installed.scopes(pair).items():
                if scope.memories and folder != installed.place(pair, scope.names):
                    yield pair, folder, scope


def _models(home: Path) -> Iterator[_Model]:
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    for folder in model_folders(home):
        sources: frozenset[int] = frozenset()
        with suppress(SafetensorError, *_DAMAGE):
            sources = frozenset(load_file(folder / SOURCES)["sources"].tolist())
        with suppress(*_DAMAGE):
            config, written = read_config(folder), (folder / CONFIG).stat().st_mtime_ns
            yield _Model(folder, Pair(config.source, config.target), read_scope(folder), written, sources)


def _origin_pair(run: Path) -> Pair | None:
    """The pair whose installed model an unfinished run began as, if it began as one."""
    if json.loads((run / RUN).read_bytes())["fresh"] or not any(run.glob("checkpoint.*")):
        return None
    if run.parent.name != "jobs":
        return pair_of(run.name)
    order = json.loads((run / "order.json").read_bytes())
    return Pair(order["source"], order["target"]).base
