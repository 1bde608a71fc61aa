"""The two ways to run Nitless, as real processes behind the same few methods."""

import subprocess

import httpx
import yaml

from tests.action.step import Step
from tests.app.browser import agree
from tests.app.deployment import PROGRAM, Deployment
from tests.github.fixtures import BOT, Bot
from tests.web.site import PASSWORD


class Action:
    """The runner's part is played here. tests/packaging plays the steps that install it."""

    login = BOT
    # What `score`, `stats` and `export` need in order to find its comments.
    options = ()
    # It has no store, so its dashboard shows a replay, which sees only what was merged.
    on_dashboard = ("2 still there",)

    def __init__(self, shop, directory, stack):
        self._shop, self._directory, self._stack = shop, directory, stack
        self._step = Step(Bot(shop.hub), directory)
        self._codes = {}
        self.store = {}

    def install(self):
        clone, path = self._shop.clone("installing"), ".github/workflows/nitless.yml"
        self._shop.run("init", "--repo", clone, "--action", "acme/nitless@v1")
        workflow = (clone / path).read_text(encoding="utf-8")
        self._shop.repo.commit("main", {path: workflow}, author="maya")
        # YAML 1.1 reads `on` as true.
        self._triggers = yaml.safe_load(workflow)[True]

    def hears(self, event, payload):
        """The workflow's two jobs."""
        assert payload["action"] in self._triggers[event]["types"]
        if "comment" in payload:
            command = self._job(event, payload, INPUT_DEFER_REVIEW="true")
            if command.outputs.get("review-deferred") == "true":
                self._job(event, payload)
        else:
            self._codes[payload["pull_request"]["head"]["sha"]] = self._job(event, payload).code

    def check(self, sha):
        return ("success", "failure")[self._codes[sha]]

    def dashboard(self):
        site = Deployment(self._directory / "site", self._shop.hub.environment)
        clone = self._shop.clone("replay")
        self._shop.run("replay", "--repo", clone, "--count", 1, NITLESS_HOME=str(site.home))
        return _log_in(self._stack.enter_context(site), self._stack)

    def _job(self, event, payload, **inputs):
        outcome = self._step.run_program(event, payload, **self._shop.model.environment | inputs)
        assert outcome.code in (0, 1), outcome.log
        assert outcome.outputs.get("complete") != "false", outcome.log
        return outcome


class App:
    on_dashboard = ("1 applied", "1 fixed", "1 rejected", "1 ignored", "It is a cache.")

    def __init__(self, shop, directory, stack):
        self._shop, self._stack = shop, stack
        self.site = Deployment(directory / "site", shop.hub.environment | shop.model.environment)
        self.store = {"NITLESS_HOME": str(self.site.home)}

    def install(self):
        self._stack.enter_context(self.site)
        link = self.site.server.wait_for(r"http://\S+/setup\?token=\S+")[0]
        httpx.get(agree(httpx.get(link, trust_env=False)), trust_env=False).raise_for_status()
        [self._app] = self._shop.hub.apps
        self.login, self.options = self._app.login, ("--app", self._app.slug)
        self.hears(*self._app.install(self._shop.repo).event("created"))

    def hears(self, event, payload):
        assert self._app.send(event, payload).ok
        self.site.wait_until_idle()
        assert [record for record in self.site.records if record["level"] == "error"] == []

    def check(self, sha):
        return self._shop.repo.check_runs(sha)[-1].conclusion

    def dashboard(self):
        return _log_in(self.site, self._stack)


def _log_in(site, stack):
    command = [PROGRAM, "user", "add", "maya", "--admin"]
    subprocess.run(command, env=site.environment, input=PASSWORD, text=True, check=True)
    browser = httpx.Client(base_url=site.url, headers={"Origin": site.url}, trust_env=False)
    stack.enter_context(browser)
    assert browser.post("/login", data={"username": "maya", "password": PASSWORD}).is_redirect
    return browser
