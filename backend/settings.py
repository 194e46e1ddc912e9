"""Where Retouche keeps its data."""

from __future__ import annotations

import os
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from platformdirs import user_data_path

from backend.errors import UserError

if TYPE_CHECKING:
    from tm_store.memory.store import Store

#: Requests and socket events a minute, for each key. A translator at full speed makes some hundreds.
RATE_LIMIT = 3000


@dataclass(frozen=True)
class Settings:
    home: Path
    database_url: str

    @classmethod
    def from_environment(cls) -> Settings:
        """The settings, with the data folder made ready for whichever command asks."""
        from backend.home import DATABASE, keep_private, recover_database
        from tm_store.db.database import sqlite_url
        from tm_store.files import sweep

        named, url = os.environ.get("RETOUCHE_HOME"), os.environ.get("RETOUCHE_DATABASE_URL")
        usual = user_data_path("retouche", appauthor=False)
        home = Path(named).expanduser().absolute() if named else usual
        if not url:
            recover_database(home)
        with suppress(OSError):  # Some commands need no data folder, and the others say what is wrong.
            keep_private(home, dedicated=home == usual)
        sweep()
        return cls(home, url or sqlite_url(home / DATABASE))

    def open_store(self) -> Store:
        from backend.home import clear_repair_caches
        from tm_store.memory.store import Store

        try:
            self.home.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise UserError(
                "bad_home",
                f"Cannot use {self.home} as the data folder: {error.strerror}. Set RETOUCHE_HOME to another.",
            ) from error
        # An SQLite file has its indexes beside it.
        indexes = None if self.database_url.startswith("sqlite") else self.home / "index"
        return Store(self.database_url, indexes, partial(clear_repair_caches, self.home))
