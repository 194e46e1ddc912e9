"""Translation memories: segments, SQL storage, fuzzy look-up and file formats."""

from typing import TYPE_CHECKING

from tm_store.errors import StoreError
from tm_store.languages import Pair
from tm_store.segment import Code, Segment
from tm_store.unit import Match, Unit

__all__ = ["Code", "Match", "Pair", "Segment", "Store", "StoreError", "Unit"]

if TYPE_CHECKING:
    from tm_store.store import Store
else:

    def __getattr__(name: str) -> object:
        # The command line imports this package for its errors, and `--help` should not wait for SQLAlchemy.
        if name == "Store":
            from tm_store.store import Store

            return Store
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
