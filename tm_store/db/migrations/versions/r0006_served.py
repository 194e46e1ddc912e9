"""What CAT tools are served."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "served",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("key_id", sa.Integer, sa.ForeignKey("api_keys.id", ondelete="CASCADE"), unique=True),
        sa.Column("memories", sa.JSON, nullable=False),
        sa.Column("glossaries", sa.JSON, nullable=False),
        sa.Column("write_to", sa.String(200)),
        sa.Column("machine", sa.Boolean, nullable=False),
        sqlite_autoincrement=True,
    )
