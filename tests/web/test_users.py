"""`nitless-server user`."""

import io
import sys

import pytest

from nitless.cli.running import run
from nitless.outcomes.ledger import Ledger
from nitless.store.account_tables import Grant
from nitless.store.score_tables import ProjectKind
from nitless_webhook.access.passwords import matches
from nitless_webhook.cli import app
from tests.app.service import on_both_databases, rows
from tests.web.site import PASSWORD


@pytest.fixture
def user(web, monkeypatch, capsys):
    """Runs the command, and gives its exit code and all that it printed."""
    url = web.database.engine.url.render_as_string(hide_password=False)
    monkeypatch.setenv("NITLESS_DATABASE_URL", url)
    monkeypatch.setattr("nitless.cli.running.unwind_on_termination", lambda: None)

    def user(*arguments, stdin=b"correct horse battery\n"):
        monkeypatch.setattr(sys, "argv", ["nitless-server", "user", *arguments])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as ended:
            run(app, "nitless-server")
        return ended.value.code or 0, "".join(capsys.readouterr())

    return user


@on_both_databases
def test_users_are_added_granted_listed_and_removed(web, user):
    for name in ("acme/shop", "acme/blog"):
        Ledger.open(web.database.engine, name, name, ProjectKind.APP)
    assert "no users" in user("list")[1]
    user("add", "root", "--admin")
    user("add", "Maya")
    user("grant", "maya", "ACME/shop", "acme/blog", "acme/shop")
    assert user("list")[1] == "maya  viewer  acme/blog, acme/shop\nroot  admin  every repository\n"
    user("revoke", "maya", "acme/blog")
    user("role", "root", "viewer")
    assert user("list")[1] == "maya  viewer  acme/shop\nroot  viewer  no repository\n"
    assert user("remove", "maya") == (0, "Removed maya.\n")
    assert rows(web.database, Grant) == []
    user("role", "root", "admin")
    assert user("remove", "root") == (0, "Removed root. No administrator is left.\n")


@pytest.mark.parametrize("saved", [b"%s", b"%s\r\n", b"\xef\xbb\xbf%s\n", b"%s\n\n"])
def test_a_password_file_works_however_it_was_saved(web, user, saved):
    user("add", "maya", stdin=b"the password before")
    assert user("password", "maya", stdin=saved % PASSWORD.encode())[0] == 0
    assert matches(PASSWORD, web.users.named("maya").password_hash)


@pytest.mark.parametrize(
    ("arguments", "stdin", "said"),
    [
        (("add", "maya"), b"", "already"),
        (("add", "omar"), b"short\n", "12 to 1,024 characters"),
        (("add", "omar"), b"x" * 1025, "12 to 1,024 characters"),
        (("add", "omar"), b"", "no password on stdin"),
        (("add", "omar"), PASSWORD.encode("utf-16"), "not UTF-8"),
        (("add", "two words"), b"", "A name begins"),
        (("password", "omar"), b"", "no user omar"),
        (("remove", "omar"), b"", "no user omar"),
        (("grant", "maya", "acme/shop", "acme/none"), b"", "no repository acme/none"),
    ],
    ids=range(9),
)
def test_a_mistake_is_named_and_changes_nothing(web, user, arguments, stdin, said):
    Ledger.open(web.database.engine, "shop", "acme/shop", ProjectKind.APP)
    user("add", "maya")
    code, output = user(*arguments, stdin=stdin)
    assert code == 2
    assert said in output
    assert user("list")[1] == "maya  viewer  no repository\n"
