"""`nitless-server load-replay`: showing a replay that was made on another machine."""

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer
from sqlalchemy import delete, insert, select
from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Session

from nitless.cli.options import EnvFile
from nitless.cli.output import emit
from nitless.config import Settings
from nitless.errors import InputError
from nitless.outcomes.reviewed import Coverage, KeptFinding
from nitless.outcomes.rows import score_from
from nitless.review.wording import count, printable
from nitless.store.cache import scope_key
from nitless.store.database import open_sqlite
from nitless.store.score_tables import FindingRow, Project, ProjectKind, Review, ScoreRow, Subject
from nitless.store.tables import Base
from nitless_webhook.database import Database

_TABLES = (Subject, ScoreRow, Review, FindingRow)
_REMEDY = "give the nitless.db in the NITLESS_HOME of the machine that ran `nitless replay`"


@dataclass(frozen=True)
class _Replay:
    project: Project
    rows: dict[type[Base], list[dict[str, Any]]]


def load_replay(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="The nitless.db of the machine that made it.")
    ],
    env_file: EnvFile = None,
) -> None:
    """Show another machine's replays in the dashboard.

    Loading one again replaces it.
    """
    replays = _read(file)
    database = Database.from_environment()
    if database.files and file.samefile(database.files[0]):
        raise InputError("That is this server's own database, whose replays it shows already.")
    with database.transaction() as session:
        for replay in replays:
            _store(session, replay)
    for replay in replays:
        changes, findings = (len(replay.rows[table]) for table in (Subject, ScoreRow))
        sizes = f"{count(findings, 'finding')} in {count(changes, 'change')}"
        emit(printable(f"Loaded the replay of {replay.project.name}: {sizes}."))


def _read(file: Path) -> list[_Replay]:
    try:
        with _copy_of(file) as session:
            projects = session.scalars(select(Project).filter_by(kind=ProjectKind.REPLAY)).all()
            replays = [_replay_in(session, project) for project in projects]
    except OSError as error:
        raise InputError(f"Cannot read {file} ({error.strerror}); {_REMEDY}.") from error
    except (DBAPIError, ValueError) as error:
        raise InputError(f"{file} is damaged, or is no Nitless database; {_REMEDY}.") from error
    if not replays:
        raise InputError(f"{file} holds no replay; {_REMEDY}.")
    return replays


@contextmanager
def _copy_of(file: Path) -> Iterator[Session]:
    """An older version's file needs migrating, and must be left as it is."""
    with tempfile.TemporaryDirectory(prefix="nitless-") as scratch:
        copy = shutil.copyfile(file, Path(scratch, "copy.db"))
        # The latest rows can still be in SQLite's log.
        if (log := Path(f"{file}-wal")).exists():
            shutil.copyfile(log, f"{copy}-wal")
        engine = open_sqlite(copy)
        try:
            with Session(engine) as session:
                yield session
        finally:
            engine.dispose()


def _replay_in(session: Session, project: Project) -> _Replay:
    rows: dict[type[Base], list[dict[str, Any]]] = {}
    for table in _TABLES:
        query = select(table.__table__).filter_by(project_id=project.id)
        rows[table] = [dict(row) for row in session.execute(query).mappings()]
    # Now, so that damage is refused and breaks no page.
    Settings.model_validate_json(project.settings)
    for row in rows[ScoreRow]:
        score_from(row["detail"])
    for row in rows[FindingRow]:
        KeptFinding.model_validate_json(row["detail"])
    if {row["review_id"] for row in rows[FindingRow]} - {row["id"] for row in rows[Review]}:
        raise ValueError("a finding has lost its review")
    for row in rows[Review]:
        Coverage.model_validate_json(row["coverage"])
    return _Replay(project, rows)


def _store(session: Session, replay: _Replay) -> None:
    """The project keeps its id, and so its grants. A local replay of the same path is another."""
    scope = scope_key(f"loaded {replay.project.scope}")
    known = session.scalar(select(Project).filter_by(scope=scope).with_for_update())
    project = known or Project(scope=scope, kind=ProjectKind.REPLAY)
    for column in ("name", "settings", "settings_origin", "url"):
        setattr(project, column, getattr(replay.project, column))
    session.add(project)
    session.flush()
    for table in _TABLES:
        session.execute(delete(table).filter_by(project_id=project.id))
    own = {"project_id": project.id}
    reviews = {row["id"]: Review(**row | own | {"id": None}) for row in replay.rows[Review]}
    session.add_all(reviews.values())
    session.flush()
    for table in (Subject, ScoreRow):
        _insert(session, table, [row | own for row in replay.rows[table]])
    findings = [
        {name: value for name, value in row.items() if name != "id"}
        | own
        | {"review_id": reviews[row["review_id"]].id}
        for row in sorted(replay.rows[FindingRow], key=lambda row: row["id"])
    ]
    _insert(session, FindingRow, findings)


def _insert(session: Session, table: type[Base], rows: Sequence[dict[str, Any]]) -> None:
    if rows:
        session.connection().execute(insert(table), rows)
