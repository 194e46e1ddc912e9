"""The tables of documents and the work done on them."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Date,
    DateTime,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    String,
    Table,
    Text,
)

from tm_store.schema.base import metadata

documents = Table(
    "documents",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("format", String(20), nullable=False),
    Column("encoding", Text),
    Column("source_language", String(35), nullable=False),
    Column("target_language", String(35), nullable=False),
    Column("memories", JSON, nullable=False),  # their names, by priority
    Column("glossaries", JSON, nullable=False),
    Column("revision", Integer, nullable=False),  # the version of the row that changed last
    Column("tally", JSON, nullable=False),  # segments and words by status, so that no save has to count them
    Column("created", DateTime, nullable=False),
    Column("changed", DateTime, nullable=False),
    Column("restored", String(32)),  # new at each restore of a backup, which takes the revision back
    Column("extension", Text),  # of the original file, which a new name may lack
    Column("used_memories", JSON),  # all that were attached when a row changed, whose wording it may have
    Column("used_glossaries", JSON),
    sqlite_autoincrement=True,
)

# Apart from `documents`, whose row SQLite writes anew on every save.
originals = Table(
    "document_originals",
    metadata,
    Column("document_id", ForeignKey("documents.id", ondelete="CASCADE"), primary_key=True),
    Column("content", LargeBinary, nullable=False),
)

rows = Table(
    "document_rows",
    metadata,
    Column("document_id", ForeignKey("documents.id", ondelete="CASCADE"), primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("anchor", Text, nullable=False),
    Column("source", Text, nullable=False),
    Column("source_codes", Text),
    Column("source_hash", BigInteger, nullable=False),  # finds repetitions
    Column("key", Text, nullable=False),
    Column("note", Text, nullable=False),
    Column("locked", Boolean, nullable=False),
    Column("words", Integer, nullable=False),
    Column("target", Text, nullable=False),
    Column("target_codes", Text),
    Column("state", String(10), nullable=False),
    Column("version", Integer, nullable=False),
    Column("author", Text),
    Column("score", Integer),
    Column("origin", String(10)),
    Column("offer", Text),  # the repair and the raw match, as JSON
    Index(None, "document_id", "source_hash"),
    Index(None, "document_id", "version"),
)

# The unit that each row, or each author in a context outside any document, confirmed last. A unit's id stays
# when it is deleted and restored or moves to another section, so it is no foreign key.
holds = Table(
    "holds",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("memory_id", ForeignKey("memories.id", ondelete="CASCADE"), nullable=False),
    Column("unit_id", Integer, nullable=False, index=True),
    Column("document_id", ForeignKey("documents.id", ondelete="CASCADE")),
    Column("position", Integer),
    Column("author", Text),
    Column("context", Text),  # as JSON; none for a row that has the unit's words but did not write them
    Index(None, "document_id", "position"),
)

# One for each confirmed row that was offered a repair. It holds no text, and goes with its memory only.
savings = Table(
    "savings",
    metadata,
    Column("document_id", Integer, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("memory", String(200), nullable=False),
    Column("day", Date, nullable=False),
    Column("score", Integer, nullable=False),
    Column("characters", Integer, nullable=False),
    Column("repair_distance", Integer, nullable=False),
    Column("match_distance", Integer, nullable=False),
)
