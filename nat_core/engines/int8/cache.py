"""Prepares a model's int8 graphs once, and finds them again. Everything here can be made anew.

Only preparing needs torch and the float weights.
"""

from __future__ import annotations

import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from filelock import FileLock
from platformdirs import user_cache_path

from nat_core.engines.int8.engine import Int8Engine, open_session
from nat_core.errors import ModelError
from nat_core.files import write_whole
from nat_core.model.shortlist import Shortlist
from nat_core.model.vocabulary import Vocabulary

if TYPE_CHECKING:
    from nat_core.model.levt import TmLevT

_VERSION = 4  # of the graphs and tables; raise it with any change to them
_MOST_KEPT = 8  # of the models that take real room
_SMALL = 10_000_000  # bytes

_Write = Callable[[int, Path], None]  # puts the graphs in a folder, given the largest weight


def load_engine(
    trained: Iterable[Path],
    pretrained: Iterable[Path],
    vocabulary: Vocabulary,
    shortlist: Shortlist,
    load_model: Callable[[], TmLevT],
) -> Int8Engine:
    """The files tell this model from others: small trained ones by content, the backbone's by date."""

    def write(levels: int, folder: Path) -> None:
        from nat_core.engines.int8 import export

        export.write_model(load_model(), shortlist, levels, folder)

    digest = hashlib.sha256(f"{_VERSION} ".encode() + shortlist.tobytes())
    for path in trained:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    for path in pretrained:
        digest.update(os.fsencode(f"{path.resolve()} {path.stat().st_size} {path.stat().st_mtime_ns}"))
    named = os.environ.get("RETOUCHE_CACHE")
    cache = Path(named).expanduser() if named else user_cache_path("retouche", appauthor=False)
    try:
        return _cached(cache / "int8", digest.hexdigest()[:32], vocabulary, write)
    except OSError:
        pass  # A read-only or full home folder costs only the time of preparing at each start.
    try:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            return _cached(Path(scratch), "model", vocabulary, write)
    except OSError as error:
        raise ModelError(
            "cannot_write",
            f"Cannot prepare the model in {cache}: {error.strerror}. Set RETOUCHE_CACHE to another folder.",
        ) from error


def weight_levels(cache: Path) -> int:
    """The largest int8 weight. x86 without VNNI adds pairs of products in 16 bits, which costs a bit."""

    def tried() -> int:
        (sums,) = open_session(probe).run(None, {"states": np.ones((8, 64), np.float32)})
        return 127 if np.allclose(sums, 64, rtol=0.01) else 63

    probe = cache / f"probe-{_VERSION}.onnx"
    with suppress(Exception):  # It is missing or damaged, and ONNX Runtime's errors share no other base.
        return tried()
    from nat_core.engines.int8 import export

    write_whole(probe, export.probe())
    return tried()


def _cached(cache: Path, name: str, vocabulary: Vocabulary, write: _Write) -> Int8Engine:
    # A user's own adapter is in these weights.
    cache.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(cache / "lock"):
        levels = weight_levels(cache)
        folder = cache / f"{name}-{levels}"
        if folder.is_dir():
            folder.touch()
            with suppress(Exception):  # ONNX Runtime's errors for a damaged file share no other base.
                return Int8Engine(folder, vocabulary)
            shutil.rmtree(folder)
        _prepare(write, levels, folder)
        _prune(cache)
        return Int8Engine(folder, vocabulary)


def _prepare(write: _Write, levels: int, folder: Path) -> None:
    partial = folder.with_name("partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir()
    try:
        write(levels, partial)
        partial.rename(folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _prune(cache: Path) -> None:
    folders = sorted(filter(Path.is_dir, cache.iterdir()), key=lambda folder: -folder.stat().st_mtime_ns)
    large = [f for f in folders if sum(file.stat().st_size for file in f.iterdir()) > _SMALL]
    for folder in {*large[_MOST_KEPT:], *folders[8 * _MOST_KEPT :]}:
        shutil.rmtree(folder, ignore_errors=True)
