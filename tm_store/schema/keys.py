"""The tables of API keys and their rights."""

from sqlalchemy import Boolean, Column, DateTime, ForeignKey, Integer, LargeBinary, String, Table

from tm_store.schema.base import metadata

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
