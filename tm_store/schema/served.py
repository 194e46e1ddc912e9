"""The table of what CAT tools are served."""

from sqlalchemy import JSON, Boolean, Column, ForeignKey, Integer, String, Table

from tm_store.schema.base import metadata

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
