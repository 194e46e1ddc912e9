"""Which model serves which request. Nothing here loads one, or imports torch."""

import json
import os
import shutil
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

from backend.errors import REFUSALS, UserError
from backend.models.installed import Installed
from backend.models.migration import migrate
from backend.models.opus import likely_model, target_token
from backend.models.scopes import Existing, Scope, existing_memories, read_scope
from backend.settings import Settings
from nat_core.model.config import (
    CONFIG,
    GATE,
    LANGUAGE_TOKEN,
    SHIPPED,
    ModelConfig,
    read_config,
    write_config,
)
from tm_store.files import scratch_folder
from tm_store.memory.store import Store
from tm_store.text.languages import Pair

SHIPPED_GATE = SHIPPED / "gate"
T5_SMALL = "google-t5/t5-small"
T5_TASKS = {
    Pair("en", code): f"translate English to {name}:"
    for code, name in (("fr", "French"), ("de", "German"), ("ro", "Romanian"))
}


@dataclass(frozen=True)
class ModelInfo:
    """What is known of a model without loading it."""

    config: ModelConfig
    folder: Path
    own: bool  # the user's, not shipped
    scope: Scope = field(default_factory=Scope)

    @property
    def method(self) -> str:
        return "adapter" if self.config.rank else "gate"

    @property
    def name(self) -> str:
        config = self.config
        method = "own-adapter" if self.own and config.rank else self.method
        return f"{config.source}-{config.target}/{Path(config.backbone).name}+{method}"


class Catalogue:
    """Chooses a request's model. The first of these that there is serves it.

    1. Of the models whose memories it names, the one that learnt from the most.
    2. The trained model that an administrator has given the whole pair.
    3. The user's model that learnt from no memory.
    4. A shipped adapter, or T5 with the copy gate.

    A model one of whose memories has been deleted is retired, and serves nobody.
    """

    def __init__(self, settings: Settings, store: Store | None = None) -> None:
        """With no `store`, one is opened whenever there are trained models to choose among."""
        self.settings, self._store = settings, store
        self._t5 = os.environ.get("RETOUCHE_BACKBONE") or T5_SMALL
        self.installed = Installed(settings.home / "models")
        with suppress(*REFUSALS):  # Where nothing can be written, the scopes are read from the scores.
            self._migrate()

    def pairs(self) -> list[Pair]:
        return [*dict.fromkeys([*T5_TASKS, *self.installed.pairs()])]

    def find(self, pair: Pair, memories: Sequence[str] = (), shared: bool = True) -> ModelInfo | None:
        """The model for a request that names `memories`. Unless `shared`, it has learnt from no other."""
        pair, scopes = pair.base, self.installed.scopes(pair)
        existing = self.existing() if any(scope.memories for scope in scopes.values()) else {}
        standings = {
            folder: standing
            for folder, scope in scopes.items()
            if not scope.missing(existing) and (standing := _standing(scope, memories, shared))
        }
        if standings:
            folder = min(standings, key=standings.__getitem__)
            return replace(self.at(folder), scope=scopes[folder])
        if (SHIPPED / str(pair) / CONFIG).is_file() and _is_t5_small(self._t5):
            return replace(self.at(SHIPPED / str(pair)), own=False)
        if pair not in T5_TASKS:
            return None
        if _is_marian(self._t5):
            raise UserError(
                "bad_backbone",
                "RETOUCHE_BACKBONE must name a T5 model. For Marian, run `retouche models use`.",
            )
        return ModelInfo(gate_config(pair, self._t5), SHIPPED_GATE, own=False)

    def at(self, folder: Path) -> ModelInfo:
        """Any model folder, installed or not."""
        config = _config(folder)
        if config.backbone == T5_SMALL and _is_t5_small(self._t5):
            config = replace(config, backbone=self._t5)
        return ModelInfo(config, folder, own=True)

    def existing(self) -> Existing:
        if self._store:
            return existing_memories(self._store)
        with self.settings.open_store() as store:
            return existing_memories(store)

    def own_folder(self, pair: Pair) -> Path:
        """Where the user's model that learnt from no memory belongs."""
        return self.installed.place(pair)

    def install(self, pair: Pair, folder: Path, scope: Scope | None = None) -> Path:
        """Puts a copy of `folder` in use, by default for the memories that it learnt from. Returns where."""
        scope = scope or Scope(read_scope(folder).memories)
        with self.installed.changing():
            self._require_memories(scope)
            self._migrate()
            return self.installed.add(pair, folder, scope)

    def share(self, pair: Pair, memories: Collection[str], whole_pair: bool) -> None:
        """Gives the model of these memories the whole pair, or takes that back."""
        folder = self.installed.of(pair, memories)
        if whole_pair:
            self._require_memories(read_scope(folder))
        self.installed.share(pair, folder, whole_pair)

    def _require_memories(self, scope: Scope) -> None:
        if scope.memories and (missing := scope.missing(self.existing())):
            raise UserError("conflict", retirement(missing))

    def _migrate(self) -> None:
        for pair, folder in migrate(self.settings.home, self.installed):
            # Nothing is shipped for such a pair, and its other memories must not be left with no model.
            trained = _config(folder)
            if pair not in T5_TASKS and _is_marian(trained.backbone):
                with scratch_folder() as scratch:
                    gate = write_gate(scratch, pair, trained.backbone, trained.task)
                    self.installed.add(pair, gate, Scope())


def retirement(missing: Sequence[str]) -> str:
    """Why a model, or a training, is of no more use."""
    return f"It learnt from {' and '.join(missing)}, which has been deleted since, so it can serve nobody."


def _standing(scope: Scope, memories: Sequence[str], shared: bool) -> tuple[int, ...] | None:
    """A model's rank for a request: the lowest serves it, and None never. Memories named first win a tie."""
    if not scope.memories:
        return (2,)
    if {*scope.names} <= {*memories}:
        return 0, -len(scope.names), *sorted(map(memories.index, scope.names))
    return (1,) if scope.whole_pair and shared else None


def write_gate(folder: Path, pair: Pair, backbone: str, prefix: str | None = None) -> Path:
    """Makes `folder` the model of a bare backbone and the shipped gate."""
    write_config(folder, gate_config(pair, backbone, prefix))
    shutil.copy(SHIPPED_GATE / GATE, folder)
    return folder


def gate_config(pair: Pair, backbone: str, prefix: str | None = None) -> ModelConfig:
    """The shipped gate's config for a backbone. With no `prefix`, the backbone is asked for its `task`."""
    pair, gate = pair.base, _config(SHIPPED_GATE)
    prefix = task(pair, backbone) if prefix is None else prefix
    return replace(gate, source=pair.source, target=pair.target, backbone=backbone, task=prefix)


def task(pair: Pair, backbone: str) -> str:
    """What tells a backbone which way to translate: words for T5, and a token for a multilingual Marian."""
    if _is_marian(backbone):
        return target_token(pair.base, backbone, _language_tokens(backbone))
    if pair.base not in T5_TASKS:
        raise UserError(
            "no_model",
            f"T5 translates only English to French, German and Romanian. For {pair}, name a Marian model "
            f"such as {likely_model(pair)}.",
        )
    return T5_TASKS[pair.base]


def _language_tokens(backbone: str) -> list[str]:
    """The `>>xx<<` tokens in a Marian model's vocabulary, which is downloaded if need be."""
    from nat_core import hub  # Only now: its client is slow to import.

    if not (folder := Path(backbone).expanduser()).is_dir() and hub.is_name(backbone):
        hub.download(backbone, [CONFIG])  # Its absence is what shows that there is no such model.
        folder = hub.download(backbone, ["vocab.json"]).parent
    return [piece for piece in _described(str(folder), "vocab.json") if LANGUAGE_TOKEN.fullmatch(piece)]


def portable(backbone: str) -> str:
    """How a model folder names its backbone, so that it opens from any working directory."""
    folder = Path(backbone).expanduser()
    return str(folder.resolve()) if folder.is_dir() else backbone


def _config(folder: Path) -> ModelConfig:
    """A folder's config. Every request asks for it, so it is read again only when the file has changed."""
    try:
        status = (folder / CONFIG).stat()
    except OSError:
        return read_config(folder)  # It names the cause.
    return _config_as_of(folder, (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))


@lru_cache(maxsize=64)
def _config_as_of(folder: Path, _version: tuple[int, ...]) -> ModelConfig:
    return read_config(folder)


def _is_marian(backbone: str) -> bool:
    if described := _described(backbone):
        return described.get("model_type") == "marian"
    return any(sign in backbone.lower() for sign in ("opus-mt", "opus-tatoeba", "marian"))


def _is_t5_small(backbone: str) -> bool:
    if described := _described(backbone):
        return [described.get(key) for key in ("model_type", "d_model", "num_layers")] == ["t5", 512, 6]
    return backbone in (T5_SMALL, "t5-small")


def _described(backbone: str, file: str = CONFIG) -> dict[str, object]:
    """A JSON file of a backbone's folder. Loading it reports what is wrong with one that cannot be read."""
    try:
        return dict(json.loads((Path(backbone).expanduser() / file).read_text(encoding="utf-8")))
    except (OSError, ValueError, TypeError):
        return {}
