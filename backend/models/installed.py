"""The user's own models in the data folder: for each pair, one for each set of memories."""

import hashlib
import re
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from pathlib import Path

from filelock import FileLock

from backend.errors import UserError
from backend.models.scopes import Scope, read_scope, write_scope
from nat_core.model.config import CONFIG
from tm_store.errors import BadLanguageError
from tm_store.text.languages import Pair

_NAME = re.compile(r"([^_+.]+)_([^_+.]+)(?:\+\w+)?")


class Installed:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._lock = FileLock(root / "models.lock")

    def pairs(self) -> list[Pair]:
        return sorted({pair for pair, _ in self._all()})

    def folders(self, pair: Pair) -> list[Path]:
        return [folder for its_pair, folder in self._all() if its_pair == pair.base]

    def scopes(self, pair: Pair) -> dict[Path, Scope]:
        # One that is taken away meanwhile must not pass for a model that learnt from nothing.
        return {
            folder: scope
            for folder, scope in ((folder, read_scope(folder)) for folder in self.folders(pair))
            if scope.memories or "+" not in folder.name
        }

    def place(self, pair: Pair, memories: Collection[str] = ()) -> Path:
        """Where the model of these memories belongs. Messages show the path, so it does not name them."""
        name = f"{pair.base.source}_{pair.base.target}"
        if memories:
            name += "+" + hashlib.sha256(ascii(sorted(set(memories))).encode()).hexdigest()[:12]
        return self.root / name

    def add(self, pair: Pair, folder: Path, scope: Scope) -> Path:
        """Installs a copy of `folder`. The model of the same memories that it replaces is kept beside it."""
        place = self.place(pair, scope.names)
        fresh = place.with_suffix(".new")
        with self.changing():
            shutil.rmtree(fresh, ignore_errors=True)
            shutil.copytree(folder, fresh)
            write_scope(fresh, scope)
            if scope.whole_pair or not scope.memories:
                self._share_none(pair)
            self.move(pair, fresh, scope)
        return place

    def move(self, pair: Pair, folder: Path, scope: Scope) -> Path:
        """Moves `folder` to the place of its scope, and sets aside the model that was there."""
        place = self.place(pair, scope.names)
        with self.changing():
            for old, its_scope in self.scopes(pair).items():
                if old != folder and its_scope.names == scope.names:
                    _set_aside(old)
            return folder.rename(place)

    def remove(self, pair: Pair, memories: Collection[str] | None = None) -> list[Path]:
        """Sets aside the model of these memories, or all the pair's, and returns where."""
        with self.changing():
            folders = self.folders(pair) if memories is None else [self.of(pair, memories)]
            return [_set_aside(folder) for folder in folders]

    def share(self, pair: Pair, folder: Path, whole_pair: bool) -> None:
        with self.changing():
            if whole_pair:
                self._share_none(pair)
            write_scope(folder, replace(read_scope(folder), whole_pair=whole_pair))

    def of(self, pair: Pair, memories: Collection[str]) -> Path:
        """The folder of the model that learnt from just these memories."""
        names, scopes = sorted(set(memories)), self.scopes(pair)
        for folder, scope in scopes.items():
            if scope.names == names:
                return folder
        others = "; ".join(" and ".join(scope.names) for scope in scopes.values() if scope.memories)
        raise UserError(
            "unknown_model",
            f"No model of yours for {pair.base} learnt from just {' and '.join(names) or 'no memory'}."
            + (f" Yours learnt from: {others}." if others else ""),
        )

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Makes the processes that change the folder take turns."""
        try:
            self.root.mkdir(parents=True, exist_ok=True)
            with self._lock:
                yield
        except OSError as error:
            raise UserError("cannot_write", f"Cannot change the models in {self.root}: {error}.") from error

    def _share_none(self, pair: Pair) -> None:
        for folder, scope in self.scopes(pair).items():
            if scope.whole_pair:
                write_scope(folder, replace(scope, whole_pair=False))

    def _all(self) -> list[tuple[Pair, Path]]:
        folders = (path.parent for path in sorted(self.root.glob(f"*_*/{CONFIG}")))
        return [(pair, folder) for folder in folders if (pair := pair_of(folder.name))]


def pair_of(name: str) -> Pair | None:
    """The pair of an installed model's folder, which may have a withdrawn code: `en_iw` is `en_he`."""
    try:
        return Pair(*found.groups()).base if (found := _NAME.fullmatch(name)) else None
    except BadLanguageError:
        return None


def model_folders(home: Path) -> list[Path]:
    """Every model in the data folder: installed, set aside, or left by a training run."""
    patterns = ("models/*", "jobs/*/model", "training/*/model")
    return sorted(path.parent for pattern in patterns for path in home.glob(f"{pattern}/{CONFIG}"))


def _set_aside(folder: Path) -> Path:
    """Renames a model out of use. It is not deleted, since hours of training may be in it."""
    places = (folder.with_suffix(f".old{number}") for number in count(1))
    return folder.rename(next(place for place in places if not place.exists()))
