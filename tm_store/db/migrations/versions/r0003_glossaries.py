"""Glossaries."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "glossary_sections",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("glossary", sa.String(200), nullable=False),
        sa.Column("source_language", sa.String(35), nullable=False),
        sa.Column("target_language", sa.String(35), nullable=False),
        sa.UniqueConstraint(
            "glossary", "source_language", "target_language", name="uq_glossary_sections_pair"
        ),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "terms",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column(
            "section_id",
            sa.Integer,
            sa.ForeignKey("glossary_sections.id", ondelete="CASCADE"),
            nullable=False,
        ),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("target", sa.Text, nullable=False),
        sa.Column("forbidden", sa.Boolean, nullable=False),
        sa.Column("note", sa.Text, nullable=False),
        sa.Column("folded", sa.Text, nullable=False),
        sa.Column("opening", sa.BigInteger, nullable=False),
        sa.Column("digest", sa.LargeBinary(16), nullable=False),
        sa.UniqueConstraint("section_id", "digest"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_terms_section_id_opening", "terms", ["section_id", "opening"])
    op.create_table(
        "glossary_imports",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("glossary", sa.String(200), nullable=False),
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
        "imported_terms",
        sa.Column("term_id", sa.Integer, sa.ForeignKey("terms.id", ondelete="CASCADE"), primary_key=True),
        sa.Column(
            "import_id",
            sa.Integer,
            sa.ForeignKey("glossary_imports.id", ondelete="CASCADE"),
            primary_key=True,
        ),
    )
    op.create_index("ix_imported_terms_import_id", "imported_terms", ["import_id"])
