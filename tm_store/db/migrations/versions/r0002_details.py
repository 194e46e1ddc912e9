"""A unit's details, and the records of deleted units, edits and imports."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("units", sa.Column("details", sa.Text))
    op.add_column("units", sa.Column("import_id", sa.Integer))
    op.add_column("sections", sa.Column("imported", sa.Boolean))
    op.create_table(
        "removals",
        sa.Column(
            "section_id", sa.Integer, sa.ForeignKey("sections.id", ondelete="CASCADE"), primary_key=True
        ),
        sa.Column("revision", sa.BigInteger, primary_key=True),
        sa.Column("unit_id", sa.Integer, primary_key=True),
    )
    op.create_table(
        "changes",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("section_id", sa.Integer, sa.ForeignKey("sections.id", ondelete="CASCADE"), nullable=False),
        sa.Column("unit_id", sa.Integer, nullable=False),
        sa.Column("action", sa.String(10), nullable=False),
        sa.Column("author", sa.Text),
        sa.Column("date", sa.DateTime, nullable=False),
        sa.Column("old_version", sa.Text),
        sa.Column("new_version", sa.Text),
        sa.Column("merged_into", sa.Integer),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_changes_section_id", "changes", ["section_id"])
    op.create_index("ix_changes_unit_id", "changes", ["unit_id"])
    op.create_table(
        "imports",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("memory_id", sa.Integer, sa.ForeignKey("memories.id", ondelete="CASCADE"), nullable=False),
        sa.Column("revision", sa.BigInteger, nullable=False),
        sa.Column("files", sa.Text, nullable=False),
        sa.Column("author", sa.Text),
        sa.Column("date", sa.DateTime, nullable=False),
        sa.Column("added", sa.Integer, nullable=False),
        sa.Column("duplicates", sa.Integer, nullable=False),
        sa.Column("skipped", sa.Integer, nullable=False),
        sa.Column("undone", sa.DateTime),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "claims",
        sa.Column("unit_id", sa.Integer, primary_key=True),
        sa.Column("import_id", sa.Integer, sa.ForeignKey("imports.id", ondelete="CASCADE"), primary_key=True),
        sqlite_with_rowid=False,
    )
