from pathlib import Path

import psutil
import pytest

from tests import services


def test_postgres_keeps_databases_apart_and_leaves_nothing():
    services.require()
    with services.postgres() as server:
        one, other = server.fresh_database(), server.fresh_database()
        server.sql("CREATE TABLE jobs (id int)", one)
        count = "SELECT count(*) FROM pg_tables WHERE tablename = 'jobs'"
        assert [server.sql(count, url) for url in (one, other)] == ["1", "0"]
        folder = Path(server.sql("SHOW data_directory"))
        assert psutil.Process(server.pid).uids().effective != 0
    assert not psutil.pid_exists(server.pid)
    assert not folder.exists()


def test_redis_is_flushed_and_stops_after_a_failure():
    services.require()
    with pytest.raises(RuntimeError, match="unknown command"), services.redis() as server:
        server.command("SET job 1")
        fresh = int(server.fresh_database().rpartition("/")[2])
        assert (server.command("DBSIZE"), server.command("DBSIZE", fresh)) == ("1", "0")
        server.flush()
        assert server.command("DBSIZE") == "0"
        server.command("NONSENSE")
    assert not psutil.pid_exists(server.pid)


@pytest.fixture
def bare_machine(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(services, "_DEBIAN_POSTGRES", tmp_path)
    return tmp_path


def test_newest_debian_version_is_found(bare_machine):
    for version in ("9.6", "15"):
        (bare_machine / version / "bin").mkdir(parents=True)
        (bare_machine / version / "bin/initdb").touch()
    assert services.find_program("initdb") == bare_machine / "15/bin/initdb"


@pytest.mark.parametrize(("ci", "outcome"), [("", pytest.skip), ("true", pytest.fail)])
def test_missing_programs_skip_except_in_ci(bare_machine, monkeypatch, ci, outcome):
    monkeypatch.setenv("CI", ci)
    with pytest.raises((pytest.skip.Exception, pytest.fail.Exception)) as raised:
        services.require()
    assert raised.type is outcome.Exception
    assert "redis-server" in str(raised.value)
