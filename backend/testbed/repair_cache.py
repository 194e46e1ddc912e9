"""Keeps each repair under all that decides it, so that a run can be repeated, extended or resumed."""

import hashlib
import json
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from backend.errors import UserError
from backend.testbed.repairers import Repairer

# Another release of these may write another text.
_CODE = (
    "nat_core",
    "nat_core.backbone",
    "nat_core.decoding",
    "nat_core.engines",
    "nat_core.engines.int8",
    "backend.repair",
)


class Repaired(NamedTuple):
    text: str
    rounds: int


class RepairCache:
    def __init__(self, folder: Path | None, repairer: Repairer) -> None:
        """With no folder, nothing is read or written."""
        self.known: dict[str, Repaired] = {}
        self._path = folder / f"repairs-{_identity(repairer)}.jsonl" if folder else None
        self.add({})  # A folder that cannot be written is refused before any translating.
        for line in self._path.read_bytes().splitlines() if self._path else ():
            with suppress(ValueError, TypeError):  # A line that a kill cut short.
                key, text, rounds = json.loads(line)
                self.known[key] = Repaired(text, rounds)

    def add(self, repairs: Mapping[str, Repaired]) -> None:
        self.known |= repairs
        if self._path is None:
            return
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.touch(0o600)  # It holds clients' text, in a folder that others may read.
            with self._path.open("a", encoding="utf-8") as file:
                file.write("".join(f"\n{json.dumps([key, *repair])}" for key, repair in repairs.items()))
        except OSError as error:
            raise UserError("cannot_write", f"Cannot write {self._path}: {error.strerror}.") from error


def _identity(repairer: Repairer) -> str:
    config = repairer.listing.config
    backbone = [
        (p.name, p.stat().st_size, p.stat().st_mtime_ns) for p in _files(Path(config.backbone), "*.*")
    ]
    settings = [
        asdict(config),
        repairer.decoder,
        backbone,
        *map(os.environ.get, ("RETOUCHE_DEVICE", "RETOUCHE_ENGINE")),
    ]
    digest = hashlib.sha256(json.dumps(settings, sort_keys=True).encode())
    root = Path(str(files("nat_core"))).parent
    code = (path for package in _CODE for path in _files(root.joinpath(*package.split(".")), "*.py"))
    for path in (*_files(repairer.listing.folder, "*.safetensors"), *code):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:24]


def _files(folder: Path, pattern: str) -> Iterable[Path]:
    return sorted(path for path in folder.glob(pattern) if path.is_file())
