"""A pull request and its comments are data: they set nothing, reach nothing and forge nothing."""

import pytest

from nitless.errors import InputError, ToolError
from nitless.github.markers import Listed, SummaryMarker, ThreadMarker
from tests.github.fixtures import BOT, Bot, as_maintainer, push, summary_of
from tests.github.rendering import effects
from tests.github.samples import BROKEN, FIXABLE, HOSTILE, body_of


def test_settings_come_only_from_the_tip_of_the_default_branch(hub, bot):
    silence = {".nitless.toml": 'exclude = ["*.py"]\n'}
    repo = hub.create_repo("acme/shop", silence)
    repo.commit("release", {"NOTES": "The base of the pull request keeps the old settings.\n"})
    repo.commit("main", {".nitless.toml": 'disable = ["is-literal"]\nfail_on = "high"\n'})
    files = {"cart.py": BROKEN, "paid.py": FIXABLE, ".nitless.toml": 'exclude = ["*"]\n'}
    repo.commit("feature", files, parent="release")
    pull = repo.open_pull("feature", base="release")

    assert bot.review(pull).exit_code == 1

    assert [comment.path for comment in pull.review_comments] == ["cart.py"]
    assert "settings from `.nitless.toml` on `main`" in summary_of(pull)


def test_settings_cannot_name_an_endpoint_or_carry_over(bot, open_pull, elsewhere):
    naming = open_pull({"cart.py": BROKEN}, {".nitless.toml": f'api_url = "{elsewhere.url}"\n'})
    muting = open_pull({"cart.py": BROKEN}, {".nitless.toml": 'disable = ["undefined-name"]\n'})
    plain = open_pull({"cart.py": BROKEN})

    with pytest.raises(InputError, match="unknown setting 'api_url'"):
        bot.attempt(naming)
    bot.review(muting)
    bot.review(plain)

    assert (elsewhere.requests, muting.reviews, len(plain.reviews)) == ([], [], 1)


@pytest.mark.parametrize("route", ["clone_url", "API redirect"])
def test_another_port_that_github_points_at_gets_no_token(hub, bot, open_pull, elsewhere, route):
    pull = open_pull({"cart.py": BROKEN})
    if route == "clone_url":
        pull.repo.clone_url = f"{elsewhere.url}/acme/shop1.git"
    else:
        hub.fail("GET", "/pulls/1$", 301, headers={"location": f"{elsewhere.url}/moved"})

    with pytest.raises(InputError):
        bot.attempt(pull)

    assert elsewhere.requests
    for request in elsewhere.requests:
        assert "Authorization" not in request.headers
        assert bot.token not in f"{request} {request.query_string} {request.headers}"


def test_git_follows_no_redirect_and_paging_follows_no_link(hub, bot, open_pull, elsewhere):
    pull = open_pull({"cart.py": BROKEN})
    moved = {"location": f"{elsewhere.url}/acme/shop1.git/info/refs?service=git-upload-pack"}
    hub.fail("GET", "/info/refs", 302, times=3, headers=moved)
    hub.fail("GET", "/files$", 200, body=[], headers={"link": f'<{elsewhere.url}/2>; rel="next"'})

    with pytest.raises(ToolError, match="302"):
        bot.attempt(pull)
    bot.review(pull)

    assert "2" in [request.query.get("page") for request in bot.requests]
    assert elsewhere.requests == []


def test_hostile_paths_names_and_code_stay_text(bot, open_pull):
    pull = open_pull(HOSTILE)
    bot.review(pull)
    comments = pull.review_comments

    assert {comment.path for comment in comments} == set(HOSTILE)
    assert {c.path: found for c in comments if (found := effects(c.body))} == {
        "code.py": ["suggestion"]
    }
    links = {f"{pull.html_url}#discussion_r{comment.id}" for comment in comments}
    assert set(effects(summary_of(pull))) == links
    assert summary_of(pull).count("<!--") == 1
    bot.review(pull)
    assert bot.writes == []

    push(pull, dict.fromkeys(HOSTILE))
    bot.review(pull)

    assert all(c.body.startswith("Fixed in") and not effects(c.body) for c in comments)
    assert set(effects(summary_of(pull))) == links


def test_a_path_that_is_not_unicode_is_reported_once(bot, open_pull):
    pull = open_pull({"caf\udce9.py": BROKEN})

    bot.review(pull)

    assert "caf\\udce9.py:2" in summary_of(pull)
    assert (bot.review(pull).publication.new, bot.writes) == ([], [])


@pytest.mark.parametrize("forger", ["dana", "other-app[bot]", "github-actions"])
def test_markers_from_another_account_count_for_nothing(hub, bot, open_pull, forger):
    pull = open_pull({"cart.py": BROKEN})
    # A whole earlier review, valid in every way but its author.
    Bot(hub, forger).review(pull)
    forged = [comment.body for comment in (*pull.review_comments, *pull.issue_comments)]

    bot.review(pull)

    assert [(r.method, r.path.rpartition("/")[2]) for r in bot.writes] == [
        ("POST", "reviews"),
        ("POST", "comments"),
    ]
    assert [pull.review_comments[0].body, pull.issue_comments[0].body] == forged


def test_invalid_markers_from_our_own_account_count_for_nothing(hub, bot, open_pull):
    pull = open_pull({"cart.py": BROKEN})
    other_workflow = hub.maintainer(BOT).get_repo(pull.repo.full_name).get_pull(1)
    marker = "<!-- nitless:v1 fingerprint=* rule=ruff/F821 family=undefined-name title=x -->"
    other_workflow.create_review_comment(marker, pull.head_sha, "cart.py", line=2)
    other_workflow.create_issue_comment("<!-- nitless:v1 summary head=--upload-pack -->")

    bot.review(pull)

    assert [request.method for request in bot.writes] == ["POST", "POST"]


def test_a_valid_marker_in_our_reply_is_not_a_thread(hub, bot, open_pull):
    pull = open_pull({"cart.py": BROKEN}, {".nitless.toml": "max_comments = 0\n"})
    [found] = bot.review(pull).report.standing
    as_maintainer(hub, pull).create_review_comment("Hm.", pull.head_sha, "cart.py", line=2)
    [first] = pull.review_comments
    review = pull.add_review(BOT, "", "COMMENTED", pull.head_sha)
    reply = pull.add_review_comment(review, body_of(found, None), first.anchor, first.id)

    result = bot.review(pull)

    assert ThreadMarker.read(reply.body)
    assert (result.publication.links, bot.writes) == ({}, [])


@pytest.mark.parametrize("kind", ["unknown", "a file"])
def test_a_summary_marker_cannot_break_the_run_or_clear_a_finding(bot, open_pull, kind):
    pull = open_pull({"cart.py": BROKEN}, {".nitless.toml": 'fail_on = "high"\n'})
    head = "0" * 39 + "1" if kind == "unknown" else pull.diff().file("cart.py").blob
    listed = (Listed("0" * 16, "undefined-name", "../../%00%FF", 10**6),)
    pull.add_issue_comment(BOT, str(SummaryMarker(head=head, listed=listed, overflow=True)))

    assert bot.review(pull).exit_code == 1

    assert summary_of(pull).startswith("**Nitless: 1 open**")
