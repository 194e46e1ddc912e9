"""Loads each pair's model once, when it is first needed."""

from __future__ import annotations

import os
import sys
import threading
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from backend.catalogue import SHIPPED_GATE, Catalogue, Listing, gate_config, marian_name
from backend.errors import UserError
from backend.settings import Settings
from backend.suggestion import Caution
from nat_core.errors import ModelError
from nat_core.folder import CONFIG
from tm_store.languages import Pair

if TYPE_CHECKING:
    import torch

    from nat_core.decoding.runtime import Runtime
    from nat_core.domain import Domain

# Offline, each attempt waits for the network, and plain matches must not wait with it.
_RETRY_SECONDS = 300


@dataclass(frozen=True)
class Loaded:
    name: str
    runtime: Runtime
    generalist: Generalist | None = None

    def for_unmatched(self, source: str) -> Loaded:
        """The model that best translates this source from scratch."""
        if self.generalist is None or self.generalist.domain.holds(source):
            return self
        return self.generalist.model() or self


class Generalist:
    """The bare backbone, for text outside its adapter's domain. A server loads it as it starts."""

    def __init__(self, listing: Listing, domain: Domain) -> None:
        self.domain, self._listing = domain, listing
        self._lock, self._tried = threading.Lock(), False
        self._model: Loaded | None = None

    def model(self) -> Loaded | None:
        """None if it cannot be loaded, which leaves the adapter."""
        with self._lock, suppress(ModelError):
            if not self._tried:
                self._tried, config = True, self._listing.config
                bare = gate_config(Pair(config.source, config.target), config.backbone)
                self._model = replace(load(Listing(bare, SHIPPED_GATE, own=False)), name=self._listing.name)
        return self._model


@dataclass(frozen=True)
class _Attempt:
    version: tuple[Listing, int]
    result: Loaded | Caution
    when: float


class Models:
    def __init__(self, settings: Settings) -> None:
        self.catalogue = Catalogue(settings)
        self._attempts: dict[Pair, _Attempt] = {}
        self._locks: defaultdict[Pair, threading.Lock] = defaultdict(threading.Lock)

    def get(self, pair: Pair) -> Loaded | Caution:
        """The pair's model, or the reason why it has none. A newly installed model takes over at once."""
        pair = pair.base
        try:
            listing = self.catalogue.find(pair)
        except (ModelError, UserError) as error:
            return _unavailable(error)
        if listing is None:
            return Caution(
                "no_model",
                f"There is no repair model for {pair}, so matches are shown as they are. "
                f"`retouche models use --from {pair.source} --to {pair.target}` "
                f"adds {marian_name(pair)}, if that exists.",
            )
        version = listing, (listing.folder / CONFIG).stat().st_mtime_ns
        with self._locks[pair]:
            last = self._attempts.get(pair)
            failed_long_ago = (
                last and isinstance(last.result, Caution) and time.monotonic() > last.when + _RETRY_SECONDS
            )
            if last is None or last.version != version or failed_long_ago:
                last = self._attempts[pair] = _Attempt(version, _load(listing), time.monotonic())
            return last.result

    def warm(self, pair: Pair) -> None:
        if isinstance(result := self.get(pair), Caution):
            print(f"retouche: {result.message}", file=sys.stderr)
        elif result.generalist:
            result.generalist.model()

    def status(self) -> list[dict[str, str | None]]:
        return [self._status(pair) for pair in self.catalogue.pairs()]

    def _status(self, pair: Pair) -> dict[str, str | None]:
        attempt = self._attempts.get(pair)
        result = attempt.result if attempt else None
        try:
            listing = self.catalogue.find(pair)
        except (ModelError, UserError) as error:
            listing, result = None, _unavailable(error)
        idle = "loading" if self._locks[pair].locked() else "idle"
        return {
            "from": pair.source,
            "to": pair.target,
            "model": listing.name if listing else None,
            "method": listing.method if listing else None,
            "state": idle if result is None else "ready" if isinstance(result, Loaded) else "unavailable",
            "message": result.message if isinstance(result, Caution) else "",
        }


def configured_device() -> torch.device:
    from nat_core.devices import choose_device

    return choose_device(os.environ.get("RETOUCHE_DEVICE"))


def share_cores(ways: int) -> None:
    from nat_core import devices

    devices.share_cores(ways)


def load(listing: Listing) -> Loaded:
    from nat_core.domain import Domain
    from nat_core.loading import load_runtime

    runtime = load_runtime(listing.config, listing.folder, configured_device(), _is_tuned())
    domain = Domain.read(listing.folder, runtime.vocabulary)
    return Loaded(listing.name, runtime, Generalist(listing, domain) if domain else None)


def _load(listing: Listing) -> Loaded | Caution:
    try:
        return load(listing)
    except ModelError as error:
        return _unavailable(error)


def _is_tuned() -> bool:
    engine = os.environ.get("RETOUCHE_ENGINE") or "tuned"
    if engine not in ("tuned", "torch"):
        raise ModelError("bad_engine", f"RETOUCHE_ENGINE is {engine!r}; it must be tuned or torch.")
    return engine == "tuned"


def _unavailable(error: Exception) -> Caution:
    return Caution("model_unavailable", f"{error} Until then, matches are shown as they are.")
