"""The tables of reviews, findings and scores. Times are seconds since the epoch.

The wide indexes hold all that a figure or a filter needs, so that only the rows shown are read.
"""

from enum import StrEnum

from sqlalchemy import BigInteger, Double, Index, Integer, String, Text
from sqlalchemy.orm import Mapped, mapped_column

from nitless.store.tables import Base

DAY = 86_400
_Serial = BigInteger().with_variant(Integer, "sqlite")
_SUMMED = ("created_at", "endorsed", "commented", "background")
_SCORE_FILTERS = ("outcome", "severity", "family")
_FINDING_FILTERS = (*_SCORE_FILTERS, "withheld")


class ProjectKind(StrEnum):
    APP = "app"
    SHADOW = "shadow"
    REPLAY = "replay"


class Project(Base):
    __tablename__ = "projects"
    __table_args__ = (Index("ix_projects_repository", "repository_id", "installation_id"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    scope: Mapped[str] = mapped_column(String(64), unique=True)
    name: Mapped[str] = mapped_column(String(300))
    kind: Mapped[str] = mapped_column(String(20))
    # As JSON.
    settings: Mapped[str] = mapped_column(Text, default="{}")
    settings_origin: Mapped[str | None] = mapped_column(Text)
    # GitHub's, which a shadow twin shares. A replay has neither.
    installation_id: Mapped[int | None] = mapped_column(BigInteger)
    repository_id: Mapped[int | None] = mapped_column(BigInteger)
    # For a replay: the page of its clone's remote, if that is on GitHub.
    url: Mapped[str | None] = mapped_column(Text)


class Subject(Base):
    """A pull request, by its number, or a replayed commit."""

    __tablename__ = "subjects"
    __table_args__ = (
        Index("ix_subjects_time", "project_id", "reviewed_at", "subject", "comments"),
        Index("ix_subjects_all", "reviewed_at", "subject", "project_id", "comments"),
    )

    project_id: Mapped[int] = mapped_column(primary_key=True)
    subject: Mapped[str] = mapped_column(String(64), primary_key=True)
    reviewed_at: Mapped[float] = mapped_column(Double)
    comments: Mapped[int]
    title: Mapped[str] = mapped_column(Text, default="")


class Review(Base):
    __tablename__ = "reviews"
    __table_args__ = (
        Index("ix_reviews_subject", "project_id", "subject"),
        Index("ix_reviews_time", "project_id", "created_at", "id", "seconds", "tokens"),
        Index("ix_reviews_all", "created_at", "id", "project_id", "seconds", "tokens"),
        Index("ix_reviews_seconds", "seconds", "project_id", "created_at"),
    )

    id: Mapped[int] = mapped_column(_Serial, primary_key=True)
    project_id: Mapped[int]
    subject: Mapped[str] = mapped_column(String(64))
    head: Mapped[str] = mapped_column(String(64))
    created_at: Mapped[float] = mapped_column(Double)
    seconds: Mapped[float] = mapped_column(Double)
    tokens: Mapped[int]
    # The report, as `--format json` gives it.
    report: Mapped[str] = mapped_column(Text)
    # For a replay: what reviewed it, and the commit at which its comments were judged.
    reviewer: Mapped[str] = mapped_column(String(64), default="")
    judged_at: Mapped[str] = mapped_column(String(64), default="")
    # A `Coverage`, as JSON.
    coverage: Mapped[str] = mapped_column(Text, server_default="{}")


class FindingRow(Base):
    """One review's sighting of a finding, shown or withheld."""

    __tablename__ = "findings"
    __table_args__ = (
        Index("ix_findings_review", "review_id", "withheld"),
        Index("ix_findings_subject", "project_id", "subject"),
        Index("ix_findings_time", "project_id", "is_latest", "created_at", "id", *_FINDING_FILTERS),
        Index("ix_findings_all", "is_latest", "created_at", "id", "project_id", *_FINDING_FILTERS),
    )

    id: Mapped[int] = mapped_column(_Serial, primary_key=True)
    project_id: Mapped[int]
    subject: Mapped[str] = mapped_column(String(64))
    review_id: Mapped[int] = mapped_column(BigInteger)
    created_at: Mapped[float] = mapped_column(Double)
    # False once a later review of its subject has seen it again.
    is_latest: Mapped[bool]
    # Those of its score, if it became a comment.
    position: Mapped[int | None]
    outcome: Mapped[str | None] = mapped_column(String(20))
    severity: Mapped[str] = mapped_column(String(20))
    family: Mapped[str] = mapped_column(Text)
    withheld: Mapped[str | None] = mapped_column(String(20))
    fingerprint: Mapped[str] = mapped_column(Text)
    path: Mapped[str] = mapped_column(Text)
    # Of its thread.
    url: Mapped[str] = mapped_column(Text)
    # A `KeptFinding`, as JSON.
    detail: Mapped[str] = mapped_column(Text)


class ScoreRow(Base):
    __tablename__ = "scores"
    __table_args__ = (
        Index("ix_scores_time", "project_id", "created_at", "subject", "position", *_SCORE_FILTERS),
        Index("ix_scores_all", "created_at", "subject", "position", "project_id", *_SCORE_FILTERS),
        Index(
            "ix_scores_subject", "project_id", "subject", "created_at", "position", *_SCORE_FILTERS
        ),
        Index("ix_scores_days", "project_id", "day", "outcome", *_SUMMED),
        Index("ix_scores_all_days", "day", "outcome", "project_id", *_SUMMED),
        Index("ix_scores_rules", "project_id", "family", "outcome", *_SUMMED),
        Index("ix_scores_fixes", "seconds_to_fix", "project_id", "created_at"),
    )

    project_id: Mapped[int] = mapped_column(primary_key=True)
    subject: Mapped[str] = mapped_column(String(64), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    created_at: Mapped[float] = mapped_column(Double)
    teaches: Mapped[bool]
    # Since the epoch, in UTC.
    day: Mapped[int]
    outcome: Mapped[str] = mapped_column(String(20))
    severity: Mapped[str] = mapped_column(String(20))
    family: Mapped[str] = mapped_column(Text)
    # 1 or 0, as PostgreSQL sums no booleans.
    endorsed: Mapped[int]
    # Its churn, once that counts.
    commented: Mapped[float | None] = mapped_column(Double)
    background: Mapped[float | None] = mapped_column(Double)
    seconds_to_fix: Mapped[float | None] = mapped_column(Double)
    # The whole score, as JSON.
    detail: Mapped[str] = mapped_column(Text)


class MuteOverride(Base):
    """An administrator's switch that keeps findings on, whatever is learned."""

    __tablename__ = "mute_overrides"

    project_id: Mapped[int] = mapped_column(primary_key=True)
    # The id of the mute.
    mute: Mapped[str] = mapped_column(String(16), primary_key=True)
    # An `Override`, as JSON.
    detail: Mapped[str] = mapped_column(Text)


# With their project, these are all that is known of a repository's reviews.
PROJECT_TABLES = (Subject, Review, FindingRow, ScoreRow, MuteOverride)
