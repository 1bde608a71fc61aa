"""The real server and its worker, and a browser that is logged in to them.

A module imports the fixtures `live` and `visit`. For other settings, it defines its own `live`
around `serving`.
"""

import os
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass

import pytest

from tests.app.deployment import PROGRAM, Deployment
from tests.browser import Tab
from tests.standin import GitHubStandIn

ADMIN, PASSWORD = "ada", "correct horse battery"
WIDE, NARROW = {"width": 1280, "height": 900}, {"width": 360, "height": 740}


@dataclass
class Live:
    site: Deployment
    hub: GitHubStandIn
    app: object
    # The administrator's, so that a module pays for one login.
    cookies: list | None = None

    def add_user(self, name, *flags):
        command = [PROGRAM, "user", "add", name, *flags]
        subprocess.run(command, env=self.site.environment, input=PASSWORD, text=True, check=True)


class Visit(Tab):
    def __init__(self, page, url):
        super().__init__(page)
        self.url = url

    def go(self, path):
        return self.page.goto(self.url + path)

    def log_in(self, name):
        self.go("/login")
        self.page.get_by_label("Name").fill(name)
        self.page.get_by_label("Password").fill(PASSWORD)
        self.page.get_by_role("button", name="Log in").click()
        self.page.get_by_role("button", name="Sign out").wait_for()

    def troubles(self):
        """Console errors, dialogs, and requests to any other origin."""
        foreign = [each for each in self.requests if not each.startswith(f"{self.url}/")]
        return [*self.errors, *self.dialogs, *foreign]


@contextmanager
def serving(directory, **variables):
    """With an App on the GitHub stand-in, and an administrator."""
    inherited = {name: os.environ[name] for name in ("PYTHONPATH",) if name in os.environ}
    with GitHubStandIn(directory / "github") as hub:
        app = hub.create_app()
        with Deployment(directory / "site", app.environment | inherited | variables) as site:
            app.webhook_url = site.webhook_url
            live = Live(site, hub, app)
            live.add_user(ADMIN, "--admin")
            yield live


@pytest.fixture(scope="module")
def live(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("live")) as served:
        yield served


@pytest.fixture
def visit(live, chromium):
    """As the administrator. The test fails if the browser had any trouble."""
    with chromium.new_context(viewport=WIDE) as context:
        visit = Visit(context.new_page(), live.site.url)
        if live.cookies:
            context.add_cookies(live.cookies)
        else:
            visit.log_in(ADMIN)
            live.cookies = context.cookies()
        yield visit
        assert visit.troubles() == []
