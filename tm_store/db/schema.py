"""The SQL tables. A change here needs a migration in `migrations/versions`; a test compares the two."""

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
    MetaData,
    String,
    Table,
    Text,
    UniqueConstraint,
)

# SQLite can only alter constraints that have names.
metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)


# The tables of memories and their units.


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

# A memory's own abbreviations, after which no sentence ends. The language has no region.
abbreviations = Table(
    "abbreviations",
    metadata,
    Column("memory_id", ForeignKey("memories.id", ondelete="CASCADE"), primary_key=True),
    Column("language", String(35), primary_key=True),
    Column("text", String(40), primary_key=True),
)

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


# The tables of glossaries and their terms.


# The part of a glossary that holds one language pair. A glossary is the sections that bear its name.
glossary_sections = Table(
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

glossary_imports = Table(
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
imported_terms = Table(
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


# The tables of documents and the work done on them.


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
    Column("notes", JSON),  # what its reader had to say of the file, such as text that is in no row
    Column("layout", Integer),  # the revision at which its rows were last split, joined or updated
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
    Column("warnings", Text),  # of a suggestion that nobody has edited or confirmed, as JSON
    Column("limits", Text),  # on the target's length, as JSON
    Column("review", Text),  # its decision, its comments and the translator's own text, as JSON
    Column("id", Integer),  # within its document. It stays while the source does, wherever the row moves.
    Index(None, "document_id", "source_hash"),
    Index(None, "document_id", "version"),
)

# Each split, join, undo and new version of a document, with the rows that it made and took away, as JSON.
recuts = Table(
    "document_recuts",
    metadata,
    Column("document_id", ForeignKey("documents.id", ondelete="CASCADE"), primary_key=True),
    Column("revision", Integer, primary_key=True),
    Column("action", String(10), nullable=False),
    Column("unused_id", Integer, nullable=False),  # the lowest that no row of the document has had
    Column("made", Text, nullable=False),
    Column("retired", Text, nullable=False),
)

projects = Table(
    "projects",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("passed_over", JSON, nullable=False),  # the job's files that are in no document
    sqlite_autoincrement=True,
)

# A CAT tool's package as it came, from which the one that goes back is made.
packages = Table(
    "project_packages",
    metadata,
    Column("project_id", ForeignKey("projects.id", ondelete="CASCADE"), primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("folder", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("content", LargeBinary, nullable=False),
)

project_documents = Table(
    "project_documents",
    metadata,
    Column("document_id", ForeignKey("documents.id", ondelete="CASCADE"), primary_key=True),
    Column("project_id", ForeignKey("projects.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("folder", Text, nullable=False),
    Column("package", Integer),  # its number
    Column("member", Text, nullable=False),  # of that package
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


# The tables of API keys and their rights.


keys = Table(
    "api_keys",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", String(200), nullable=False),
    Column("digest", LargeBinary(32), nullable=False, unique=True),
    Column("admin", Boolean, nullable=False),
    Column("created", DateTime, nullable=False),
    # A revoked key keeps its row: revoking the last one must not leave the server open to all.
    Column("revoked", DateTime),
    sqlite_autoincrement=True,
)

# By name, so that a key can be given a memory that its holder will create.
grants = Table(
    "grants",
    metadata,
    Column("key_id", ForeignKey("api_keys.id", ondelete="CASCADE"), primary_key=True),
    Column("holding", String(10), primary_key=True),
    Column("name", String(200), primary_key=True),
    Column("writes", Boolean, nullable=False),
)


# The table of what CAT tools are served.


served = Table(
    "served",
    metadata,
    Column("id", Integer, primary_key=True),
    # Null is the caller on a loopback that has no keys.
    Column("key_id", ForeignKey("api_keys.id", ondelete="CASCADE"), unique=True),
    Column("memories", JSON, nullable=False),
    Column("glossaries", JSON, nullable=False),
    Column("write_to", String(200)),
    Column("machine", Boolean, nullable=False),
    sqlite_autoincrement=True,
)
