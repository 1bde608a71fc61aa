"""The jobs that the dashboard's users ask for. Times are seconds since the epoch."""

from enum import StrEnum

from sqlalchemy import BigInteger, Double, Index, String, Text
from sqlalchemy.orm import Mapped, mapped_column

from nitless.store.app_tables import JobState
from nitless.store.tables import Base


class AnalysisKind(StrEnum):
    CODE = "code"
    DIFF = "diff"
    REPOSITORY = "repository"
    PULL_REQUEST = "pull_request"
    # These two follow one of the others.
    QUESTION = "question"
    DEBUG = "debug"


class Analysis(Base):
    __tablename__ = "analyses"
    __table_args__ = (
        Index("ix_analyses_due", "state", "run_at"),
        Index("ix_analyses_user", "user_id", "created_at"),
    )

    id: Mapped[str] = mapped_column(String(32), primary_key=True)
    user_id: Mapped[int]
    parent_id: Mapped[str | None] = mapped_column(String(32), index=True)
    kind: Mapped[str] = mapped_column(String(20))
    title: Mapped[str] = mapped_column(Text)
    # For one about a repository.
    project_id: Mapped[int | None]
    installation_id: Mapped[int | None] = mapped_column(BigInteger)
    repository_id: Mapped[int | None] = mapped_column(BigInteger, index=True)
    state: Mapped[str] = mapped_column(String(20), default=JobState.QUEUED)
    attempts: Mapped[int] = mapped_column(default=0)
    # What it is doing, or why it failed.
    note: Mapped[str] = mapped_column(Text, default="")
    created_at: Mapped[float] = mapped_column(Double)
    expires_at: Mapped[float] = mapped_column(Double, index=True)
    # While it runs, when its lease ends; after, when it ended.
    run_at: Mapped[float] = mapped_column(Double)
    lease: Mapped[str | None] = mapped_column(String(32))
    # As JSON: what was asked, and what has come of it so far.
    request: Mapped[str] = mapped_column(Text, deferred=True)
    result: Mapped[str] = mapped_column(Text, default="{}", deferred=True)
