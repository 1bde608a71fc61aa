"""What the overview, repository, pull request and operations pages say."""

import re
from datetime import UTC, datetime

import pytest

from nitless.outcomes.ledger import Ledger
from nitless.store.score_tables import ProjectKind
from nitless_webhook.api.shapes import Window
from nitless_webhook.dashboard import choices
from tests.web import filling
from tests.web.filling import FAILED, MUTED, SHOWCASE, SKIPPED
from tests.web.reading import read

NOW = datetime.now(UTC)


@pytest.fixture
def ids(database):
    return filling.fill(database)


@pytest.fixture
def admin(web):
    return web.client_for("ada", admin=True)


def add_pull(ledger, subject, outcomes, at=NOW, **fields):
    findings = [filling.a_finding(path=f"file{n}.py") for n in range(len(outcomes))]
    pull = subject if isinstance(subject, int) else None
    scores = [
        filling.score_of(finding, outcome, at, pull, **fields)
        for finding, outcome in zip(findings, outcomes, strict=True)
    ]
    filling.add_review(ledger, subject, "A change", findings, scores, at)


def test_empty_pages_say_what_to_do_next(web, admin):
    viewer = web.client_for("vic")

    for path in ("/", "/repositories"):
        assert "Install the GitHub App" in read(admin, path)
        assert "nitless replay" in read(admin, path)
        assert "user grant vic" in read(viewer, path)
    assert "No delivery has arrived" in read(admin, "/operations")


def test_the_overview_gives_the_rates_of_real_comments_alone(database, admin):
    add_pull(filling.ledger_of(database, "acme/shop"), 1, ["fixed"] * 15 + ["ignored"] * 5)
    add_pull(filling.ledger_of(database, "acme/blog"), 1, [])
    add_pull(filling.ledger_of(database, "acme/shop", ProjectKind.SHADOW), 2, ["rejected"] * 30)

    page = read(admin, "/")

    assert page.selected == ["All repositories", "Last 90 days"]
    assert "75% of judged comments were addressed" in page
    assert "Addressed 75% (53 to 89%)" in page
    assert "Comments per pull request 10.00 1 of 2 had none" in page
    assert "Median review time 4.2 seconds" in page
    assert "Tokens 6,000 400 per addressed comment" in page
    assert re.search(r"Week from Fixed Ignored [\d-]{10} 15 5", page.text)
    assert page.html.count('class="rect ') == 2
    assert not re.search("<script|<style|style=", page.html)
    assert "Shadow mode" not in page
    shadow = read(admin, "/?repository=shadow")
    assert "These are shadow-mode results" in shadow
    assert "0% of judged findings were fixed unprompted" in shadow


def test_with_only_a_replay_the_overview_opens_on_it_for_all_time(database, admin):
    replay = Ledger.open(database.engine, "replay old", "old", ProjectKind.REPLAY)
    add_pull(replay, "a" * 40, ["fixed", "ignored"], NOW.replace(year=2012))

    page = read(admin, "/")

    assert page.selected == ["old (replay)", "All time"]
    assert "1 of 2 judged findings was fixed unprompted" in page
    assert "1 still there" in page
    recent = read(admin, "/?days=7")
    assert "No reviews in this period" in recent
    assert recent.link("Show all time") == "?days=all"
    for path in {"/", *(link for link in page.links if link.startswith("/repositories/"))}:
        assert "This is a replay" in read(admin, path)


def test_a_viewer_sees_only_what_was_granted_and_can_change_nothing(web, ids):
    viewer = web.client_for("vic", grants=[ids.shop])

    for path in ("/", "/repositories"):
        page = read(viewer, path)
        assert ("acme/shop" in page, "acme/blog" in page, "legacy" in page) == (True, False, False)
        assert "/operations" not in page.links
    assert viewer.get(f"/?repository={ids.blog}").status_code == 404
    assert "<form" not in read(viewer, f"/repositories/{ids.shop}").section("muted").html
    failed = read(viewer, f"/repositories/{ids.shop}/pulls/{FAILED}")
    assert ("GitHub answered 502" in failed, "Retry" in failed) == (True, False)


def test_a_repository_shows_rules_mutes_shadow_results_and_settings(admin, ids):
    page = read(admin, f"/repositories/{ids.shop}")

    rules = page.section("rules")
    assert re.findall(r"rule=([\w-]+)", rules.html) == ["undefined-name", "model-bug", MUTED]
    assert f"Findings of {MUTED} are withheld" in page.section("muted")
    assert "We intern these." in page.section("muted")
    assert "Shadow mode" in page.section("shadow")
    assert "max_comments 8" in page.section("settings")
    of_the_rule = read(admin, rules.link(MUTED)).section("findings")
    assert ("compares identity" in of_the_rule, "NameError" in of_the_rule) == (True, False)


def test_a_pull_request_shows_findings_evidence_and_reviews(admin, ids):
    page = read(admin, f"/repositories/{ids.shop}/pulls/{SHOWCASE}")

    findings = page.section("findings")
    assert '<mark class="row marked" data-line="14">' in findings.html
    assert "Suggested fix if coupon: if coupons:" in findings
    assert "What the developer did instead if coupon: if coupons and amount >= 5000:" in findings
    assert "assert 5000 == 4500" in findings
    assert "/pull/40#discussion_r" in findings.link("The comment on GitHub")
    assert page.link("Open on GitHub") == "https://github.com/acme/shop/pull/40"
    assert "Muted by learning" in page.section("withheld")
    assert "Incomplete" in page.section("reviews")
    assert "pylint ran past its time limit" in page.section("reviews")


def test_a_lookup_tells_why_there_was_no_review(admin, ids):
    def look_up(number):
        return read(admin, f"/operations?repository={ids.shop}&pull={number}&status=")

    assert "Skipped It is a draft." in look_up(SKIPPED).section("jobs")
    assert "502" not in look_up(f"%23{SKIPPED}")
    assert "No delivery about it has arrived" in look_up(999)
    target = admin.get(f"/repositories/{ids.shop}/pulls?number={SKIPPED}").headers["location"]
    assert "There is no review of it. It is a draft." in read(admin, target)
    only_shadowed = admin.get(f"/repositories/{ids.shop}/pulls/1").headers["location"]
    assert "These are shadow-mode results" in read(admin, only_shadowed)


def test_paging_reaches_every_finding_once(database, admin):
    ledger = filling.ledger_of(database, "acme/shop")
    add_pull(ledger, 1, ["open"] * 23)
    path = f"/repositories/{ledger.project.id}/pulls/1"

    pages = [read(admin, path)]
    while ">Next<" in pages[-1].html:
        pages.append(read(admin, path + pages[-1].link("Next")))

    seen = [name for page in pages for name in re.findall(r"file(\d+)\.py:14", page.text)]
    assert seen == [str(n) for n in range(23)]
    assert pages[-1].link("Previous").startswith("?offset=10#")
    assert read(admin, f"{path}?offset=900").link("Previous").startswith("?offset=13#")


def test_a_link_to_a_finding_opens_the_page_that_has_it(database, admin):
    ledger = filling.ledger_of(database, "acme/shop")
    add_pull(ledger, 1, ["open"] * 12)

    links = [each for each in read(admin, "/").links if "#finding-" in each]

    assert len(links) == 5
    for link in links:
        assert f'id="{link.partition("#")[2]}"' in read(admin, link).html
    last_page = read(admin, links[0])
    assert "1 to 10 of 12" in read(admin, links[0].partition("?")[0] + last_page.link("Previous"))


def test_a_repository_that_no_menu_has_room_for_is_named_and_can_be_found(admin, ids, monkeypatch):
    monkeypatch.setattr(choices, "_MOST_IN_A_MENU", Window(2))

    overview = read(admin, "/")

    assert (f"acme/shop #{SHOWCASE}" in overview, "legacy (replay)" in overview) == (True, True)
    found = read(admin, "/repositories?name=+SHOP")
    assert ("acme/shop" in found, "acme/blog" in found) == (True, False)
    assert "No repository's name has" in read(admin, "/repositories?name=%25")
    links = read(admin, found.link("acme/shop")).links
    assert {f"/?repository={ids.shop}", f"/operations?repository={ids.shop}"} <= set(links)


def test_a_stored_address_that_is_not_the_webs_is_no_link(database, admin):
    ledger = filling.ledger_of(database, "acme/shop")
    for number in range(1, 6):
        add_pull(ledger, number, ["rejected"], url="javascript:alert(1)")
    home = f"/repositories/{ledger.project.id}"

    assert "are withheld" in read(admin, home)
    for path in (home, f"{home}/pulls/1"):
        assert "javascript:" not in read(admin, path).html


def test_the_switch_and_retry_need_the_token_and_an_administrator(web, admin, ids):
    viewer = web.client_for("vic", grants=[ids.shop])
    pages = [f"/repositories/{ids.shop}", "/operations?status=failed"]

    for path in pages:
        before = read(admin, path).html
        action = re.search(r'method="post" action="(/(?!logout).*?)"', before)[1]
        assert admin.post(action, data={"keep_on": "true"}).status_code == 403
        assert viewer.post(action, data={"keep_on": "true", "csrf": viewer.csrf}).status_code == 403
        assert read(admin, path).html == before
        assert admin.post(action, data={"keep_on": "true", "csrf": admin.csrf}).status_code == 303
        assert read(admin, path).html != before


def test_a_bad_address_is_refused_by_name(admin):
    for path, name in [
        ("/?days=8", "days"),
        ("/?repository=x", "repository"),
        (f"/repositories?offset={10**30}", "offset"),
        ("/operations?pull=-1", "pull"),
        ("/repositories/1/pulls/%00", "pull"),
    ]:
        refusal = admin.get(path, headers={"Accept": "application/json"})
        assert (refusal.status_code, f"`{name}`" in refusal.text) == (422, True), refusal.text
