"""What `POST /webhook` takes and refuses."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from sqlalchemy import text

from nitless.store.app_tables import Delivery, Job
from nitless_webhook.receiver.intake import record
from nitless_webhook.receiver.payloads import Incoming, Payload
from tests.app.service import Receiver, on_both_databases, propose, rows
from tests.standin.spec import example_webhooks
from tests.standin.webhooks import sign


@pytest.fixture
def message(app, installation, repo):
    return app.prepare("pull_request", propose(repo).event("opened"))


def changed(message, secret, body, **headers):
    signature = {"X-Hub-Signature-256": sign(secret, body)}
    return replace(message, body=body, headers=message.headers | signature | headers)


@on_both_databases
def test_a_delivery_is_stored_with_its_job_once_however_often_it_comes(service, database, message):
    with ThreadPoolExecutor(6) as senders:
        answers = list(senders.map(service.post, [message] * 6))
    assert {answer.status_code for answer in answers} == {202}
    assert sorted(answer.json()["status"] for answer in answers) == [*["duplicate"] * 5, "queued"]
    assert [each.guid for each in rows(database, Delivery)] == [message.guid]
    assert [(job.delivery, job.number) for job in service.jobs] == [(message.guid, 1)]


@on_both_databases
def test_a_delivery_that_cannot_be_stored_is_refused_and_can_come_again(service, database, message):
    with database.transaction() as session:
        session.execute(text("ALTER TABLE jobs RENAME TO away"))
    assert service.post(message).status_code == 503
    with database.transaction() as session:
        session.execute(text("ALTER TABLE away RENAME TO jobs"))
    assert service.post(message).json() == {"status": "queued"}


@pytest.mark.parametrize("database", ["postgres"], indirect=True)
def test_a_push_waits_for_no_other_receiver_and_no_worker(service, database, message):
    service.post(message)
    payload = Payload.model_validate(message.payload)
    with database.transaction() as others, database.transaction() as session:
        record(others, [Incoming("theirs", "pull_request", "opened", payload)])
        others.execute(text("UPDATE installations SET served_at = 1"))
        session.execute(text("SET LOCAL lock_timeout = '1s'"))
        assert record(session, [Incoming("ours", "pull_request", "opened", payload)]) == [1]


def test_a_broken_broker_loses_no_delivery(app, database, message):
    def wake(_jobs):
        raise ConnectionError

    assert Receiver(app.environment, database, wake).post(message).status_code == 202
    assert len(rows(database, Job)) == 1


def test_a_missing_or_wrong_signature_is_refused(service, database, message):
    right = message.headers.pop("X-Hub-Signature-256")
    wrong = ["", sign("other", message.body), right.replace("sha256", "sha1"), b"sha256=\xe9"]
    attempts = [message.headers | {"X-Hub-Signature-256": each} for each in wrong]
    for headers in (message.headers, *attempts):
        assert service.post(replace(message, headers=headers)).status_code == 401
    assert rows(database, Delivery) == []


def test_githubs_own_test_vector_passes_the_signature_check(app, database, message):
    secret = {"NITLESS_WEBHOOK_SECRET": "It's a Secret to Everybody"}
    digest = "757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
    headers = message.headers | {"X-Hub-Signature-256": f"sha256={digest}"}
    vector = replace(message, body=b"Hello, World!", headers=headers)
    assert "JSON" in Receiver(app.environment | secret, database).post(vector).json()["detail"]


def test_a_malformed_delivery_is_refused(app, service, database, message):
    bodies = [b"", b"{", b"[]", b"\xff", b"[" * 10_000]
    bodies += [message.body.replace(b'"number": 1', b'"number": %d' % n) for n in (0, 2**31)]
    bodies += [message.body.replace(b"acme/shop", b"acme/../shop")]
    attempts = [changed(message, app.webhook_secret, body) for body in bodies]
    for name in ("X-GitHub-Delivery", "X-GitHub-Event"):
        attempts += [replace(message, headers=message.headers | {name: v}) for v in ("", "x" * 101)]
    assert [service.post(each).status_code for each in attempts] == [400] * len(attempts)
    assert rows(database, Delivery) == []


@pytest.mark.parametrize("is_declared", [True, False])
def test_an_oversized_body_is_refused(app, service, message, is_declared):
    large = changed(message, app.webhook_secret, message.body + b" " * 25 * 2**20)
    sent = large if is_declared else replace(large, body=iter([large.body]))
    assert service.post(sent).status_code == 413


@on_both_databases
def test_unknown_events_actions_and_fields_are_accepted_and_ignored(service, message):
    known = message.payload
    assert service.send("telepathy", {"action": ["\0"], "pull_request": 7}) == "stored"
    assert service.send("pull_request", known | {"action": "pondered\0"}) == "stored"
    assert service.jobs == []
    assert service.send("pull_request", known | {"mood": {"of": None}}) == "queued"


@on_both_databases
def test_only_a_persons_command_on_a_pull_request_queues_a_job(service, repo):
    pull = propose(repo)
    said = [("maya", "Nice."), ("other[bot]", "/nitless help"), ("maya", "/nitless help \0")]
    events = [pull.comment_event(pull.add_issue_comment(*each)) for each in said]
    assert [service.send(*event) for event in events] == ["stored", "stored", "queued"]
    del events[-1][1]["issue"]["pull_request"]
    assert service.send(*events[-1]) == "stored"


def test_an_edit_queues_a_review_only_if_it_changes_the_base_or_the_title(service, repo):
    edited = propose(repo).event("edited")
    assert service.send("pull_request", edited | {"changes": {"body": {"from": "a"}}}) == "stored"
    assert service.send("pull_request", edited | {"changes": {"title": {"from": "a"}}}) == "queued"
    assert service.send("pull_request", edited | {"changes": {"base": {"ref": {}}}}) == "queued"
    assert [job.kind for job in service.jobs] == ["review", "rerun"]


def test_every_example_of_githubs_own_is_accepted(app, service, database, message):
    examples = example_webhooks()
    for file in examples:
        headers = {"X-GitHub-Event": file.name.partition(".")[0], "X-GitHub-Delivery": file.name}
        example = changed(message, app.webhook_secret, file.read_bytes(), **headers)
        assert service.post(example).status_code == 202, file.name
    assert len(rows(database, Delivery)) == len(examples) > 0
