"""The App's tables. Times are seconds since the epoch; ids from GitHub are its own."""

from enum import StrEnum

from sqlalchemy import BigInteger, Double, Index, Integer, String, Text, text
from sqlalchemy.orm import Mapped, mapped_column

from nitless.store.tables import Base

_IS_RUNNING = text("state = 'running'")


class JobKind(StrEnum):
    # Review the newest head, unless its check has a conclusion.
    REVIEW = "review"
    # The same, even if it has.
    RERUN = "rerun"
    COMMENT = "comment"
    # Conclude the check runs that a failed job left open, or never created.
    CONCLUDE = "conclude"
    # Complete the check on a commit of the merge queue. Its number is 0.
    MERGE_GROUP = "merge-group"
    SCORE = "score"
    # Score, if reactions or replies have changed.
    POLL = "poll"


class JobState(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    # Set aside until the operator retries it.
    FAILED = "failed"


class Delivery(Base):
    __tablename__ = "deliveries"
    __table_args__ = (
        Index("ix_deliveries_time", "received_at", "guid"),
        Index("ix_deliveries_pull", "repository_id", "received_at", "guid", "number"),
    )

    guid: Mapped[str] = mapped_column(String(100), primary_key=True)
    event: Mapped[str] = mapped_column(String(100))
    action: Mapped[str] = mapped_column(String(100))
    received_at: Mapped[float] = mapped_column(Double)
    # What it is about, as far as it says.
    installation_id: Mapped[int | None] = mapped_column(BigInteger)
    repository_id: Mapped[int | None] = mapped_column(BigInteger)
    number: Mapped[int | None]


class MissingDelivery(Base):
    """One that GitHub lists and we never stored."""

    __tablename__ = "missing_deliveries"

    guid: Mapped[str] = mapped_column(String(100), primary_key=True)
    id: Mapped[int] = mapped_column(BigInteger)
    sent_at: Mapped[float] = mapped_column(Double)
    asks: Mapped[int] = mapped_column(default=0)
    # When to ask for it next.
    due_at: Mapped[float] = mapped_column(Double, default=0)


class Installation(Base):
    __tablename__ = "installations"

    id: Mapped[int] = mapped_column(BigInteger, primary_key=True, autoincrement=False)
    is_suspended: Mapped[bool] = mapped_column(default=False)
    # Its id is kept, so that a late delivery starts nothing.
    is_deleted: Mapped[bool] = mapped_column(default=False)
    # When a worker last took one of its jobs, and until when its rate limit holds.
    served_at: Mapped[float] = mapped_column(Double, default=0)
    limited_until: Mapped[float] = mapped_column(Double, default=0)


class Repository(Base):
    __tablename__ = "repositories"

    installation_id: Mapped[int] = mapped_column(BigInteger, primary_key=True)
    id: Mapped[int] = mapped_column(BigInteger, primary_key=True)
    full_name: Mapped[str] = mapped_column(String(200))
    # Its data is about to be deleted.
    is_removed: Mapped[bool] = mapped_column(default=False, index=True)


class Job(Base):
    __tablename__ = "jobs"
    __table_args__ = (
        Index("ix_jobs_due", "state", "installation_id", "run_at"),
        Index("ix_jobs_pull", "repository_id", "number"),
        # The database itself holds a pull request to one job at a time.
        Index(
            "ix_jobs_running",
            "repository_id",
            "number",
            unique=True,
            sqlite_where=_IS_RUNNING,
            postgresql_where=_IS_RUNNING,
        ),
    )

    id: Mapped[int] = mapped_column(BigInteger().with_variant(Integer, "sqlite"), primary_key=True)
    delivery: Mapped[str] = mapped_column(String(100))
    installation_id: Mapped[int] = mapped_column(BigInteger)
    repository_id: Mapped[int] = mapped_column(BigInteger)
    number: Mapped[int]
    kind: Mapped[str] = mapped_column(String(20))
    # JSON. For a comment, the event's name and the comment; for a review, the heads named.
    payload: Mapped[str] = mapped_column(Text, default="{}")
    state: Mapped[str] = mapped_column(String(20), default=JobState.QUEUED)
    attempts: Mapped[int] = mapped_column(default=0)
    # What came of it, or why it failed.
    note: Mapped[str] = mapped_column(Text, default="")
    created_at: Mapped[float] = mapped_column(Double)
    # While it is queued, when it is due; while it runs, when its lease ends; after, when it ended.
    run_at: Mapped[float] = mapped_column(Double)
    lease: Mapped[str | None] = mapped_column(String(32))
    seconds: Mapped[float | None] = mapped_column(Double)
    # Whether it stored a review. None for one that is older than this column.
    has_reviewed: Mapped[bool | None] = mapped_column(default=False)


class Check(Base):
    """A head that has, or is about to have, a check run."""

    __tablename__ = "checks"

    installation_id: Mapped[int] = mapped_column(BigInteger, primary_key=True)
    repository_id: Mapped[int] = mapped_column(BigInteger, primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    head: Mapped[str] = mapped_column(String(64), primary_key=True)
    conclusion: Mapped[str | None] = mapped_column(String(20), index=True)
    # In full, so that a late delivery need not start it again.
    was_reviewed: Mapped[bool]
    started_at: Mapped[float] = mapped_column(Double, index=True)


class Watch(Base):
    """A pull request whose comments may yet get reactions, of which no webhook tells."""

    __tablename__ = "watches"

    installation_id: Mapped[int] = mapped_column(BigInteger, primary_key=True)
    repository_id: Mapped[int] = mapped_column(BigInteger, primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    # When it was last pushed to or closed.
    since: Mapped[float] = mapped_column(Double)
    due_at: Mapped[float] = mapped_column(Double, index=True)
    # Of the reactions and replies at the last poll.
    digest: Mapped[str] = mapped_column(String(64), default="")


class Chore(Base):
    """Upkeep that one worker does for all."""

    __tablename__ = "chores"

    name: Mapped[str] = mapped_column(String(20), primary_key=True)
    due_at: Mapped[float] = mapped_column(Double, default=0)
    done_at: Mapped[float] = mapped_column(Double, default=0)


class Registration(Base):
    """The App that the set-up page registered. There is at most one, with the id 1."""

    __tablename__ = "registration"

    id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    app_id: Mapped[str] = mapped_column(String(100))
    private_key: Mapped[str] = mapped_column(Text)
    webhook_secret: Mapped[str] = mapped_column(Text)


class SetupLink(Base):
    __tablename__ = "setup_links"

    digest: Mapped[str] = mapped_column(String(64), primary_key=True)
    expires_at: Mapped[float] = mapped_column(Double)
