"""Users and their grants, as the operator manages them."""

import re
from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from nitless.errors import InputError
from nitless.store.account_tables import Grant, SignIn, User
from nitless.store.database import insert_new
from nitless.store.score_tables import Project, ProjectKind
from nitless_webhook.access.passwords import hashed
from nitless_webhook.analyses.queue import forget_user
from nitless_webhook.database import Database

_NAME = re.compile(r"[a-z0-9][a-z0-9._@+-]{0,63}")


def normal_name(name: str) -> str:
    return name.strip().lower()


class Users:
    def __init__(self, database: Database) -> None:
        self._transaction, self._reading = database.transaction, database.reading

    def exist(self) -> bool:
        with self._reading() as session:
            return session.scalar(select(User.id).limit(1)) is not None

    def named(self, name: str) -> User:
        with self._reading() as session:
            return session.get_one(User, _id_of(session, name))

    def listed(self) -> list[tuple[User, list[str]]]:
        """Each with the names of the repositories that they were granted."""
        grants = select(Grant.user_id, Project.name).where(Grant.project_id == Project.id)
        granted = defaultdict(list)
        with self._reading() as session:
            for user_id, name in session.execute(grants.order_by(Project.name)):
                granted[user_id].append(name)
            users = session.scalars(select(User).order_by(User.name))
            return [(user, granted[user.id]) for user in users]

    def check_free(self, name: str) -> None:
        if not _NAME.fullmatch(normal_name(name)):
            raise InputError(
                "A name begins with a letter or digit, and has up to 64 of those and `._@+-`."
            )
        with self._reading() as session:
            if session.scalar(select(User.id).filter_by(name=normal_name(name))):
                raise _taken(name)

    def add(self, name: str, password: str, is_admin: bool) -> None:
        self.check_free(name)
        row = {"name": normal_name(name), "password_hash": hashed(password), "is_admin": is_admin}
        with self._transaction() as session:
            if not insert_new(session, User, row):
                raise _taken(name)

    def remove(self, name: str) -> None:
        with self._transaction() as session:
            user = _locked(session, name)
            for table in (SignIn, Grant):
                session.execute(delete(table).filter_by(user_id=user.id))
            forget_user(session, user.id)
            session.delete(user)

    def set_password(self, name: str, password: str) -> None:
        password_hash = hashed(password)
        with self._transaction() as session:
            user = _locked(session, name)
            user.password_hash = password_hash
            session.execute(delete(SignIn).filter_by(user_id=user.id))

    def set_role(self, name: str, is_admin: bool) -> None:
        with self._transaction() as session:
            _locked(session, name).is_admin = is_admin

    def grant(self, name: str, repositories: Sequence[str]) -> None:
        with self._transaction() as session:
            user = _locked(session, name)
            for project_id in _project_ids(session, repositories):
                insert_new(session, Grant, {"user_id": user.id, "project_id": project_id})

    def revoke(self, name: str, repositories: Sequence[str]) -> None:
        with self._transaction() as session:
            own = delete(Grant).filter_by(user_id=_id_of(session, name))
            session.execute(own.where(Grant.project_id.in_(_project_ids(session, repositories))))


def _taken(name: str) -> InputError:
    return InputError(
        f"There is a user {normal_name(name)} already; `nitless-server user password` changes"
        " their password."
    )


def _id_of(session: Session, name: str) -> int:
    query = select(User.id).filter_by(name=normal_name(name))
    if not (found := _NAME.fullmatch(normal_name(name)) and session.scalar(query)):
        raise InputError(f"There is no user {name}; `nitless-server user list` shows them all.")
    return found


def _locked(session: Session, name: str) -> User:
    return session.get_one(User, _id_of(session, name), with_for_update=True)


def _project_ids(session: Session, names: Sequence[str]) -> list[int]:
    """Grants are kept by id, so one follows a rename and never passes to a name's next holder."""
    ids: list[int] = []
    for name in names:
        query = select(Project.id).where(
            func.lower(Project.name) == func.lower(name), Project.kind != ProjectKind.SHADOW
        )
        if not (found := name.isprintable() and session.scalars(query).all()):
            raise InputError(
                f"There is no repository {name}; give OWNER/NAME of one that the App is installed"
                " on, or the name of a replay."
            )
        ids += found
    return ids
