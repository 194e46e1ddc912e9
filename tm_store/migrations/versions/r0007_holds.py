"""Tokens that tell a memory from an earlier one of its name, and a document from itself before a restore."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("memories", sa.Column("uid", sa.String(32)))
    op.add_column("documents", sa.Column("restored", sa.String(32)))
