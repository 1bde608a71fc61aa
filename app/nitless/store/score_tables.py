"""The tables of reviews and scores. Times are seconds since the epoch."""

from enum import StrEnum

from sqlalchemy import BigInteger, Double, Index, Integer, String, Text
from sqlalchemy.orm import Mapped, mapped_column

from nitless.store.tables import Base


class ProjectKind(StrEnum):
    APP = "app"
    SHADOW = "shadow"
    REPLAY = "replay"


class Project(Base):
    __tablename__ = "projects"

    id: Mapped[int] = mapped_column(primary_key=True)
    scope: Mapped[str] = mapped_column(String(64), unique=True)
    name: Mapped[str] = mapped_column(String(300))
    kind: Mapped[str] = mapped_column(String(20))
    # As JSON.
    settings: Mapped[str] = mapped_column(Text, default="{}")


class Review(Base):
    __tablename__ = "reviews"
    __table_args__ = (Index("ix_reviews_subject", "project_id", "subject"),)

    id: Mapped[int] = mapped_column(BigInteger().with_variant(Integer, "sqlite"), primary_key=True)
    project_id: Mapped[int]
    subject: Mapped[str] = mapped_column(String(64))
    head: Mapped[str] = mapped_column(String(64))
    created_at: Mapped[float] = mapped_column(Double, index=True)
    seconds: Mapped[float] = mapped_column(Double)
    tokens: Mapped[int]
    # The report, as `--format json` gives it.
    report: Mapped[str] = mapped_column(Text)
    # For a replay: what reviewed it, and the commit at which its comments were judged.
    reviewer: Mapped[str] = mapped_column(String(64), default="")
    judged_at: Mapped[str] = mapped_column(String(64), default="")


class ScoreRow(Base):
    __tablename__ = "scores"
    __table_args__ = (Index("ix_scores_time", "project_id", "created_at"),)

    project_id: Mapped[int] = mapped_column(primary_key=True)
    subject: Mapped[str] = mapped_column(String(64), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    created_at: Mapped[float] = mapped_column(Double)
    teaches: Mapped[bool]
    # The whole score, as JSON.
    detail: Mapped[str] = mapped_column(Text)
