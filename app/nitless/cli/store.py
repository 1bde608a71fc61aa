"""The store, as commands open it: the App's database if one is named, or else the local file."""

import os

from sqlalchemy import Engine
from sqlalchemy.exc import DBAPIError

from nitless.change.git import Repository
from nitless.errors import InputError, ToolError
from nitless.store.database import is_current, open_database


def open_store() -> Engine:
    try:
        engine = open_database(os.environ.get("NITLESS_DATABASE_URL", "").strip())
        if not is_current(engine):
            raise InputError("The database is not at this version; run `nitless-server migrate`.")
    except DBAPIError as error:
        reason = str(error.orig).strip().partition("\n")[0]
        raise ToolError(
            f"Cannot use the store ({reason}); check NITLESS_DATABASE_URL and NITLESS_HOME."
        ) from error
    return engine


def replay_scope(repository: Repository) -> str:
    return f"replay {repository.directory}"
