"""The tables of memories and their units."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    DateTime,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    String,
    Table,
    Text,
    UniqueConstraint,
)

from tm_store.schema.base import metadata

# One row: the last revision handed out. Every writer locks it first, so revisions are committed in order
# and "the units past the last revision I saw" misses nothing, whichever process wrote them.
clock = Table(
    "clock",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("revision", BigInteger, nullable=False),
)

memories = Table(
    "memories",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", String(200), nullable=False, unique=True),
    Column("uid", String(32)),  # tells it from a deleted memory of its name; older memories have none
)

# The names that a confirm must not take for those of new memories.
deleted_memories = Table("deleted_memories", metadata, Column("name", String(200), primary_key=True))

# The part of a memory that holds one language pair. Each has its own fuzzy index.
sections = Table(
    "sections",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("memory_id", ForeignKey("memories.id", ondelete="CASCADE"), nullable=False),
    Column("source_language", String(35), nullable=False),
    Column("target_language", String(35), nullable=False),
    Column("revision", BigInteger, nullable=False),  # of its newest unit
    Column("imported", Boolean),  # Only an import asked for it, so an undo may remove it once it is bare.
    UniqueConstraint("memory_id", "source_language", "target_language"),
    sqlite_autoincrement=True,
)

# Text is kept apart from codes so that SQL can search it. Dates are in UTC.
units = Table(
    "units",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("section_id", ForeignKey("sections.id", ondelete="CASCADE"), nullable=False),
    Column("revision", BigInteger, nullable=False),
    Column("source", Text, nullable=False),
    Column("source_codes", Text),
    Column("target", Text, nullable=False),
    Column("target_codes", Text),
    Column("source_hash", BigInteger, nullable=False),  # finds exact matches
    Column("digest", LargeBinary(16), nullable=False),  # finds duplicates
    Column("author", Text),
    Column("created", DateTime),
    Column("changed", DateTime),
    Column("details", Text),  # the creator, properties and contexts, as JSON
    Column("import_id", Integer),  # the import whose undoing would remove it
    Column(
        "kept", Boolean
    ),  # No correction retires it: it was edited, or confirmed where nothing can hold it.
    UniqueConstraint("section_id", "digest"),
    Index(None, "section_id", "source_hash", "revision"),
    Index(None, "section_id", "revision"),
    # Clients hold on to ids, so one must never be given out twice.
    sqlite_autoincrement=True,
)

# Units that were deleted, so that every process's index can catch up with that too.
removals = Table(
    "removals",
    metadata,
    Column("section_id", ForeignKey("sections.id", ondelete="CASCADE"), primary_key=True),
    Column("revision", BigInteger, primary_key=True),
    Column("unit_id", Integer, primary_key=True),
)

# Each edit, deletion and restoration of a unit. The versions are JSON; a deleted unit has none.
changes = Table(
    "changes",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("section_id", ForeignKey("sections.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("unit_id", Integer, nullable=False, index=True),
    Column("action", String(10), nullable=False),
    Column("author", Text),
    Column("date", DateTime, nullable=False),
    Column("old_version", Text),
    Column("new_version", Text),
    Column("merged_into", Integer),
    sqlite_autoincrement=True,
)

imports = Table(
    "imports",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("memory_id", ForeignKey("memories.id", ondelete="CASCADE"), nullable=False),
    Column("revision", BigInteger, nullable=False),  # the clock's, when it ended
    Column("files", Text, nullable=False),  # their names, as JSON
    Column("author", Text),
    Column("date", DateTime, nullable=False),
    Column("added", Integer, nullable=False),
    Column("duplicates", Integer, nullable=False),
    Column("skipped", Integer, nullable=False),
    Column("undone", DateTime),
    sqlite_autoincrement=True,
)

# Units that an import met as duplicates. They pass to it when whoever added them lets go.
claims = Table(
    "claims",
    metadata,
    Column("unit_id", Integer, primary_key=True),
    Column("import_id", ForeignKey("imports.id", ondelete="CASCADE"), primary_key=True),
    sqlite_with_rowid=False,
)
