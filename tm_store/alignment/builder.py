"""Aligns a large section in a process of its own, which holds up no request and may outlast a command."""

import json
import os
import subprocess
import sys
from pathlib import Path

from filelock import FileLock

from tm_store.alignment.layers import MOST_UNITS, LayerFiles, built_layers, saved_layers
from tm_store.db.database import Database
from tm_store.db.sections import SectionKey
from tm_store.files import OWNERS_FILE, OWNERS_FOLDER


def start(url: str, folder: Path, key: SectionKey) -> "subprocess.Popen[bytes]":
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", __spec__.name],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,  # Whoever reads a command's output waits for all that have it open.
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        start_new_session=True,
    )
    assert process.stdin
    with process.stdin as pipe:  # The URL may hold a password, and anyone may read a process's arguments.
        pipe.write(json.dumps([url, str(folder), *key]).encode())
    return process


def build(database: Database, files: LayerFiles, key: SectionKey) -> None:
    """Saves the layers that the section lacks."""
    for layers, marks in built_layers(database, key, saved_layers(database, files, key, []), MOST_UNITS):
        files.save(layers[-1], marks, database)


def main() -> None:
    url, name, section, reverse = json.load(sys.stdin)
    if sys.platform != "win32":
        os.nice(10)
    folder = Path(name)
    folder.mkdir(OWNERS_FOLDER, exist_ok=True)
    # One at a time: a second for the same section then finds its work done.
    with FileLock(folder / "lexicon.lock", mode=OWNERS_FILE):
        build(Database(url), LayerFiles(folder), (section, reverse))


if __name__ == "__main__":
    main()
