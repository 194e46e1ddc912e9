"""Loads each model when it is first needed, and keeps the ones that were used last."""

from __future__ import annotations

import ctypes
import os
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar
from weakref import WeakValueDictionary

from backend.errors import REFUSALS, UserError
from backend.models.catalogue import SHIPPED_GATE, Catalogue, ModelInfo, gate_config, retirement, write_gate
from backend.models.opus import listed_model, target_token
from backend.models.scopes import Scope
from backend.schemas import SuggestionWarning
from backend.settings import Settings
from nat_core.errors import ModelError
from nat_core.model.config import CONFIG
from tm_store.files import scratch_folder
from tm_store.memory.store import Store
from tm_store.text.languages import Pair

if TYPE_CHECKING:
    import torch

    from nat_core.decoding.runtime import Runtime
    from nat_core.model.domain import Domain

# Offline, each attempt waits for the network, and plain matches must not wait with it.
_RETRY_SECONDS = 300
_TRAINED_LOADED = 4
_ROCM_DEVICE = "/dev/kfd"
_GPU_DRIVERS = ("libcuda.so.1", "nvcuda.dll")


@dataclass(frozen=True)
class Model:
    """A model that is loaded, and ready to decode."""

    name: str
    runtime: Runtime
    base: LazyBaseModel | None = None
    _varieties: dict[str, Model] = field(default_factory=dict, init=False, compare=False)  # by target token

    def for_variety(self, pair: Pair) -> Model:
        """The model, asked for the target's variety if it has a token for it, as for Brazilian Portuguese.

        An adapter keeps the token that it was trained with.
        """
        config, tokens = self.runtime.config, self.runtime.vocabulary.languages
        token = config.task if config.rank or not tokens else target_token(pair, config.backbone, tokens)
        if token != config.task and token not in self._varieties:
            self._varieties.setdefault(token, replace(self, runtime=self.runtime.with_task(token)))
        return self._varieties.get(token, self)

    def for_unmatched(self, source: str) -> Model:
        """The model that best translates this source from scratch."""
        if self.base is None or self.base.domain.holds(source):
            return self
        return self.base.model() or self


class LazyBaseModel:
    """The backbone without its adapter, for text outside the adapter's domain. It loads on first use."""

    _loaded: ClassVar[WeakValueDictionary[str, Runtime]] = WeakValueDictionary()  # Pairs share a backbone.

    def __init__(self, info: ModelInfo, domain: Domain) -> None:
        self.domain, self._info = domain, info
        self._lock, self._tried = threading.Lock(), False
        self._model: Model | None = None

    def model(self) -> Model | None:
        """Loads it, once. None if it cannot be loaded, which leaves the adapter."""
        with self._lock, suppress(ModelError):
            if not self._tried:
                self._tried, config = True, self._info.config
                if shared := self._loaded.get(config.backbone):
                    runtime = shared.with_task(config.task)
                else:
                    bare = gate_config(Pair(config.source, config.target), config.backbone, config.task)
                    runtime = load(ModelInfo(bare, SHIPPED_GATE, own=False), with_gate=False).runtime
                    self._loaded[config.backbone] = runtime
                self._model = Model(self._info.name, runtime)
        return self._model


@dataclass(frozen=True)
class _Attempt:
    version: tuple[ModelInfo, int]
    result: Model | SuggestionWarning
    when: float


@dataclass
class _Slot:
    trained: bool
    lock: threading.Lock = field(default_factory=threading.Lock)
    attempt: _Attempt | None = None


@dataclass(frozen=True)
class Status:
    """A model in use, or why there is none."""

    pair: Pair
    info: ModelInfo | None
    scope: Scope
    state: str
    message: str = ""


class Models:
    """The loaded models of one process, which any thread may ask for."""

    def __init__(self, settings: Settings, store: Store | None = None) -> None:
        self.catalogue = Catalogue(settings, store)
        self.unloads = 0  # how often a model has been let go
        self._most_trained = _most_trained()
        # By pair too, as the shipped gate serves several. The one that was used last comes last.
        self._slots: dict[tuple[Pair, Path], _Slot] = {}
        self._lock = threading.Lock()

    def get(self, pair: Pair, memories: Sequence[str] = ()) -> Model | SuggestionWarning:
        """The model for a request that names `memories`, or why there is none. A new one serves at once."""
        base = pair.base
        try:
            if info := self.catalogue.find(base, memories):
                loaded = self._loaded(base, info)
                return loaded.for_variety(pair) if isinstance(loaded, Model) else loaded
        except Exception as error:
            return _unavailable(error)
        message = f"There is no model for {base}, so matches are repaired from the memory alone."
        if name := listed_model(base):
            message += f" `retouche models add --from {base.source} --to {base.target}` adds {name}."
        return SuggestionWarning(code="no_model", message=message)

    def add(self, pair: Pair, backbone: str) -> ModelInfo:
        """Serves the pair with a backbone and the gate. Nothing changes unless the model loads."""
        with scratch_folder() as scratch:
            load(self.catalogue.at(write_gate(scratch, pair, backbone)))
            return self.catalogue.at(self.catalogue.install(pair.base, scratch))

    def warm(self, pair: Pair) -> None:
        """Loads the pair's model, and its trained ones while there is room for them."""
        if isinstance(result := self.get(pair), SuggestionWarning):
            print(f"retouche: {result.message}", file=sys.stderr)
        elif result.base:
            result.base.model()
        for status in self._trained(pair):
            if status.state == "idle" and self._has_room():
                self.get(pair, status.scope.names)

    def tidy(self) -> None:
        """Lets go of the models that have been removed, and of the trained ones that there is no room for."""
        with self._lock:
            gone = [key for key in self._slots if not key[1].is_dir()]
            trained = [key for key, slot in self._slots.items() if slot.trained and key not in gone]
            for key in gone + trained[: -self._most_trained]:
                del self._slots[key]
                self.unloads += 1

    def status(self) -> list[Status]:
        """What serves each whole pair, and then the models that serve only their memories, or nobody."""
        pairs = self.catalogue.pairs()
        whole = [status for pair in pairs if (status := self._whole(pair))]
        trained = (status for pair in pairs for status in self._trained(pair))
        return whole + [one for one in trained if not one.scope.whole_pair]

    def _loaded(self, pair: Pair, info: ModelInfo) -> Model | SuggestionWarning:
        key, version = (pair, info.folder), _version(info)
        with self._lock:
            slot = self._slots[key] = self._slots.pop(key, _Slot(bool(info.scope.memories)))
        with slot.lock:
            last = slot.attempt
            failed_long_ago = (
                last
                and isinstance(last.result, SuggestionWarning)
                and time.monotonic() > last.when + _RETRY_SECONDS
            )
            if last is None or last.version != version or failed_long_ago:
                self.tidy()
                last = slot.attempt = _Attempt(version, _load_or_warn(info), time.monotonic())
            return last.result

    def _has_room(self) -> bool:
        with self._lock:
            return sum(slot.trained for slot in self._slots.values()) < self._most_trained

    def _whole(self, pair: Pair) -> Status | None:
        try:
            info = self.catalogue.find(pair)
            return self._status(pair, info) if info else None
        except (OSError, *REFUSALS) as error:
            return Status(pair, None, Scope(), "unavailable", _unavailable(error).message)

    def _trained(self, pair: Pair) -> list[Status]:
        try:
            scopes = {
                f: scope for f, scope in self.catalogue.installed.scopes(pair).items() if scope.memories
            }
            existing = self.catalogue.existing() if scopes else {}
        except REFUSALS:
            return []  # The whole pair is unavailable, and says why.
        statuses = []
        for folder, scope in sorted(scopes.items(), key=lambda item: item[1].names):
            if missing := scope.missing(existing):
                statuses.append(Status(pair, None, Scope(scope.memories), "retired", retirement(missing)))
                continue
            try:
                statuses.append(self._status(pair, replace(self.catalogue.at(folder), scope=scope)))
            except (OSError, *REFUSALS) as error:
                statuses.append(Status(pair, None, scope, "unavailable", _unavailable(error).message))
        return statuses

    def _status(self, pair: Pair, info: ModelInfo) -> Status:
        slot = self._slots.get((pair, info.folder))
        attempt = slot.attempt if slot else None
        if attempt is None or attempt.version != _version(info):
            return Status(pair, info, info.scope, "loading" if slot and slot.lock.locked() else "idle")
        if isinstance(attempt.result, SuggestionWarning):
            return Status(pair, info, info.scope, "unavailable", attempt.result.message)
        return Status(pair, info, info.scope, "ready")


def configured_device() -> torch.device:
    """The device that was asked for; or else the best one, unless it fails."""
    import torch

    from nat_core.devices import choose_device

    try:
        return choose_device(_asked_device())
    except Exception as error:
        if _asked_device():
            raise
        return torch.device(_cpu_instead(error))


def load(info: ModelInfo, with_gate: bool = True) -> Model:
    """Loads a model, on the CPU if a GPU that nobody asked for fails. Any fault becomes a `ModelError`."""
    try:
        device = str(configured_device()) if _may_use_gpu() else "cpu"
        try:
            return _load_on(device, info, with_gate)
        except Exception as error:
            if _asked_device() or device == "cpu":
                raise
            return _load_on(_cpu_instead(error), info, with_gate)
    except ModelError:
        raise
    except Exception as error:
        raise ModelError("model_unavailable", _cause(error)) from error


def _may_use_gpu() -> bool:
    """Whether torch is worth asking. To import it takes longer than all the rest of a start."""
    if asked := _asked_device():
        return asked != "cpu"
    for driver in _GPU_DRIVERS:
        with suppress(OSError):
            return bool(ctypes.CDLL(driver))
    return Path(_ROCM_DEVICE).exists() or "torch" in sys.modules


def _load_on(device: str, info: ModelInfo, with_gate: bool) -> Model:
    from nat_core.loading import load_runtime
    from nat_core.model.domain import Domain

    runtime = load_runtime(info.config, info.folder if with_gate else None, device, _is_tuned())
    domain = Domain.read(info.folder, runtime.vocabulary)
    return Model(info.name, runtime, LazyBaseModel(info, domain) if domain else None)


def _load_or_warn(info: ModelInfo) -> Model | SuggestionWarning:
    try:
        return load(info)
    except ModelError as error:
        return _unavailable(error)


def _version(info: ModelInfo) -> tuple[ModelInfo, int]:
    """What changes when a model must be loaded again. Whom it serves is no part of that."""
    return replace(info, scope=Scope()), (info.folder / CONFIG).stat().st_mtime_ns


def _asked_device() -> str | None:
    return os.environ.get("RETOUCHE_DEVICE") or None


def _cpu_instead(error: Exception) -> str:
    print(f"retouche: The GPU failed, so the CPU is used instead. {_cause(error)}", file=sys.stderr)
    return "cpu"


def _is_tuned() -> bool:
    engine = os.environ.get("RETOUCHE_ENGINE") or "tuned"
    if engine not in ("tuned", "torch"):
        raise ModelError("bad_engine", f"RETOUCHE_ENGINE is {engine!r}; it must be tuned or torch.")
    return engine == "tuned"


def _most_trained() -> int:
    most = os.environ.get("RETOUCHE_LOADED_MODELS") or str(_TRAINED_LOADED)
    if not most.isdecimal() or int(most) < 1:
        raise UserError("bad_request", f"RETOUCHE_LOADED_MODELS is {most!r}; it must be a number, 1 or more.")
    return int(most)


def _cause(error: Exception) -> str:
    if isinstance(error, REFUSALS):
        return str(error)
    said = str(error).strip().partition("\n")[0][:200].rstrip(".")
    return f"The model cannot be loaded until this is mended: {said or type(error).__name__}."


def _unavailable(error: Exception) -> SuggestionWarning:
    return SuggestionWarning(
        code="model_unavailable", message=f"{_cause(error)} Until then, the memory alone repairs matches."
    )
