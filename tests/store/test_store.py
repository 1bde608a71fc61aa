"""The database, and the cache that must never cost more than its own speed-up."""

import sqlite3
import stat
import subprocess
import sys
from contextlib import closing

import pytest

from nitless.store.cache import Cache
from tests.agents.support import FAULTY_JS, ROUNDS_DOWN_JS, SOUND_JS, review
from tests.project import spots
from tests.standin.model import ModelStandIn

# Waits, with its imports done, until every writer can start at once.
WRITER = """
import sys
from nitless.store.cache import Cache

print(flush=True)
sys.stdin.read()
cache = Cache("shop")
for number in range(20):
    cache.put("reply", number, b"shared")
    cache.put("reply", [sys.argv[1], number], b"own")
sys.exit(cache.problem)
"""


@pytest.fixture(autouse=True)
def database(tmp_path, monkeypatch):
    monkeypatch.setenv("NITLESS_HOME", str(tmp_path / "100% home?"))
    return tmp_path / "100% home?" / "nitless.db"


def execute(database, statement):
    Cache("shop").put("reply", "old", b"value")
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute(statement)


def garbled(database):
    database.parent.mkdir()
    database.write_bytes(b"Not a database. " * 100)


DAMAGE = {
    "not a database": garbled,
    "a newer Nitless": lambda file: execute(file, "UPDATE alembic_version SET version_num = '999'"),
    "no such table": lambda file: execute(file, "DROP TABLE cache"),
    "File exists": lambda file: file.parent.touch(),
}


def test_a_value_is_kept_for_its_own_repository_kind_and_key():
    Cache("shop").put("reply", ["a", 1], b"first")
    Cache("shop").put("reply", ["a", 1], b"second")
    assert Cache("shop").get("reply", ["a", 1]) == b"second"
    assert Cache("blog").get("reply", ["a", 1]) is None
    assert Cache("shop").get("fix", ["a", 1]) is None
    assert Cache("shop").get("reply", ["a", 2]) is None


def test_only_its_owner_can_read_it(database):
    Cache("shop").put("reply", "key", b"value")
    assert [stat.S_IMODE(p.stat().st_mode) for p in (database, database.parent)] == [0o600, 0o700]


def test_old_entries_are_cleared_out(database):
    execute(database, "UPDATE cache SET stored_at = '2001-01-01 00:00:00.000000'")
    cache = Cache("shop")
    cache.put("reply", "new", b"value")
    assert (cache.get("reply", "old"), cache.get("reply", "new")) == (None, b"value")


def test_two_processes_can_create_and_fill_it_at_once():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        subprocess.Popen([sys.executable, "-c", WRITER, "a"], **pipes) as one,
        subprocess.Popen([sys.executable, "-c", WRITER, "b"], **pipes) as other,
    ):
        for writer in (one, other):
            writer.stdout.readline()
        for writer in (one, other):
            writer.stdin.close()
    assert (one.returncode, other.returncode) == (0, 0)
    cache = Cache("shop")
    assert {cache.get("reply", [name, n]) for name in "ab" for n in range(20)} == {b"own"}


@pytest.mark.parametrize("problem", DAMAGE)
def test_a_damaged_store_costs_only_the_cache_and_is_mentioned(project, database, problem):
    DAMAGE[problem](database)
    project.change({"pages.js": SOUND_JS}, {"pages.js": FAULTY_JS})
    with ModelStandIn() as model:
        model.finds(ROUNDS_DOWN_JS)
        report = review(project, model)
    assert (spots(report.findings), report.exit_code) == ([("model-bug", "pages.js", 2)], 0)
    (note,) = report.left_out
    assert (note.what, problem in note.reason) == ("the cache", True)


def test_a_newer_database_is_left_as_it_is(database):
    DAMAGE["a newer Nitless"](database)
    before = database.read_bytes()
    Cache("shop").put("reply", "key", b"value")
    assert database.read_bytes() == before
