"""A replay in the dashboard, made here or loaded from another machine."""

import sqlite3
import sys
from contextlib import closing

import pytest

from nitless.cli.running import run
from nitless.graders import ruff
from nitless.replay import running
from nitless.store.database import open_sqlite
from nitless_webhook.cli import app
from tests.app.service import on_both_databases
from tests.replay.support import FAULTY, MENDED, History
from tests.web.reader import Reader


@pytest.fixture
def history(tmp_path, monkeypatch):
    monkeypatch.setattr(running, "GRADERS", (ruff.GRADER,))
    history = History(tmp_path / "project")
    history.git("remote", "add", "origin", "https://ada:hunter2@github.com/acme/legacy.git")
    history.fault = history.with_fault()
    return history


@pytest.fixture
def load(database, monkeypatch, capsys):
    """Runs the command, and gives its exit code and all that it printed."""
    monkeypatch.setattr("nitless.cli.running.unwind_on_termination", lambda: None)

    def load(file):
        with monkeypatch.context() as patch, pytest.raises(SystemExit) as ended:
            patch.setenv("NITLESS_DATABASE_URL", database.engine.url.render_as_string(False))
            patch.setattr(sys, "argv", ["nitless-server", "load-replay", str(file)])
            run(app, "nitless-server")
        return ended.value.code or 0, "".join(capsys.readouterr())

    return load


def test_a_replay_in_the_same_store_shows_up_and_follows_its_window(web, database, history):
    admin, store = (
        Reader(web, "ada", admin=True),
        {"NITLESS_DATABASE_URL": str(database.engine.url)},
    )
    history.commit({"shop.py": MENDED})
    seen = []
    for count in (2, 1, 2):
        assert history.replay("--count", count, **store).returncode == 0
        served = admin.get("statistics")
        seen.append((served["kind"], served["pulls"], admin.get("findings")["total"]))
        assert served["reviews"] == count
    assert seen == [("replay", 2, 1), ("replay", 1, 0), ("replay", 2, 1)]

    [finding], [review] = (admin.items(x, pull=history.fault) for x in ("findings", "reviews"))
    assert (finding["code"], finding["outcome"]) == (FAULTY, "fixed")
    assert review["url"] == f"https://github.com/acme/legacy/commit/{history.fault}"
    assert review["title"] == history.git("log", "-1", "--format=%s", history.fault)


@on_both_databases
def test_loading_again_replaces_and_keeps_grants(web, history, load, tmp_path):
    file = tmp_path / "theirs.db"
    history.replay(NITLESS_DATABASE_URL=f"sqlite:///{file}")
    content = file.read_bytes()
    code, said = load(file)
    assert (code, "project: 1 finding in" in said, file.read_bytes() == content) == (0, True, True)
    [listed] = Reader(web, "ada", admin=True).items("repositories")
    viewer = Reader(web, "vic", grants=[listed["id"]])

    history.commit({"shop.py": MENDED})
    history.replay(NITLESS_DATABASE_URL=f"sqlite:///{file}")
    load(file)
    [finding] = viewer.items("findings")
    assert finding["comment"]["outcome"] == "fixed"
    assert viewer.get(f"reviews/{finding['review_id']}")["findings"] == [finding]

    with closing(sqlite3.connect(file)) as connection, connection:
        connection.execute("UPDATE scores SET detail = '{}'")
    code, said = load(file)
    assert (code, "is damaged" in said, viewer.items("findings")) == (2, True, [finding])


def test_a_file_that_cannot_be_loaded_is_refused_with_the_cause(database, history, load, tmp_path):
    history.replay(NITLESS_DATABASE_URL=str(database.engine.url))
    open_sqlite(tmp_path / "unused.db").dispose()
    causes = {
        tmp_path / "missing.db": "No such file",
        tmp_path: "Is a directory",
        history.report: "no Nitless database",
        tmp_path / "unused.db": "holds no replay",
        database.files[0]: "own database",
    }
    for file, cause in causes.items():
        code, said = load(file)
        assert (code, cause in said) == (2, True), said
