"""Projects and their packages; a row's review; and rows that keep their ids when a document is cut anew."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("document_rows", sa.Column("review", sa.Text))
    op.add_column("document_rows", sa.Column("id", sa.Integer))
    op.execute("UPDATE document_rows SET id = position")
    op.add_column("documents", sa.Column("layout", sa.Integer))
    op.create_table(
        "document_recuts",
        _owner("document_id", "documents", primary_key=True),
        sa.Column("revision", sa.Integer, primary_key=True),
        sa.Column("action", sa.String(10), nullable=False),
        sa.Column("unused_id", sa.Integer, nullable=False),
        sa.Column("made", sa.Text, nullable=False),
        sa.Column("retired", sa.Text, nullable=False),
    )
    op.create_table(
        "projects",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("passed_over", sa.JSON, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "project_packages",
        _owner("project_id", "projects", primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("folder", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "project_documents",
        _owner("document_id", "documents", primary_key=True),
        _owner("project_id", "projects", nullable=False, index=True),
        sa.Column("folder", sa.Text, nullable=False),
        sa.Column("package", sa.Integer),
        sa.Column("member", sa.Text, nullable=False),
    )


def _owner(
    name: str, table: str, primary_key: bool = False, nullable: bool = False, index: bool = False
) -> "sa.Column[int]":
    key = sa.ForeignKey(f"{table}.id", ondelete="CASCADE")
    return sa.Column(name, sa.Integer, key, primary_key=primary_key, nullable=nullable, index=index)
