"""`migrate`, `failed` and `retry`, and what stops a server from starting."""

import socket

import pytest

from nitless_webhook import cli, main
from tests.app.service import propose


@pytest.fixture
def run(monkeypatch, capsys):
    monkeypatch.setattr(cli, "start_logging", lambda: None)
    monkeypatch.setattr("nitless.cli.running.unwind_on_termination", lambda: None)

    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["nitless-server", *arguments])
        with pytest.raises(SystemExit) as exit_:
            main()
        return exit_.value.code or 0, "".join(capsys.readouterr())

    return run


def test_a_shared_database_must_be_migrated_first(run, postgres, redis, monkeypatch):
    monkeypatch.setenv("NITLESS_DATABASE_URL", postgres.fresh_database())
    monkeypatch.setenv("NITLESS_BROKER_URL", redis.url)
    for command in ("serve", "worker", "failed"):
        code, output = run(command)
        assert (code, "run `nitless-server migrate`" in output) == (2, True)
    assert [run("migrate")[0], run("migrate")[0], run("failed")[0]] == [0, 0, 0]


def test_a_wrong_database_password_is_reported_and_not_shown(run, postgres, monkeypatch):
    monkeypatch.setenv("NITLESS_DATABASE_URL", postgres.url.replace("@", "hunter2@"))
    code, output = run("migrate")
    assert (code, "NITLESS_DATABASE_URL" in output, "hunter2" in output) == (3, True, False)


def test_a_port_that_is_taken_is_named(run, monkeypatch, tmp_path):
    monkeypatch.setenv("NITLESS_HOME", str(tmp_path))
    with socket.create_server(("127.0.0.1", 0)) as taken:
        code, output = run("serve", "--port", str(taken.getsockname()[1]))
    assert (code, "choose another --host or --port" in output) == (2, True)


def test_the_operator_lists_and_retries_what_was_set_aside(run, hub, service, repo, monkeypatch):
    monkeypatch.setenv("NITLESS_DATABASE_URL", str(service.database.engine.url))
    hub.fail("GET", "/compare/", status=451, times=6)
    service.announce(pull := propose(repo))
    service.settle()
    assert run("failed")[1].startswith("1  acme/shop#1  review  GitHub answered 451")
    assert [run("retry")[0], run("retry", "9")[0]] == [2, 2]
    assert run("retry", "--all") == (0, "Queued 1 job again.\n")
    service.work()
    assert len(pull.reviews) == 1
