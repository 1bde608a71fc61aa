"""The tables of the dashboard's users. Times are seconds since the epoch."""

from sqlalchemy import Double, String, Text
from sqlalchemy.orm import Mapped, mapped_column

from nitless.store.tables import Base


class User(Base):
    __tablename__ = "users"
    # So that no later user inherits what a removed one left behind.
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True)
    # In lower case.
    name: Mapped[str] = mapped_column(String(64), unique=True)
    password_hash: Mapped[str] = mapped_column(Text)
    is_admin: Mapped[bool]


class Grant(Base):
    __tablename__ = "grants"

    user_id: Mapped[int] = mapped_column(primary_key=True)
    project_id: Mapped[int] = mapped_column(primary_key=True)


class SignIn(Base):
    """Each token is signed with a key of its own, so deleting the row ends it."""

    __tablename__ = "sign_ins"

    id: Mapped[str] = mapped_column(String(32), primary_key=True)
    user_id: Mapped[int] = mapped_column(index=True)
    key: Mapped[str] = mapped_column(String(64))
    expires_at: Mapped[float] = mapped_column(Double, index=True)


class Allowance(Base):
    """How often something that is limited has been done lately."""

    __tablename__ = "allowances"

    key: Mapped[str] = mapped_column(String(64), primary_key=True)
    used: Mapped[int]
    resets_at: Mapped[float] = mapped_column(Double, index=True)
