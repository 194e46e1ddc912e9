"""Documents, their rows, and what repairs saved."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def _document_id() -> sa.Column[int]:
    return sa.Column(
        "document_id", sa.Integer, sa.ForeignKey("documents.id", ondelete="CASCADE"), primary_key=True
    )


def upgrade() -> None:
    op.create_table(
        "documents",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("format", sa.String(20), nullable=False),
        sa.Column("encoding", sa.Text),
        sa.Column("source_language", sa.String(35), nullable=False),
        sa.Column("target_language", sa.String(35), nullable=False),
        sa.Column("memories", sa.JSON, nullable=False),
        sa.Column("glossaries", sa.JSON, nullable=False),
        sa.Column("revision", sa.Integer, nullable=False),
        sa.Column("tally", sa.JSON, nullable=False),
        sa.Column("created", sa.DateTime, nullable=False),
        sa.Column("changed", sa.DateTime, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "document_originals", _document_id(), sa.Column("content", sa.LargeBinary, nullable=False)
    )
    op.create_table(
        "document_rows",
        _document_id(),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("anchor", sa.Text, nullable=False),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("source_codes", sa.Text),
        sa.Column("source_hash", sa.BigInteger, nullable=False),
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("note", sa.Text, nullable=False),
        sa.Column("locked", sa.Boolean, nullable=False),
        sa.Column("words", sa.Integer, nullable=False),
        sa.Column("target", sa.Text, nullable=False),
        sa.Column("target_codes", sa.Text),
        sa.Column("state", sa.String(10), nullable=False),
        sa.Column("version", sa.Integer, nullable=False),
        sa.Column("author", sa.Text),
        sa.Column("score", sa.Integer),
        sa.Column("origin", sa.String(10)),
        sa.Column("offer", sa.Text),
    )
    for column in ("source_hash", "version"):
        op.create_index(f"ix_document_rows_document_id_{column}", "document_rows", ["document_id", column])
    op.create_table(
        "savings",
        sa.Column("document_id", sa.Integer, primary_key=True),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("memory", sa.String(200), nullable=False),
        sa.Column("day", sa.Date, nullable=False),
        sa.Column("score", sa.Integer, nullable=False),
        sa.Column("characters", sa.Integer, nullable=False),
        sa.Column("repair_distance", sa.Integer, nullable=False),
        sa.Column("match_distance", sa.Integer, nullable=False),
    )
