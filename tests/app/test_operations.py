"""Readiness, metrics, logs, retention, mirrors and settings."""

import json
import logging
import os
import time

import pytest
from sqlalchemy import create_engine

from nitless.errors import InputError
from nitless.store.app_tables import Check, Delivery
from nitless_webhook import logs
from nitless_webhook.worker import upkeep
from nitless_webhook.worker.mirrors import Mirrors
from tests.app.service import Receiver, conclusions, on_both_databases, propose, rows


def test_without_its_database_it_is_alive_but_not_ready(service, database, monkeypatch, tmp_path):
    assert service.web.get("/ready").json() == {"status": "ready", "app": "configured"}
    monkeypatch.setattr(database, "engine", create_engine(f"sqlite:///{tmp_path}/gone/x.db"))
    assert [service.web.get(path).status_code for path in ("/health", "/ready")] == [200, 503]


@on_both_databases
def test_metrics_count_deliveries_and_jobs(service, repo):
    service.announce(service.review(propose(repo)))
    service.web.post("/webhook")
    assert {
        'nitless_deliveries_total{result="queued"} 2.0',
        'nitless_deliveries_total{result="refused"} 1.0',
        "nitless_delivery_seconds_count 3.0",
        'nitless_jobs{state="queued"} 1.0',
        'nitless_jobs{state="done"} 1.0',
    } <= set(service.web.get("/metrics").text.splitlines())


def test_metrics_can_be_kept_behind_a_token(app, database):
    web = Receiver(app.environment | {"NITLESS_METRICS_TOKEN": "open"}, database).web
    tried = [web.get("/metrics", headers={"Authorization": f"Bearer {t}"}) for t in ("x", "open")]
    assert [each.status_code for each in (web.get("/metrics"), *tried)] == [401, 401, 200]


def test_a_log_line_has_its_delivery_and_no_secret(app, service, installation, monkeypatch):
    monkeypatch.setenv("NITLESS_WEBHOOK_SECRET", app.webhook_secret)
    token, signed = installation.mint().value, service.identity.known.signed_token()
    secrets = [app.webhook_secret, token, signed, app.private_key, "postgresql://me:Hx7q2Lp9@db/x"]
    with logs.about(delivery="abc"):
        line = logs._Json().format(logging.makeLogRecord({"msg": " and ".join(secrets)}))
    assert json.loads(line)["delivery"] == "abc"
    parts = [app.webhook_secret, token[-30:], signed[-30:], app.private_key[40:70], "Hx7q2Lp9"]
    assert [part for part in parts if part in line] == []


@on_both_databases
def test_retention_clears_what_is_old_but_no_work(service, database, repo, monkeypatch):
    service.announce(service.review(propose(repo)))
    upkeep.apply_retention(database, days=30)
    assert [len(rows(database, table)) for table in (Delivery, Check)] == [2, 1]
    later = time.time() + 31 * 86_400
    monkeypatch.setattr(upkeep.time, "time", lambda: later)
    upkeep.apply_retention(database, days=30)
    assert [len(rows(database, table)) for table in (Delivery, Check)] == [0, 0]
    assert [job.state for job in service.jobs] == ["queued"]


def test_the_least_recently_used_mirrors_go_when_there_are_too_many(tmp_path):
    for repository, used_at in [(1, 30), (2, 10), (3, 20)]:
        (folder := tmp_path / f"7-{repository}").mkdir()
        (folder / "pack").write_bytes(os.urandom(800_000))
        os.utime(folder, (used_at, used_at))
    mirrors = Mirrors(tmp_path, most_megabytes=2)
    mirrors.shrink()
    assert mirrors.keys() == {(7, 1), (7, 3)}


def test_a_mirror_in_use_is_kept_and_holds_no_token(hub, service, installation, repo):
    hub.before("POST", "/reviews$", Mirrors(service.mirror_root, most_megabytes=0).shrink)
    service.review(propose(repo))
    [config] = service.mirror_root.glob("*/git/config")
    assert "authorization" not in config.read_text().lower()


@pytest.mark.parametrize("damaged", ["shallow.lock", "HEAD", "config", "shallow"])
def test_a_mirror_that_a_crash_damaged_is_mended(service, repo, damaged):
    service.review(propose(repo))
    [directory] = service.mirror_root.glob("*/git")
    (directory / damaged).write_text("[garbage")
    service.announce(propose(repo))
    service.settle()
    assert conclusions(repo) == ["success", "success"]


@pytest.mark.parametrize(
    ("variables", "remedy"),
    [
        ({"NITLESS_WEBHOOK_SECRET": " "}, "NITLESS_WEBHOOK_SECRET must be set too"),
        ({"NITLESS_PRIVATE_KEY_FILE": __file__}, "not an RSA private key"),
        ({"NITLESS_PRIVATE_KEY_FILE": f"{__file__}.pem"}, "Cannot read"),
        ({"NITLESS_BROKER_URL": "hunter2"}, "should begin with redis://"),
        ({"NITLESS_CONCURRENCY": "0"}, "NITLESS_CONCURRENCY is not valid"),
    ],
)
def test_a_wrong_setting_is_named_and_not_echoed(app, database, variables, remedy):
    with pytest.raises(InputError, match=remedy) as raised:
        Receiver(app.environment | variables, database)
    assert "hunter2" not in str(raised.value)
