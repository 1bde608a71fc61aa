"""Which job is next, who holds it, and what becomes of it."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from nitless.store.app_tables import Installation, Job, JobKind
from nitless.store.database import insert_new
from nitless_webhook.jobs import Queue, enqueue
from tests.app.service import let_time_pass, on_both_databases, rows

pytestmark = on_both_databases


@pytest.fixture
def queue(database):
    return Queue(database)


@pytest.fixture
def add(database):
    def add(*numbers, installation=1, kind=JobKind.REVIEW):
        with database.transaction() as session:
            insert_new(session, Installation, {"id": installation})
            for number in numbers:
                where = {"installation_id": installation, "repository_id": installation}
                enqueue(session, delivery="d", number=number, kind=kind, **where)

    return add


def states(database):
    return [job.state for job in rows(database, Job)]


def test_a_burst_is_one_job_but_a_push_during_it_waits_for_its_own(database, queue, add):
    add(1, 1, 1)
    first = queue.claim()
    add(1)
    assert queue.claim() is None
    queue.finish(first, "", 0)
    assert states(database) == ["done", "done", "done", "queued"]
    assert queue.claim().id == 4


def test_a_review_does_not_swallow_a_command_or_a_rerun(database, queue, add):
    for kind in (JobKind.REVIEW, JobKind.COMMENT, JobKind.RERUN):
        add(1, kind=kind)
    queue.claim()
    assert states(database) == ["running", "queued", "queued"]


def test_workers_that_claim_at_once_never_share_a_pull_request(queue, add):
    add(*sorted([1, 2, 3, 4] * 5), kind=JobKind.COMMENT)
    with ThreadPoolExecutor(8) as workers:
        claimed = list(workers.map(lambda _: queue.claim(), range(40)))
    assert sorted(job.number for job in claimed if job) == [1, 2, 3, 4]


def test_a_busy_installation_takes_turns_with_the_others(queue, add):
    add(*range(1, 20))
    add(1, 2, installation=2)
    assert [queue.claim().installation_id for _ in range(5)] == [1, 2, 1, 2, 1]


def test_a_lease_that_ran_out_passes_to_another_worker_for_good(database, queue, add):
    add(1)
    lost = queue.claim()
    assert queue.requeue_lost() == 0
    let_time_pass(database)
    assert queue.requeue_lost() == 1
    holder = queue.claim()
    queue.finish(lost, "", 0)
    assert (queue.renew(lost), queue.renew(holder)) == (False, True)


def test_a_job_that_keeps_killing_its_worker_is_set_aside_until_retried(database, queue, add):
    add(1)
    for _ in range(6):
        assert queue.claim()
        let_time_pass(database)
        queue.requeue_lost()
    concluding = queue.claim()
    assert concluding.kind == "conclude"
    queue.finish(concluding, "", 0)
    assert (queue.claim(), states(database)) == (None, ["failed", "done"])
    assert queue.retry([1, 2]) == [1]
    assert queue.claim().attempts == 1


def test_a_push_that_joins_a_failing_job_gets_retries_of_its_own(database, queue, add):
    add(1)
    for _ in range(5):
        queue.fail(queue.claim(), "No.")
        assert queue.claim() is None
        let_time_pass(database)
    add(1)
    queue.fail(queue.claim(), "No.")
    assert states(database) == ["queued", "done"]


def test_a_rate_limit_holds_one_installation_and_costs_no_attempt(database, queue, add):
    add(1, 2, 3)
    one, other = queue.claim(), queue.claim()
    queue.postpone(one, "Limited.", 3600)
    queue.postpone(other, "Limited.", 0)
    add(1, installation=2)
    assert (queue.claim().installation_id, queue.claim()) == (2, None)
    let_time_pass(database)
    assert queue.claim().attempts == 1
