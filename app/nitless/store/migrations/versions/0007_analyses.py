"""The jobs that users ask for."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_table(
        "analyses",
        sa.Column("id", sa.String(32), primary_key=True),
        sa.Column("user_id", sa.Integer, nullable=False),
        sa.Column("parent_id", sa.String(32), index=True),
        sa.Column("kind", sa.String(20), nullable=False),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("project_id", sa.Integer),
        sa.Column("installation_id", sa.BigInteger),
        sa.Column("repository_id", sa.BigInteger, index=True),
        sa.Column("state", sa.String(20), nullable=False),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("note", sa.Text, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.Column("expires_at", sa.Double, nullable=False, index=True),
        sa.Column("run_at", sa.Double, nullable=False),
        sa.Column("lease", sa.String(32)),
        sa.Column("request", sa.Text, nullable=False),
        sa.Column("result", sa.Text, nullable=False),
        sa.Index("ix_analyses_due", "state", "run_at"),
        sa.Index("ix_analyses_user", "user_id", "created_at"),
    )
