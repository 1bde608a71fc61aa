import threading

import pytest

from tests.standin.webhooks import sign
from tests.standin.wire import Response

LOG = "/app/hook/deliveries"


def test_signature_matches_githubs_test_vector():
    digest = "757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
    assert sign("It's a Secret to Everybody", b"Hello, World!") == f"sha256={digest}"


def test_event_arrives_signed_with_its_installation(app, pull, installation, receiver):
    delivery = app.send("pull_request", pull.event("opened"), guid="chosen")
    assert delivery.ok and app.deliver(delivery.message).guid == "chosen"
    first, second = receiver.got
    assert first == second
    assert (first.path, first.body["installation"]["id"]) == ("/webhook", installation.id)
    assert [first.headers[f"x-github-{n}"] for n in ("event", "delivery")] == [
        "pull_request",
        "chosen",
    ]
    assert first.headers["x-hub-signature-256"] == sign(app.webhook_secret, delivery.message.body)


def test_installation_events_list_repositories(app, repo, installation, receiver):
    app.send(*installation.event("created"))
    app.send(*installation.remove(repo))
    created, removed = (request.body for request in receiver.got)
    assert created["installation"]["account"]["login"] == "acme"
    assert [each["id"] for each in created["repositories"]] == [repo.id]
    assert removed["repositories_removed"] == created["repositories"]


def test_what_github_would_not_send_is_an_error(hub, app, pull):
    with pytest.raises(LookupError, match="not installed"):
        app.prepare("pull_request", pull.event("opened"))
    with pytest.raises(ValueError, match="not subscribed"):
        hub.create_app("deaf", events=()).prepare("pull_request", pull.event("opened"))
    with pytest.raises(ValueError, match="loopback"):
        app.webhook_url = "http://nitless.invalid/webhook"


def test_lost_delivery_is_logged_and_can_be_sent_again(app, as_app, receiver):
    lost = app.send("ping", {"zen": "Hello"}, lost=True)
    assert receiver.got == []
    assert as_app.post(f"{LOG}/{lost.id}/attempts").status_code == 202
    app.webhook.wait()
    assert [request.body for request in receiver.got] == [{"zen": "Hello"}]
    seen = [(d["guid"], d["redelivery"], d["status_code"]) for d in as_app.get(LOG).json()]
    assert seen == [(lost.guid, True, 202), (lost.guid, False, 0)]
    lost.delivered_at -= 4 * 24 * 3600
    assert as_app.post(f"{LOG}/{lost.id}/attempts").status_code == 422


def test_failure_filter_misses_deliveries_with_no_answer(app, as_app, receiver):
    receiver.answer = lambda: Response(status=500)
    refused = app.send("ping", {})
    receiver.answer = lambda: None
    dropped = app.send("ping", {})
    release = threading.Event()
    receiver.answer, app.webhook.timeout = lambda: release.wait(30) and None, 0.05
    slow = app.send("ping", {})
    release.set()
    assert (dropped.status, slow.status) == ("failed to connect to host", "timed out")
    assert [d["id"] for d in as_app.get(LOG, params={"status": "failure"}).json()] == [refused.id]


def test_cursor_is_not_disturbed_by_new_deliveries(app, as_app):
    sent = [app.send("ping", {}, lost=True).id for _ in range(5)]
    pages = [as_app.get(LOG, params={"per_page": 2})]
    while "next" in pages[-1].links:
        app.send("ping", {}, lost=True)
        pages.append(as_app.get(pages[-1].links["next"]["url"]))
    assert [each["id"] for page in pages for each in page.json()] == sent[::-1]
    assert as_app.get(LOG, params={"cursor": "nonsense"}).status_code == 400
