import pytest
from github import GithubException

from .support import AFTER, BEFORE, BOT, PULL, REPO, on, post_review


def test_replies_go_to_the_first_comment_of_a_thread(pull, bot, maya):
    post_review(bot, on(10))
    first = pull.review_comments[0]
    reply = maya.create_review_comment_reply(first.id, "Why?")
    assert (reply.in_reply_to_id, reply.line) == (first.id, 10)
    assert [(review.user, review.body) for review in pull.reviews][1:] == [("maya", "")]
    with pytest.raises(GithubException, match="top-level"):
        maya.create_review_comment_reply(reply.id, "Well?")


def test_file_level_comment_has_no_line(pull, maya):
    comment = maya.create_review_comment("All of it.", pull.head_sha, "a.py", subject_type="file")
    assert (comment.line, pull.review_comments[0].outdated) == (None, False)


def test_only_authors_and_collaborators_edit(hub, pull, bot, maya, connect):
    review = post_review(bot, on(10)).json()
    issue_comment = bot.post(f"{REPO}/issues/1/comments", json={"body": "Hello"}).json()
    stranger, collaborator = connect(hub.token("dana")), connect(hub.token("maya"))
    for method, url, stored in (
        ("PUT", f"{PULL}/reviews/{review['id']}", pull.reviews[0]),
        ("PATCH", maya.get_review_comments()[0].url, pull.review_comments[0]),
        ("PATCH", issue_comment["url"], pull.issue_comments[0]),
    ):
        edits = ((bot, "own"), (collaborator, "tidied"), (stranger, "defaced"))
        answers = [client.request(method, url, json={"body": text}) for client, text in edits]
        assert [answer.status_code for answer in answers] == [200, 200, 403]
        assert stored.body == "tidied"
    assert stranger.delete(issue_comment["url"]).status_code == 403
    maya.get_issue_comment(issue_comment["id"]).delete()
    assert pull.issue_comments == []


def test_reactions_count_once_per_user(pull, bot, maya):
    post_review(bot, on(10))
    for comment in (maya.get_review_comments()[0], maya.create_issue_comment("Hello")):
        for content in ("-1", "-1", "eyes"):
            comment.create_reaction(content)
        rollup = bot.get(comment.url).json()["reactions"]
        assert (rollup["total_count"], rollup["-1"], rollup["+1"]) == (2, 1, 0)
        thumbs = bot.get(rollup["url"], params={"content": "-1"}).json()
        assert [reaction["user"]["login"] for reaction in thumbs] == ["maya"]


def test_repository_wide_comments_sort_and_filter(pull, bot, maya):
    post_review(bot, on(9), on(10), on(11))
    edited = maya.get_review_comments()[1]
    edited.edit("Changed")

    def lines(**query):
        return [c["line"] for c in bot.get(f"{REPO}/pulls/comments", params=query).json()]

    assert lines(direction="desc") == [9, 10, 11]
    assert lines(sort="created", direction="desc") == [11, 10, 9]
    assert lines(sort="updated", direction="desc") == [10, 11, 9]
    assert lines(since=edited.updated_at.isoformat()) == [10]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"other.py": "x\n"}, (9, 11)),
        ({"a.py": "one\ntwo\n" + AFTER}, (11, 13)),
        ({"a.py": AFTER.replace("line 8\n", "")}, (8, 10)),
        ({"a.py": AFTER.replace("line 12\n", "next door\n")}, (9, 11)),
        ({"a.py": AFTER.replace("new 10\n", "fixed\n")}, (None, None)),
        ({"a.py": AFTER.replace("new 10\n", "new 10\ninside\n")}, (None, None)),
        ({"a.py": None}, (None, None)),
        ({"a.py": None, "moved.py": AFTER}, (None, None)),
    ],
)
def test_comment_follows_its_code(repo, pull, bot, files, expected):
    original = pull.head_sha
    post_review(bot, on(11, start=9))
    pushed = repo.commit("feature", files)
    (seen,) = bot.get(f"{PULL}/comments").json()
    assert (seen["start_line"], seen["line"]) == expected
    assert (seen["original_line"], seen["original_commit_id"]) == (11, original)
    assert seen["commit_id"] == pushed


def test_both_sides_follow_a_rebase(repo, pull, bot):
    post_review(bot, on(10), on(30, side="LEFT"))
    repo.commit("main", {"a.py": "top\n" + BEFORE})
    repo.commit("feature", {"a.py": "top\n" + AFTER}, parent="main")
    assert [comment.line for comment in pull.review_comments] == [11, 31]


def test_pull_request_events(repo, pull):
    opened = pull.event("opened")
    assert (opened["action"], opened["number"], opened["sender"]["login"]) == ("opened", 1, "dana")
    assert opened["repository"]["clone_url"] == repo.clone_url
    before, after = pull.head_sha, repo.commit("feature", {"c.py": ""})
    pushed = pull.event("synchronize")
    assert (pushed["before"], pushed["after"]) == (before, after)
    pull.merge()
    assert pull.event("closed")["pull_request"]["merged"] is True


def test_comment_events(pull, bot, maya):
    name, payload = pull.comment_event(maya.create_issue_comment("/nitless pause"))
    assert (name, payload["action"]) == ("issue_comment", "created")
    assert payload["issue"]["pull_request"]["url"] == maya.url
    assert payload["comment"]["author_association"] == "COLLABORATOR"
    post_review(bot, on(10))
    name, payload = pull.comment_event(pull.review_comments[0])
    assert (name, payload["sender"]["login"]) == ("pull_request_review_comment", BOT)
    assert (payload["comment"]["line"], payload["pull_request"]["number"]) == (10, 1)
