"""The tables of glossaries and their terms."""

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

# The part of a glossary that holds one language pair. A glossary is the sections that bear its name.
sections = Table(
    "glossary_sections",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("glossary", String(200), nullable=False),
    Column("source_language", String(35), nullable=False),
    Column("target_language", String(35), nullable=False),
    UniqueConstraint("glossary", "source_language", "target_language", name="uq_glossary_sections_pair"),
    sqlite_autoincrement=True,
)

terms = Table(
    "terms",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("section_id", ForeignKey("glossary_sections.id", ondelete="CASCADE"), nullable=False),
    Column("source", Text, nullable=False),  # empty for a target that is forbidden everywhere
    Column("target", Text, nullable=False),
    Column("forbidden", Boolean, nullable=False),
    Column("note", Text, nullable=False),
    Column("folded", Text, nullable=False),  # both sides without case, which SQLite cannot fold beyond ASCII
    # Finds the term in a text: `wording.opening` of its source, or with none, minus that of its target.
    Column("opening", BigInteger, nullable=False),
    Column("digest", LargeBinary(16), nullable=False),  # finds duplicates
    UniqueConstraint("section_id", "digest"),
    Index(None, "section_id", "opening"),
    # Clients hold on to ids, so one must never be given out twice.
    sqlite_autoincrement=True,
)

imports = Table(
    "glossary_imports",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("glossary", String(200), nullable=False),
    Column("files", Text, nullable=False),  # their names, as JSON
    Column("author", Text),
    Column("date", DateTime, nullable=False),
    Column("added", Integer, nullable=False),
    Column("duplicates", Integer, nullable=False),
    Column("skipped", Integer, nullable=False),
    Column("undone", DateTime),
    sqlite_autoincrement=True,
)

# The imports that hold each term. One that someone added or edited by hand has none, so no undo removes it.
holdings = Table(
    "imported_terms",
    metadata,
    Column("term_id", ForeignKey("terms.id", ondelete="CASCADE"), primary_key=True),
    Column("import_id", ForeignKey("glossary_imports.id", ondelete="CASCADE"), primary_key=True, index=True),
)

# Terms that were deleted by hand. One that is restored has its id again, which ranks it among its synonyms.
deleted_terms = Table(
    "deleted_terms",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("section_id", ForeignKey("glossary_sections.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("source", Text, nullable=False),
    Column("target", Text, nullable=False),
    Column("forbidden", Boolean, nullable=False),
    Column("note", Text, nullable=False),
    Column("imports", Text, nullable=False),  # the ids of those that held it, as JSON
)
