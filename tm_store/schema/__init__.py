"""The SQL tables. A change here needs a migration in `migrations/versions`; a test compares the two."""

from tm_store.schema import documents, glossaries
from tm_store.schema.base import metadata
from tm_store.schema.memory import clock, memories, removals, sections, units

__all__ = ["clock", "documents", "glossaries", "memories", "metadata", "removals", "sections", "units"]
