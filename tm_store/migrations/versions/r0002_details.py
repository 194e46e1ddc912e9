"""A unit's details, and the record of deleted units."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("units", sa.Column("details", sa.Text))
    op.create_table(
        "removals",
        sa.Column(
            "section_id", sa.Integer, sa.ForeignKey("sections.id", ondelete="CASCADE"), primary_key=True
        ),
        sa.Column("revision", sa.BigInteger, primary_key=True),
        sa.Column("unit_id", sa.Integer, primary_key=True),
    )
