"""The store, as commands open it: the App's database if one is named, or else the local file."""

import os
from pathlib import Path

from sqlalchemy import Engine
from sqlalchemy.exc import DBAPIError

from nitless.change.git import Repository
from nitless.errors import InputError, ToolError
from nitless.store.database import is_current, open_database


def open_store(must_exist: bool = False) -> Engine:
    """`must_exist` keeps a mistyped file name from reading as an empty store."""
    url = os.environ.get("NITLESS_DATABASE_URL", "").strip()
    file = url.removeprefix("sqlite:///").partition("?")[0] if url.startswith("sqlite:///") else ""
    if must_exist and file and not Path(file).exists():
        raise InputError(f"There is no database at {file}; correct NITLESS_DATABASE_URL.")
    try:
        engine = open_database(url)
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
