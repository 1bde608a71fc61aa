"""A pull request that breaks the settings hears of it before it is merged."""

from tests.github.fixtures import as_maintainer
from tests.settings.support import OURS


def test_the_comment_is_on_the_line_and_is_not_repeated(hub, bot, open_pull):
    pull = open_pull({OURS: "drafts = true\nfail_on = 'hihg'\n"}, {OURS: "drafts = true\n"})
    bot.review(pull)
    bot.review(pull)
    (comment,) = as_maintainer(hub, pull).get_review_comments()
    assert (comment.path, comment.line) == (OURS, 2)
    assert "did you mean" in comment.body


def test_a_file_with_no_lines_to_comment_on_is_named_in_the_summary(hub, bot, open_pull):
    pull = open_pull({OURS: "drafts = true\n".encode("utf-16")})
    bot.review(pull)
    bot.review(pull)
    (summary,) = as_maintainer(hub, pull).get_issue_comments()
    assert "every Nitless review fails" in summary.body
    assert "1 open" in summary.body
