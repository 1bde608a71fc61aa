"""The read routes: what they give, and to whom."""

import json

import pytest

from nitless.outcomes.exporting import as_csv, as_jsonl
from nitless_webhook.api.shapes import Window
from nitless_webhook.records import findings, outcomes, pulls
from tests.app.service import on_both_databases
from tests.cli.support import nitless
from tests.learning.support import NOW
from tests.web import filling
from tests.web.filling import SHOWCASE, a_finding, add_review, fill, ledger_of, score_of
from tests.web.reader import ADMIN, Reader

LISTS = ("reviews", "findings", "outcomes")


@pytest.fixture
def filled(database):
    return fill(database)


@pytest.fixture
def admin(web):
    return Reader(web, "ada", admin=True)


@on_both_databases
def test_statistics_equal_those_of_the_command(database, filled, admin, tmp_path):
    url = database.engine.url.render_as_string(hide_password=False)
    arguments = ("stats", "acme/shop", "--from=store", "--format=json", "--days=30")
    printed = json.loads(nitless(tmp_path, *arguments, NITLESS_DATABASE_URL=url).stdout)
    served = admin.get("statistics", repository_id=filled.shop, days=30)
    assert {name: served[name] for name in printed["total"]} == printed["total"]
    assert 10 < served["comments"] < admin.get("statistics", repository_id=filled.shop)["comments"]

    rules = admin.get(f"repositories/{filled.shop}/rules", days=30)["items"]
    assert [each["rule"] for each in rules] == list(filling.RULES)
    for rule in rules:
        own = printed["by_rule"][rule.pop("rule")]
        assert rule == {name: own[name] for name in rule}


@on_both_databases
def test_kinds_are_never_summed_and_silent_pull_requests_count(database, filled, admin):
    real, shop, blog = (
        admin.get("statistics", **query)
        for query in ({}, {"repository_id": filled.shop}, {"repository_id": filled.blog})
    )
    for name in ("comments", "pulls", "reviews", "tokens"):
        assert real[name] == shop[name] + blog[name]
    assert (real["pulls"], real["reviews"], real["silent_pulls"] > 0) == (31, 32, True)
    assert real["comments_per_pull"] == round(real["comments"] / 31, 2)
    times = sorted(each["seconds"] for each in admin.get("reviews", kind="app")["items"])
    assert real["median_review_seconds"] == pytest.approx(sum(times[15:17]) / 2, abs=0.001)
    assert [admin.get("statistics", kind=k)["pulls"] for k in ("shadow", "replay")] == [4, 8]

    for days, bucket, buckets in (
        (30, "day", {31}),
        (90, "week", {13, 14}),
        (900, "month", {30, 31}),
    ):
        served = admin.get("statistics", days=days)
        assert (served["bucket"], len(served["over_time"]) in buckets) == (bucket, True)
        for outcome, number in served["outcomes"].items():
            assert sum(each["outcomes"][outcome] for each in served["over_time"]) == number


@on_both_databases
def test_a_viewer_sees_only_what_is_granted_and_its_shadow(web, filled, admin):
    viewer = Reader(web, "vic", grants=[filled.shop])
    client, get, own = viewer.client, viewer.get, {filled.shop, filled.shadow}
    assert {each["id"] for each in get("repositories")["items"]} == own
    for name in LISTS:
        assert {each["repository_id"] for each in get(name, limit=200)["items"]} == own
        assert {each["repository_id"] for each in get(name, pull=3)["items"]} <= own
    assert get("statistics") == admin.get("statistics", repository_id=filled.shop)
    assert "acme/blog" not in client.get("/api/exports").text

    review = admin.get("findings", repository_id=filled.blog)["items"][0]["review_id"]
    assert get("findings", review_id=review)["total"] == 0
    hidden = [f"repositories/{filled.blog}{part}" for part in ("", "/rules", "/mutes")]
    hidden += [f"{name}?repository_id={filled.blog}" for name in (*LISTS, "statistics", "exports")]
    for path in (*hidden, f"reviews/{review}"):
        statuses = [each.get(f"/api/{path}").status_code for each in (admin.client, client)]
        assert statuses == [200, 404], path

    assert Reader(web, "rae", grants=[filled.replay]).get("statistics")["kind"] == "replay"
    assert Reader(web, "nobody").get("findings")["total"] == 0


@on_both_databases
def test_a_finding_is_listed_once_with_its_comment(web, filled, admin):
    own = {"repository_id": filled.shop, "pull": SHOWCASE}
    second, first = admin.get("reviews", **own)["items"]
    assert [(r["shown"], r["withheld"], r["complete"]) for r in (first, second)] == [
        (2, 1, False),
        (1, 1, True),
    ]
    assert first["failures"] == [{"what": "pylint", "reason": "ran past its time limit"}]
    assert first["url"] == f"https://github.com/acme/shop/pull/{SHOWCASE}"
    assert len(admin.get(f"reviews/{first['id']}")["findings"]) == 3

    listed = admin.get("findings", **own)["items"]
    assert [(each["review_id"], each["outcome"], each["withheld"]) for each in listed] == [
        (first["id"], "fixed", None),
        (second["id"], "open", None),
        (second["id"], None, "muted"),
    ]
    assert "amount >= 5000" in listed[0]["comment"]["evidence"]["after"]
    for query in ({"outcome": "fixed"}, {"severity": "high"}, {"rule": "undefined-name"}):
        assert admin.get("findings", **own, **query)["items"] == listed[:1]
        assert admin.get("outcomes", **own, **query)["items"] == [listed[0]["comment"]]
    assert admin.get("findings", **own, withheld=True)["items"] == listed[2:]
    view = pulls.pull(web.site, ADMIN, filled.shop, str(SHOWCASE))
    assert (view.title, view.outcomes) == (filling.TITLES[0], {"fixed": 1, "open": 1})


def test_a_comment_whose_review_is_lost_is_still_on_its_pull_request(web, database):
    ledger, kept, lost = ledger_of(database, "acme/shop"), a_finding(), a_finding("model-bug")
    scores = [score_of(each, "ignored", NOW, 1) for each in (lost, kept)]
    add_review(ledger, 1, "Title", [kept], scores, NOW)
    pages = [
        findings.of_pull(web.site, ADMIN, ledger.project.id, "1", Window(1, offset), False)
        for offset in range(3)
    ]
    assert [[each.comment.family for each in page.items] for page in pages] == [
        [kept.family],
        [lost.family],
        [],
    ]


@on_both_databases
def test_pages_and_exports_miss_nothing(database, filled, admin, monkeypatch):
    for name in (*LISTS, "repositories"):
        whole = admin.get(name, limit=200)
        parts = [admin.get(name, limit=20, offset=at) for at in range(0, whole["total"] + 20, 20)]
        assert [item for part in parts for item in part["items"]] == whole["items"] != []

    monkeypatch.setattr(outcomes, "_AT_ONCE", 7)
    scores = list(ledger_of(database, "acme/shop").scores())
    for form, lines in (("jsonl", as_jsonl), ("csv", as_csv)):
        reply = admin.client.get(f"/api/exports?repository_id={filled.shop}&format={form}")
        assert reply.text == "".join(f"{line}\n" for line in lines("acme/shop", scores))
    every = admin.client.get("/api/exports").text.splitlines()
    assert len(every) == admin.get("statistics")["comments"] > len(scores)


def test_a_repository_has_its_settings_their_origin_and_its_twin(filled, admin):
    shop = admin.get(f"repositories/{filled.shop}")
    settings = {each["name"]: (each["value"], each["source"]) for each in shop["settings"]}
    assert (settings["max_comments"], settings["learn"]) == ((8, "set"), (True, "default"))
    assert (shop["settings_origin"], shop["twin_id"]) == (
        "`.nitless.toml` on `main`",
        filled.shadow,
    )
    listed = [(r["name"], bool(r["reviewed_at"])) for r in admin.get("repositories")["items"]]
    assert listed[:3] == [("acme/blog", True), ("acme/new", False), ("acme/shop", True)]


@on_both_databases
def test_nul_and_lone_surrogates_are_stored_and_served(database, admin):
    ledger, odd = ledger_of(database, "acme/shop"), "a\0b\udcff"
    facts = {"path": odd, "message": odd, "family": odd, "url": "javascript:alert(1)"}
    for number in range(1, 6):
        scores = [score_of(a_finding(), "rejected", NOW, number, **facts)]
        add_review(ledger, number, odd, [], scores, NOW)
    spelled, own = r"a\x00b\udcff", f"repositories/{ledger.project.id}"
    assert admin.get("reviews")["items"][0]["title"] == spelled
    comment = admin.get("outcomes")["items"][0]
    assert (comment["path"], comment["url"]) == (spelled, "")
    for part in ("rules", "mutes"):
        assert [each["rule"] for each in admin.get(f"{own}/{part}")["items"]] == [spelled]
    assert admin.client.get("/api/exports?format=csv").status_code == 200
