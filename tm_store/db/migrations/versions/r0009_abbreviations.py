"""A memory's own abbreviations, and the notes that were made of a document's file as it was opened."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.create_table(
        "abbreviations",
        sa.Column(
            "memory_id", sa.Integer, sa.ForeignKey("memories.id", ondelete="CASCADE"), primary_key=True
        ),
        sa.Column("language", sa.String(35), primary_key=True),
        sa.Column("text", sa.String(40), primary_key=True),
    )
    op.add_column("documents", sa.Column("notes", sa.JSON))
