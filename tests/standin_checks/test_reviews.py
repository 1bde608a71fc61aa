import pytest

from .support import AFTER, BOT, PULL, REPO, numbered, on, post_review

THREAD = "Pull request review thread"
OTHER_HUNK = f"{THREAD} start line must be part of the same hunk as the line."
NOT_BEFORE = f"{THREAD} start line must precede the end line."
TOO_LONG = "Body is too long (maximum is 65536 characters)"


def refusal(answer):
    assert (answer.status_code, answer.json()["message"]) == (422, "Unprocessable Entity")
    (error,) = answer.json()["errors"]
    return error


def test_maintainer_reviews_with_every_kind_of_anchor(pull, maya):
    by_position = {"path": "a.py", "body": "Old style.", "position": 5}
    comments = [on(10), on(13, start=7), on(30, side="LEFT"), by_position]
    review = maya.create_review(body="x" * 65_536, event="COMMENT", comments=comments)
    assert (review.state, review.commit_id) == ("COMMENTED", pull.head_sha)
    assert ["line" in c._rawData for c in maya.get_single_review_comments(review.id)] == [False] * 4
    seen = [(c.start_line, c.line, c.side) for c in maya.get_review_comments()]
    assert seen == [(None, 10, "RIGHT"), (7, 13, "RIGHT"), (None, 30, "LEFT"), (None, 10, "RIGHT")]
    assert maya.get_review_comments()[0].diff_hunk.endswith("-line 10\n+new 10")


@pytest.mark.parametrize(
    ("comment", "error"),
    [
        (on(6), "Line could not be resolved"),
        (on(14), "Line could not be resolved"),
        ({"path": "a.py", "body": "?", "subject_type": "file"}, "Line could not be resolved"),
        (on(1, path="lib/b.py"), "Path could not be resolved"),
        (on(30, start=10), OTHER_HUNK),
        (on(10, start=6), OTHER_HUNK),
        (on(10, start=10), NOT_BEFORE),
        (on(10, start=11), NOT_BEFORE),
        (on(10, start_line=9), f"{THREAD} start side must be given with the start line."),
        (on(10, body="x" * 65_537), TOO_LONG),
    ],
)
def test_one_bad_comment_loses_the_whole_review(pull, bot, comment, error):
    assert refusal(post_review(bot, on(10), comment)) == error
    assert (pull.reviews, pull.review_comments) == ([], [])


def test_review_body_is_required_and_bounded(pull, bot):
    assert refusal(post_review(bot, on(10), body="")) == "Body can't be blank"
    assert refusal(post_review(bot, body="x" * 65_537)) == TOO_LONG


def test_malformed_bodies_are_refused(pull, bot):
    for comment in (on("10"), on(10, start_line=None), on(10, side="right"), {"line": 10}, 7):
        assert post_review(bot, comment).json()["message"].startswith("Invalid request.")
    assert bot.post(f"{PULL}/reviews", content=b"{").status_code == 400


def test_only_files_past_the_size_limits_refuse_comments(repo, pull, bot):
    files = {"big": numbered(3_000), "long": numbered(20_001), "wide": "x" * 600_000}
    repo.commit("feature", files)
    assert post_review(bot, on(1, path="big")).status_code == 200
    for path in ("long", "wide"):
        assert refusal(post_review(bot, on(1, path=path))) == f"{THREAD} path diff too large"


def test_renamed_file_takes_comments_only_near_its_edits(repo, pull, bot):
    repo.commit("feature", {"a.py": None, "moved.py": AFTER})
    assert post_review(bot, on(10, path="moved.py")).status_code == 200
    assert refusal(post_review(bot, on(20, path="moved.py"))) == "Line could not be resolved"
    assert refusal(post_review(bot, on(10))) == "Path could not be resolved"


def test_older_commit_is_judged_by_its_own_diff(repo, pull, bot):
    older = pull.head_sha
    repo.commit("feature", {"a.py": "top\n" + AFTER})
    assert refusal(post_review(bot, on(1), commit_id=older)) == "Line could not be resolved"
    assert post_review(bot, on(10), commit_id=older).json()["commit_id"] == older
    assert (pull.review_comments[0].original_line, pull.review_comments[0].line) == (10, 11)


def test_foreign_and_force_pushed_commits_are_refused(repo, pull, bot):
    replaced = pull.head_sha
    repo.commit("feature", {"a.py": AFTER}, parent="main")
    for sha in (replaced, repo.sha("main"), "0" * 40):
        error = refusal(post_review(bot, commit_id=sha))
        assert error == "The commitOID is not part of the pull request"


def test_pending_review_is_private_and_blocks_another(pull, bot, maya):
    review = bot.post(f"{PULL}/reviews", json={"comments": [on(10)]}).json()
    assert [len(bot.get(f"{PULL}/{kind}").json()) for kind in ("reviews", "comments")] == [1, 1]
    assert (list(maya.get_reviews()), list(maya.get_review_comments())) == ([], [])
    assert refusal(post_review(bot)) == "User can only have one pending review per pull request"

    url = f"{PULL}/reviews/{review['id']}"
    bot.post(f"{url}/events", json={"event": "COMMENT", "body": "Done"})
    assert [comment.user.login for comment in maya.get_review_comments()] == [BOT]
    assert bot.delete(url).status_code == 422


def test_deleting_a_pending_review_deletes_its_comments(pull, maya):
    maya.create_review(comments=[on(10)]).delete()
    assert (pull.reviews, pull.review_comments) == ([], [])


def test_single_comment_is_refused_with_error_objects(pull, bot):
    answer = bot.post(f"{PULL}/comments", json=on(20, commit_id=pull.head_sha)).json()
    (error,) = answer["errors"]
    assert answer["message"] == "Validation Failed"
    assert error["field"] == "pull_request_review_thread.line"
    assert error["message"] == "could not be resolved"
    too_long = bot.post(f"{REPO}/issues/1/comments", json={"body": "x" * 65_537})
    assert too_long.json()["errors"][0]["message"] == TOO_LONG
