"""Reviews, scores, and the pull requests whose reactions the App polls."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "projects",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("scope", sa.String(64), nullable=False, unique=True),
        sa.Column("name", sa.String(300), nullable=False),
        sa.Column("kind", sa.String(20), nullable=False),
        sa.Column("settings", sa.Text, nullable=False),
    )
    op.create_table(
        "reviews",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        sa.Column("project_id", sa.Integer, nullable=False),
        sa.Column("subject", sa.String(64), nullable=False),
        sa.Column("head", sa.String(64), nullable=False),
        sa.Column("created_at", sa.Double, nullable=False, index=True),
        sa.Column("seconds", sa.Double, nullable=False),
        sa.Column("tokens", sa.Integer, nullable=False),
        sa.Column("report", sa.Text, nullable=False),
        sa.Column("reviewer", sa.String(64), nullable=False),
        sa.Column("judged_at", sa.String(64), nullable=False),
        sa.Index("ix_reviews_subject", "project_id", "subject"),
    )
    op.create_table(
        "scores",
        sa.Column("project_id", sa.Integer, primary_key=True),
        sa.Column("subject", sa.String(64), primary_key=True),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.Column("teaches", sa.Boolean, nullable=False),
        sa.Column("detail", sa.Text, nullable=False),
        sa.Index("ix_scores_time", "project_id", "created_at"),
    )
    op.create_table(
        "watches",
        sa.Column("installation_id", sa.BigInteger, primary_key=True),
        sa.Column("repository_id", sa.BigInteger, primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("since", sa.Double, nullable=False),
        sa.Column("due_at", sa.Double, nullable=False, index=True),
        sa.Column("digest", sa.String(64), nullable=False),
    )
