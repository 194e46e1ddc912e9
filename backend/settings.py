"""Where Retouche keeps its data."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from platformdirs import user_data_path

from backend.errors import UserError

if TYPE_CHECKING:
    from tm_store import Store

#: Requests and socket events a minute, for each key. A translator at full speed makes some hundreds.
RATE_LIMIT = 3000


@dataclass(frozen=True)
class Settings:
    home: Path
    database_url: str

    @classmethod
    def from_environment(cls) -> Settings:
        named = os.environ.get("RETOUCHE_HOME")
        home = Path(named).expanduser().absolute() if named else user_data_path("retouche", appauthor=False)
        return cls(home, os.environ.get("RETOUCHE_DATABASE_URL") or f"sqlite:///{home / 'retouche.db'}")

    def open_store(self) -> Store:
        from tm_store import Store

        try:
            self.home.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise UserError(
                "bad_home",
                f"Cannot use {self.home} as the data folder: {error.strerror}. Set RETOUCHE_HOME to another.",
            ) from error
        # An SQLite file has its indexes beside it.
        return Store(
            self.database_url, None if self.database_url.startswith("sqlite") else self.home / "index"
        )
