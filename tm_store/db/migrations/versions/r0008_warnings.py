"""The warnings of the suggestion that stands in a row, and the limits that its file states for it."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("document_rows", sa.Column("warnings", sa.Text))
    op.add_column("document_rows", sa.Column("limits", sa.Text))
