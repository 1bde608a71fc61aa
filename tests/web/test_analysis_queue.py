"""Who gets a user's job, who sees it, and what becomes of it."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import update

from nitless.store.analysis_tables import Analysis
from nitless.store.tables import CacheEntry
from nitless_webhook.access.throttle import Limit
from nitless_webhook.analyses import desk
from nitless_webhook.worker import lease, upkeep
from nitless_webhook.worker.lanes import Lane
from nitless_webhook.worker.mirrors import Mirrors
from tests.app.service import on_both_databases, rows
from tests.github.samples import BROKEN
from tests.web.analysing import Jobs
from tests.web.site import Web


@pytest.fixture
def sweep_after(jobs, tmp_path):
    """Sweeps once the time in a column has passed."""
    database = jobs.web.database

    def sweep(column):
        with database.transaction() as session:
            session.execute(update(Analysis).values({column: 0}))
        for _, duty in upkeep.duties(database, Mirrors(tmp_path, 1), jobs.web.settings.variables):
            duty()

    return sweep


def status_of(jobs, answer):
    job = jobs.client.get(answer.headers["Location"]).json()
    return job["status"], job["error"]


@on_both_databases
def test_workers_at_once_claim_each_job_once(jobs):
    sent = [jobs.send(code=BROKEN).json()["id"] for _ in range(6)]
    with ThreadPoolExecutor(8) as pool:
        claimed = pool.map(lambda _: jobs.queue.claim(), range(8))
    assert sorted(job.id for job in claimed if job) == sorted(sent)


@on_both_databases
def test_a_user_with_a_running_job_lets_another_go_first(jobs):
    first, second = (jobs.send(code=BROKEN).json()["id"] for _ in range(2))
    other = jobs.web.client_for("will").post("/api/analyze", json={"code": BROKEN}).json()["id"]
    assert [jobs.queue.claim().id for _ in range(3)] == [first, other, second]


@on_both_databases
def test_a_killed_workers_job_is_tried_once_more(jobs, sweep_after):
    answer = jobs.send(code=BROKEN)
    stale = jobs.queue.claim()
    sweep_after("run_at")
    again = jobs.queue.claim()
    jobs.run(stale)
    assert status_of(jobs, answer) == ("running", None)
    jobs.run(again)
    assert status_of(jobs, answer) == ("done", None)

    answer = jobs.send(code=BROKEN)
    for _ in range(2):
        assert jobs.queue.claim()
        sweep_after("run_at")
    status, error = status_of(jobs, answer)
    assert (status, error.startswith("Twice, the worker stopped")) == ("failed", True)


def test_a_job_past_its_time_limit_fails_at_once(jobs, monkeypatch):
    monkeypatch.setattr(lease, "_JOB_SECONDS", -1)
    assert "past its time limit" in jobs.ended(jobs.send(code=BROKEN))["error"]


@on_both_databases
def test_only_its_owner_and_administrators_see_a_job(jobs):
    job = jobs.ended(jobs.send(code=BROKEN))["id"]
    other, admin = jobs.web.client_for("will"), jobs.web.client_for("ada", admin=True)
    for path in (f"/api/jobs/{job}", f"/playground/{job}", f"/playground?again={job}"):
        assert [each.get(path).status_code for each in (jobs.client, admin, other)] == [
            200,
            200,
            404,
        ]
    question = {"finding": 0, "question": "Why?"}
    assert other.post(f"/api/jobs/{job}/questions", json=question).status_code == 404
    assert [each.get("/api/jobs").json()["total"] for each in (admin, other)] == [1, 0]
    assert admin.get("/playground/%00").status_code == 404


@on_both_databases
def test_limits_refuse_at_once_and_store_nothing(jobs, monkeypatch):
    monkeypatch.setattr(desk, "_HOURLY", Limit("jobs", 11, 60))
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda _: jobs.send(code=BROKEN), range(12)))
    assert sorted(each.status_code for each in answers) == [202] * 10 + [429] * 2
    while job := jobs.queue.claim():
        jobs.queue.fail(job, "No.")
    assert jobs.send(code=BROKEN).status_code == 202
    assert "11 jobs in 60 minutes" in jobs.send(code=BROKEN).json()["detail"]
    assert len(rows(jobs.web.database, Analysis)) == 11


@on_both_databases
def test_jobs_expire_and_go_with_their_user(jobs, scripted, sweep_after):
    database = jobs.web.database
    jobs.review(code=BROKEN)
    sweep_after("expires_at")
    assert rows(database, Analysis) == []
    jobs.send(code=BROKEN)
    assert rows(database, CacheEntry)
    jobs.web.users.remove("vera")
    assert (rows(database, Analysis), rows(database, CacheEntry)) == ([], [])


def test_a_job_is_kept_while_the_broker_is_down(database, cheap_hashes, graders):
    def wake(_):
        raise ConnectionError

    assert Jobs(Web(database, wake=wake)).review(code=BROKEN)["findings"]


def test_a_full_lane_holds_up_no_other_thread():
    started, release, never = threading.Event(), threading.Event(), threading.Event()

    def run_next():
        started.set()
        return not release.wait()

    lane = Lane(1, lambda idle: idle, run_next)
    with ThreadPoolExecutor(2) as pool:
        pool.submit(lane.work, never)
        try:
            assert started.wait(60)
            pool.submit(lane.work, never).result(60)
            assert lane.startable() == 0
        finally:
            release.set()
    assert lane.startable() == 1
