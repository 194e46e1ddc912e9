"""Writes files whole or not at all. `tm_store.files` does so for the packages that may import it."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from nat_core.errors import ModelError


def write_whole(path: Path, content: bytes) -> None:
    """Writes a file and its folders. A kill or a full disk leaves the old file, never half a new one."""
    partial = path.with_name(path.name + ".partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise ModelError("cannot_write", f"Cannot write {path}: {error.strerror}.") from error


def write_json(path: Path, values: Mapping[str, Any]) -> None:
    write_whole(path, (json.dumps(values, indent=2, ensure_ascii=False) + "\n").encode())
