"""The real command: starting, stopping, being killed and starting again."""

import os
import signal
import stat
import threading

import httpx
import psutil
import pytest

from tests.app.browser import agree
from tests.app.deployment import Deployment, wait_until
from tests.app.service import conclusions, propose

pytestmark = pytest.mark.slow


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_one_command_leads_from_set_up_to_a_review_that_a_shutdown_lets_finish(hub, repo, tmp_path):
    with Deployment(tmp_path / "site", hub.environment) as site:
        link = site.server.wait_for(r"http://\S+/setup\?token=\S+")[0]
        httpx.get(agree(httpx.get(link, trust_env=False)), trust_env=False).raise_for_status()
        [app] = hub.apps
        installation, pull = app.install(repo), propose(repo)
        hub.before("GET", "/compare/", lambda: os.kill(site.server.pid, signal.SIGTERM))
        delivery = app.send("pull_request", pull.event("opened"))

        assert site.server.wait() == 0
        assert (len(pull.reviews), conclusions(repo)) == (1, ["success"])
        about_it = [r for r in site.records if r.get("delivery") == delivery.guid]
        assert {record.get("job") for record in about_it} == {None, 1}
        assert [record for record in site.records if record["level"] == "error"] == []
        assert ("runs as root" in site.log, "--uid" in site.log) == (os.geteuid() == 0, False)
        secrets = [app.webhook_secret, app.private_key[40:70], installation.tokens[0].value]
        assert [secret for secret in secrets if secret in site.log] == []
        assert stat.S_IMODE((site.home / "nitless.db").stat().st_mode) == 0o600


def test_the_embedded_worker_is_restarted_fetches_what_was_lost_and_ends_with_the_server(
    app, installation, repo, tmp_path
):
    with Deployment(tmp_path / "site", app.environment) as site:
        app.webhook_url = site.webhook_url
        [first] = psutil.Process(site.server.pid).children()
        wait_until(lambda: site.sql("SELECT 1 FROM chores WHERE done_at > 0"))
        first.kill()
        wait_until(lambda: has_ended(first))
        app.send("pull_request", propose(repo).event("opened"), lost=True)
        site.sql("UPDATE chores SET due_at = 0")

        wait_until(lambda: conclusions(repo) == ["success"])
        site.wait_until_idle()
        assert [each.redelivery for each in app.deliveries] == [False, True]

        [second] = psutil.Process(site.server.pid).children()
        site.server.kill(alone=True)
        wait_until(lambda: has_ended(second))


def test_work_on_postgres_outlives_a_killed_worker_and_a_flushed_broker(
    hub, app, installation, repo, postgres, redis, tmp_path
):
    with Deployment(tmp_path / "site", app.environment, postgres, redis, workers=2) as site:
        app.webhook_url = site.webhook_url
        survivor, victim = site.workers
        killed = threading.Event()
        survivor.kill()
        hub.before("POST", "/issues/1/comments$", lambda: (victim.kill(), killed.set()))
        pull = propose(repo)
        app.send("pull_request", pull.event("opened"))
        wait_until(killed.is_set)
        site.start(survivor)
        redis.flush()
        # In place of waiting out the lease.
        site.sql("UPDATE jobs SET run_at = 0")
        site.wait_until_idle()

        assert (len(pull.reviews), len(pull.issue_comments)) == (1, 1)
        assert conclusions(repo) == ["success"]
        assert (survivor.stop(), site.server.stop()) == (0, 0)
