"""What the model has spent, for the operator's caps."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "spending",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("scope", sa.String(64), nullable=False),
        sa.Column("number", sa.Integer, nullable=False),
        sa.Column("outsider", sa.String(100), nullable=False),
        sa.Column("tokens", sa.Integer, nullable=False),
        sa.Column("is_settled", sa.Boolean, nullable=False),
        sa.Column("at", sa.Double, nullable=False, index=True),
        sa.Index("ix_spending_pull", "scope", "number"),
    )
