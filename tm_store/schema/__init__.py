"""The SQL tables. A change here needs a migration in `migrations/versions`; a test compares the two."""

from tm_store.schema import documents, glossaries, keys, served
from tm_store.schema.base import metadata
from tm_store.schema.memory import (
    changes,
    claims,
    clock,
    deleted_memories,
    imports,
    memories,
    removals,
    sections,
    units,
)

__all__ = [
    "changes",
    "claims",
    "clock",
    "deleted_memories",
    "documents",
    "glossaries",
    "imports",
    "keys",
    "memories",
    "metadata",
    "removals",
    "sections",
    "served",
    "units",
]
