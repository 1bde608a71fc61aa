"""Registering the App: only with the link, and only once."""

import httpx
import pytest
from sqlalchemy import update

from nitless.store.app_tables import Registration, SetupLink
from tests.app.browser import agree
from tests.app.service import Receiver, on_both_databases, rows


@pytest.fixture
def server(hub, database):
    return Receiver(hub.environment, database)


def test_without_an_app_it_is_healthy_and_refuses_webhooks(server, app):
    assert server.web.get("/health").json() == {"status": "ok"}
    assert server.web.get("/ready").json()["app"] == "not configured"
    assert server.post(app.prepare("ping", {})).status_code == 503


@on_both_databases
def test_the_link_registers_an_app_with_the_least_permissions(hub, server, database):
    other_machine = Receiver(hub.environment, database)
    page = server.web.get(f"{server.setup.new_link()}&organisation=acme")
    done = other_machine.web.get(agree(page))
    [app] = hub.apps
    assert (app.owner, app.manifest["public"]) == ("acme", False)
    assert app.permissions == {
        **dict.fromkeys(("metadata", "contents", "issues", "merge_queues"), "read"),
        **dict.fromkeys(("pull_requests", "checks"), "write"),
    }
    assert f"/apps/{app.slug}/installations/new" in done.text
    assert app.webhook_secret not in done.text
    assert server.post(app.prepare("ping", {})).status_code == 202


def test_the_link_to_install_is_the_one_that_github_gives(hub, server, app):
    # As on a ghe.com host.
    app.site.apps_path = "apps/acme"
    done = server.web.get(agree(server.web.get(server.setup.new_link())))
    assert f"{hub.server_url}/apps/acme/{hub.apps[-1].slug}/installations/new" in done.text


def test_set_up_cannot_be_run_without_the_link(hub, server, database):
    back = httpx.URL(agree(server.web.get(server.setup.new_link())))
    [stored] = rows(database, SetupLink)
    attempts = ["/setup", "/setup?token=guess", f"/setup?token={back.params['state']}"]
    attempts += [back.copy_set_param("state", each) for each in ("", "guess", stored.digest)]
    assert [server.web.get(str(each)).status_code for each in attempts] == [403] * len(attempts)
    assert hub.apps == []


@on_both_databases
def test_set_up_cannot_be_run_a_second_time(hub, server, database):
    links = [server.setup.new_link() for _ in range(2)]
    first, second = (agree(server.web.get(link)) for link in links)
    assert server.web.get(first).status_code == 200
    attempts = [first, second, *links, server.setup.new_link()]
    assert [server.web.get(str(each)).status_code for each in attempts] == [403] * len(attempts)
    assert [row.app_id for row in rows(database, Registration)] == [str(hub.apps[0].id)]


def test_of_two_registrations_at_once_the_first_stands(hub, server, database):
    slow, quick = (agree(server.web.get(server.setup.new_link())) for _ in range(2))
    hub.before("POST", "/conversions$", lambda: server.web.get(quick))
    assert server.web.get(slow).status_code == 409
    assert [row.app_id for row in rows(database, Registration)] == [str(hub.apps[0].id)]


def test_an_app_from_the_environment_cannot_be_replaced(app, database):
    server = Receiver(app.environment, database)
    assert server.web.get(server.setup.new_link()).status_code == 403


def test_the_link_expires(server, database):
    link = server.setup.new_link()
    with database.transaction() as session:
        session.execute(update(SetupLink).values(expires_at=SetupLink.expires_at - 3601))
    assert server.web.get(link).status_code == 403


def test_the_link_outlasts_a_failure_of_githubs(hub, server):
    link = server.setup.new_link()
    hub.fail("POST", "/conversions$", status=404)
    answers = [server.web.get(agree(server.web.get(link))).status_code for _ in range(2)]
    assert answers == [502, 200]


def test_what_is_typed_into_the_page_stays_text(server):
    page = server.web.get(f"{server.setup.new_link()}&organisation=%22%3E%3Cb%3E")
    assert (page.status_code, "<b>" in page.text) == (200, False)
