import pytest

from tests.standin.suggestions import suggested_lines

from .support import AFTER, BOT, on, post_review

FIX = "```suggestion\nfixed\n```"


@pytest.mark.parametrize(
    ("body", "lines"),
    [
        ("Try:\n```suggestion\n  a\n\nb\n```\nThanks", ["  a", "", "b"]),
        ("````suggestion\n```\ncode\n```\n````", ["```", "code", "```"]),
        ("```suggestion\ncut\n```\nshort\n```", ["cut"]),
        ("```suggestion\r\na\r\n```", ["a"]),
        ("```suggestion\n```", []),
        ("```suggestion\n\n```", []),
        (f"````text\n```suggestion\nquoted\n```\n````\n{FIX}", ["fixed"]),
    ],
)
def test_fences_are_read_as_markdown_reads_them(body, lines):
    assert suggested_lines(body) == lines


def test_batch_lands_at_current_lines_in_one_commit(repo, pull, bot):
    post_review(bot, on(10, start=9, body=FIX), on(30, body="```suggestion\n```"))
    pushed = repo.commit("feature", {"a.py": "top\n" + AFTER})
    commit = repo.git.commit(pull.apply_suggestions(pull.review_comments))
    expected = "top\n" + AFTER.replace("line 9\nnew 10\n", "fixed\n").replace("new 30\n", "")
    assert repo.read(pull.head_sha, "a.py").decode() == expected
    assert (commit.parents, commit.committer.name) == ([pushed], "GitHub")
    assert commit.message.startswith(f"Apply suggestions from code review\n\nCo-authored-by: {BOT}")
    assert [comment.line for comment in pull.review_comments] == [None, None]


def test_line_endings_are_kept(repo, pull, bot):
    repo.commit("feature", {"dos.py": "a\r\nb\r\n", "bare.py": "a\nb"})
    post_review(bot, on(1, path="dos.py", body=FIX), on(2, path="bare.py", body=FIX))
    sha = pull.apply_suggestions(pull.review_comments)
    assert (repo.read(sha, "dos.py"), repo.read(sha, "bare.py")) == (b"fixed\r\nb\r\n", b"a\nfixed")


def test_suggestions_github_would_not_apply(pull, bot):
    post_review(
        bot, on(10, body=FIX), on(11, start=9, body=FIX), on(30, side="LEFT", body=FIX), on(30)
    )
    line, span, left, plain = pull.review_comments
    refused = {"overlaps": [line, span], "new file": [left], "no suggestion": [plain]}
    for reason, comments in refused.items():
        with pytest.raises(ValueError, match=reason):
            pull.apply_suggestions(comments)
    pull.apply_suggestions([line])
    with pytest.raises(ValueError, match="outdated"):
        pull.apply_suggestions([span])
