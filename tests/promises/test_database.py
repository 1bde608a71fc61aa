"""A database with rows in every table, opened through whatever migrations have come since."""

import csv
import io
import sqlite3
import time
from contextlib import closing

import pytest
from alembic import command
from sqlalchemy import Integer, MetaData, create_engine, func, make_url, select

from nitless.outcomes.learning import Override
from nitless.outcomes.ledger import Ledger
from nitless.store import database as store
from nitless_webhook.database import Database
from nitless_webhook.replays import load_replay
from tests.cli.support import nitless
from tests.life.test_whole_life import OUTCOMES
from tests.promises.comparing import load, lost
from tests.web.site import PASSWORD, Web


@pytest.fixture
def file(samples, tmp_path):
    with closing(sqlite3.connect(file := tmp_path / "old.db")) as connection:
        connection.executescript((samples / "database.sql").read_text(encoding="utf-8"))
    return file


@pytest.fixture
def kept(file):
    engine = create_engine(f"sqlite:///{file}")
    rows = contents(engine)
    engine.dispose()
    return rows


@pytest.fixture(params=["sqlite", "postgres"])
def url(request, file, kept):
    if request.param == "sqlite":
        return f"sqlite:///{file}"
    url = request.getfixturevalue("postgres").fresh_database()
    copy_into(store.open_postgres(make_url(url)), kept)
    return url


@pytest.fixture
def database(url):
    yield (database := Database(url, migrating=True))
    database.engine.dispose()


def contents(engine):
    (metadata := MetaData()).reflect(engine)
    with engine.connect() as connection:
        return {
            name: [*map(dict, connection.execute(select(table)).mappings())]
            for name, table in metadata.tables.items()
        }


def copy_into(engine, rows):
    """At the sample's own revision."""
    config, metadata = store._config(), MetaData()
    with engine.begin() as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, rows["alembic_version"][0]["version_num"])
        metadata.reflect(connection)
        for name in rows.keys() - {"alembic_version"}:
            connection.execute((table := metadata.tables[name]).insert(), rows[name])
            if "id" in table.c and isinstance(table.c.id.type, Integer):
                sequence = func.pg_get_serial_sequence(name, "id")
                connection.execute(select(func.setval(sequence, func.max(table.c.id))))
    engine.dispose()


def as_maya(database):
    client = Web(database).stranger()
    login = client.post("/api/auth/login", json={"username": "maya", "password": PASSWORD})
    client.headers["Authorization"] = f"Bearer {login.json()['access_token']}"
    return lambda path: client.get(f"/api/{path}").raise_for_status().json()


def test_every_row_is_carried_over(kept, database):
    """A migration that means to move or rewrite a column says here where its values went."""
    today = contents(database.engine)

    assert [name for name, rows in kept.items() if not rows] == []
    for name in kept.keys() - {"alembic_version"}:
        # SQLite keeps no time zone.
        columns = [column for column in kept[name][0] if column != "stored_at"]
        before, after = ({(*map(row.get, columns),) for row in s[name]} for s in (kept, today))
        assert before <= after, name


def test_the_server_shows_what_it_holds(samples, kept, database, monkeypatch):
    [job], get = kept["analyses"], as_maya(database)
    shop = Ledger.find(database.engine, name="acme/shop")
    own = f"repository_id={shop.project.id}"

    outcomes = sorted(get(f"outcomes?{own}")["items"], key=lambda each: each["id"])
    assert lost(load(samples / "score.json")["comments"], outcomes) == []
    assert {f["path"]: f["outcome"] for f in get(f"findings?{own}")["items"]} == OUTCOMES
    first = get(f"reviews/{get(f'reviews?{own}')['items'][-1]['id']}")
    assert (first["title"], first["model"], first["shown"]) == ("Export orders", "scripted", 4)
    assert (shop.settings.fail_on, shop.overrides()) == (
        "high",
        [Override("mutable-default", None, "maya")],
    )
    assert get("operations/jobs")["total"] == len(kept["jobs"])
    # Before the job expires.
    monkeypatch.setattr(time, "time", lambda: job["created_at"])
    [finding] = get(f"jobs/{job['id']}")["result"]["findings"]
    assert finding["suggestion"]["replacement"] == '    return status == "paid"\n'


@pytest.mark.usefixtures("database")
def test_it_gives_the_same_export(samples, url, tmp_path):
    def exported(form):
        arguments = ("export", "acme/shop", "--format", form)
        return nitless(tmp_path, *arguments, NITLESS_DATABASE_URL=url).stdout

    def table(text):
        return [*csv.DictReader(io.StringIO(text))]

    (today := tmp_path / "today.jsonl").write_text(exported("jsonl"), encoding="utf-8")

    assert lost(load(samples / "export.jsonl"), load(today)) == []
    assert lost(table((samples / "export.csv").read_text("utf-8")), table(exported("csv"))) == []


def test_its_replay_is_loaded_into_another_server(file, tmp_path, monkeypatch):
    monkeypatch.setenv("NITLESS_DATABASE_URL", url := f"sqlite:///{tmp_path}/new.db")

    load_replay(file)

    client = Web(Database(url)).client_for("ada", admin=True)
    [review] = client.get("/api/reviews").json()["items"]
    assert (review["repository"], review["title"]) == ("shop", "Export orders (#1)")
    findings = client.get("/api/findings").json()["items"]
    assert sorted((f["path"], f["line"], f["family"], f["outcome"]) for f in findings) == [
        ("cart.py", 9, "is-literal", "ignored"),
        ("rates.py", 1, "mutable-default", "ignored"),
    ]
